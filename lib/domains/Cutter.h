/// Cuts disjuncts by formulas.
#pragma once

#include "domains/Scope.h"
#include "domains/SharedUnion.h"
#include "domains/symbolic/Workspace.h"

#include <functional>

namespace polydom::domains {

/// What to do with the points at which a formula is unknown.
enum class Unknowns : std::uint8_t { Keep, Drop };

class Cutter {
public:
  /// The last iteration of a loop, over its counter and those around it; null if it is not known exactly.
  using LastIteration = std::function<const Union *(LoopId)>;
  Cutter(Workspace &space, const Scope &scope, LastIteration last)
      : space(space), scope(scope), last(std::move(last)), solving(&space.memory) {
    solving.reserve(16);
  }

  /// The place of a loop's last iteration as a term, where there is one. That saves a projection.
  std::function<std::optional<Piecewise>(LoopId)> lastPlace = [](LoopId) { return std::nullopt; };

  struct Cut {
    SharedUnion disjuncts;
    bool exact = true; ///< The formula was known at every point.
  };
  /// The points of `disjuncts` at which the formula holds. They are instances in `level`, and the counters of
  /// the region's loops that are not around it stand for last iterations.
  Cut cut(const SharedUnion &disjuncts, Formula formula, LoopId level, Unknowns unknowns = Unknowns::Keep);

  presburger::Solver &solver(const std::shared_ptr<SharedDisjunct> &part);

private:
  friend class Cutting;
  Workspace &space;
  const Scope &scope;
  LastIteration last;
  /// The disjuncts that hold a solver. The oldest ones lose it, which bounds the memory.
  std::pmr::vector<std::shared_ptr<SharedDisjunct>> solving;
  std::size_t oldest = 0;
};

} // namespace polydom::domains
