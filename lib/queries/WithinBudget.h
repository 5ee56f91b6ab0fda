/// One budget for a question that is made of other questions.
#pragma once

#include "support/Budget.h"

namespace polydom {

/// The result of `body`, which may throw Abandoned. Running out of budget is a Limit error, even in a last
/// step that keeps quiet about it, as `simplify` does.
template <class Body> auto withinBudget(const Context &context, const Body &body) {
  return orError([&] {
    Budget budget(context);
    auto result = body();
    budget.spend(0);
    return result;
  });
}

} // namespace polydom
