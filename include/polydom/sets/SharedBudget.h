/// Each question gets the whole of its context's Limits. While a SharedBudget lives, all questions share
/// them.
///
///   const SharedBudget budget(Context::ofThisThread(), 50'000); // steps for both questions together
///   const Result<Set> even = Set::parse("{ [i] : i mod 2 = 0 }");
///   const Result<Set> odd = even->complement();
#pragma once

#include "polydom/sets/Context.h"

namespace polydom {

class Budget;

/// Those of one context nest, as local variables do: the inner one spends from the outer one.
class SharedBudget {
public:
  explicit SharedBudget(const Context &context);
  /// For questions that may spend at most `work` of what is left.
  SharedBudget(const Context &context, std::uint64_t work);
  SharedBudget(const SharedBudget &) = delete;
  SharedBudget &operator=(const SharedBudget &) = delete;
  ~SharedBudget();

private:
  std::unique_ptr<Budget> budget;
};

} // namespace polydom
