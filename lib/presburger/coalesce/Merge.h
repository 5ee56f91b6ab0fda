/// One piece in the place of two.
#pragma once

#include "presburger/coalesce/Reduce.h"
#include "presburger/solve/Solver.h"

namespace polydom::rows {

/// What became of two pieces.
enum class Merger : std::uint8_t {
  Apart,  ///< Parallel bounds leave a gap between them, so no merge is worth trying.
  None,   ///< No merge was found.
  First,  ///< The first covers the second.
  Second, ///< The second covers the first.
  New,    ///< A new piece is their union.
};

/// From the rows alone: one piece covers the other, or they differ in one bound, whose intervals touch.
Merger mergePlainly(const Piece &a, const Piece &b, Piece &merged);

/// A piece with its solver.
struct Operand {
  const Piece &piece;
  Solver &solver;
  const Outline &outline;
};

/// Looks for a piece that is the union of the two within the context. The solvers may assume the context.
Merger merge(Table &table, const Operand &a, const Operand &b, const Piece &context, Effort effort,
             Piece &merged);

} // namespace polydom::rows
