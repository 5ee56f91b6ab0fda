/// Projection that never makes a disjunct longer, and so may leave some variables.
#pragma once

#include "presburger/Disjunct.h"

namespace polydom::presburger {

/// Rewrites "for some values of `vars`, the disjunct holds" as the same statement about a disjunct with fewer
/// of them. False if it is found to hold nowhere. The variables are sorted, have no ranges, and are inside no
/// quotient, before or after.
///   exists k : 0 <= k and 2k <= n     becomes  n >= 0
///   exists k : n = 2k                 becomes  n mod 2 = 0
///   exists k : n <= 3k and 2k <= m    stays, since a quotient would take one more constraint
[[nodiscard]] bool dropExistentials(Table &table, Disjunct &disjunct, std::span<const Var> vars);

} // namespace polydom::presburger
