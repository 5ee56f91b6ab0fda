// The members of Executor that touch memory.
#include "program/interpret/Executor.h"

#include <algorithm>

namespace polydom {
namespace {

using arithmetic::Int128;

/// Moving so many bytes counts as much as running a block.
constexpr std::uint64_t bytesPerStep = 4;

bool isSmall(const Value &value) { return value.bits != unbounded && value.bits <= 64; }

} // namespace

std::uint64_t Executor::addressOf(std::int64_t number, unsigned bits) const {
  return arithmetic::asCount(arithmetic::asUnsigned(Int128(number), Code::isWide(bits) ? 64 : bits));
}

void Executor::point(Slot slot, Origin object) {
  set(slot, memory[object].start);
  cells[slot].origin = object;
}

bool Executor::reach(ValueId id, Place &place, bool writes) {
  const Value &value = program.value(id);
  if (!place.origin.isGuess()) {
    const Object &object = memory[place.origin];
    const bool understood = !value.flags.otherSpace || object.address != Object::Address::Given;
    if (const char *fault =
            understood ? memory.faultOf(place.origin, place.address, place.size, writes) : nullptr)
      return fail(id, fault);
    if (understood && place.address % value.alignment != 0)
      return fail(id, "an access is misaligned");
    if (!understood || !memory.admit(place.origin, place.address, place.size))
      place.origin = guessAt(id);
  }
  restOn(place.origin);
  return true;
}

bool Executor::access(const Step &step) {
  const Cell &base = cells[step.operands[0]], &offset = cells[step.operands[1]];
  for (const Cell *part : {&base, &offset})
    if (part->poison != none)
      return fail(part->poison, "poison is dereferenced");
  const Value &value = program.value(step.id);
  Place place{offset.origin.isPlain()   ? base.origin
              : offset.origin.isGuess() ? offset.origin
                                        : guessAt(step.id),
              addressOf(static_cast<std::int64_t>(Int128(base.number) + offset.number), step.operandBits),
              value.constant.get_ui()};
  // Alias scopes may forbid it to reach one object from two bases.
  if (value.flags.noAlias && !place.origin.isGuess()) {
    const Value *from = &program.value(value.operands[0]);
    if (const Value *before = std::exchange(memory[place.origin].scopedBase, from); before && before != from)
      place.origin = guessAt(step.id);
  }
  if (!reach(step.id, place, step.op == Op::Store))
    return false;
  const bool kept = shared.keepsMemory && !place.origin.isGuess();
  if (step.op == Op::Store && kept)
    store(step, place);
  else if (step.op == Op::Load && step.bits != unbounded && kept)
    load(step, place);
  else if (step.op == Op::Load)
    cells[step.id] = {.origin = guessAt(step.id)};
  return !memory.isFull() || end(Outcome::TooLong);
}

void Executor::store(const Step &step, const Place &place) {
  const Value &value = program.value(step.id);
  const Cell &cell = cells[step.operands[2]];
  Byte byte{Byte::State::Known, 0, cell.origin};
  if (value.flags.unmodelled)
    byte.origin = guessAt(step.id);
  else if (value.operands.size() < 3)
    byte = {Byte::State::Undefined};
  else if (cell.poison != none)
    byte = {Byte::State::Poison};
  const bool hasNumber = value.operands.size() == 3 && byte.state == Byte::State::Known;
  const unsigned bits = code.widths[step.operands[2]];
  for (std::uint64_t i = 0; i < place.size; ++i) {
    if (hasNumber && Code::isWide(bits))
      byte.number = Integer(arithmetic::asUnsigned(wide[step.operands[2]], bits) >> (8 * i) & 255).get_ui();
    else if (hasNumber)
      byte.number = static_cast<std::uint8_t>(i < 8 ? addressOf(cell.number, bits) >> (8 * i) : 0);
    memory.write(place.origin, place.address + (program.graph().bigEndian ? place.size - 1 - i : i), byte);
  }
  if (hasNumber && cell.origin.isAddress() && memory[place.origin].escaped)
    memory[cell.origin].escaped = true;
}

/// Others may write what a volatile or atomic load reads, so all its bytes are open.
void Executor::load(const Step &step, const Place &place) {
  const Value &value = program.value(step.id);
  const auto addressOfByte = [&](std::uint64_t i) {
    return place.address + (program.graph().bigEndian ? place.size - 1 - i : i);
  };
  const bool changes = step.flags.observable && !memory[place.origin].readOnly;
  bytes.resize(place.size);
  for (std::uint64_t i = 0; i < place.size; ++i)
    bytes[i] = changes ? Byte() : memory.read(place.origin, addressOfByte(i));

  const bool chooses = std::ranges::any_of(bytes, &Byte::isOpen);
  if (chooses) {
    const Integer answer = ask(Choice::Kind::Memory, step.id);
    const bool whole = std::ranges::all_of(bytes, [](Byte byte) { return byte.state == Byte::State::Input; });
    whole ? setInput(step.id, step.id, answer) : set(step.id, answer);
    const Origin origin = value.flags.pointer && !whole ? guessAt(step.id) : cells[step.id].origin;
    Integer rest = arithmetic::asUnsigned(get(step.id), step.bits);
    for (std::uint64_t i = 0; i < place.size; ++i, rest >>= 8)
      if (const Byte open = bytes[i]; open.isOpen())
        memory.choose(place.origin, addressOfByte(i), open,
                      bytes[i] = {Byte::State::Known, static_cast<std::uint8_t>(rest.get_ui()), origin});
  }

  if (isSmall(value)) {
    std::uint64_t number = 0;
    for (std::uint64_t i = place.size; i-- > 0;)
      number = number << 8 | bytes[i].number;
    cells[step.id] = {static_cast<std::int64_t>(arithmetic::wrap(Int128(number), step.bits))};
  } else {
    Integer number;
    for (std::uint64_t i = place.size; i-- > 0;)
      number = number << 8 | bytes[i].number;
    set(step.id, number);
  }
  // An address is still one only if it is read whole.
  Cell &cell = cells[step.id];
  const auto isLikeFirst = [&](Byte byte) { return byte.origin == bytes[0].origin; };
  const bool intact =
      !bytes.empty() && std::ranges::all_of(bytes, isLikeFirst) && step.bits >= step.operandBits;
  for (const Byte byte : bytes) {
    if (byte.state == Byte::State::Poison)
      cell.poison = step.id;
    if (byte.state == Byte::State::Unmodelled || value.flags.unmodelled)
      cell.origin = guessAt(step.id);
    else if (!cell.origin.isGuess() && (intact || byte.origin.isGuess()))
      cell.origin = byte.origin;
    else if (!cell.origin.isGuess() && memory[byte.origin].address != Object::Address::Given)
      cell.origin = guessAt(step.id);
  }
  checkRange(step.id);
  if (chooses)
    record(Choice::Kind::Memory, step.id, get(step.id));
}

bool Executor::keepsPromise(const Step &step) {
  const Value &promise = program.value(step.id);
  if (promise.operands.empty())
    return false;
  const Cell &base = cells[step.operands[0]], &offset = cells[step.operands[1]];
  const Cell length = promise.operands.size() > 2 ? cells[step.operands[2]] : Cell{promise.constant.get_si()};
  if (base.poison != none || offset.poison != none || length.poison != none)
    return true;
  if (base.origin.isGuess() || !offset.origin.isPlain() || !length.origin.isPlain())
    return false;
  const Object &object = memory[base.origin];
  const Flags flags = promise.flags;
  const std::uint64_t from = addressOf(base.number, step.operandBits);
  const Int128 sum = Int128(from) + offset.number;
  const std::uint64_t address = addressOf(static_cast<std::int64_t>(sum), step.operandBits);
  if (address % promise.alignment != 0 || object.unmodelled)
    return false;
  if (flags.unsignedStep && from + Int128(addressOf(offset.number, step.operandBits)) != address)
    return false;
  if (object.address == Object::Address::Given) {
    const bool moves = flags.inBounds && offset.number != 0;
    if ((flags.signedStep && sum != address) || (moves && (from == 0 || address == 0)))
      return false;
    return address == 0 ? !flags.nonNull : length.number == 0 || address >= Memory::nullPage;
  }
  const auto holds = [&](std::uint64_t at, std::uint64_t size) {
    return !object.size || (at - object.start <= *object.size && size <= *object.size - (at - object.start));
  };
  return (!flags.inBounds || (holds(from, 0) && holds(address, 0))) &&
         (length.number == 0 || (object.alive && holds(address, static_cast<std::uint64_t>(length.number))));
}

bool Executor::transfer(ValueId id, CallSite::Kind kind) {
  const std::vector<ValueId> &operands = program.value(id).operands;
  const Cell &target = cells[operands[0]], &source = cells[operands[1]], &length = cells[operands[2]];
  const bool fills = kind == CallSite::Kind::Fill;
  if (length.poison == none && length.origin.isPlain() && length.number == 0)
    return true;
  for (const Cell *part : {&length, &target, fills ? &target : &source})
    if (part->poison != none)
      return fail(part->poison, "poison is dereferenced");
  if (!length.origin.isPlain()) {
    restOn(length.origin.isGuess() ? length.origin : guessAt(id));
    return true;
  }
  const std::uint64_t size = addressOf(length.number, code.widths[operands[2]]);
  Place to{target.origin, addressOf(target.number, code.widths[operands[0]]), size};
  Place from{source.origin, addressOf(source.number, code.widths[operands[1]]), size};
  if (size > INT64_MAX)
    return fail(id, "an access lies outside its object");
  if (!reach(id, to, true) || (!fills && !reach(id, from, false)))
    return false;
  if (to.origin.isGuess() || (!fills && from.origin.isGuess()))
    return true;
  const bool together =
      to.origin == from.origin || (memory[to.origin].address == Object::Address::Given && !fills &&
                                   memory[from.origin].address == Object::Address::Given);
  if (kind == CallSite::Kind::Copy && together && to.address != from.address &&
      std::min(to.address - from.address, from.address - to.address) < size)
    return fail(id, "the two sides of a copy overlap");
  if (!shared.keepsMemory)
    return true;

  const Byte filling{source.poison != none ? Byte::State::Poison : Byte::State::Known,
                     static_cast<std::uint8_t>(source.number),
                     source.origin.isAddress() ? guessAt(id) : source.origin};
  if (const Object &object = memory[to.origin];
      fills && object.address == Object::Address::Hidden && object.size == size) {
    memory.renew(to.origin, filling);
    return true;
  }
  if (!spend(size / bytesPerStep))
    return false;
  bytes.assign(size, filling);
  for (std::uint64_t i = 0; !fills && i < size; ++i)
    bytes[i] = memory.share(from.origin, from.address + i);
  for (std::uint64_t i = 0; i < size; ++i)
    memory.write(to.origin, to.address + i, bytes[i]);
  return !memory.isFull() || end(Outcome::TooLong);
}

} // namespace polydom
