/// Exact integer questions about sets. What neither Solver nor the Omega test settles goes to isl.
#pragma once

#include "presburger/Disjunct.h"

#include <optional>

namespace polydom::presburger {

bool isEmpty(Table &table, const Disjunct &disjunct);
bool isEmpty(Table &table, const Union &set);
/// Whether every point of `a` lies in `b`. Stops at the first one that does not.
bool isSubset(Table &table, const Union &a, const Union &b);

/// A point of the set, as values for `small` and then for `early`; other variables take any value. It has
/// the least sum of magnitudes over `small`; then, for each of `small` in turn, the least magnitude with
/// positive before negative; then the least value for each of `early`, which must be bounded below.
std::optional<std::vector<Int>> smallestPoint(Table &table, const Union &set, std::span<const Var> small,
                                              std::span<const Var> early = {});

} // namespace polydom::presburger
