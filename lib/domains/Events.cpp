#include "domains/Events.h"

#include "program/Instructions.h"

namespace polydom::domains {

EventFinder::EventFinder(Analysis &analysis, std::vector<Event> &found, bool addresses)
    : analysis(analysis), program(analysis.workspace().program), scope(analysis.scope()),
      values(analysis.evaluator()), logic(analysis.workspace().logic), found(found),
      checkedIn(&analysis.workspace().memory), pending(&analysis.workspace().memory), addresses(addresses) {
  pending.reserve(8);
  findCalls();
}

void EventFinder::findCalls() {
  const auto calls = [&](BlockId block) {
    return std::ranges::any_of(program.block(block).instructions,
                               [&](ValueId id) { return program.value(id).flags.mayNotReturn; });
  };
  std::vector<BlockId> reached;
  std::ranges::copy_if(scope.blocks(), std::back_inserter(reached), calls);
  if (reached.empty())
    return;
  callBefore.resize(scope.blocks().size());
  while (!reached.empty()) {
    const BlockId block = reached.back();
    reached.pop_back();
    for (const BlockId next : program.block(block).successors)
      if (scope.contains(next) && !callBefore[scope.indexOf(next)]) {
        callBefore[scope.indexOf(next)] = true;
        reached.push_back(next);
      }
  }
}

void EventFinder::scan(BlockId id) {
  const BasicBlock &block = program.block(id);
  if (analysis.domain(id).disjuncts.empty() ||
      (scope.cleansUp(id) && block.terminator != Terminator::Unreachable))
    return;
  current = id;
  afterCall = followsCall(id);
  for (const ValueId next : block.instructions)
    instruction(next);
  if (block.terminator == Terminator::Unreachable)
    record(Formula::constant(true), Reason::Undefined, none);
  else if (block.condition != none)
    use(block.condition, block.condition, true);
}

void EventFinder::instruction(ValueId id) {
  const Value &value = program.value(id);
  const auto [notPoison, notZero, quotientFits] = preconditionOf(value);
  const auto equals = [&](ValueId operand, Int number) {
    return values.machine().compare(Predicate::Eq, values.value(operand), symbolicConstant(number),
                                    value.bits);
  };
  if (const Formula negates = quotientFits && value.bits != unbounded ? equals(notZero, -1) : Formula();
      !negates.isFalse()) {
    const Symbolic &dividend = values.value(value.operands[0]);
    check(logic.both(negates, dividend.wraps), Reason::Wraps, id);
    // A dividend that is poison has no value, so it may be the least one or not.
    const Formula least = equals(value.operands[0], typeRange(value.bits).lo);
    check(logic.both(negates, logic.choose(dividend.poison, Formula::unknown(), least)), Reason::Undefined,
          id);
  }
  for (const ValueId operand : notPoison)
    use(operand, id, operand == notZero);
  if (notZero != none)
    check(value.op == Op::Assume ? !values.truth(notZero) : equals(notZero, 0), Reason::Undefined, id);
  if (addresses && isOneOf(value.op, Op::Load, Op::Store, Op::Promise) && !value.operands.empty())
    address(id);
  afterCall |= value.flags.mayNotReturn;
}

/// A broken promise may only make poison, so its event is an upper bound.
void EventFinder::address(ValueId id) {
  const Value &access = program.value(id), &base = program.value(access.operands[0]);
  MachineIntegers &machine = values.machine();
  const auto number = [&](std::size_t index) {
    return machine.asSigned(values.value(access.operands[index]), program.value(access.operands[index]).bits);
  };
  const bool promises = access.op == Op::Promise;
  // A volatile access may use null, where some machines have a register.
  if (!promises && !access.flags.otherSpace && !access.flags.observable && base.op != Op::Phi &&
      base.op != Op::Select &&
      (base.op == Op::Constant || (base.flags.pointer && scope.decidesControl(access.operands[0]))))
    check(!machine.outside(number(0), {0, 0}), Reason::Undefined, id);
  if (base.op != Op::Argument || base.constant == 0 ||
      (promises && !access.flags.inBounds && access.constant == 0 && access.operands.size() < 3))
    return;
  const Symbolic length =
      promises && access.operands.size() > 2 ? number(2) : symbolicConstant(Int(access.constant));
  const Formula outside =
      logic.either(logic.either(machine.outside(number(1), {.lo = 0}), machine.outside(length, {.lo = 0})),
                   machine.outside(machine.sum(number(1), length), {.hi = Int(base.constant)}));
  check(promises ? logic.both(outside, Formula::unknown()) : outside, Reason::Undefined, id);
}

/// Poison is undefined here. A wrap matters if the value `decides` something, or if its poison rests on it.
void EventFinder::use(ValueId id, ValueId user, bool decides) {
  const Value &value = program.value(id);
  if (value.op == Op::Constant ||
      (value.operands.empty() && value.op != Op::Poison && !value.range && !decides) ||
      (!isComputed(value) && !value.range))
    return;
  const Symbolic &symbolic = values.value(id);
  check(symbolic.poison, Reason::Undefined, user);
  check(symbolic.wraps, Reason::Wraps, user);
}

BlockId &EventFinder::checkerOf(Formula hazard, Reason reason) {
  const std::size_t slot = 2 * std::size_t{hazard.index()} + (reason == Reason::Wraps ? 1 : 0);
  if (slot >= checkedIn.size())
    checkedIn.resize(4 * logic.size() + 64, none);
  return checkedIn[slot];
}

/// The hazard without the parts that were checked in a dominator. Those are false, or else an earlier event
/// has happened. The arms of `a < b ? a : b` have only such parts.
Formula EventFinder::unchecked(Formula hazard, Reason reason, unsigned depth) {
  if (const BlockId checker = checkerOf(hazard, reason);
      checker != none && program.dominates(checker, current))
    return {};
  const Logic::Node node = logic.node(hazard);
  if (depth == 0 || node.hasUnknown || (node.kind != Logic::Kind::And && node.kind != Logic::Kind::Choice))
    return hazard;
  const auto part = [&](Formula inner) {
    return unchecked(hazard.negated() ? !inner : inner, reason, depth - 1);
  };
  if (node.kind == Logic::Kind::Choice) {
    const Formula yes = part(node.b);
    return logic.choose(node.a, yes, part(node.c));
  }
  const Formula a = part(node.a), b = part(node.b);
  return hazard.negated() ? logic.either(a, b) : logic.both(a, b);
}

/// Splits the hazard into its disjuncts. One that was checked in a dominator has no new instance here.
void EventFinder::check(Formula hazard, Reason reason, ValueId cause) {
  constexpr unsigned mostDepth = 6;
  if (hazard.isFalse())
    return;
  pending.push_back(hazard);
  while (!pending.empty()) {
    const Formula next = pending.back();
    pending.pop_back();
    if (const BlockId checker = checkerOf(next, reason);
        checker != none && program.dominates(checker, current))
      continue;
    if (logic.isConjunction(!next)) {
      pending.push_back(!logic.node(next).b);
      pending.push_back(!logic.node(next).a);
    } else {
      const ValueId blamed = values.machine().causeOf(next);
      const Formula rest =
          logic.node(next).kind == Logic::Kind::Atom ? next : unchecked(next, reason, mostDepth);
      record(rest, reason, blamed != none ? blamed : cause);
    }
    checkerOf(next, reason) = current;
  }
}

void EventFinder::record(Formula hazard, Reason reason, ValueId cause) {
  const Domain &domain = analysis.domain(current);
  const Cutter::Cut hit = analysis.cut(domain.disjuncts, hazard, scope.loopOf(current));
  if (hit.disjuncts.empty())
    return;
  const Approximation approximation = hit.exact ? domain.approximation : program.position(current) + 1;
  found.push_back(
      {reason, current, cause, toUnion(hit.disjuncts), approximation, hit.exact, afterCall, false, hazard});
}

} // namespace polydom::domains
