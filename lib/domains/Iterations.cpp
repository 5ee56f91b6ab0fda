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

  /// For a single disjunct.
  void addStarted(const SharedUnion &entry, Cutter::Cut &result) {
    const bool endless = entry[0]->endless;
    SharedUnion disjuncts = cut(entry, stayed, Unknowns::Keep, result);
    if (!otherExits.empty() && !disjuncts.empty())
      disjuncts = toShared(beforeOtherExits(entry[0]->disjunct, disjuncts, result), endless);
    // So far the rows speak of k >= 1. Whatever they say of k = 0 lies in the entry, but it may not be all.
    SharedUnion first = missingAtZero(entry, disjuncts);
    for (const std::shared_ptr<SharedDisjunct> &member : first)
      if (Disjunct disjunct = member->disjunct; disjunct.add(table.bound(k, {0, 0})))
        disjuncts.push_back(makeShared(std::move(disjunct), endless));
    append(result.disjuncts, std::move(disjuncts));
  }

private:
  SharedUnion cut(const SharedUnion &disjuncts, Formula formula, Unknowns unknowns, Cutter::Cut &result) {
    Cutter::Cut made = cutter.cut(disjuncts, formula, loop, unknowns);
    result.exact &= made.exact;
    return std::move(made.disjuncts);
  }

  bool hasQuotient(const Disjunct &disjunct) const {
    return std::ranges::any_of(
        disjunct.bounds(), [&](const Bound &bound) { return occursInQuotient(table, bound.form, counter); });
  }

  /// Takes away the iterations after each exit in turn. The first exit that is taken lies among the
  /// iterations that are left, so only those need to be searched: remainders are paid for only where the loop
  /// gets to them.
  Union beforeOtherExits(const Disjunct &entry, const SharedUnion &candidates, Cutter::Cut &result) {
    Disjunct first = entry, onward = entry;
    if (!first.add(table.bound(k, {0, 0})) || !onward.add(table.bound(k, {.lo = 1})))
      return {};
    Union left = presburger::intersect(table, toUnion(candidates), {onward});
    SharedUnion searched = candidates;
    if (!missingAtZero({makeShared(entry)}, candidates).empty())
      searched.push_back(makeShared(first));
    if (period.isFinite())
      searched = cut(searched, space.logic.within(k, {.hi = period - 1}), Unknowns::Keep, result);
    for (const Formula exit : otherExits) {
      Union leaving = toUnion(cut(searched, exit, Unknowns::Drop, result));
      std::ranges::partition(leaving, [&](const Disjunct &disjunct) { return !hasQuotient(disjunct); });
      std::size_t tidySize = left.size();
      for (const Disjunct &disjunct : leaving) {
        Union reached{disjunct};
        if (hasQuotient(disjunct)) {
          Union started = left;
          started.push_back(first);
          reached = presburger::intersect(table, reached, started);
        }
        Union later = laterIterations(space, reached, loop);
        std::erase_if(later, [&](Disjunct &part) { return !presburger::dropRedundant(table, part, onward); });
        left = presburger::subtract(table, std::move(left), later);
        if (left.size() > 2 * tidySize + 4) {
          presburger::coalesce(table, left, presburger::Effort::Full);
          tidySize = left.size();
        }
      }
      if (left.size() > 1)
        presburger::coalesce(table, left, presburger::Effort::Full);
    }
    // Back within the entry, and without the bound k >= 1 where no other one stands in for it.
    std::erase_if(left, [&](Disjunct &disjunct) {
      return !presburger::dropRedundant(table, disjunct, onward) || !disjunct.add(entry);
    });
    return left;
  }

  /// Enough of the entry to hold all of it for which `disjuncts` lack the first iteration.
  SharedUnion missingAtZero(const SharedUnion &entry, const SharedUnion &disjuncts) {
    constexpr std::size_t mostCells = 8;
    if (disjuncts.size() > mostCells)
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
  Cutter::Cut result;
  for (const std::shared_ptr<SharedDisjunct> &entry : entries)
    search.addStarted({entry}, result);
  return result;
}

Union laterIterations(Workspace &space, const Union &set, LoopId loop) {
  Table &table = space.table;
  const std::array earlier{space.symbols.scratch()};
  const Affine j = table.variable(earlier[0]);
  Union pairs = presburger::substitute(table, set, space.symbols.counter(loop), j);
  const Bound after = table.bound(table.add(space.counter(loop), j, -1), {.lo = 1});
  std::erase_if(pairs, [&](Disjunct &disjunct) { return !disjunct.add(after); });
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
