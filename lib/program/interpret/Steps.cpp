// The members of Executor that compute, and that make choices.
#include "program/interpret/Executor.h"

#include "program/interpret/Floats.h"

#include <algorithm>
#include <cmath>

namespace polydom {
namespace {

using arithmetic::Int128;

/// A run is too long once an unbounded integer needs more bits.
constexpr long maxUnboundedBits = 1 << 16;

} // namespace

template <class N>
[[gnu::always_inline]] inline bool Executor::compute(const Step &step, const N &a, const N &b) {
  Cell &result = cells[step.result];
  result.origin = {};
  const ValueId left = cells[step.operands[0]].poison, right = cells[step.operands[1]].poison;
  if ((left & right) != none) [[unlikely]] {
    if (isDivision(step.op) && !step.flags.derived && (right != none || b == 0))
      return right != none ? fail(right, "division by poison") : fail(step.id, "division by zero");
    result.poison = left != none ? left : right;
    return true;
  }
  arithmetic::Answer<N> answer = arithmetic::evaluate<N>(step, a, b);
  if (answer.undefined) [[unlikely]]
    return fail(step.id, answer.undefined);
  if (answer.wrapped && execution.wrapped == none && own && !step.flags.expanded) [[unlikely]] {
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

bool Executor::runSteps(std::span<const Step> steps) {
  for (const Step &step : steps) {
    const Cell &a = cells[step.operands[0]], &b = cells[step.operands[1]];
    if (!(step.quick && a.origin.isPlain() && b.origin.isPlain() ? compute<Int128>(step, a.number, b.number)
                                                                 : runSlowly(step)))
      return false;
  }
  return true;
}

bool Executor::runSlowly(const Step &step) {
  const Cell &first = cells[step.operands[0]];
  switch (step.op) {
  case Op::Select:
    if (first.poison != none)
      cells[step.result].poison = first.poison;
    else
      copy(step.result, step.operands[first.number != 0 ? 1 : 2]);
    if (first.origin.isGuess())
      cells[step.result].origin = first.origin;
    return true;
  case Op::Freeze:
    if (first.poison == none)
      copy(step.result, step.operands[0]);
    else if (step.flags.zeroIfPoison)
      set(step.result, 0);
    else
      choose(Choice::Kind::Freeze, step.id, step.id);
    if (first.origin.isGuess())
      cells[step.result].origin = first.origin;
    return true;
  case Op::Undef:
    choose(Choice::Kind::Undef, step.id, step.result);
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
      choose(Choice::Kind::Opaque, step.id, step.id);
    return true;
  case Op::Call:
    return call(step);
  case Op::Assume:
    if (first.poison != none)
      return fail(first.poison, "poison is assumed");
    restOn(first.origin);
    return first.number != 0 || fail(step.id, "an assumption is false");
  case Op::Load:
  case Op::Store:
    shared.observations += step.flags.observable;
    return access(step);
  case Op::Float:
    computeFloat(step);
    return true;
  case Op::Promise:
    if (!keepsPromise(step))
      restOn(guessAt(step.id));
    return true;
  default:
    return computeOnOrigins(step);
  }
}

/// Arithmetic that is wide, or has an address or a guess among its operands.
bool Executor::computeOnOrigins(const Step &step) {
  const Cell &first = cells[step.operands[0]], &second = cells[step.operands[1]];
  const bool hasPoison = first.poison != none || second.poison != none;
  const Origin origin = hasPoison ? Origin() : originOfResult(step);
  if (origin.isGuess() && isDivision(step.op) && !step.flags.derived &&
      (!second.origin.isPlain() || second.number == -1))
    restOn(origin);
  if (step.quick) {
    if (!compute<Int128>(step, first.number, second.number))
      return false;
  } else {
    const Integer a = get(step.operands[0]), b = get(step.operands[1]);
    const bool shifts = step.op == Op::Shl || step.op == Op::AShr;
    if (step.bits == unbounded && !hasPoison &&
        (mpz_sizeinbase(a.get_mpz_t(), 2) > maxUnboundedBits || (shifts && b > maxUnboundedBits)))
      return end(Outcome::TooLong);
    if (!compute(step, a, b))
      return false;
  }
  cells[step.result].origin = origin;
  if (origin.isGuess())
    cells[step.result].poison = none;
  return true;
}

/// An address plus a number is an address in the same object. Anything else that is computed from an address
/// is a guess, unless it comes out the same wherever the objects lie, or their addresses are given.
Origin Executor::originOfResult(const Step &step) {
  const Origin a = cells[step.operands[0]].origin, b = cells[step.operands[1]].origin;
  if (a.isGuess() || b.isGuess() || (a.isPlain() && b.isPlain()))
    return b.isGuess() ? b : a;
  const auto isGiven = [&](Origin origin) { return memory[origin].address == Object::Address::Given; };
  const bool given = isGiven(a) && isGiven(b);
  if ((step.op == Op::Add || (step.op == Op::And && given)) && a.isPlain() != b.isPlain())
    return a.isPlain() ? b : a;
  if (step.op == Op::Sub && (b.isPlain() || a == b))
    return b.isPlain() ? a : Origin();
  return given || (step.op == Op::Compare && comparesAlike(step)) ? Origin() : guessAt(step.id);
}

/// Two addresses in one object have the order of their offsets. Addresses within different objects differ,
/// but the end of one may be the start of the next, and constants may share their bytes.
bool Executor::comparesAlike(const Step &step) {
  const Cell &a = cells[step.operands[0]], &b = cells[step.operands[1]];
  const auto liesWithin = [&](const Cell &pointer, const Cell &other) {
    const Object &object = memory[pointer.origin];
    if (object.address != Object::Address::Hidden)
      return true;
    const std::uint64_t offset = addressOf(pointer.number, step.operandBits) - object.start;
    const bool mayEnd = other.number == 0 || other.origin == pointer.origin;
    return !object.unmodelled && object.alive && offset < object.size.value_or(1) + (mayEnd ? 1 : 0);
  };
  const bool equality = step.predicate == Predicate::Eq || step.predicate == Predicate::Ne;
  if (a.origin == b.origin)
    return equality || (step.predicate >= Predicate::Ult && liesWithin(a, b) && liesWithin(b, a));
  const auto isConstant = [&](const Cell &cell) {
    return memory[cell.origin].global && memory[cell.origin].readOnly;
  };
  return equality && a.number != b.number && liesWithin(a, b) && liesWithin(b, a) &&
         !(isConstant(a) && isConstant(b));
}

void Executor::computeFloat(const Step &step) {
  const auto [a, b, c] = step.operands;
  const arithmetic::FloatAnswer answer = arithmetic::evaluateFloat(
      program.value(step.id), step.operandBits, {cells[a].number, cells[b].number, cells[c].number});
  Cell result{answer.number, answer.poison ? step.id : none, answer.settled ? Origin() : guessAt(step.id)};
  for (const Slot operand : step.operands)
    if (const Origin origin = originOfNumber(operand); origin.isGuess())
      result = {answer.number, none, origin};
  for (const Slot operand : step.operands)
    if (cells[operand].poison != none)
      result.poison = cells[operand].poison;
  cells[step.result] = result;
}

Integer Executor::ask(Choice::Kind kind, ValueId id) {
  const Executor &outermost = shared.outermost;
  const Value *value = id == none ? nullptr : &program.value(id);
  Integer number;
  // What a callee reads may well be what it returns, if it has the type.
  const auto isLike = [&](const Value &call) {
    return value != nullptr && call.bits == value->bits && call.flags.pointer == value->flags.pointer &&
           call.flags.floating == value->flags.floating;
  };
  if (shared.options->choose && (own || isLike(outermost.program.value(shared.call))))
    number = shared.options->choose({kind, own ? id : shared.call, outermost.block}, Instance(outermost));
  const bool answered = own && shared.options->choose;
  return !answered && value != nullptr && value->range ? value->range->nearest(number) : number;
}

/// A loop that a choice can steer has not repeated itself, whatever its state.
void Executor::record(Choice::Kind kind, ValueId id, const Integer &number) {
  if (execution.choiceCount++ < shared.options->maxChoices)
    execution.choices.push_back({kind, own ? id : shared.call, shared.outermost.block, number});
  // It is no way out of a loop that an exception could be thrown.
  if (id == none && program.block(block).chooser == Chooser::Escaping)
    return;
  const Slice::Need enough =
      id != none && program.value(id).range ? Slice::Need::Poison : Slice::Need::Number;
  for (Frame &frame : std::span(frames).first(depth))
    frame.saved = frame.saved && id != none && watchOf(frame.loop).slice.need(id) < enough;
}

void Executor::choose(Choice::Kind kind, ValueId id, Slot slot) {
  const Value &value = program.value(id);
  setInput(id, slot, ask(kind, id));
  // A pointer that was never set points to nothing.
  if (value.flags.unmodelled ||
      (value.flags.pointer && (kind == Choice::Kind::Undef || kind == Choice::Kind::Freeze)))
    cells[slot] = {.number = cells[slot].number, .origin = guessAt(id)};
  record(kind, id, get(slot));
}

void Executor::setInput(ValueId id, Slot slot, const Integer &number) {
  const Value &value = program.value(id);
  set(slot, number);
  if (value.flags.pointer) {
    const bool isOwn = value.flags.noAlias && value.op != Op::Load;
    Object object{.address = Object::Address::Given,
                  .start = addressOf(cells[slot].number, value.bits),
                  .readOnly = value.flags.readOnly,
                  .exclusive = isOwn,
                  .escaped = !isOwn};
    if (object.start != 0 ? isOwn && value.op == Op::Call : decisive.need(id) != Slice::Need::Number)
      object.address = isOwn && value.op == Op::Call ? Object::Address::Hidden : Object::Address::Placed;
    // The caller's copy for `byval`.
    if (value.op == Op::Argument && value.constant != 0) {
      object.size = value.constant.get_ui();
      object.address = Object::Address::Hidden;
    }
    point(slot, object.address == Object::Address::Given ? memory.given(value, object.start, object)
                                                         : memory.add(object, value.bits));
  }
  if (value.op == Op::Argument && value.flags.unmodelled)
    cells[slot].origin = guessAt(id);
  if (slot == id)
    checkRange(id);
}

Origin Executor::originOfNumber(Slot slot) {
  const Origin origin = cells[slot].origin;
  return origin.isAddress() && memory[origin].address != Object::Address::Given ? guessAt(slot) : origin;
}

void Executor::restOn(Origin origin, bool branches) {
  if (origin.isGuess()) [[unlikely]]
    report({origin.source(), block, branches});
}

/// In a callee, even a branch may decide whether the call returns.
void Executor::report(Guess guess) {
  if (!own)
    guess = {shared.call, shared.outermost.block};
  if (!execution.guess)
    execution.guess = guess;
  if (shared.options->guess)
    shared.options->guess(guess);
}

Integer Executor::get(Slot slot) const {
  return Code::isWide(code.widths[slot]) ? wide[slot] : Integer(cells[slot].number);
}

/// A wide slot also keeps its low 64 bits in its cell, for addresses.
void Executor::set(Slot slot, const Integer &number) {
  const unsigned bits = code.widths[slot];
  const Int128 low = sgn(number) * Int128(number.get_ui());
  cells[slot] = {static_cast<std::int64_t>(arithmetic::wrap(low, Code::isWide(bits) ? 64 : bits))};
  if (Code::isWide(bits))
    wide[slot] = arithmetic::wrap(number, bits);
}

void Executor::checkRange(ValueId id) {
  if (const Value &value = program.value(id);
      value.flags.finite && !cells[id].origin.isGuess() &&
      !std::isfinite(arithmetic::asFloat(cells[id].number, value.bits)))
    cells[id].origin = guessAt(id);
  if (const std::optional<Range> &range = program.value(id).range; range && !cells[id].origin.isGuess())
    if (const Integer kept = get(id); range->nearest(kept) != kept)
      cells[id].poison = id;
}

} // namespace polydom
