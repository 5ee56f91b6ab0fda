#include "presburger/solve/Decide.h"

#include "presburger/Audit.h"
#include "presburger/Convert.h"
#include "presburger/project/Eliminate.h"
#include "presburger/solve/Solver.h"

#include <algorithm>

namespace polydom::presburger {
namespace {

/// What is left of a disjunct of one set after taking away the disjuncts of another that precede `next`.
struct Remainder {
  Disjunct disjunct;
  std::size_t next;
};

bool hasQuotients(const Disjunct &disjunct) {
  return std::ranges::any_of(disjunct.bounds(), [](const Bound &bound) { return bound.form->hasQuotients; });
}

/// Adds the parts of `rest` outside `cover` to `open`. False, with nothing added, if the two do not meet.
bool takeAway(Table &table, const Remainder &rest, Solver &solver, const Disjunct &cover,
              std::vector<Remainder> &open) {
  if (rest.disjunct.plainlyExcludes(cover))
    return false;
  if (Disjunct both = rest.disjunct; !both.add(cover) || !Solver(table, both).feasible())
    return false;
  Disjunct inside = rest.disjunct;
  for (const Bound &bound : cover.bounds()) {
    if (rest.disjunct.plainlyImplies(bound))
      continue;
    bool cuts = false;
    for (const Bound &outside : {below(bound), above(bound)}) {
      if (outside.isFalse() || !solver.admits(outside))
        continue;
      cuts = true;
      if (Disjunct part = inside; part.add(outside))
        open.push_back({std::move(part), rest.next});
    }
    if (cuts && !inside.add(bound))
      break;
  }
  return true;
}

bool isCovered(Table &table, const Disjunct &disjunct, const Union &covers) {
  std::vector<Remainder> open{{disjunct, 0}};
  while (!open.empty()) {
    Remainder rest = std::move(open.back());
    open.pop_back();
    const std::span<const Disjunct> later = std::span(covers).subspan(rest.next);
    table.budget().spend(1 + later.size());
    if (std::ranges::any_of(later,
                            [&](const Disjunct &cover) { return rest.disjunct.plainlyImplies(cover); }))
      continue;
    // With quotients, many parts have rational points but no integer one, and would be cut up in vain.
    Solver solver(table, rest.disjunct);
    const bool checked = later.size() > 2 && hasQuotients(rest.disjunct);
    if (checked ? isEmpty(table, rest.disjunct) : !solver.feasible())
      continue;
    bool cut = false;
    while (!cut && rest.next < covers.size())
      cut = takeAway(table, rest, solver, covers[rest.next++], open);
    if (!cut && (checked || !isEmpty(table, rest.disjunct)))
      return false;
  }
  return true;
}

} // namespace

bool isEmpty(Table &table, const Disjunct &disjunct) {
  if (table.isAudited()) [[unlikely]]
    return Audit(table).isEmpty(disjunct, isEmpty(table, disjunct));
  if (disjunct.bounds().empty())
    return false;
  Solver solver(table, disjunct);
  if (solver.inhabited())
    return false;
  if (!solver.feasible())
    return true;
  if (const std::optional<bool> inhabited = hasPointByElimination(table, disjunct))
    return !*inhabited;
  return orAbandon(SetWriter(table, {}, {}).write({disjunct}, freeVariables(table, disjunct)).isEmpty());
}

bool isEmpty(Table &table, const Union &set) {
  return std::ranges::all_of(set, [&](const Disjunct &disjunct) { return isEmpty(table, disjunct); });
}

bool isSubset(Table &table, const Union &a, const Union &b) {
  if (table.isAudited()) [[unlikely]]
    return Audit(table).isSubset(a, b, isSubset(table, a, b));
  return std::ranges::all_of(a, [&](const Disjunct &disjunct) { return isCovered(table, disjunct, b); });
}

} // namespace polydom::presburger
