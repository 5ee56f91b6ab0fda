/// The form of a set that is shortest to read, where `coalesce` gives the one that is best to compute with.
#pragma once

#include "presburger/Disjunct.h"

namespace polydom::presburger {

/// The same set within the context, which may be a union. Disjuncts grow into one another where that saves a
/// bound: `n < 0 or (n >= 0 and m < 0)` becomes `n < 0 or m < 0`.
void minimize(Table &table, Union &set, std::span<const Disjunct> context);

} // namespace polydom::presburger
