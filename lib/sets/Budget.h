/// The running account of one question against its Limits.
#pragma once

#include "polydom/sets/Context.h"
#include "polydom/sets/Result.h"

namespace polydom {

/// Thrown inside the library when a question must be given up. Public functions return its error.
struct Abandoned {
  Error error;
};

/// While a budget lives, the clock also interrupts isl. Afterwards the context is usable again.
class Budget {
public:
  explicit Budget(const Context &context);
  Budget(const Budget &) = delete;
  Budget &operator=(const Budget &) = delete;
  ~Budget();

  /// Throws Abandoned past either limit.
  void spend(std::uint64_t work) {
    used += work;
    if (used >= nextCheck) [[unlikely]]
      check();
  }
  std::uint64_t spent() const { return used; }
  const Context &context() const { return owner; }

private:
  void check();

  Context owner;
  std::uint64_t used = 0, nextCheck = 0;
};

} // namespace polydom
