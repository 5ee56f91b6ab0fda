#include "presburger/coalesce/Reduce.h"

#include "presburger/Audit.h"
#include "presburger/project/Quotients.h"
#include "presburger/solve/RecessionCone.h"
#include "presburger/solve/Rounding.h"
#include "presburger/solve/SkewBox.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace polydom::presburger {
namespace {

/// The bounds of a disjunct within a context, in one simplex whose intervals are loosened and tightened.
class Reducer {
public:
  Reducer(Table &table, Disjunct &disjunct, const Disjunct &context, const Disjunct &both)
      : disjunct(disjunct), context(context), system(table, both) {}

  bool solve() {
    const Points points = simplex.solve(system);
    return (points == Points::Unknown ? pointsByRounding(system) : points) != Points::None;
  }

  /// An end that no point leaves by a whole step is an equality. Over the rationals there is one only if a
  /// basic slot is among them, since the others move freely.
  bool findEqualities() {
    const std::size_t count = system.columns.size() + system.rows.size();
    bool found = false;
    for (Simplex::Slot slot = 0; slot < count && !found; ++slot)
      found = simplex.isBasic(slot) && stuckValue(slot);
    for (std::size_t i = 0; found && i < disjunct.bounds().size(); ++i) {
      const Form *form = disjunct.bounds()[i].form;
      const Simplex::Slot slot = slotOf(form);
      if (const std::optional<Int> value = stuckValue(slot)) {
        intervalOf(slot) = {*value, *value};
        simplex.setInterval(slot, intervalOf(slot));
        disjunct.set(form, intervalOf(slot));
      }
    }
    return found;
  }

  /// Quotients go first, then the later forms, so that the simpler of two equivalent bounds stays.
  /// Where the forms are `independent`, only rounding can make a bound redundant, and then it has two ends.
  void dropRedundant(const RecessionCone &cone, bool independent) {
    for (const bool quotients : {true, false})
      for (std::size_t i = disjunct.bounds().size(); i-- > 0;)
        if (const Bound bound = disjunct.bounds()[i];
            bound.form->hasQuotients == quotients && (!independent || hasTwoEnds(bound)))
          loosen(bound, cone);
  }

private:
  bool hasTwoEnds(const Bound &bound) {
    const Interval &interval = intervalOf(slotOf(bound.form));
    return interval.lo.isFinite() && interval.hi.isFinite();
  }

  Simplex::Slot slotOf(const Form *form) const {
    if (form->terms.size() == 1)
      return system.columnOf(form->terms[0].var);
    return system.columns.size() + (std::ranges::find(system.rows, form, &Bound::form) - system.rows.begin());
  }

  Interval &intervalOf(Simplex::Slot slot) {
    const std::size_t width = system.columns.size();
    return slot < width ? system.columns[slot].range : system.rows[slot - width].interval;
  }

  /// Whether an integer point may give the slot a value in `target`, which replaces its interval.
  bool reaches(Simplex::Slot slot, const Interval &target) {
    Points points = simplex.reach(slot, target);
    if (points == Points::Unknown) {
      const Interval saved = std::exchange(intervalOf(slot), target);
      points = pointsByRounding(system);
      intervalOf(slot) = saved;
    }
    return points != Points::None;
  }

  /// The end at which the slot stands, if it cannot leave it.
  std::optional<Int> stuckValue(Simplex::Slot slot) {
    const auto [lo, hi] = intervalOf(slot);
    const bool low = simplex.isAt(slot, lo);
    if ((!low && !simplex.isAt(slot, hi)) ||
        (lo != hi && reaches(slot, low ? Interval{lo + 1, hi} : Interval{lo, hi - 1})))
      return std::nullopt;
    return low ? lo : hi;
  }

