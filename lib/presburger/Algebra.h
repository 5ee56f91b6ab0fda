/// Exact operations on unions of disjuncts. Results drop the disjuncts that Solver finds empty; a disjunct
/// without integer points may remain.
#pragma once

#include "presburger/Disjunct.h"

namespace polydom::presburger {

/// False only if the two have no common integer point.
bool meets(Table &table, const Disjunct &a, const Disjunct &b);
Union intersect(Table &table, const Union &a, const Union &b);
Union subtract(Table &table, Union a, const Union &b);
/// The points that lie in `set` once the free variable is replaced. The variable's range is not imposed.
Union substitute(Table &table, const Union &set, Var var, const Affine &replacement);
/// The same for one disjunct, in place. False if the rows alone show the result to be empty.
[[nodiscard]] bool substitute(Table &table, Disjunct &disjunct, Var var, const Affine &replacement);

} // namespace polydom::presburger
