/// What the copies of a Context share.
#pragma once

#include "polydom/sets/Context.h"

namespace polydom {

class Budget;
class Watchdog;

struct Context::State {
  State(isl_ctx *ctx, bool owned);
  State(const State &) = delete;
  State &operator=(const State &) = delete;
  ~State();

  isl_ctx *ctx;
  bool owned;
  Limits limits;
  Budget *innermost = nullptr;
  bool asking = false;                ///< An IslQuestion is open.
  std::shared_ptr<Watchdog> watchdog; ///< Taken at the first question to isl.
};

} // namespace polydom
