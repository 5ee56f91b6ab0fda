/// Keeps isl from printing or aborting, for code that does not see isl.
#pragma once

struct isl_ctx;

namespace polydom {

/// While it lives, isl reports errors only through its results. It then restores the caller's choice.
class QuietErrors {
public:
  explicit QuietErrors(isl_ctx *ctx);
  QuietErrors(const QuietErrors &) = delete;
  QuietErrors &operator=(const QuietErrors &) = delete;
  ~QuietErrors();

private:
  isl_ctx *ctx;
  int previous;
};

} // namespace polydom
