// The members of Executor for the functions of the C library that read and write strings.
#include "program/interpret/Executor.h"

#include <algorithm>

namespace polydom {
namespace {

using Kind = CallSite::Kind;

/// No longer string is made up.
constexpr long maxChosenLength = 1 << 16;

} // namespace

/// The library's own buffers and the strings that it returns are guesses, but it can read them.
bool Executor::canPass(ValueId id, const Place &place, bool writes) {
  if (place.origin.isGuess() && !writes)
    return false;
  const bool can = !place.origin.isGuess() && place.size <= INT64_MAX &&
                   memory.faultOf(place.origin, place.address, place.size, writes) == nullptr &&
                   memory.admit(place.origin, place.address, place.size) && keepsRestrictions(place, writes);
  if (!can)
    restOn(guessAt(id));
  return can;
}

/// The result is a guess.
void Executor::callReader(ValueId id, std::span<const ValueId> pointers) {
  for (const ValueId pointer : pointers)
    if (const Place first = placeOf(pointer, 1);
        !first.origin.isGuess() && memory.faultOf(first.origin, first.address, 1, false) != nullptr)
      restOn(guessAt(id));
  if (program.value(id).bits != unbounded)
    choose(Choice::Kind::Call, id, id);
}

std::optional<std::uint8_t> Executor::character(ValueId id, const Place &text, std::uint64_t index,
                                                std::uint8_t wish) {
  const Place place{text.origin, text.address + index, 1};
  if (!canPass(id, place, false))
    return std::nullopt;
  const Byte byte = memory.read(place.origin, place.address);
  if (!byte.isOpen())
    return byte.state == Byte::State::Known && byte.origin.isPlain() ? std::optional(byte.number)
                                                                     : std::nullopt;
  memory.choose(place.origin, place.address, byte, {Byte::State::Known, wish});
  record(Choice::Kind::Memory, id, wish);
  return wish;
}

std::optional<std::uint64_t> Executor::lengthOf(ValueId id, const Place &text, std::uint64_t wish) {
  for (std::uint64_t index = 0; spend(1); ++index) {
    const std::optional<std::uint8_t> next = character(id, text, index, index < wish ? 'a' : 0);
    if (!next || *next == 0)
      return next ? std::optional(index) : std::nullopt;
  }
  return std::nullopt;
}

/// C fixes only the sign. Like LLVM, it gives -1, 0 or 1.
std::optional<int> Executor::orderOf(ValueId id, const Place &a, const Place &b, bool endsAtZero) {
  if (a.size > 0 && (a.origin.isGuess() || b.origin.isGuess()))
    return std::nullopt;
  const int wish = sgn(ask(Choice::Kind::Call, id));
  const auto near = [](int number) { return static_cast<std::uint8_t>(std::clamp(number, 0, 255)); };
  for (std::uint64_t index = 0; index < a.size; ++index) {
    const Byte other = memory.read(b.origin, b.address + index);
    const std::optional<std::uint8_t> left =
        character(id, a, index, near(other.isOpen() ? 'b' * std::abs(wish) : other.number + wish));
    const std::optional<std::uint8_t> right = left ? character(id, b, index, near(*left - wish)) : left;
    if (!left || !right || !spend(1))
      return std::nullopt;
    if (*left != *right)
      return *left < *right ? -1 : 1;
    if (endsAtZero && *left == 0)
      break;
  }
  return 0;
}

/// Bytes that are still open are chosen so as to give the result that is asked for. If no branch needs it,
/// they stay open.
bool Executor::inspectStrings(ValueId id, Kind kind) {
  const std::span<const ValueId> operands = program.value(id).operands;
  const bool isLimited = operands.size() > 2;
  if (isLimited && (cells[operands[2]].poison != none || !cells[operands[2]].origin.isPlain())) {
    restOn(guessAt(id));
    return true;
  }
  const std::uint64_t limit = isLimited ? placeOf(operands[2], 0).address : UINT64_MAX;
  const std::span<const ValueId> pointers = operands.first(kind == Kind::Length ? 1 : 2);
  if (kind == Kind::CompareBytes && limit > 0)
    for (const ValueId pointer : pointers)
      canPass(id, placeOf(pointer, limit), false);
  if (!shared.keepsMemory || (own && decisive.need(id) != Slice::Need::Number)) {
    callReader(id, pointers);
  } else if (kind == Kind::Length) {
    const Integer wish = ask(Choice::Kind::Call, id);
    if (const auto length =
            lengthOf(id, placeOf(pointers[0], 0), wish > 0 && wish <= maxChosenLength ? wish.get_ui() : 0))
      set(id, *length);
  } else if (const std::optional<int> order =
                 orderOf(id, placeOf(pointers[0], limit), placeOf(pointers[1], limit),
                         kind == Kind::CompareStrings)) {
    set(id, *order);
  }
  checkRange(id);
  return spend(1);
}

bool Executor::copyString(ValueId id) {
  const std::vector<ValueId> &operands = program.value(id).operands;
  copy(id, operands[0]);
  const std::optional<std::uint64_t> length =
      shared.keepsMemory ? lengthOf(id, placeOf(operands[1], 0), 0) : std::nullopt;
  if (length)
    return moveBytes(id, Kind::Copy, placeOf(operands[0], *length + 1), placeOf(operands[1], *length + 1));
  restOn(guessAt(id));
  return spend(1);
}

/// The callee may write fewer bytes than it is allowed to, so too small an object need not be undefined.
bool Executor::overwrite(ValueId id) {
  const std::span<const ValueId> operands = program.value(id).operands;
  const Place place = placeOf(operands[0], placeOf(operands[1], 0).address);
  callReader(id, operands.subspan(2));
  if (cells[operands[1]].poison != none || !cells[operands[1]].origin.isPlain())
    restOn(guessAt(id));
  else if (place.size > 0 && canPass(id, place, true))
    return moveBytes(id, Kind::Fill, place, place, {Byte::State::Unmodelled});
  return true;
}

} // namespace polydom
