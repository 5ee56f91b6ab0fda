#include "presburger/Algebra.h"

#include "presburger/Audit.h"
#include "presburger/solve/Solver.h"

#include <cassert>
#include <utility>

namespace polydom::presburger {
bool appendOutside(Table &table, const Disjunct &disjunct, const Disjunct &hole, Union &out, Solver *whole) {
  if (disjunct.plainlyImplies(hole))
    return true;
  if (!meets(table, disjunct, hole))
    return false;
  Disjunct inside = disjunct;
  std::optional<Solver> ofInside;
  for (const Bound &bound : hole.bounds()) {
    if (inside.plainlyImplies(bound))
      continue;
    Solver &solver = whole != nullptr ? *whole : ofInside ? *ofInside : ofInside.emplace(table, inside);
    const std::size_t before = out.size();
    for (const Bound &beyond : {below(bound), above(bound)}) {
      if (beyond.isFalse() || !solver.admits(beyond))
        continue;
      table.budget().spend(inside.bounds().size());
      if (Disjunct part = inside; part.add(beyond))
        out.push_back(std::move(part));
    }
    if (out.size() == before)
      continue;
    ofInside.reset();
    if (!inside.add(bound))
      break;
  }
  return true;
}

bool meets(Table &table, const Disjunct &a, const Disjunct &b) {
  if (table.isAudited()) [[unlikely]]
    return Audit(table).meets(a, b, meets(table, a, b));
  table.budget().spend(a.bounds().size() + b.bounds().size() + 1);
  if (a.plainlyExcludes(b))
    return false;
  Disjunct both = a;
  return both.add(b) && Solver(table, both).feasible();
}

Union intersect(Table &table, const Union &a, const Union &b) {
  if (table.isAudited()) [[unlikely]]
    return Audit(table).intersect(a, b, intersect(table, a, b));
  Union result;
  for (const Disjunct &left : a) {
    const std::size_t first = result.size();
    for (const Disjunct &right : b) {
      table.budget().spend(left.bounds().size() + right.bounds().size() + 1);
      if (left.plainlyExcludes(right))
        continue;
      Disjunct both = left;
      if (!both.add(right) || !Solver(table, both).feasible())
        continue;
      const bool whole = b.size() > 1 && both == left;
      if (whole) // It covers its other parts.
        result.resize(first);
      result.push_back(std::move(both));
      if (whole)
        break;
    }
  }
  return result;
}

Union subtract(Table &table, Union a, const Union &b) {
  if (table.isAudited()) [[unlikely]]
    return Audit(table).subtract(a, b, subtract(table, a, b));
  Union parts;
  for (const Disjunct &hole : b) {
    // Disjuncts stay in place until the first one is cut.
    bool cut = false;
    for (std::size_t i = 0; i < a.size(); ++i) {
      if (!appendOutside(table, a[i], hole, parts)) {
        if (cut)
          parts.push_back(std::move(a[i]));
      } else if (!std::exchange(cut, true)) {
        parts.insert(parts.begin(), std::move_iterator(a.begin()),
                     std::move_iterator(a.begin() + static_cast<std::ptrdiff_t>(i)));
      }
    }
    if (cut)
      a.swap(parts);
    parts.clear();
  }
  return a;
}

bool substitute(Table &table, Disjunct &disjunct, Var var, const Affine &replacement) {
  if (table.isAudited()) [[unlikely]] {
    const Audit audit(table);
    const Union before{disjunct};
    const bool inhabited = substitute(table, disjunct, var, replacement);
    audit.substitute(before, var, replacement, inhabited ? Union{disjunct} : Union());
    return inhabited;
  }
  Disjunct result;
  for (const Bound &bound : disjunct.bounds()) {
    const Affine value = table.substitute({bound.form, 0}, var, replacement);
    if (!result.add(value == Affine{bound.form, 0} ? bound : table.bound(value, bound.interval)))
      return false;
  }
  disjunct = std::move(result);
  return true;
}

Union substitute(Table &table, const Union &set, Var var, const Affine &replacement) {
  assert(table.quotient(var) == nullptr);
  if (table.isAudited()) [[unlikely]]
    return Audit(table).substitute(set, var, replacement, substitute(table, set, var, replacement));
  Union result;
  for (const Disjunct &disjunct : set)
    if (Disjunct image = disjunct;
        substitute(table, image, var, replacement) && (image == disjunct || Solver(table, image).feasible()))
      result.push_back(std::move(image));
  return result;
}

} // namespace polydom::presburger
