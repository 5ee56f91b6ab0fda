/// Smaller forms of the same set.
#pragma once

#include "presburger/Disjunct.h"

namespace polydom::presburger {

/// Drops from `disjunct` the bounds that the others and `context` imply, so that it stays the same within the
/// context. False if the two have no common point.
[[nodiscard]] bool dropRedundant(Table &table, Disjunct &disjunct, const Disjunct &context = {});
/// The same, after finding hidden equalities and removing the quotients that the disjunct can do without.
[[nodiscard]] bool reduce(Table &table, Disjunct &disjunct, const Disjunct &context = {});

enum class Effort : std::uint8_t {
  Plain,  ///< Only what parallel bounds show: repeated, covered and adjacent disjuncts.
  Full,   ///< Also redundant bounds, hidden equalities, fixed quotients, and merges that need the simplex.
  Utmost, ///< Also merges that only rounding shows, or that tilt bounds with quotients.
};

/// The same set within the context, in no more disjuncts.
void coalesce(Table &table, Union &set, Effort effort, const Disjunct &context = {});

} // namespace polydom::presburger
