// The members of Executor that touch memory.
#include "program/interpret/Executor.h"

#include <algorithm>
#include <ranges>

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

Executor::Place Executor::placeOf(ValueId pointer, std::uint64_t size) const {
  return {cells[pointer].origin, addressOf(cells[pointer].number, code.widths[pointer]), size};
}

/// The latest restrictions come first, so that a pointer's mark can be traced back through its callers.
bool Executor::keepsRestrictions(const Place &place, bool writes) {
  unsigned mark = place.origin.mark();
  for (Restriction &restriction : std::views::reverse(shared.restrictions)) {
    const bool isBased = mark == restriction.pointer.mark();
    mark = isBased ? restriction.earlierMark : mark;
    if (place.origin != restriction.pointer &&
        (memory[place.origin].address != Object::Address::Given ||
         memory[restriction.pointer].address != Object::Address::Given))
      continue;
    Restriction::Extent &extent = isBased ? restriction.through : restriction.otherwise;
    extent = {std::min(extent.lowest, place.address), std::max(extent.highest, place.address + place.size),
              extent.written || writes};
    const Restriction::Extent &a = restriction.through, &b = restriction.otherwise;
    if ((a.written || b.written) && a.lowest < b.highest && b.lowest < a.highest)
      return false;
  }
  return true;
}

bool Executor::reach(ValueId id, Place &place, bool writes) {
  const Value &value = program.value(id);
  if (!place.origin.isGuess()) {
    const Object &object = memory[place.origin];
    const bool mayUseNull =
        value.flags.otherSpace ||
        (value.flags.observable && (place.address == 0 || (object.start == 0 && !place.origin.isPlain())));
    const bool understood = !mayUseNull || object.address != Object::Address::Given;
    if (const char *fault =
            understood ? memory.faultOf(place.origin, place.address, place.size, writes) : nullptr)
      return fail(id, fault);
    if (understood && place.address % value.alignment != 0)
      return fail(id, "an access is misaligned");
    if (!understood || !memory.admit(place.origin, place.address, place.size) ||
        !keepsRestrictions(place, writes))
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
  if (!reach(step.id, place, step.op == Op::Store))
    return false;
  if (value.aliasing != none && !place.origin.isGuess() &&
      !memory.admit(place.origin, place.address, place.size, program.graph().aliasing[value.aliasing]))
    restOn(guessAt(step.id));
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
  if (hasNumber && cell.origin.isAddress() && memory[place.origin].escaped && !memory[cell.origin].escaped)
    memory.escape(cell.origin);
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

  if (step.flags.noUndef && std::ranges::count(bytes, Byte::State::Undefined, &Byte::state) > 0)
    restOn(guessAt(step.id));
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
    const bool wraps =
        addressOf(static_cast<std::int64_t>(address + length.number), step.operandBits) < address;
    return address == 0 ? !flags.nonNull : length.number == 0 || (address >= Memory::nullPage && !wraps);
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
  const Byte filling{source.poison != none ? Byte::State::Poison : Byte::State::Known,
                     static_cast<std::uint8_t>(source.number),
                     source.origin.isAddress() ? guessAt(id) : source.origin};
  return moveBytes(id, kind, placeOf(operands[0], size), placeOf(operands[1], size), filling);
}

bool Executor::moveBytes(ValueId id, CallSite::Kind kind, Place to, Place from, Byte filling) {
  const bool fills = kind == CallSite::Kind::Fill;
  const std::uint64_t size = to.size;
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
