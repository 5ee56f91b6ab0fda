#include "domains/Cutter.h"

#include "domains/symbolic/Indicator.h"
#include "presburger/Algebra.h"
#include "presburger/project/Eliminate.h"

#include <algorithm>

namespace polydom::domains {

namespace {
/// From `manyDisjuncts` on, a condition on symbols that would split most disjuncts becomes one bound with
/// quotients. Past `mostDisjuncts`, one that may split them counts as unknown.
constexpr std::size_t manyDisjuncts = 32, mostDisjuncts = 4096;
} // namespace

presburger::Solver &Cutter::solver(const std::shared_ptr<SharedDisjunct> &member) {
  constexpr std::size_t mostSolvers = 512;
  if (member->solver == nullptr) {
    member->solver = std::make_unique<presburger::Solver>(space.table, member->disjunct);
    if (solving.size() < mostSolvers)
      solving.push_back(member);
    else
      std::exchange(solving[oldest++ % mostSolvers], member)->solver.reset();
  }
  return *member->solver;
}

/// One call of Cutter::cut. What is unknown is asked last, so that it counts only where it matters.
class Cutting {
public:
  Cutting(Cutter &cutter, LoopId level, Unknowns unknowns)
      : cutter(cutter), space(cutter.space), logic(space.logic), level(level), unknowns(unknowns) {}

  SharedUnion apply(const SharedUnion &set, Formula formula) {
    if (set.empty() || formula.isFalse())
      return {};
    if (formula.isTrue())
      return set;
    if (formula.isUnknown())
      return unknown(set);
    if (logic.isConjunction(formula))
      return all(set, formula);
    if ((set.size() < manyDisjuncts && !compactAtOnce) || logic.asBound(formula).form != nullptr)
      return split(set, formula);
    if (set.size() > mostDisjuncts)
      return unknown(set);
    SharedUnion disjuncts = split(set, formula);
    const std::optional<Bound> single =
        2 * disjuncts.size() > 3 * set.size() ? asSingleBound(space.table, logic, formula) : std::nullopt;
    if (!single)
      return disjuncts;
    compacted = true;
    disjuncts.clear();
    for (const std::shared_ptr<SharedDisjunct> &member : set)
      if (Disjunct disjunct = member->disjunct; disjunct.add(*single))
        disjuncts.push_back(makeShared(std::move(disjunct), member->endless));
    return disjuncts;
  }

  bool exact = true, compacted = false, compactAtOnce = false;

private:
  SharedUnion split(const SharedUnion &set, Formula formula) {
    const Logic::Node node = logic.node(formula);
    if (node.kind == Logic::Kind::Atom) {
      const std::vector<LoopId> finished = finishedLoops(node);
      if (finished.empty())
        return atom(set, formula);
      // A term for a loop's end speaks only of the loops before it, so the latest goes first.
      const LoopId latest = std::ranges::max(finished);
      if (const std::optional<Piecewise> place = cutter.lastPlace(latest))
        if (const Formula closed =
                space.arithmetic.substitute(formula, space.symbols.counter(latest), *place);
            !logic.node(closed).hasUnknown)
          return apply(set, closed);
      return afterLoops(set, formula, finished);
    }
    const std::vector<Formula> parts =
        node.kind == Logic::Kind::And ? ordered(!formula) : std::vector<Formula>();
    SharedUnion result;
    for (const std::shared_ptr<SharedDisjunct> &member : set) {
      SharedUnion found =
          node.kind == Logic::Kind::And ? any({member}, parts) : choice({member}, node, formula.negated());
      append(result, std::move(found));
    }
    if (result.size() > set.size())
      coalesce(space.table, result, presburger::Effort::Plain);
    return result;
  }

  SharedUnion unknown(const SharedUnion &set) {
    exact = false;
    return unknowns == Unknowns::Keep ? set : SharedUnion();
  }

  /// The conjuncts: first the bounds, which split nothing, and last what is unknown.
  std::vector<Formula> ordered(Formula formula) {
    std::vector<Formula> parts = logic.conjuncts(formula);
    const auto rank = [&](Formula part) {
      return logic.node(part).hasUnknown ? 2 : logic.asBound(part).form != nullptr ? 0 : 1;
    };
    if (!std::ranges::is_sorted(parts, {}, rank))
      std::ranges::sort(parts, {}, [&](Formula part) { return std::pair(rank(part), part.index()); });
    return parts;
  }

  SharedUnion all(SharedUnion set, Formula formula) {
    for (const Formula part : ordered(formula))
      set = apply(set, part);
    return set;
  }

  SharedUnion any(const SharedUnion &member, const std::vector<Formula> &negatedParts) {
    SharedUnion result;
    for (const Formula part : negatedParts) {
      SharedUnion found = apply(member, !part);
      if (found == member)
        return member;
      append(result, std::move(found));
    }
    return result;
  }

