#include "presburger/solve/Solver.h"

#include "presburger/Audit.h"
#include "presburger/Structure.h"
#include "presburger/solve/Rounding.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace polydom::presburger {
namespace {

/// The values of a disjunct without points.
const Interval nothing{1, 0};

bool isBox(const Disjunct &disjunct) { return std::ranges::all_of(disjunct.bounds(), isOnOneVariable); }

} // namespace

inline const RecessionCone &Solver::recessionCone() { return cone ? *cone : cone.emplace(*disjunct); }

/// Null where each form is a unit. There the simplex meets no fractions, and is as cheap.
const SkewBox *Solver::skewBox() {
  if (!box && !std::ranges::all_of(disjunct->bounds(), [](const Bound &bound) { return bound.form->isUnit; }))
    box.emplace(*table, *disjunct, recessionCone());
  return box ? &*box : nullptr;
}

bool Solver::isUnbounded(const Form *form, int sign) {
  return skewBox() != nullptr && box->isUnbounded(form, sign);
}

System &Solver::unpacked() { return system ? *system : system.emplace(*table, *disjunct); }

/// False if the disjunct is found empty.
bool Solver::narrow() {
  if (!std::exchange(narrowed, true) && !unpacked().propagate())
    points = Points::None;
  return points != Points::None;
}

Points Solver::solve() {
  if (points != Points::None && !std::exchange(solved, true))
    if (const Points found = simplex.solve(unpacked()); found != Points::Unknown)
      points = found;
  return points;
}

Points Solver::decide() {
  if (points == Points::Unknown && !system && isBox(*disjunct))
    points = Points::Some;
  if (points == Points::Unknown && solve() == Points::Unknown && !std::exchange(projected, true)) {
    points = pointsByRounding(*system);
    if (points == Points::Unknown)
      narrow();
  }
  return points;
}

bool Solver::feasible() {
  if (table->isAudited()) [[unlikely]]
    return Audit(*table).feasible(*disjunct, feasible());
  if (points != Points::Unknown)
    return points == Points::Some;
  if (!unravels)
    unravels = recessionCone().unravels(*disjunct) || (skewBox() != nullptr && box->isSolid());
  return *unravels || decide() != Points::None;
}

bool Solver::inhabited() {
  if (table->isAudited()) [[unlikely]]
    return Audit(*table).inhabited(*disjunct, inhabited());
  return decide() == Points::Some;
}

bool Solver::escapes(const Form *form, int sign, Int limit) {
  return recessionCone().escapes(form, sign, limit) != 0 || (cone->suits(limit) && isUnbounded(form, sign));
}

bool Solver::knowsQuotientsOf(const Form *form) {
  return !form->hasQuotients || std::ranges::all_of(form->terms, [&](const Term &term) {
    return table->quotient(term.var) == nullptr || system->columnOf(term.var) < system->columns.size();
  });
}

Interval Solver::knownRange(const Form *form) {
  const Bound *parallel = disjunct->find(form);
  return parallel != nullptr ? meet(form->range, parallel->interval) : form->range;
}

Interval Solver::roughRange(const Form *form) {
  if (table->isAudited()) [[unlikely]]
    return Audit(*table).range(*disjunct, form, roughRange(form));
  if (form == nullptr)
    return {0, 0};
  if (!narrow())
    return nothing;
  const Form *primitive = form->primitive;
  Interval values = system->rangeOf(primitive);
  if (!knowsQuotientsOf(primitive)) {
    values = {0, 0};
    for (const auto &[var, coefficient] : primitive->terms) {
      Interval range = system->rangeOf(table->variable(var).form);
      if (const Quotient *quotient = table->quotient(var)) {
        const auto &[numerator, constant] = quotient->numerator;
        const Interval top =
            meet(system->rangeOf(numerator), knownRange(numerator->primitive) * numerator->scale);
        range = meet(range, {floorDiv(top.lo + constant, quotient->divisor),
                             floorDiv(top.hi + constant, quotient->divisor)});
      }
      values = values + (range * coefficient);
    }
  }
  return meet(values, knownRange(primitive)) * form->scale;
}

