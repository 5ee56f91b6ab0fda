#include "native/Runtime.h"

#include <llvm/ADT/Hashing.h>

#include <bit>

namespace polydom::campaign {
namespace {

/// The first contents of a closed run. Any four of these bytes are an ordinary float.
std::uint8_t patternAt(Word address) { return 0x3e + ((address * 0x9e3779b97f4a7c15) >> 62); }

} // namespace

void Runtime::stop(Run::End end, std::string_view reason) {
  run.end = end;
  run.reason = reason;
  throw Stop{};
}

void Runtime::step() {
  if (++steps > inputs.maxSteps)
    stop(Run::End::Unknown);
}

/// Brent's cycle detection. What is computed outside a loop is fixed while it runs, so its header's phis and
/// the memory are all of its state.
void Runtime::enter(const Program &program, BlockId block, Word state) {
  step();
  run.trace.push_back({Event::Kind::Block, 0, block, 0});
  const BlockId from = std::exchange(previous, block);
  const LoopId loop = program.loopOf(block);
  if (loop == none || program.loop(loop).header != block)
    return;
  Frame &frame = frames[loop];
  frame.iteration = program.contains(loop, from) ? frame.iteration + 1 : 0;
  if (frame.iteration > 0 && frame.saved == std::pair(state, changes)) {
    run.repeating = block;
    stop(Run::End::Repeats);
  }
  if (std::popcount(frame.iteration) <= 1)
    frame.saved = {state, changes};
}

std::optional<Word> Runtime::nextChoice(ValueId id) {
  const auto numbers = inputs.choices.find(id);
  if (numbers == inputs.choices.end() || executions[id] == numbers->second.size())
    return std::nullopt;
  return numbers->second[executions[id]++];
}

Word Runtime::guess() {
  run.guessed = true;
  return inputs.guess();
}

Word Runtime::input(ValueId id) {
  ++changes;
  const std::optional<Word> choice = nextChoice(id);
  return choice ? *choice : guess();
}

Word Runtime::freeze(ValueId id, Word number, bool isPoison) {
  if (isPoison)
    return input(id);
  nextChoice(id); // A witness lists each execution, also those that choose nothing.
  return number;
}

void Runtime::observe(Word number) {
  ++changes;
  run.output = llvm::hash_combine(run.output, number);
}

void Runtime::shareMemory() { calls += inputs.closed ? 0 : 1; }

void Runtime::escape(Word address) {
  if (const std::size_t index = Object::indexOf(address) - globals.size(); index < locals.size())
    locals[index].kind = Object::Kind::Shared;
}

Word Runtime::allocate(Word size) {
  locals.push_back({Object::Kind::Private, size, ""});
  return Object::addressOf(globals.size() + locals.size() - 1);
}

const Object *Runtime::objectAt(Word address) const {
  const std::size_t index = Object::indexOf(address);
  if (index < globals.size())
    return &globals[index];
  return index - globals.size() < locals.size() ? &locals[index - globals.size()] : nullptr;
}

bool Runtime::staysInBounds(Word base, std::int64_t offset) const {
  if (offset == 0)
    return true;
  const Word address = base + offset;
  if (const Object *object = objectAt(base)) {
    const Word start = Object::addressOf(Object::indexOf(base));
    return base - start <= object->size && address - start <= object->size;
  }
  return base != 0 && address != 0 && (offset > 0) == (address > base);
}

void Runtime::check(Word address, Word size, Word alignment, bool writes) {
  if (address == 0)
    stop(Run::End::Undefined, "an access through null");
  if (const Object *object = objectAt(address)) {
    const Word offset = address - Object::addressOf(Object::indexOf(address));
    if (offset > object->size || size > object->size - offset)
      stop(Run::End::Undefined, "an access out of bounds");
    if (writes && object->kind == Object::Kind::Constant)
      stop(Run::End::Undefined, "a store to a constant");
  }
  if (address % alignment != 0)
    stop(Run::End::Undefined, "a misaligned access");
}

/// The byte is Open just where its number is an input that has not been read yet.
Runtime::Byte &Runtime::byteAt(Word address) {
  Byte &byte = lines[address / lineSize][address % lineSize];
  if (byte.state != Byte::State::Untouched && byte.calls == calls)
    return byte;
  const Object *object = objectAt(address);
  const bool isShared = !object || object->kind == Object::Kind::Shared;
  if (isShared && inputs.closed)
    byte = {patternAt(address), Byte::State::Known};
  else if (isShared || (byte.state == Byte::State::Untouched && object->contents.empty()))
    byte.state = Byte::State::Open;
  else if (byte.state == Byte::State::Untouched)
    byte = {
        static_cast<std::uint8_t>(object->contents[address - Object::addressOf(Object::indexOf(address))]),
        Byte::State::Known};
  byte.calls = calls;
  return byte;
}

Word Runtime::load(Word address, const Access &access) {
  check(address, access.size, access.alignment, /*writes=*/false);
  poison = false;
  if (access.isVolatile)
    return input(access.id);
  const std::optional<Word> choice = nextChoice(access.id);
  std::optional<Word> fresh = choice;
  Word number = 0;
  for (Word i = 0; i < access.size; ++i) {
    Byte &byte = byteAt(address + i);
    const std::pair place(address + i, calls);
    if (byte.state == Byte::State::Open && inputs.contents.contains(place)) {
      byte = {inputs.contents.at(place), Byte::State::Known, calls};
    } else if (byte.state == Byte::State::Open) {
      if (!fresh)
        fresh = guess();
      byte = {static_cast<std::uint8_t>(*fresh >> 8 * i), choice ? Byte::State::Known : Byte::State::Guessed,
              calls};
      ++changes;
    } else if (byte.state == Byte::State::Guessed && choice) {
      byte.state = Byte::State::Known;
      if (const auto chosen = static_cast<std::uint8_t>(*choice >> 8 * i); chosen != byte.number)
        run.corrections[place] = byte.number = chosen;
    }
    poison |= byte.state == Byte::State::Poison;
    number |= Word{byte.number} << 8 * i;
  }
  return number;
}

void Runtime::write(Word address, std::uint8_t number, bool isPoison) {
  Byte &byte = byteAt(address);
  const Byte::State state = isPoison ? Byte::State::Poison : Byte::State::Known;
  changes += byte.number != number || byte.state != state ? 1 : 0;
  byte = {number, state, calls};
}

void Runtime::store(Word address, Word number, bool isPoison, const Access &access) {
  check(address, access.size, access.alignment, /*writes=*/true);
  if (access.isVolatile)
    observe(number);
  for (Word i = 0; i < access.size; ++i)
    write(address + i, static_cast<std::uint8_t>(number >> 8 * i), isPoison);
}

void Runtime::copy(Word to, Word from, Word size, bool mayOverlap) {
  if (size == 0)
    return;
  check(to, size, 1, /*writes=*/true);
  if (!mayOverlap && to != from && std::min(to - from, from - to) < size)
    stop(Run::End::Undefined, "a copy that overlaps");
  // Whole integers are read where they can be, so that a guess is a small one.
  const Word unit = size % 4 == 0 ? 4 : 1;
  std::vector<std::pair<std::uint8_t, bool>> bytes;
  for (Word i = 0; i < size; ++i) {
    if (i % unit == 0) {
      step();
      load(from + i, {unit, 1, false, none});
    }
    const Byte &byte = byteAt(from + i);
    bytes.emplace_back(byte.number, byte.state == Byte::State::Poison);
  }
  for (Word i = 0; i < size; ++i)
    write(to + i, bytes[i].first, bytes[i].second);
}

Run Runtime::finish() {
  if (!inputs.closed)
    return std::move(run);
  // A sum, so that neither the order of the lines nor bytes that kept their pattern matter.
  for (const auto &[line, bytes] : lines) {
    if (const Object *object = objectAt(line * lineSize); object && object->kind != Object::Kind::Shared)
      continue;
    for (Word address = line * lineSize; const Byte &byte : bytes) {
      if (byte.state != Byte::State::Untouched && byte.number != patternAt(address))
        run.output += llvm::hash_combine(address, byte.number);
      ++address;
    }
  }
  return std::move(run);
}

} // namespace polydom::campaign
