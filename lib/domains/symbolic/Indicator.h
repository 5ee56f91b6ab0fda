/// A condition on bounded symbols as one constraint, by way of quotients. Twenty tests `x != 1` on different
/// values are a million convex disjuncts, but one disjunct of twenty such constraints.
#pragma once

#include "domains/symbolic/Formula.h"

#include <optional>

namespace polydom::domains {

/// Nothing if the formula is deep or unknown, or speaks of a counter or of an unbounded value.
std::optional<Bound> asSingleBound(Table &table, Logic &logic, Formula formula);
/// Likewise a term that is 1 where the formula holds, and 0 elsewhere.
std::optional<Affine> indicatorOf(Table &table, Logic &logic, Formula formula);

} // namespace polydom::domains
