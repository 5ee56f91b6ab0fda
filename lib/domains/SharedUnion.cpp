#include "domains/SharedUnion.h"

#include <algorithm>

namespace polydom::domains {

using rows::Union;
using SharedCell = std::shared_ptr<Cell>;

Cells toCells(Union set, bool endless) {
  Cells cells;
  cells.reserve(set.size());
  for (rows::Piece &piece : set)
    cells.push_back(makeCell(std::move(piece), endless));
  return cells;
}

void append(Cells &cells, Cells more) {
  if (cells.empty())
    cells = std::move(more);
  else
    cells.insert(cells.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

Union toUnion(const Cells &cells) {
  Union set;
  set.reserve(cells.size());
  for (const SharedCell &cell : cells)
    set.push_back(cell->piece);
  return set;
}

void coalesce(rows::Table &table, Cells &cells, rows::Effort effort) {
  if (cells.size() < 2 || (cells.size() == 2 && cells[0]->endless != cells[1]->endless))
    return;
  Cells merged;
  for (const bool endless : {false, true}) {
    Cells group;
    std::ranges::copy_if(cells, std::back_inserter(group),
                         [&](const SharedCell &cell) { return cell->endless == endless; });
    if (group.size() > 1) {
      Union set = toUnion(group);
      rows::coalesce(table, set, effort);
      if (set.size() < group.size() || effort == rows::Effort::Full)
        group = toCells(std::move(set), endless);
    }
    append(merged, std::move(group));
  }
  cells = std::move(merged);
}

} // namespace polydom::domains
