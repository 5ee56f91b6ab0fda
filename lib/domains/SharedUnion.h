/// Unions of pieces while a domain is being cut by formulas. A piece that a cut leaves whole is shared, and
/// keeps what its solver has learnt.
#pragma once

#include "presburger/coalesce/Reduce.h"
#include "presburger/solve/Solver.h"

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
void append(Cells &cells, Cells more);
rows::Union toUnion(const Cells &cells);
/// The same instances, in no more cells.
void coalesce(rows::Table &table, Cells &cells, rows::Effort effort);

} // namespace polydom::domains