  SharedUnion choice(const SharedUnion &member, const Logic::Node &node, bool negated) {
    // A condition without unknown parts is not known either if it speaks of an end of a loop that is not.
    const bool wasExact = std::exchange(exact, true);
    const SharedUnion yes = apply(member, node.a);
    const bool known = exact;
    exact &= wasExact;
    const SharedUnion no = known && yes == member ? SharedUnion()
                           : known && yes.empty() ? member
                                                  : apply(member, !node.a);
    SharedUnion result = apply(yes, negated ? !node.b : node.b);
    SharedUnion rest = apply(no, negated ? !node.c : node.c);
    if (known && result == yes && rest == no)
      return member;
    append(result, std::move(rest));
    return result;
  }

  void keep(const std::shared_ptr<SharedDisjunct> &member, const Bound &bound, SharedUnion &result) {
    space.budget.spend(1);
    if (bound.isFalse())
      return;
    if (bound.isTrue() || member->disjunct.plainlyImplies(bound)) {
      result.push_back(member);
      return;
    }
    presburger::Solver &solver = cutter.solver(member);
    if (!solver.admits(bound))
      return;
    if (solver.implies(bound)) {
      result.push_back(member);
      return;
    }
    space.budget.spend(member->disjunct.bounds().size());
    Disjunct disjunct = member->disjunct;
    if (disjunct.add(bound))
      result.push_back(makeShared(std::move(disjunct), member->endless));
  }

  SharedUnion atom(const SharedUnion &set, Formula formula) {
    const Bound bound = logic.asBound(formula), hole = logic.node(formula).atom;
    SharedUnion result;
    for (const std::shared_ptr<SharedDisjunct> &member : set) {
      if (bound.form != nullptr) {
        keep(member, bound, result);
      } else if (!cutter.solver(member).admits(hole)) {
        result.push_back(member);
      } else {
        keep(member, space.table.bound({hole.form}, {.hi = hole.interval.lo - 1}), result);
        keep(member, space.table.bound({hole.form}, {.lo = hole.interval.hi + 1}), result);
      }
    }
    return result;
  }

  /// The loops that have ended by now and whose last iterations the atom speaks of, with those around them.
  std::vector<LoopId> finishedLoops(const Logic::Node &node) const {
    std::vector<LoopId> loops;
    if (node.loops == 0)
      return loops;
    const auto isFinished = [&](LoopId loop) {
      return loop != level && cutter.scope.containsLoop(loop) &&
             (level == none || !space.program.contains(loop, space.program.loop(level).header));
    };
    space.symbols.forEachCounter(node.atom.form, [&](LoopId loop) {
      for (; isFinished(loop) && std::ranges::find(loops, loop) == loops.end();
           loop = cutter.scope.parentOf(loop))
        loops.push_back(loop);
    });
    return loops;
  }

  /// A loop has one last iteration, so "the atom holds there" is "there is a last iteration where it holds".
  /// Where the loop did not run there is none, but there the guards around the atom decide.
  SharedUnion afterLoops(const SharedUnion &set, Formula formula, const std::vector<LoopId> &loops) {
    std::vector<const Union *> lasts;
    std::vector<Var> counters;
    for (const LoopId loop : loops) {
      lasts.push_back(cutter.last(loop));
      counters.push_back(space.symbols.counter(loop));
      if (lasts.back() == nullptr)
        return unknown(set);
    }
    // The cases of loops with a scaled variable would multiply, with one another and with those of the
    // formula.
    constexpr std::size_t mostCases = 31;
    std::size_t cases = 1;
    for (std::size_t index = 0; index < loops.size() && cases <= mostCases; ++index)
      cases *= space.unrolled.contains(loops[index]) ? lasts[index]->size() : 1;
    if (cases > mostCases)
      return unknown(set);
    SharedUnion result;
    for (const std::shared_ptr<SharedDisjunct> &member : set) {
      Union joined{member->disjunct};
      for (const Union *last : lasts)
        joined = presburger::intersect(space.table, joined, *last);
      const SharedUnion ends = toShared(std::move(joined)), holding = atom(ends, formula);
      if (holding.empty())
        continue;
      if (holding == ends) {
        result.push_back(member);
        continue;
      }
      Union projected = presburger::eliminate(space.table, toUnion(holding), counters);
      presburger::coalesce(space.table, projected, presburger::Effort::Full);
      append(result, toShared(std::move(projected), member->endless));
    }
    return result;
  }

  Cutter &cutter;
  Workspace &space;
  Logic &logic;
  LoopId level;
  Unknowns unknowns;
};

Cutter::Cut Cutter::cut(const SharedUnion &set, Formula formula, LoopId level, Unknowns unknowns) {
  Cutting cutting(*this, level, unknowns);
  SharedUnion result = cutting.apply(set, formula);
  if (cutting.compacted && set.size() < manyDisjuncts) {
    // This formula alone made the disjuncts many, so none of it should have been split.
    cutting.exact = cutting.compactAtOnce = true;
    result = cutting.apply(set, formula);
  }
  return {std::move(result), cutting.exact};
}

} // namespace polydom::domains
