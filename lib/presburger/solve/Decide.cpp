#include "presburger/solve/Decide.h"

#include "presburger/Audit.h"
#include "presburger/Convert.h"
#include "presburger/project/Eliminate.h"
#include "presburger/solve/Solver.h"

#include <algorithm>

namespace polydom::rows {
namespace {

/// What is left of a piece of one set after taking away the pieces of another that precede `next`.
struct Remainder {
  Piece piece;
  std::size_t next;
};

bool hasQuotients(const Piece &piece) {
  return std::ranges::any_of(piece.bounds(), [](const Bound &bound) { return bound.form->hasQuotients; });
}

/// Adds the parts of `rest` outside `cover` to `open`. False, with nothing added, if the two do not meet.
bool takeAway(Table &table, const Remainder &rest, Solver &solver, const Piece &cover,
              std::vector<Remainder> &open) {
  if (rest.piece.plainlyExcludes(cover))
    return false;
  if (Piece both = rest.piece; !both.add(cover) || !Solver(table, both).feasible())
    return false;
  Piece inside = rest.piece;
  for (const Bound &bound : cover.bounds()) {
    if (rest.piece.plainlyImplies(bound))
      continue;
    bool cuts = false;
    for (const Bound &outside : {below(bound), above(bound)}) {
      if (outside.isFalse() || !solver.admits(outside))
        continue;
      cuts = true;
      if (Piece part = inside; part.add(outside))
        open.push_back({std::move(part), rest.next});
    }
    if (cuts && !inside.add(bound))
      break;
  }
  return true;
}

bool isCovered(Table &table, const Piece &piece, const Union &covers) {
  std::vector<Remainder> open{{piece, 0}};
  while (!open.empty()) {
    Remainder rest = std::move(open.back());
    open.pop_back();
    const std::span<const Piece> later = std::span(covers).subspan(rest.next);
    table.budget().spend(1 + later.size());
    if (std::ranges::any_of(later, [&](const Piece &cover) { return rest.piece.plainlyImplies(cover); }))
      continue;
    // With quotients, many parts have rational points but no integer one, and would be cut up in vain.
    Solver solver(table, rest.piece);
    const bool checked = later.size() > 2 && hasQuotients(rest.piece);
    if (checked ? isEmpty(table, rest.piece) : !solver.feasible())
      continue;
    bool cut = false;
    while (!cut && rest.next < covers.size())
      cut = takeAway(table, rest, solver, covers[rest.next++], open);
    if (!cut && (checked || !isEmpty(table, rest.piece)))
      return false;
  }
  return true;
}

} // namespace

bool isEmpty(Table &table, const Piece &piece) {
  if (table.isAudited()) [[unlikely]]
    return Audit(table).isEmpty(piece, isEmpty(table, piece));
  if (piece.bounds().empty())
    return false;
  Solver solver(table, piece);
  if (solver.inhabited())
    return false;
  if (!solver.feasible())
    return true;
  if (const std::optional<bool> inhabited = hasPointByElimination(table, piece))
    return !*inhabited;
  return orAbandon(SetWriter(table, {}, {}).write({piece}, freeVariables(table, piece)).isEmpty());
}

bool isEmpty(Table &table, const Union &set) {
  return std::ranges::all_of(set, [&](const Piece &piece) { return isEmpty(table, piece); });
}

bool isSubset(Table &table, const Union &a, const Union &b) {
  if (table.isAudited()) [[unlikely]]
    return Audit(table).isSubset(a, b, isSubset(table, a, b));
  return std::ranges::all_of(a, [&](const Piece &piece) { return isCovered(table, piece, b); });
}

} // namespace polydom::rows
