/// One disjunct in the place of two.
#pragma once

#include "presburger/coalesce/Reduce.h"
#include "presburger/solve/Solver.h"

namespace polydom::presburger {

/// What became of two disjuncts.
enum class Merger : std::uint8_t {
  Apart,  ///< Parallel bounds leave a gap between them, so no merge is worth trying.
  None,   ///< No merge was found.
  First,  ///< The first covers the second.
  Second, ///< The second covers the first.
  New,    ///< A new disjunct is their union.
};

/// From parallel bounds alone: one disjunct covers the other, or they differ in one interval, and touch.
Merger mergePlainly(const Disjunct &a, const Disjunct &b, Disjunct &merged);

/// A disjunct with its solver.
struct Operand {
  const Disjunct &disjunct;
  Solver &solver;
  const RecessionCone &cone;
};

/// Looks for a disjunct that is the union of the two within the context. The solvers may assume the context.
Merger merge(Table &table, const Operand &a, const Operand &b, const Disjunct &context, Effort effort,
             Disjunct &merged);

} // namespace polydom::presburger
