#include "presburger/solve/Decide.h"

#include "presburger/Algebra.h"
#include "presburger/Audit.h"
#include "presburger/Convert.h"
#include "presburger/Structure.h"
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

bool isCovered(Table &table, const Disjunct &disjunct, const Union &covers) {
  std::vector<Remainder> open{{disjunct, 0}};
  Union parts;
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
      cut = appendOutside(table, rest.disjunct, covers[rest.next++], parts, &solver);
    if (!cut && (checked || !isEmpty(table, rest.disjunct)))
      return false;
    for (Disjunct &part : parts)
      open.push_back({std::move(part), rest.next});
    parts.clear();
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
