#include "domains/Iterations.h"

#include "domains/History.h"
#include "presburger/Algebra.h"
#include "presburger/project/Eliminate.h"

#include <algorithm>
#include <array>

namespace polydom::domains {

namespace {

/// How fast a form grows with the counter in the long run.
struct Slope {
  Int rise = 0, run = 1;
};

Slope slopeOf(const Table &table, const Form *form, Var counter) {
  Slope total;
  for (const presburger::Term &term : form->terms) {
    Slope part{term.var == counter ? 1 : 0};
    if (const presburger::Quotient *quotient = form->hasQuotients ? table.quotient(term.var) : nullptr) {
      part = slopeOf(table, quotient->numerator.form, counter);
      part.run *= quotient->divisor;
    }
    if (part.rise != 0)
      total = {total.rise * part.run + term.coefficient * part.rise * total.run, total.run * part.run};
  }
  return total;
}

/// An iteration starts unless an earlier one takes an exit. For a *plain* exit, neverBefore gives that
/// condition by substitution. The *other* exits, such as `k mod 3 = n`, take a projection each.
class FirstExit {
public:
  FirstExit(Workspace &space, Cutter &cutter, LoopId loop, Formula leaves, Int period)
      : space(space), table(space.table), cutter(cutter), loop(loop), counter(space.symbols.counter(loop)),
        k(table.variable(counter)), period(period) {
    const auto addExit = [&](Formula stays) {
      if (const std::optional<Formula> never = neverBefore(space, !stays, loop))
        stayed = space.logic.both(stayed, *never);
      else
        otherExits.push_back(!stays);
    };
    if (space.logic.isConjunction(!leaves))
      std::ranges::for_each(space.logic.conjuncts(!leaves), addExit);
    else
      addExit(!leaves);
    if (space.logic.node(leaves).hasUnknown)
      this->period += period; // A value that is poison by then may be frozen.
  }

  /// The iterations that start, for an entry of a single disjunct.
  SharedUnion started(const SharedUnion &entry) {
    if (space.isShifted(loop))
      return startedOnShiftedAxis(entry);
    const bool endless = entry[0]->endless;
    SharedUnion disjuncts = cut(entry, stayed, Unknowns::Keep);
    if (!otherExits.empty() && !disjuncts.empty())
      disjuncts = toShared(beforeOtherExits(entry[0]->disjunct, disjuncts), endless);
    // So far the set is right for k >= 1. What it has for k = 0 lies in the entry, but may not be all of it.
    for (const std::shared_ptr<SharedDisjunct> &member : missingAtZero(entry, disjuncts))
      if (Disjunct disjunct = member->disjunct; disjunct.add(table.bound(k, {0, 0})))
        disjuncts.push_back(makeShared(std::move(disjunct), endless));
    return disjuncts;
  }

  bool exact = true; ///< Each exit was known wherever it was asked about.

private:
  /// On a shifted axis, the first iteration has cases. So each is added only if `stayed` leaves some of it
  /// out, and the others are bounded from below by all of those cases at once.
  SharedUnion startedOnShiftedAxis(const SharedUnion &entry) {
    const SharedUnion onAxis = cut(entry, space.inIterations(loop, {.lo = 0}), Unknowns::Keep);
    SharedUnion started = cut(onAxis, stayed, Unknowns::Keep);
    for (const std::shared_ptr<SharedDisjunct> &first :
         cut(onAxis, space.inIterations(loop, {.hi = 0}), Unknowns::Keep)) {
      SharedUnion missing = cut({first}, !stayed, Unknowns::Drop);
      append(started, missing.size() > 3 ? SharedUnion{first} : std::move(missing));
    }
    if (otherExits.empty())
      return started;
    Union left = toUnion(started);
    if (period.isFinite())
      started =
          cut(started, space.logic.within(k, {.hi = space.placesUpTo(loop, period - 1).hi}), Unknowns::Keep);
    // Where the first place is not known, a point may lie before it. An exit there ends nothing.
    started = cut(started, space.inIterations(loop, {.lo = 0}), Unknowns::Drop);
    for (const Formula exit : otherExits)
      for (const Disjunct &leaving : toUnion(cut(started, exit, Unknowns::Drop))) {
        const Union later = laterIterations(space, presburger::intersect(table, {leaving}, left), loop);
        left = presburger::subtract(table, std::move(left), later);
        presburger::coalesce(table, left, presburger::Effort::Full);
      }
    return toShared(std::move(left), entry[0]->endless);
  }

  SharedUnion cut(const SharedUnion &disjuncts, Formula formula, Unknowns unknowns) {
    Cutter::Cut made = cutter.cut(disjuncts, formula, loop, unknowns);
    exact &= made.exact;
    return std::move(made.disjuncts);
  }

  bool hasQuotient(const Disjunct &disjunct) const {
    return std::ranges::any_of(
        disjunct.bounds(), [&](const Bound &bound) { return occursInQuotient(table, bound.form, counter); });
  }

