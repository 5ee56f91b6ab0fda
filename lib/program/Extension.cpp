#include "program/Extension.h"

#include "program/Instructions.h"
#include "program/interpret/Arithmetic.h"
#include "support/Budget.h"

namespace polydom {
namespace {

[[noreturn]] void refuse(std::string cause) { throw Abandoned{{std::move(cause), Error::Kind::Unsupported}}; }

} // namespace

const Value &Extension::value(ValueId id) const {
  const std::size_t count = original.graph().values.size();
  return id < count ? original.value(id) : added[id - count];
}

ValueId Extension::add(Value fresh) {
  if (!fresh.operands.empty() && fresh.block == none)
    fresh.block = 0;
  for (const ValueId operand : fresh.operands) {
    const BlockId home = value(operand).block;
    if (home == none || original.dominates(home, fresh.block))
      continue;
    if (!original.dominates(fresh.block, home))
      refuse("its operands are computed on different paths");
    fresh.block = home;
  }
  const auto [entry, isNew] =
      known.try_emplace({fresh.op, fresh.predicate, fresh.bits, fresh.block, fresh.operands, fresh.constant},
                        original.graph().values.size() + added.size());
  if (isNew)
    added.push_back(std::move(fresh));
  return entry->second;
}

ValueId Extension::constant(const Integer &number, unsigned bits) {
  return add({.op = Op::Constant, .bits = bits, .constant = arithmetic::wrap(number, bits)});
}

ValueId Extension::compare(Predicate predicate, ValueId a, ValueId b) {
  return add({.op = Op::Compare, .predicate = predicate, .bits = 1, .operands = {a, b}});
}

ValueId Extension::select(ValueId condition, ValueId a, ValueId b) {
  return add({.op = Op::Select, .bits = value(a).bits, .operands = {condition, a, b}});
}

ValueId Extension::binary(Op op, ValueId a, ValueId b) {
  const unsigned bits = value(a).bits;
  if (value(b).bits != bits)
    refuse("its operands differ in width");
  const auto is = [&](ValueId id, int number) {
    return value(id).op == Op::Constant && value(id).constant == number;
  };
  if ((op == Op::Add && is(a, 0)) || (op == Op::Mul && is(a, 1)))
    return b;
  if ((op == Op::Add && is(b, 0)) || (op == Op::Mul && is(b, 1)))
    return a;
  if (op == Op::UDiv && (value(b).op != Op::Constant || is(b, 0))) {
    // Dividing by poison is undefined too.
    const ValueId frozen = add({.op = Op::Freeze, .bits = bits, .operands = {b}});
    b = binary(Op::UMax, frozen, constant(1, bits));
  }
  return add({.op = op, .bits = bits, .operands = {a, b}});
}

ValueId Extension::sequentialMinimum(ValueId a, ValueId b) {
  const ValueId zero = constant(0, value(a).bits), least = binary(Op::UMin, a, b);
  return select(compare(Predicate::Eq, a, zero), zero, least);
}

ValueId Extension::resize(ValueId a, unsigned bits, Op extension) {
  const unsigned from = value(a).bits;
  return from == bits ? a : add({.op = from < bits ? extension : Op::Trunc, .bits = bits, .operands = {a}});
}

ValueId Extension::counter(BlockId header, unsigned bits) {
  if (!headsLoop(original, header))
    refuse("%" + original.block(header).name + " heads no loop");
  return add({.op = Op::Counter, .bits = bits, .block = header});
}

/// The falling product i (i - 1) ... (i - k + 1) is a multiple of k!, so with enough extra bits to hold k!,
/// one division gives (i choose k) modulo 2^bits, provided that the product is taken whole.
ValueId Extension::recurrence(BlockId header, std::span<const ValueId> coefficients) {
  const unsigned bits = value(coefficients[0]).bits;
  if (coefficients.size() > 5)
    refuse("it is a recurrence of a degree above 4");
  ValueId sum = coefficients[0];
  for (unsigned k = 1, factorial = 1; k < coefficients.size(); factorial *= ++k) {
    ValueId choose = counter(header, bits);
    if (k > 1) {
      const unsigned wide = std::max(bits, 64U) * k;
      const ValueId count = choose = counter(header, wide);
      for (unsigned j = 1; j < k; ++j)
        choose = binary(Op::Mul, choose, binary(Op::Sub, count, constant(j, wide)));
      choose = resize(binary(Op::UDiv, choose, constant(factorial, wide)), bits);
    }
    sum = binary(Op::Add, sum, binary(Op::Mul, coefficients[k], choose));
  }
  return sum;
}

ValueId Extension::speculate(Value copy, BlockId block) {
  copy.block = block;
  copy.flags.synthetic = true;
  const unsigned bits = copy.bits;
  ValueId fails = none;
  if (isDivision(copy.op)) {
    const auto equals = [&](ValueId id, const Integer &number) {
      return compare(Predicate::Eq, id, constant(number, bits));
    };
    // No operand may be poison either. Of the frozen ones, the result then makes no use.
    const ValueId dividend = copy.operands[0], divisor = copy.operands[1];
    for (ValueId &operand : copy.operands)
      operand = add({.op = Op::Freeze, .bits = bits, .operands = {operand}});
    const auto failure = [&](ValueId a, ValueId b) {
      const bool overflows = bits != unbounded && (copy.op == Op::SDiv || copy.op == Op::SRem);
      const ValueId least = equals(a, overflows ? Integer(1) << (bits - 1) : Integer(0));
      return binary(Op::Or, equals(b, 0), binary(Op::And, least, overflows ? equals(b, -1) : constant(0, 1)));
    };
    fails = failure(dividend, divisor);
    copy.operands[1] =
        select(failure(copy.operands[0], copy.operands[1]), constant(1, bits), copy.operands[1]);
  }
  // It is not shared with an equal value, whose flags may differ.
  const auto id = static_cast<ValueId>(original.graph().values.size() + added.size());
  added.push_back(std::move(copy));
  return fails == none ? id : select(fails, add({.op = Op::Poison, .bits = bits}), id);
}

Program Extension::finish() const {
  if (added.empty())
    return original;
  Graph graph = original.graph();
  for (const Value &fresh : added) {
    if (fresh.block != none)
      graph.blocks[fresh.block].instructions.push_back(static_cast<ValueId>(graph.values.size()));
    graph.values.push_back(fresh);
  }
  return orAbandon(Program::create(std::move(graph)));
}

} // namespace polydom
