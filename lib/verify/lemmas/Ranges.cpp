#include "verify/lemmas/Ranges.h"

#include "domains/symbolic/Operation.h"
#include "program/Instructions.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace polydom::verification {

namespace {

/// A phi that still grows after so many rounds is rounded up to whole bits, and after twice as many to its
/// type.
constexpr unsigned patientRounds = 3, maxRounds = 64;

unsigned zerosOf(Int number, unsigned bits) {
  return number == 0 ? bits : static_cast<unsigned>(mpz_scan1(number.toInteger().get_mpz_t(), 0));
}

/// The low bits that are zero in the result of an operation.
unsigned zerosAfter(const Value &value, const Known &a, const Known &b) {
  if (value.op == Op::Mul)
    return a.zeros + b.zeros;
  if (value.op == Op::Shl)
    return a.zeros + static_cast<unsigned>(std::clamp<Int>(b.range.lo, 0, value.bits).toInt64());
  if (value.op == Op::And)
    return std::max(a.zeros, b.zeros);
  const bool keeps = isOneOf(value.op, Op::Add, Op::Sub, Op::SRem, Op::URem, Op::Or, Op::Xor, Op::Abs) ||
                     isCast(value.op) || isMinOrMax(value.op);
  return keeps ? std::min(a.zeros, b.zeros) : 0;
}

/// The range that the model gives an operation, if it knows just the ranges of the operands.
Interval rangeAfter(domains::MachineIntegers &machine, ValueId id, const Interval &a, const Interval &b) {
  const auto anyIn = [](const Interval &range) {
    return range.isPoint() ? domains::symbolicConstant(range.lo) : domains::Symbolic{.range = range};
  };
  const Value &value = machine.workspace().program.value(id);
  const domains::Symbolic first = anyIn(a), second = anyIn(b);
  const std::array operands{&first, &second};
  const domains::Symbolic result =
      applyOperation(machine, id, std::span(operands).first(value.operands.size()), /*exact=*/true);
  const Interval range = machine.asSigned(result, value.bits).range;
  return isMinOrMax(value.op) ? meet(range, hull(a, b)) : range;
}

Known join(const Known &a, const Known &b) {
  return a.range.empty()   ? b
         : b.range.empty() ? a
                           : Known{hull(a.range, b.range), std::min(a.zeros, b.zeros)};
}

Known compute(domains::MachineIntegers &machine, const std::vector<Known> &known, ValueId id) {
  const Program &program = machine.workspace().program;
  const Value &value = program.value(id);
  const Interval type = domains::typeRange(value.bits);
  const std::span<const ValueId> operands = std::span(value.operands).subspan(value.op == Op::Select);
  if (value.op == Op::Constant)
    return {{Int(value.constant), Int(value.constant)}, zerosOf(Int(value.constant), value.bits)};
  if (value.range)
    return {{Int(value.range->least), Int(value.range->greatest)}};
  const bool picks = isOneOf(value.op, Op::Phi, Op::Select);
  if (!(picks || isArithmetic(value.op)) || value.bits == unbounded || operands.empty() ||
      program.value(operands[0]).bits == unbounded)
    return {type};
  Known result;
  if (picks) {
    for (const ValueId operand : operands)
      result = join(result, known[operand]);
    return result;
  }
  const Known &a = known[operands.front()], &b = known[operands.back()];
  if (a.range.empty() || b.range.empty())
    return result;
  const unsigned zeros = std::min(zerosAfter(value, a, b), value.bits);
  const Int step = Int::powerOfTwo(zeros);
  return {rangeAfter(machine, id, a.range, b.range) / step * step, zeros};
}

} // namespace

std::vector<Known> findRanges(domains::Workspace &space, const std::vector<bool> &wanted) {
  const Program &program = space.program;
  domains::MachineIntegers machine(space);
  assert(wanted.size() == program.graph().values.size());
  std::vector<Known> known(wanted.size());
  std::vector<ValueId> order;
  for (ValueId id = 0; id < wanted.size(); ++id)
    if (wanted[id] && program.value(id).block == none)
      order.push_back(id);
  for (const BlockId block : program.order())
    std::ranges::copy_if(program.block(block).instructions, std::back_inserter(order),
                         [&](ValueId id) { return wanted[id]; });

  std::vector<unsigned> growths(wanted.size());
  bool changed = true;
  for (unsigned round = 0; std::exchange(changed, false); ++round) {
    for (const ValueId id : order) {
      const Value &value = program.value(id);
      Known next = compute(machine, known, id);
      if (value.op == Op::Phi && (next = join(next, known[id])) != known[id]) {
        changed = true;
        const Interval type = domains::typeRange(value.bits);
        const Int step = Int::powerOfTwo(next.zeros);
        if (round > maxRounds)
          next = {type};
        else if (value.bits != unbounded && ++growths[id] > patientRounds) {
          const Interval wide = growths[id] > 2 * patientRounds
                                    ? Interval{next.range.lo < 0 ? type.lo : 0, type.hi}
                                    : domains::wholeBits(next.range);
          next.range = {next.range.lo < known[id].range.lo ? wide.lo : next.range.lo,
                        next.range.hi > known[id].range.hi ? floorDiv(wide.hi, step) * step : next.range.hi};
        }
      }
      known[id] = next;
    }
  }
  return known;
}

} // namespace polydom::verification