  /// For k >= 1, the `candidates` that follow none of the other exits. The sets are, with an example in which
  /// the plain exit is `k + 1 >= n` and the other one is `k mod 4 = 3`:
  ///   first       the entry at k = 0                                 k = 0
  ///   onward      the entry at k >= 1                                k >= 1
  ///   candidates  within `onward`, what follows no plain exit        k < n
  ///   searched    holds the iteration that leaves, if one does       k = 0 or k < n
  ///   remaining   the candidates that follow no exit seen so far     1 <= k < n and k <= 3, in the end
  ///
  /// No iteration that starts is taken away. If an exit holds at j, then the loop is left at j or before, so
  /// nothing after j starts. No other iteration remains, if the exits are known: it follows the one that
  /// leaves, and that one is searched.
  Union beforeOtherExits(const Disjunct &entry, const SharedUnion &candidates) {
    Disjunct first = entry, onward = entry;
    if (!first.add(table.bound(k, {0, 0})) || !onward.add(table.bound(k, {.lo = 1})))
      return {};
    Union remaining = presburger::intersect(table, toUnion(candidates), {onward});
    // The iteration that leaves has started, so it is the first one or a candidate. It lies below the period.
    SharedUnion searched = candidates;
    if (!missingAtZero({makeShared(entry)}, candidates).empty())
      searched.push_back(makeShared(first));
    if (period.isFinite())
      searched = cut(searched, space.logic.within(k, {.hi = period - 1}), Unknowns::Keep);

    for (const Formula exit : otherExits)
      removeLater(remaining, toUnion(cut(searched, exit, Unknowns::Drop)), first, onward);

    // The same set for k >= 1. Without that bound it may hold k = 0 too, which then needs no disjunct.
    std::erase_if(remaining, [&](Disjunct &disjunct) {
      return !presburger::dropRedundant(table, disjunct, onward) || !disjunct.add(entry);
    });
    return remaining;
  }

  /// Takes from `remaining` what follows an iteration in `leaving`, where an exit is sure to hold.
  ///
  /// Projecting a quotient is costly. So such disjuncts come last, and count only within `first` and
  /// `remaining`. That loses nothing, since those two hold every iteration that starts.
  void removeLater(Union &remaining, Union leaving, const Disjunct &first, const Disjunct &onward) {
    std::ranges::partition(leaving, [&](const Disjunct &disjunct) { return !hasQuotient(disjunct); });
    std::size_t tidySize = remaining.size();
    for (const Disjunct &disjunct : leaving) {
      Union reached{disjunct};
      if (hasQuotient(disjunct)) {
        Union mayStart = remaining;
        mayStart.push_back(first);
        reached = presburger::intersect(table, reached, mayStart);
      }
      Union later = laterIterations(space, reached, loop);
      // `remaining` lies within `onward`, so the bounds that this implies would only split it.
      std::erase_if(later, [&](Disjunct &part) { return !presburger::dropRedundant(table, part, onward); });
      remaining = presburger::subtract(table, std::move(remaining), later);
      if (remaining.size() > 2 * tidySize + 4) {
        presburger::coalesce(table, remaining, presburger::Effort::Full);
        tidySize = remaining.size();
      }
    }
    if (remaining.size() > 1)
      presburger::coalesce(table, remaining, presburger::Effort::Full);
  }

  /// Enough of the entry to hold all of it for which `disjuncts` lack the first iteration.
  SharedUnion missingAtZero(const SharedUnion &entry, const SharedUnion &disjuncts) {
    constexpr std::size_t mostDisjuncts = 8;
    if (disjuncts.size() > mostDisjuncts)
      return entry;
    Formula covered;
    for (const std::shared_ptr<SharedDisjunct> &member : disjuncts) {
      Formula here = Formula::constant(true);
      for (const Bound &bound : member->disjunct.bounds())
        if (!entry[0]->disjunct.plainlyImplies(bound))
          here = space.logic.both(
              here, space.logic.within(table.substitute({bound.form}, counter, {}), bound.interval));
      covered = space.logic.either(covered, here);
    }
    SharedUnion missing = cutter.cut(entry, !covered, loop).disjuncts;
    return missing.size() > 1 ? entry : missing;
  }

  Workspace &space;
  Table &table;
  Cutter &cutter;
  LoopId loop;
  Var counter;
  Affine k;
  Int period;
  Formula stayed = Formula::constant(true); ///< No earlier iteration took one of the plain exits.
  std::vector<Formula> otherExits;
};

} // namespace

Cutter::Cut startedIterations(Workspace &space, Cutter &cutter, LoopId loop, const SharedUnion &entries,
                              Formula leaves, Int period) {
  FirstExit search(space, cutter, loop, leaves, period);
  SharedUnion started;
  for (const std::shared_ptr<SharedDisjunct> &entry : entries)
    append(started, search.started({entry}));
  return {std::move(started), search.exact};
}

Union laterIterations(Workspace &space, const Union &set, LoopId loop) {
  Table &table = space.table;
  const std::array earlier{space.symbols.scratch()};
  const Affine j = table.variable(earlier[0]);
  Union pairs = presburger::substitute(table, set, space.symbols.counter(loop), j);
  const Bound after = table.bound(table.add(space.counter(loop), j, -1), {.lo = 1});
  const Bound onAxis = table.bound(j, table.range(space.symbols.counter(loop)));
  std::erase_if(pairs, [&](Disjunct &disjunct) { return !disjunct.add(after) || !disjunct.add(onAxis); });
  return presburger::eliminate(table, pairs, earlier);
}

Union unboundedEntries(Workspace &space, const SharedUnion &started, LoopId loop) {
  const std::array counter{space.symbols.counter(loop)};
  Union entries;
  for (const std::shared_ptr<SharedDisjunct> &member : started)
    if (isUnbounded(space.table, member->disjunct, counter[0]))
      std::ranges::move(presburger::eliminate(space.table, member->disjunct, counter),
                        std::back_inserter(entries));
  if (entries.size() > 1)
    presburger::coalesce(space.table, entries, presburger::Effort::Full);
  return entries;
}

/// Moving the counter by a common multiple of the divisors moves each form by its slope.
bool isUnbounded(const Table &table, const Disjunct &disjunct, Var counter) {
  return std::ranges::none_of(disjunct.bounds(), [&](const Bound &bound) {
    const int sign = slopeOf(table, bound.form, counter).rise.sign();
    return (sign > 0 && bound.interval.hi.isFinite()) || (sign < 0 && bound.interval.lo.isFinite());
  });
}

} // namespace polydom::domains