/// Propagation pays where it meets the far ends of types, or rounds. Other questions go straight to the
/// simplex.
Interval Solver::rangeFor(const Bound &bound) {
  if (!narrowed && points != Points::None && bound.form->isUnit && isModest(bound.interval.lo) &&
      isModest(bound.interval.hi) && unpacked().isUnit)
    return meet(system->rangeOf(bound.form), knownRange(bound.form));
  return roughRange(bound.form);
}

Interval Solver::range(const Form *form) {
  if (table->isAudited()) [[unlikely]]
    return Audit(*table).range(*disjunct, form, range(form));
  const Interval rough = roughRange(form);
  if (rough.lo >= rough.hi || (system->rows.empty() && !form->hasQuotients))
    return rough;
  if (solve() == Points::None)
    return nothing;
  if (knowsQuotientsOf(form))
    return meet(rough, simplex.range(*system, form->primitive) * form->scale);
  const System wider(*table, *disjunct, form);
  Simplex other;
  if (other.solve(wider) == Points::None)
    return nothing;
  return meet(rough, other.range(wider, form->primitive) * form->scale);
}

std::optional<Int> Solver::fixedValue(const Form *form) {
  assert(form->primitive == form);
  if (isUnbounded(form, 1) || isUnbounded(form, -1))
    return std::nullopt;
  unpacked();
  if (!knowsQuotientsOf(form) || solve() == Points::None)
    return std::nullopt;
  const Interval values = simplex.range(*system, form);
  if (table->isAudited()) [[unlikely]]
    Audit(*table).range(*disjunct, form, values);
  return values.isPoint() ? std::optional(values.lo) : std::nullopt;
}

/// For an interval that the rough range neither misses nor lies in.
bool Solver::meets(const Form *form, const Interval &interval, bool project) {
  if (system->rows.empty() && form->isUnit)
    return true;
  if (knowsQuotientsOf(form)) {
    if (solve() == Points::None)
      return false;
    const Points found = simplex.reach(*system, form, interval);
    if (found != Points::Unknown || !project)
      return found != Points::None;
  }
  Disjunct both = *disjunct;
  if (!both.add(boundOn(form, interval)))
    return false;
  if (!project)
    return Simplex().solve(System(*table, both)) != Points::None;
  return knowsQuotientsOf(form) ? pointsByRounding(System(*table, both)) != Points::None
                                : Solver(*table, both).feasible();
}

bool Solver::admits(const Bound &bound) {
  if (table->isAudited()) [[unlikely]]
    return Audit(*table).admits(*disjunct, bound, admits(bound));
  if (bound.form == nullptr)
    return bound.isTrue() && feasible();
  if (const Bound *parallel = disjunct->find(bound.form)) {
    if (meet(parallel->interval, bound.interval).empty())
      return false;
    if (bound.interval.contains(parallel->interval))
      return feasible();
  }
  if (const auto &[lo, hi] = bound.interval;
      hi.isFinite() ? !lo.isFinite() && escapes(bound.form, -1, hi) : escapes(bound.form, 1, lo))
    return feasible();
  const Interval rough = rangeFor(bound);
  if (meet(rough, bound.interval).empty())
    return false;
  return bound.interval.contains(rough) ? feasible() : meets(bound.form, bound.interval, true);
}

bool Solver::implies(const Bound &bound, bool project) {
  if (table->isAudited()) [[unlikely]]
    return Audit(*table).implies(disjunct->bounds(), bound, implies(bound, project));
  if (bound.form == nullptr)
    return bound.isTrue() || !feasible();
  if (disjunct->plainlyImplies(bound))
    return true;
  const auto &[lo, hi] = bound.interval;
  if ((lo.isFinite() && escapes(bound.form, -1, lo)) || (hi.isFinite() && escapes(bound.form, 1, hi)))
    return !feasible();
  const Interval rough = rangeFor(bound);
  return rough.empty() || ((lo <= rough.lo || !meets(bound.form, {.hi = lo - 1}, project)) &&
                           (rough.hi <= hi || !meets(bound.form, {.lo = hi + 1}, project)));
}

} // namespace polydom::presburger
