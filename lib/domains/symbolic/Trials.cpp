// The members of Evaluator that solve a recurrence by a *trial*: one iteration is evaluated with a free
// variable x in place of the phi. These next values are recognised, with c a constant and b invariant:
//
//   x + c                     the step may come out of an inner loop
//   max(x - c, b), min(x + c, b)           as from `n -= min(n, 64)`
//   x < limit ? x + c : x, or ... : b      it stops at a limit
//   condition ? x : b                      a flag that stays set
#include "domains/History.h"
#include "domains/symbolic/Evaluator.h"
#include "presburger/solve/Solver.h"
#include "program/Instructions.h"

namespace polydom::domains {

namespace {

constexpr std::size_t mostValues = 32, mostBlocks = 256, deepestTrial = 3, mostTrials = 16;

class Solution {
public:
  /// `start` and `x` lie in the window.
  Solution(Workspace &space, LoopId loop, Var x, const Interval &window, const Piecewise &start)
      : space(space), arithmetic(space.arithmetic), loop(loop), x(x), window(window), start(start) {}

  /// The c of x + c.
  std::optional<Int> stepOf(const Piecewise &next) const {
    const bool adds = next.tree == nullptr && next.leaf.form == space.table.variable(x).form;
    return adds ? std::optional(next.leaf.constant) : std::nullopt;
  }

  /// The phi's value in each iteration. If `fits`, the next value is known to lie in the window.
  std::optional<Piecewise> of(const Piecewise &next, bool fits) {
    if (next.tree == nullptr || next.hasUnknown())
      return std::nullopt;
    const Tree &tree = *next.tree;
    for (const bool first : {true, false}) {
      const Piecewise &moving = first ? tree.a : tree.b, &other = first ? tree.b : tree.a;
      const Int step = stepOf(moving).value_or(0);
      if (step == 0 || !(stepOf(other) == Int(0) || isResting(other, fits)))
        continue;
      if (tree.kind == Tree::Kind::Choice)
        return stopping(first ? tree.condition : !tree.condition, step, other, fits);
      if ((tree.kind == Tree::Kind::Min) == (step > 0) && !stepOf(other))
        return arithmetic.choose(space.inIterations(loop, {.hi = 0}), start,
                                 step > 0 ? arithmetic.min(after(step), other)
                                          : arithmetic.max(after(step), other));
    }
    return flag(next, fits);
  }

private:
  Piecewise after(Int step) { return arithmetic.add(start, space.iteration(loop), step); }

  /// Whether it is invariant, and lies in the window.
  bool isResting(const Piecewise &b, bool fits) const {
    return arithmetic.loopsIn(b) <= loop &&
           (fits || (b.tree == nullptr && window.contains(space.table.range(b.leaf))));
  }

  /// It moves while a bound on x holds, which then fails for good: x stays, or becomes a b that fails it too.
  std::optional<Piecewise> stopping(Formula moves, Int step, const Piecewise &rest, bool fits) {
    const Bound bound = space.logic.asBound(moves);
    const bool stays = stepOf(rest).has_value();
    if (bound.form == nullptr || (bound.interval.lo.isFinite() && bound.interval.hi.isFinite()) ||
        space.logic.node(arithmetic.substitute(moves, x, Piecewise())).loops > loop ||
        (!stays && !arithmetic.substitute(moves, x, rest).isFalse()))
      return std::nullopt;
    // Without flags, no step may leave the window.
    const Interval leaving =
        step > 0 ? Interval{.lo = window.hi + 1 - step} : Interval{.hi = window.lo - 1 - step};
    Disjunct overshoot;
    if (!fits && overshoot.add(bound) && overshoot.add(space.table.bound(space.table.variable(x), leaving)) &&
        presburger::Solver(space.table, overshoot).feasible())
      return std::nullopt;
    const std::optional<Piecewise> last =
        firstWhere(space, !arithmetic.substitute(moves, x, after(step)), loop);
    if (!last)
      return std::nullopt;
    const Piecewise place{space.counter(loop)};
    if (!stays)
      return arithmetic.choose(arithmetic.atMost(place, *last), after(step), rest);
    return arithmetic.add(start, arithmetic.add(arithmetic.min(place, *last), space.first(loop), -1), step);
  }

  /// It keeps its first value until a condition holds, and from then on has one other value.
  std::optional<Piecewise> flag(const Piecewise &next, bool fits) {
    const Piecewise second = arithmetic.substitute(next, x, start);
    if (second.tree == nullptr || second.tree->kind != Tree::Kind::Choice)
      return std::nullopt;
    const bool first = second.tree->a == start;
    const Piecewise &set = first ? second.tree->b : second.tree->a;
    if ((!first && second.tree->b != start) || !isResting(set, fits) ||
        arithmetic.substitute(next, x, set) != set)
      return std::nullopt;
    const std::optional<Formula> unset =
        neverBefore(space, first ? !second.tree->condition : second.tree->condition, loop);
    if (!unset)
      return std::nullopt;
    return arithmetic.choose(space.logic.either(space.inIterations(loop, {.hi = 0}), *unset), start, set);
  }