  /// Drops each end beyond which no point would lie without it. An equality keeps both ends or none.
  void loosen(Bound bound, const RecessionCone &cone) {
    const Simplex::Slot slot = slotOf(bound.form);
    const Bound *given = context.find(bound.form);
    const Interval outer = given != nullptr ? meet(bound.form->range, given->interval) : bound.form->range;
    const auto [lo, hi] = bound.interval;
    const Interval held = intervalOf(slot);
    const auto needed = [&](int sign, const Interval &beyond) {
      if (beyond.empty())
        return false;
      if (cone.isAlone(bound.form, sign))
        return true;
      simplex.setInterval(slot, hull(held, beyond));
      const bool found = reaches(slot, beyond);
      simplex.setInterval(slot, held);
      return found;
    };
    const bool needsLow = lo.isFinite() && needed(-1, {outer.lo, lo - 1});
    if (needsLow && lo == hi)
      return;
    const bool needsHigh = hi.isFinite() && needed(1, {hi + 1, outer.hi});
    if (needsHigh && lo == hi)
      return;
    const Interval kept{needsLow ? lo : -Int::infinity(), needsHigh ? hi : Int::infinity()};
    if (kept == bound.interval)
      return;
    intervalOf(slot) = meet(kept, outer);
    simplex.setInterval(slot, intervalOf(slot));
    disjunct.set(bound.form, kept);
  }

  Disjunct &disjunct;
  const Disjunct &context;
  System system;
  Simplex simplex;
};

bool reduceBounds(Table &table, Disjunct &disjunct, const Disjunct &context, bool equalities) {
  const bool alone = context.bounds().empty();
  // A normal bound holds on part of its form's range, and fails on another.
  if (alone && disjunct.bounds().size() == 1 && !disjunct.bounds()[0].form->hasQuotients &&
      !disjunct.bounds()[0].interval.isPoint())
    return true;
  Disjunct within;
  if (!alone && !(within = context).add(disjunct))
    return false;
  const Disjunct &both = alone ? disjunct : within;
  RecessionCone cone(disjunct);
  for (const Bound &bound : context.bounds())
    cone.add(bound);
  const bool unravels = cone.unravels(both);
  const auto isPlainlyNeeded = [&](const Bound &bound) {
    const bool low = cone.isAlone(bound.form, -1), high = cone.isAlone(bound.form, 1);
    return bound.interval.isPoint()
               ? low || high
               : (low || !bound.interval.lo.isFinite()) && (high || !bound.interval.hi.isFinite());
  };
  table.budget().spend(both.bounds().size());
  if (unravels && std::ranges::all_of(disjunct.bounds(), isPlainlyNeeded))
    return true;
  const bool hasParallels = both.bounds().size() < disjunct.bounds().size() + context.bounds().size();
  const SkewBox box(table, both, cone);
  if (!hasParallels && box.isSolid())
    return true;
  Reducer reducer(table, disjunct, context, both);
  if (!reducer.solve())
    return false;
  if (equalities && !unravels && reducer.findEqualities())
    cone = RecessionCone::opaque();
  reducer.dropRedundant(cone, !hasParallels && box.isIndependent());
  return true;
}

bool audited(const char *name, decltype(reduce) &operation, Table &table, Disjunct &disjunct,
             const Disjunct &context) {
  const Audit audit(table);
  const Union before{disjunct};
  const bool inhabited = operation(table, disjunct, context);
  audit.keepsPoints(name, before, inhabited ? Union{disjunct} : Union(), {&context, 1});
  return inhabited;
}

} // namespace

bool dropRedundant(Table &table, Disjunct &disjunct, const Disjunct &context) {
  if (table.isAudited()) [[unlikely]]
    return audited("dropRedundant", dropRedundant, table, disjunct, context);
  return reduceBounds(table, disjunct, context, false);
}

bool reduce(Table &table, Disjunct &disjunct, const Disjunct &context) {
  if (table.isAudited()) [[unlikely]]
    return audited("reduce", reduce, table, disjunct, context);
  return tidyQuotients(table, disjunct, context) && reduceBounds(table, disjunct, context, true);
}

} // namespace polydom::presburger
