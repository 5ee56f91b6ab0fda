#include "program/Machine.h"

#include <algorithm>

namespace polydom {
namespace {

using arithmetic::Int128;

/// A run is too long once an unbounded integer needs more bits.
constexpr long maxUnboundedBits = 1 << 16;

} // namespace

template <class N>
[[gnu::always_inline]] inline bool Machine::compute(const Step &step, const N &a, const N &b) {
  Cell &result = cells[step.result];
  const ValueId left = cells[step.operands[0]].poison, right = cells[step.operands[1]].poison;
  if ((left & right) != none) [[unlikely]] {
    if (isDivision(step.op) && (right != none || b == 0))
      return right != none ? fail(right, "division by poison") : fail(step.id, "division by zero");
    result.poison = left != none ? left : right;
    return true;
  }
  arithmetic::Answer<N> answer = arithmetic::evaluate<N>(step, a, b);
  if (answer.undefined) [[unlikely]]
    return fail(step.id, answer.undefined);
  if (answer.wrapped && execution.wrapped == none) [[unlikely]] {
    if (execution.anyWrapped == none)
      execution.anyWrapped = step.id;
    if (decisive.need(step.id) == Slice::Need::Number)
      execution.wrapped = step.id;
  }
  if constexpr (std::is_same_v<N, Int128>)
    result.number = static_cast<std::int64_t>(answer.number);
  else
    set(step.result, answer.number);
  result.poison = answer.poison ? step.id : none;
  return true;
}

bool Machine::runSteps(std::span<const Step> steps) {
  for (const Step &step : steps)
    if (!(step.quick ? compute<Int128>(step, cells[step.operands[0]].number, cells[step.operands[1]].number)
                     : runSlowly(step)))
      return false;
  return true;
}

bool Machine::runSlowly(const Step &step) {
  const Cell &first = cells[step.operands[0]];
  observations += step.flags.observable;
  switch (step.op) {
  case Op::Select:
    if (first.poison != none)
      cells[step.result].poison = first.poison;
    else
      copy(step.result, step.operands[first.number != 0 ? 1 : 2]);
    return true;
  case Op::Freeze:
    first.poison == none ? copy(step.result, step.operands[0]) : choose(Choice::Kind::Freeze, step);
    return true;
  case Op::Undef:
    choose(Choice::Kind::Undef, step);
    return true;
  case Op::Opaque:
  case Op::Use:
    for (const ValueId operand : program.value(step.id).operands)
      if (const ValueId poison = cells[operand].poison;
          poison != none && program.value(operand).op != Op::Undef) {
        cells[step.result].poison = poison;
        return step.op == Op::Opaque || fail(poison, "poison is passed as noundef");
      }
    if (step.op == Op::Opaque)
      choose(Choice::Kind::Opaque, step);
    return true;
  case Op::Call:
    if (step.flags.writes)
      memory.forget();
    if (step.bits != unbounded)
      choose(Choice::Kind::Call, step);
    return true;
  case Op::Assume:
    if (first.poison != none)
      return fail(first.poison, "poison is assumed");
    return first.number != 0 || fail(step.id, "an assumption is false");
  case Op::Load:
  case Op::Store:
    return access(step);
  default:
    break;
  }
  const Integer a = get(step.operands[0]), b = get(step.operands[1]);
  const bool shifts = step.op == Op::Shl || step.op == Op::AShr;
  if (step.bits == unbounded && first.poison == none && cells[step.operands[1]].poison == none &&
      (mpz_sizeinbase(a.get_mpz_t(), 2) > maxUnboundedBits || (shifts && b > maxUnboundedBits)))
    return end(Outcome::TooLong);
  return compute(step, a, b);
}

bool Machine::access(const Step &step) {
  const auto [base, offset, stored] = step.operands;
  for (const Slot part : {base, offset})
    if (cells[part].poison != none)
      return fail(cells[part].poison, "poison is dereferenced");
  if (!code.loadsIntegers || (step.op == Op::Load && step.bits == unbounded))
    return true;
  const Value &value = program.value(step.id);
  const std::uint64_t size = value.constant.get_ui();
  const std::uint64_t address =
      arithmetic::asCount(arithmetic::asUnsigned(Int128(cells[base].number) + cells[offset].number,
                                                 Code::isWide(step.operandBits) ? 64 : step.operandBits));
  if (step.op == Op::Load) {
    load(step, address, size);
  } else if (value.operands.size() < 3 || cells[stored].poison != none) {
    for (std::uint64_t i = 0; i < size; ++i)
      memory.write(address + i, value.operands.size() < 3 ? Bytes::open : Bytes::poison);
  } else {
    Integer rest = arithmetic::asUnsigned(get(stored), code.widths[stored]);
    for (std::uint64_t i = 0; i < size; ++i, rest >>= 8)
      memory.write(address + i, static_cast<Bytes::Byte>(rest.get_ui() & 255));
  }
  return true;
}

/// Others may write what a volatile or atomic load reads, so all its bytes are open.
void Machine::load(const Step &step, std::uint64_t address, std::uint64_t size) {
  std::optional<Integer> answer;
  Integer number;
  bool poison = false;
  for (std::uint64_t i = size; i-- > 0;) {
    Bytes::Byte byte = step.flags.observable ? Bytes::open : memory.read(address + i);
    if (byte == Bytes::open) {
      if (!answer)
        answer = arithmetic::asUnsigned(placeAddress(step.id, ask(Choice::Kind::Memory, step.id)), step.bits);
      byte = static_cast<Bytes::Byte>(Integer(*answer >> (8 * i)).get_ui() & 255);
      memory.write(address + i, byte);
    }
    poison |= byte == Bytes::poison;
    number <<= 8;
    number += byte & 255;
  }
  setWithin(step.id, number);
  if (answer)
    record(Choice::Kind::Memory, step.id, get(step.id));
  if (poison)
    cells[step.id].poison = step.id;
}

Integer Machine::ask(Choice::Kind kind, ValueId id) {
  if (options->choose)
    return options->choose({kind, id, block}, Instance(*this));
  if (id == none || !program.value(id).range)
    return 0;
  return program.value(id).range->nearest(0);
}

/// A loop that a choice can steer has not repeated itself, whatever its state.
void Machine::record(Choice::Kind kind, ValueId id, const Integer &number) {
  if (execution.choiceCount++ < options->maxChoices)
    execution.choices.push_back({kind, id, block, number});
  const Slice::Need enough =
      id != none && program.value(id).range ? Slice::Need::Poison : Slice::Need::Number;
  for (Frame &frame : std::span(frames).first(depth))
    frame.saved = frame.saved && id != none && watchOf(frame.loop).slice.need(id) < enough;
}

void Machine::choose(Choice::Kind kind, const Step &step) {
  const Integer number = placeAddress(step.id, ask(kind, step.id));
  step.result == step.id ? setWithin(step.id, number) : set(step.result, number);
  record(kind, step.id, get(step.result));
}

Integer Machine::placeAddress(ValueId id, const Integer &number) {
  const Value &value = program.value(id);
  if (!value.flags.pointer || number != 0 || decisive.need(id) == Slice::Need::Number)
    return number;
  return Integer(++addresses) << (Code::isWide(value.bits) ? 40 : value.bits * 5 / 8);
}

Integer Machine::get(Slot slot) const {
  return Code::isWide(code.widths[slot]) ? wide[slot] : Integer(cells[slot].number);
}

/// A wide slot also keeps its low 64 bits in its cell, for addresses.
void Machine::set(Slot slot, const Integer &number) {
  const unsigned bits = code.widths[slot];
  const Int128 low = sgn(number) * Int128(number.get_ui());
  cells[slot] = {static_cast<std::int64_t>(arithmetic::wrap(low, Code::isWide(bits) ? 64 : bits))};
  if (Code::isWide(bits))
    wide[slot] = arithmetic::wrap(number, bits);
}

void Machine::setWithin(ValueId id, const Integer &number) {
  set(id, number);
  if (const std::optional<Range> &range = program.value(id).range)
    if (const Integer kept = get(id); range->nearest(kept) != kept)
      cells[id].poison = id;
}

} // namespace polydom