  Workspace &space;
  Arithmetic &arithmetic;
  LoopId loop;
  Var x;
  Interval window;
  Piecewise start;
};

} // namespace

/// Whether the phi comes back to itself through sums and choices, and takes in nothing that is plainly
/// unknown.
bool Evaluator::isWorthTrial(ValueId id) {
  const Value &phi = program.value(id);
  const LoopId loop = program.loopOf(phi.block);
  if (program.loop(loop).end - program.loop(loop).begin > mostBlocks)
    return false;
  std::vector<ValueId> seen;
  for (std::size_t index = 0; index < phi.operands.size(); ++index)
    if (program.contains(loop, phi.incoming[index]))
      seen.push_back(phi.operands[index]);
  for (std::size_t next = 0; next < seen.size(); ++next) {
    const Value &value = program.value(seen[next]);
    if (seen[next] == id || value.op == Op::Compare || isInvariant(program, loop, seen[next]))
      continue;
    const bool passes = isOneOf(value.op, Op::Add, Op::Sub, Op::Phi, Op::Select) || isMinOrMax(value.op) ||
                        isCast(value.op) || isOneOf(value.op, Op::And, Op::Or, Op::Xor);
    if (!passes || seen.size() > mostValues)
      return false;
    for (const ValueId operand : value.operands)
      if (std::ranges::count(seen, operand) == 0)
        seen.push_back(operand);
  }
  return std::ranges::count(seen, id) > 0;
}

/// What the phi takes over its back edges if it is x, with the last iterations of inner loops put in. All
/// that is evaluated on the way is forgotten.
std::optional<Symbolic> Evaluator::trial(ValueId id, Var x) {
  const Value &phi = program.value(id);
  const LoopId own = program.loopOf(phi.block);
  const Loop &loop = program.loop(own);
  Arithmetic &arithmetic = space.arithmetic;
  trials.push_back({x});
  remember(id, {{space.table.variable(x)}, space.table.range(x)});
  const auto outcome = [&](BlockId from, BlockId to) -> std::optional<Symbolic> {
    if (to != phi.block)
      return std::nullopt;
    return value(phi.operands[std::ranges::find(phi.incoming, from) - phi.incoming.begin()]);
  };
  const ValueId carried = carriedValue(program, id);
  std::optional<Symbolic> next =
      carried != none ? value(carried)
                      : decide<Symbolic>(scope, phi.block, loop.end, *this, outcome,
                                         std::bind_front(&MachineIntegers::select, &operations));
  const auto replace = [&](Var var, const Piecewise &by) {
    return Symbolic{arithmetic.substitute(next->value, var, by), next->range,
                    operations.substitute(next->poison, var, by),
                    operations.substitute(next->wraps, var, by)};
  };
  const auto latest = [&] {
    return std::max({arithmetic.loopsIn(next->value), space.logic.node(next->poison).loops,
                     space.logic.node(next->wraps).loops});
  };
  for (LoopId before = none; next && latest() > own + 1;) {
    const LoopId inner = latest() - 1;
    const std::optional<Piecewise> place =
        std::exchange(before, inner) > inner ? lastPlace(inner) : std::nullopt;
    next = place ? std::optional(replace(space.symbols.counter(inner), *place)) : std::nullopt;
  }

  for (const ValueId known : trials.back().values)
    values[known] = nullptr;
  for (const BlockId block : trials.back().blocks)
    edgesOf[block] = {};
  for (LoopId inner = own; inner < leaving.size() && program.contains(own, program.loop(inner).header);
       ++inner) {
    leaving[inner].reset();
    lastPlaces.erase(inner);
  }
  trials.pop_back();
  // The phi of a trial that is still open varies in its loop, in a way that is not known yet.
  for (const Trial &other : trials)
    if (next && space.symbols.loopOf(other.variable) >= own)
      if (const Symbolic without = replace(other.variable, Piecewise());
          arithmetic.offsetBetween(without.value, next->value) != Affine() ||
          without.poison != next->poison || without.wraps != next->wraps)
        next.reset();
  return next;
}

std::optional<Symbolic> Evaluator::solved(ValueId id, const Symbolic &entering) {
  const unsigned bits = program.value(id).bits;
  const LoopId loop = program.loopOf(program.value(id).block);
  trialsMade = trials.empty() ? 0 : trialsMade + 1;
  if (trials.size() == deepestTrial || trialsMade > mostTrials)
    return std::nullopt;
  for (const bool natural : {false, true}) {
    const auto read = [&](const Symbolic &a) {
      return natural ? operations.asUnsigned(a, bits) : operations.asSigned(a, bits);
    };
    const Interval window = natural ? unsignedRange(bits) : typeRange(bits);
    const Var x = space.symbols.standIn(loop, window);
    const std::optional<Symbolic> next = trial(id, x);
    if (!next || next->value.hasUnknown())
      return std::nullopt;
    const bool fits = window.contains(next->range);
    Symbolic result = read(entering);
    Solution solution(space, loop, x, window, result.value);
    if (const std::optional<Int> step = solution.stepOf(next->value)) {
      const Recurrence plain{.step = *step, .neverWraps = fits && !natural};
      result = operations.progression(id, entering, plain, isExact(id));
    } else if (const std::optional<Piecewise> closed =
                   entering.value.hasUnknown() ? std::nullopt : solution.of(next->value, fits)) {
      result.value = *closed;
      result.range = window;
    } else if (bits == unbounded || bits == 1) {
      break;
    } else {
      continue;
    }
    const Piecewise now = read(result).value;
    result.poison =
        space.logic.either(result.poison, beforeNow(loop, operations.substitute(next->poison, x, now)));
    result.wraps =
        space.logic.either(result.wraps, beforeNow(loop, operations.substitute(next->wraps, x, now)));
    return result;
  }
  return std::nullopt;
}

} // namespace polydom::domains
