// The members of Evaluator that deal with the phis of loop headers.
#include "domains/History.h"
#include "domains/LoopVariable.h"
#include "domains/symbolic/Evaluator.h"
#include "program/Instructions.h"

namespace polydom::domains {

namespace {

/// Whether the value is computed, in a few steps, from values before the loop and from phis of its header
/// that `isInduction` accepts.
template <class Accept>
bool followsFromInductions(const Program &program, LoopId loop, ValueId root, const Accept &isInduction) {
  constexpr std::size_t mostValues = 32;
  std::vector<ValueId> seen{root};
  for (std::size_t next = 0; next < seen.size(); ++next) {
    const Value &value = program.value(seen[next]);
    if (value.block == none || !program.contains(loop, value.block))
      continue;
    if (value.op == Op::Phi ? value.block != program.loop(loop).header || !isInduction(seen[next])
                            : !isComputed(value) || seen.size() > mostValues)
      return false;
    if (value.op != Op::Phi)
      seen.insert(seen.end(), value.operands.begin(), value.operands.end());
  }
  return true;
}

Interval rangeOfLeaves(const Table &table, const Piecewise &value) {
  return value.tree == nullptr
             ? table.range(value.leaf)
             : hull(rangeOfLeaves(table, value.tree->a), rangeOfLeaves(table, value.tree->b));
}

} // namespace

std::optional<Recurrence> Evaluator::recurrence(ValueId phi) {
  return findRecurrence(program, phi, [this](ValueId id) -> std::optional<Int> {
    if (!isClosed(program, id))
      return std::nullopt;
    const Piecewise number = signedValue(id);
    const bool plain = number.isConstant() && value(id).poison.isFalse() && value(id).wraps.isFalse();
    return plain ? std::optional(number.leaf.constant) : std::nullopt;
  });
}

/// With x = phase + step * axis, the first place is (start - phase) / step. So there is such an axis if all
/// the leaves of the start have one phase. It is worth having if the start has cases, or is the end of
/// another loop.
void Evaluator::shiftAxis(LoopId loop) {
  const auto hasEnded = [&](const Affine &leaf) {
    bool found = false;
    space.symbols.forEachCounter(
        leaf.form, [&](LoopId other) { found |= !program.contains(other, program.loop(loop).header); });
    return found;
  };
  if (hasScaledVariable(loop))
    return;
  for (const ValueId id : program.block(program.loop(loop).header).instructions) {
    const Value &phi = program.value(id);
    if (phi.op != Op::Phi || !scope.decidesControl(id))
      continue;
    for (std::size_t index = 0; index < phi.operands.size(); ++index)
      if (!program.contains(loop, phi.incoming[index]))
        value(phi.operands[index]);
    const Symbolic entering = merge(id);
    if (entering.value.hasUnknown() || (entering.value.tree == nullptr && !hasEnded(entering.value.leaf)))
      continue;
    const std::optional<Recurrence> found = recurrence(id);
    const ValueId variable = variableOf(program, loop);
    if (!found || found->step == 0 || (variable != none && variable != id))
      continue;
    const Symbolic start = operations.origin(entering, *found, phi.bits, isExact(id));
    const Int stride = abs(found->step);
    const Piecewise *leftmost = &start.value;
    while (leftmost->tree != nullptr && !leftmost->isUnknown())
      leftmost = &leftmost->tree->a;
    std::vector<presburger::Term> odd;
    if (const Form *form = leftmost->leaf.form)
      std::ranges::copy_if(form->terms, std::back_inserter(odd),
                           [&](const presburger::Term &term) { return mod(term.coefficient, stride) != 0; });
    const Affine phase = space.table.affine(odd, mod(leftmost->leaf.constant, stride));
    const Piecewise beyond = space.arithmetic.add(start.value, {phase}, -1),
                    strides = space.arithmetic.floorDiv(beyond, stride);
    if (hasEnded(phase) || strides.hasUnknown() ||
        space.arithmetic.offsetBetween(beyond, space.arithmetic.scale(strides, stride)) != Affine())
      return;
    // The start's own range says nothing where it is poison, but the loop is entered there too.
    const bool isPlain = entering.poison.isFalse() && entering.wraps.isFalse();
    const Interval span =
        (isPlain ? start.range : rangeOfLeaves(space.table, start.value)) + space.table.range(phase) * -1;
    space.symbols.shift(loop);
    space.shifted[loop] = {space.arithmetic.scale(strides, found->step.sign()),
                           Interval{floorDiv(span.lo, stride), ceilDiv(span.hi, stride)} *
                               found->step.sign()};
    return;
  }
}

/// A phi that takes over every back edge the same function of its loop's induction variables, or the same
/// constant. It is then that value of the previous iteration. It has no period, so it is not followed beside
/// variables that wrap.
std::optional<Symbolic> Evaluator::lagging(ValueId id) {
  const Value &phi = program.value(id);
  const LoopId loop = program.loopOf(phi.block);
  const ValueId carried = carriedValue(program, id);
  if (carried == none)
    return std::nullopt;
  const auto isInduction = [&](ValueId other) { return other != id && recurrence(other).has_value(); };
  const Symbolic start = merge(id);
  if (!followsFromInductions(program, loop, carried, isInduction) || start.value.hasUnknown() ||
      exitPeriod(loop).isFinite())
    return std::nullopt;
  Symbolic earlier = value(carried);
  if (earlier.value.hasUnknown())
    return std::nullopt;
  const Var axis = space.symbols.counter(loop);
  const Piecewise previous{{space.counter(loop).form, -1}};
  earlier.value = space.arithmetic.substitute(earlier.value, axis, previous);
  for (Formula *hazard : {&earlier.poison, &earlier.wraps})
    *hazard = operations.substitute(*hazard, axis, previous);
  Symbolic result = operations.select(space.inIterations(loop, {.hi = 0}), start, earlier);
  // Mostly the first value is just the one that would have come before.
  if (space.arithmetic.offsetBetween(
          start.value, space.arithmetic.substitute(earlier.value, axis, space.first(loop))) == Affine())
    result.value = earlier.value;
  return result;
}

/// Rotation puts a loop's test before it, as a guard, and joins the variable's first value with its last one.
/// That guard is the test of an iteration before the first. So the join needs no cases, which would multiply
/// along a row of loops: it is the value at the first place, from that iteration on, at which the test fails.
std::optional<Symbolic> Evaluator::afterRotated(ValueId id, const Symbolic &merged) {
  const Value &phi = program.value(id);
  const Tree *tree = merged.value.tree;
  const std::size_t way = program.loopOf(phi.incoming[0]) != program.loopOf(phi.block) ? 0 : 1;
  const BlockId latch = phi.incoming[way];
  const LoopId loop = program.loopOf(latch);
  if (tree == nullptr || tree->kind != Tree::Kind::Choice || tree->hasUnknown || !scope.containsLoop(loop) ||
      program.contains(loop, phi.block) || program.loop(loop).parent != program.loopOf(phi.block) ||
      program.block(latch).condition == none || exitPeriod(loop).isFinite())
    return std::nullopt;
  Arithmetic &arithmetic = space.arithmetic;
  Logic &logic = space.logic;
  const Symbolic &last = value(phi.operands[way]), &test = value(program.block(latch).condition);
  Symbolic first = value(phi.operands[1 - way]);
  const Var axis = space.symbols.counter(loop);
  const Piecewise before = arithmetic.add(space.first(loop), Piecewise::constant(-1));
  const Formula skips = tree->b == last.value ? tree->condition : !tree->condition,
                fails = arithmetic.substitute(leaves(loop), axis, before);
  // The loop's test has already met the hazards of the last value.
  if ((tree->b != last.value && tree->a != last.value) || arithmetic.loopsIn(last.value) != loop + 1 ||
      arithmetic.offsetBetween(arithmetic.substitute(last.value, axis, before), first.value) != Affine() ||
      !logic.plainlyImplies(skips, fails) || !logic.plainlyImplies(fails, skips) ||
      !logic.plainlyImplies(last.poison, test.poison) || !logic.plainlyImplies(last.wraps, test.wraps))
    return std::nullopt;
  const std::optional<Piecewise> place = firstWhere(space, leaves(loop), loop, /*early=*/1);
  if (!place)
    return std::nullopt;
  first.value = arithmetic.substitute(last.value, axis, *place);
  first.range = merged.range;
  first.poison = operations.blame(logic.both(skips, first.poison), operations.causeOf(first.poison));
  first.wraps = operations.blame(logic.both(skips, first.wraps), operations.causeOf(first.wraps));
  return first.value.hasUnknown() ? std::nullopt : std::optional(first);
}

Symbolic Evaluator::induction(ValueId id) {
  const Value &phi = program.value(id);
  const std::optional<Recurrence> found = recurrence(id);
  if (const std::optional<Symbolic> lags = found ? std::nullopt : lagging(id))
    return *lags;
  // The other recurrences cost more, so they are solved only where a branch of the region needs them.
  const bool isNeeded = !found && scope.containsLoop(program.loopOf(phi.block)) && scope.decidesControl(id);
  const bool scales = isNeeded && isScaled(id), tries = isNeeded && !scales && isWorthTrial(id);
  const auto unknown = [&]() -> Symbolic {
    return {.range = typeRange(phi.bits),
            .poison = scope.defines(id) && mayBePoison(id) ? Formula::unknown() : Formula()};
  };
  if (!found && !scales && !tries)
    return unknown();
  Symbolic start = merge(id);
  if (start.value.hasUnknown() && scope.defines(id) && phi.block == scope.blocks().front())
    // The region is entered with this value. The phi's symbol is free to stand for it, as the phi is
    // followed.
    start = {{space.table.variable(space.symbols.of(id))}, space.symbols.rangeOf(phi)};
  if (!found) {
    const std::optional<Symbolic> closed = scales ? scaled(id, start) : solved(id, start);
    return closed ? *closed : unknown();
  }
  Symbolic result = operations.progression(id, start, *found, isExact(id));
  if (!found->chain.empty())
    addChainHazards(id, *found, result);
  return result;
}

/// The phi is poison, or has wrapped, from the iteration after one in which an instruction of its chain did.
void Evaluator::addChainHazards(ValueId id, const Recurrence &recurrence, Symbolic &symbolic) {
  Logic &logic = space.logic;
  const Value &phi = program.value(id);
  const LoopId loop = program.loopOf(phi.block);
  // The branches of the loop are not evaluated yet, so ways whose hazards differ are chosen at will.
  const auto anyWay = [&](const Value &join) {
    std::optional<Symbolic> any;
    for (std::size_t index = 0; index < join.operands.size(); ++index)
      if (program.contains(loop, join.incoming[index])) {
        const Symbolic &way = *values[join.operands[index]];
        any = any ? operations.select(Formula::unknown(), way, *any) : way;
      }
    return any.value_or(Symbolic());
  };
  remember(id, {symbolic.value, symbolic.range});
  for (const ValueId link : recurrence.chain)
    remember(link, program.value(link).op == Op::Phi ? anyWay(program.value(link)) : compute(link));
  const Symbolic next = anyWay(phi);
  for (const ValueId link : recurrence.chain)
    values[link] = nullptr;

  symbolic.poison = logic.either(symbolic.poison, beforeNow(loop, next.poison));
  if (!next.poison.isFalse())
    symbolic.wraps = logic.either(symbolic.wraps, beforeNow(loop, next.wraps));
}

/// That the hazard held in an earlier iteration.
Formula Evaluator::beforeNow(LoopId loop, Formula hazard) {
  const Formula never = neverBefore(space, hazard, loop).value_or(Formula::unknown());
  return operations.blame(space.logic.both(space.inIterations(loop, {.lo = 1}), !never),
                          operations.causeOf(hazard));
}

/// A variable of w bits with step s repeats after 2^w / gcd(s, 2^w) iterations, and one that must not wrap is
/// poison by then. These are powers of two, so the greatest is a multiple of the others. A variable that is
/// scaled or solved repeats only after it has come to rest, which at most doubles that.
Int Evaluator::period(LoopId loop, bool controlOnly) {
  if (!exact)
    return Int::infinity();
  Int longest = 1;
  bool wrapping = false, settles = false;
  for (const ValueId id : program.block(program.loop(loop).header).instructions) {
    const Value &value = program.value(id);
    if ((value.op != Op::Phi && value.op != Op::Counter) || (controlOnly && !scope.decidesControl(id)))
      continue;
    const std::optional<Recurrence> found =
        value.op == Op::Phi ? recurrence(id) : Recurrence{.step = 1, .neverWraps = value.flags.nsw};
    if (!found && scope.containsLoop(loop) && scope.decidesControl(id)) {
      const bool scales = isScaled(id);
      if (!scales && !isWorthTrial(id))
        continue;
      if (value.bits == unbounded)
        return Int::infinity();
      constexpr unsigned restingBits = 9;
      longest = std::max(longest, Int::powerOfTwo(scales ? restingBits : value.bits));
      settles = true;
    }
    if (!found || found->step == 0)
      continue;
    if (value.bits == unbounded)
      return Int::infinity();
    const Int modulus = Int::powerOfTwo(value.bits);
    longest = std::max(longest, floorDiv(modulus, gcd(found->step, modulus)));
    wrapping |= !found->neverWraps && !found->unsignedStep && !found->heldBy;
  }
  return wrapping ? longest * (settles ? 2 : 1) : Int::infinity();
}

} // namespace polydom::domains
