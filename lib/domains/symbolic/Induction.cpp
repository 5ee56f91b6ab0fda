// The members of Evaluator that deal with the phis of loop headers.
#include "domains/History.h"
#include "domains/symbolic/Evaluator.h"

namespace polydom::domains {

namespace {

/// Whether the value is made of constants alone, in a few steps.
bool isClosed(const Program &program, ValueId id, unsigned depth) {
  const Value &value = program.value(id);
  if (value.op == Op::Constant)
    return true;
  return depth > 0 && value.op != Op::Phi && value.op != Op::Load && !value.operands.empty() &&
         std::ranges::all_of(value.operands,
                             [&](ValueId operand) { return isClosed(program, operand, depth - 1); });
}

} // namespace

std::optional<Recurrence> Evaluator::recurrence(ValueId phi) {
  return findRecurrence(program, phi, [this](ValueId id) -> std::optional<Int> {
    constexpr unsigned depth = 5;
    if (!isClosed(program, id, depth))
      return std::nullopt;
    const Piecewise number = signedValue(id);
    const bool plain = number.isConstant() && value(id).poison.isFalse() && value(id).wraps.isFalse();
    return plain ? std::optional(number.leaf.constant) : std::nullopt;
  });
}

/// A phi that takes one constant over every back edge, such as a flag for the first iteration. It has no
/// period, so it is not followed beside variables that wrap.
std::optional<Symbolic> Evaluator::settling(ValueId id) {
  const Value &phi = program.value(id);
  const LoopId loop = program.loopOf(phi.block);
  std::optional<Integer> later;
  for (std::size_t index = 0; index < phi.operands.size(); ++index) {
    const Value &operand = program.value(phi.operands[index]);
    if (!program.contains(loop, phi.incoming[index]))
      continue;
    if (operand.op != Op::Constant || later.value_or(operand.constant) != operand.constant)
      return std::nullopt;
    later = operand.constant;
  }
  const Symbolic start = merge(id);
  if (start.value.hasUnknown() || exitPeriod(loop).isFinite())
    return std::nullopt;
  return operations.select(space.logic.within(space.counter(loop), {.hi = 0}), start,
                           symbolicConstant(Int(*later)));
}

Symbolic Evaluator::induction(ValueId id) {
  const Value &phi = program.value(id);
  const std::optional<Recurrence> found = recurrence(id);
  if (const std::optional<Symbolic> settled = found ? std::nullopt : settling(id))
    return *settled;
  if (!found)
    return {.range = typeRange(phi.bits),
            .poison = scope.defines(id) && mayBePoison(id) ? Formula::unknown() : Formula()};
  Symbolic start = merge(id);
  if (start.value.hasUnknown() && scope.defines(id) && phi.block == scope.blocks().front())
    // The region is entered with this value. The phi's symbol is free to stand for it, as the phi is
    // followed.
    start = {{space.table.variable(space.symbols.of(id))}, typeRange(phi.bits)};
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

  const Formula later = logic.within(space.counter(loop), {.lo = 1});
  const auto before = [&](Formula hazard) {
    const Formula never = neverBefore(space, hazard, loop).value_or(Formula::unknown());
    return operations.blame(logic.both(later, !never), operations.causeOf(hazard));
  };
  symbolic.poison = logic.either(symbolic.poison, before(next.poison));
  if (!next.poison.isFalse())
    symbolic.wraps = logic.either(symbolic.wraps, before(next.wraps));
}

/// A variable of w bits with step s repeats after 2^w / gcd(s, 2^w) iterations, and one that must not wrap is
/// poison by then. These are powers of two, so the greatest is a multiple of the others.
Int Evaluator::period(LoopId loop, bool controlOnly) {
  if (!exact)
    return Int::infinity();
  Int longest = 1;
  bool wrapping = false;
  for (const ValueId id : program.block(program.loop(loop).header).instructions) {
    const Value &value = program.value(id);
    if ((value.op != Op::Phi && value.op != Op::Counter) || (controlOnly && !scope.decidesControl(id)))
      continue;
    const std::optional<Recurrence> found =
        value.op == Op::Phi ? recurrence(id) : Recurrence{.step = 1, .neverWraps = false};
    if (!found || found->step == 0)
      continue;
    if (value.bits == unbounded)
      return Int::infinity();
    const Int modulus = Int::powerOfTwo(value.bits);
    longest = std::max(longest, floorDiv(modulus, gcd(found->step, modulus)));
    wrapping |= !found->neverWraps && !found->unsignedStep;
  }
  return wrapping ? longest : Int::infinity();
}

} // namespace polydom::domains
