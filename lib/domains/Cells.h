/// Unions of pieces while a domain is being cut by formulas. A piece that a cut leaves whole is shared, and
/// keeps what its solver has learnt.
#pragma once

#include "domains/Scope.h"
#include "domains/Workspace.h"
#include "simplify/Reduce.h"
#include "simplify/Solver.h"

#include <functional>
#include <memory>

namespace polydom::domains {

struct Cell {
  rows::Piece piece;
  /// Its instances lie in a loop that never ends, so that only their events are of interest.
  bool endless = false;
  std::unique_ptr<rows::Solver> solver;
};
using Cells = std::vector<std::shared_ptr<Cell>>;

inline std::shared_ptr<Cell> makeCell(rows::Piece piece, bool endless = false) {
  return std::make_shared<Cell>(Cell{std::move(piece), endless, nullptr});
}
Cells toCells(rows::Union set, bool endless = false);
rows::Union toUnion(const Cells &cells);
/// The same instances, in no more cells.
void coalesce(rows::Table &table, Cells &cells, rows::Effort effort);

/// What to do with the points at which a formula is unknown.
enum class Unknowns : std::uint8_t { Keep, Drop };

class Cutter {
public:
  /// The last iteration of a loop, over its counter and those around it; null if it is not known exactly.
  using LastIteration = std::function<const rows::Union *(LoopId)>;
  Cutter(Workspace &space, const Scope &scope, LastIteration last)
      : space(space), scope(scope), last(std::move(last)) {}

  struct Cut {
    Cells cells;
    bool exact = true; ///< The formula was known at every point.
  };
  /// The points of `cells` at which the formula holds. They are instances in `level`, and the counters of the
  /// region's loops that are not around it stand for last iterations.
  Cut cut(const Cells &cells, Formula formula, LoopId level, Unknowns unknowns = Unknowns::Keep);

  rows::Solver &solver(const std::shared_ptr<Cell> &cell);

private:
  friend class Cutting;
  Workspace &space;
  const Scope &scope;
  LastIteration last;
  /// The cells that hold a solver. The oldest ones lose it, which bounds the memory.
  std::vector<std::shared_ptr<Cell>> solving;
  std::size_t oldest = 0;
};

} // namespace polydom::domains
