/// Fewer and plainer quotients in a disjunct.
#pragma once

#include "presburger/Disjunct.h"

namespace polydom::presburger {

/// Only the rewriting of each bound by itself, as in the first two examples below.
[[nodiscard]] bool normalizeQuotients(Table &table, Disjunct &disjunct);

/// Rewrites the disjunct, which stays the same within the context. False if it is found empty there.
///   i <= floor(n / 2)              becomes  2i <= n
///   (n + 1) mod 4 = 2              becomes  n mod 4 = 1
///   0 <= n < 4 and i = n mod 4     becomes  0 <= n < 4 and i = n
[[nodiscard]] bool tidyQuotients(Table &table, Disjunct &disjunct, const Disjunct &context);

} // namespace polydom::presburger
