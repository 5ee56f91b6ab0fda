/// Smaller forms of the same set of rows.
#pragma once

#include "presburger/Disjunct.h"

namespace polydom::rows {

/// Drops from `piece` the bounds that the others and `context` imply, so that it stays the same within the
/// context. False if the two have no common point.
[[nodiscard]] bool dropRedundant(Table &table, Piece &piece, const Piece &context = {});
/// The same, after finding hidden equalities and removing the quotients that the piece can do without.
[[nodiscard]] bool reduce(Table &table, Piece &piece, const Piece &context = {});

enum class Effort : std::uint8_t {
  Plain,  ///< Only what the rows alone show: repeated, covered and adjacent pieces.
  Full,   ///< Also redundant bounds, hidden equalities, fixed quotients, and merges that need the simplex.
  Utmost, ///< Also merges that only rounding shows, or that tilt bounds with quotients.
};

/// The same set within the context, in no more pieces.
void coalesce(Table &table, Union &set, Effort effort, const Piece &context = {});

} // namespace polydom::rows
