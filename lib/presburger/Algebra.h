/// Exact operations on unions of disjuncts. Results drop the disjuncts that Solver finds empty; a disjunct
/// without integer points may remain.
#pragma once

#include "presburger/Disjunct.h"

namespace polydom::presburger {

class Solver;

/// False only if the two have no common integer point.
bool meets(Table &table, const Disjunct &a, const Disjunct &b);
Union intersect(Table &table, const Union &a, const Union &b);
Union subtract(Table &table, Union a, const Union &b);
/// Appends the points of `disjunct` outside `hole`: for each bound of the hole in turn, those that satisfy
/// the earlier bounds and break this one. False, with nothing appended, if the two are disjoint.
/// Given a solver of the whole disjunct, it asks only that one, which is cheaper and leaves more empty parts.
bool appendOutside(Table &table, const Disjunct &disjunct, const Disjunct &hole, Union &out,
                   Solver *whole = nullptr);
/// The points that lie in `set` once the free variable is replaced. The variable's range is not imposed.
Union substitute(Table &table, const Union &set, Var var, const Affine &replacement);
/// The same for one disjunct, in place. False if the bounds alone show the result to be empty.
[[nodiscard]] bool substitute(Table &table, Disjunct &disjunct, Var var, const Affine &replacement);

} // namespace polydom::presburger
