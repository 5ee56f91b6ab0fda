#include "program/interpret/Memory.h"

#include <algorithm>
#include <utility>

namespace polydom {
namespace {

/// With more objects that may overlap, it is not worth finding out whether they do.
constexpr std::size_t maxOverlapping = 256;
/// A larger object is not searched for addresses.
constexpr std::uint64_t maxSearched = 1024;

/// Such objects lie in one address space, so that two pointers may reach the same byte.
bool sharesBytes(const Object &object) {
  return object.address == Object::Address::Given && !object.exclusive;
}

} // namespace

void Memory::restart(const Graph &outermost, bool withBytes) {
  keepsBytes = withBytes;
  graph = &outermost;
  objects.assign(1, {.address = Object::Address::Given, .escaped = true});
  overlapping.clear();
  globals.clear();
  inputs.clear();
  if (!lines.empty())
    lines = {};
  latest = {};
  shared.assign(1, {});
  clock = 1;
  opened = 0;
  writtenSinceOpened = false;
}

Origin Memory::add(Object object, unsigned bits) {
  if (object.address != Object::Address::Given) {
    const unsigned width = bits == unbounded ? 64 : std::min(bits, 64U), spacing = width * 5 / 8;
    const std::uint64_t places = (std::uint64_t{1} << (width - spacing - 1)) - 1;
    object.start = ((objects.size() - 1) % std::max<std::uint64_t>(places, 1) + 1) << spacing;
  }
  objects.push_back(object);
  ++version;
  return Origin::ofObject(objects.size() - 1);
}

Origin Memory::addGlobal(const std::string &name, unsigned bits) {
  if (const auto known = globals.find(name); known != globals.end())
    return known->second;
  Object object{.global = graph->module ? graph->module->global(name) : nullptr};
  object.unmodelled = object.global == nullptr;
  if (const Global *global = object.global) {
    if (global->size != 0)
      object.size = global->size;
    object.readOnly = global->readOnly;
    object.escaped = global->contents == Global::Contents::Input && !global->readOnly;
    if (global->contents == Global::Contents::Unmodelled)
      object.fresh.state = Byte::State::Unmodelled;
  }
  return globals[name] = add(object, bits);
}

Origin Memory::given(const Value &input, std::uint64_t address, const Object &object) {
  const auto [entry, isNew] = inputs.try_emplace({&input, address});
  if (isNew)
    entry->second = add(object, input.bits);
  return entry->second;
}

const char *Memory::faultOf(Origin pointer, std::uint64_t address, std::uint64_t size, bool writes) {
  const Object &object = (*this)[pointer];
  if (object.address == Object::Address::Given && (address == 0 || (!pointer.isPlain() && object.start == 0)))
    return "null is dereferenced";
  if (!object.alive)
    return "an object is accessed outside its lifetime";
  if (writes && object.readOnly)
    return "memory that is read-only is written";
  if (!object.size || (object.global != nullptr && object.global->mayBeLarger))
    return nullptr;
  const std::uint64_t offset = address - object.start;
  return offset > *object.size || size > *object.size - offset ? "an access lies outside its object"
                                                               : nullptr;
}

bool Memory::admit(Origin pointer, std::uint64_t address, std::uint64_t size) {
  Object &object = (*this)[pointer];
  const std::uint64_t offset = address - object.start;
  if (object.unmodelled || (object.size && (offset > *object.size || size > *object.size - offset)))
    return false;
  if (object.address != Object::Address::Given)
    return object.address == Object::Address::Placed || static_cast<std::int64_t>(offset) >= 0;

  // No object lies at or across address zero.
  const bool wraps = (address < object.start) != (static_cast<std::int64_t>(offset) < 0);
  if (address < nullPage || address + size < address || (wraps && !pointer.isPlain()))
    return false;
  if (object.lowest <= address && address + size <= object.highest)
    return true;
  if (object.highest == 0)
    overlapping.push_back(&object - objects.data());
  object.lowest = std::min(object.lowest, address);
  object.highest = std::max(object.highest, address + size);
  return isApart(object);
}

bool Memory::isApart(const Object &object) const {
  const bool mayClash = !keepsBytes && graph->aliasing.size() > 1;
  const auto mustBeApart = [&](std::size_t index) {
    const Object &other = objects[index];
    return &other != &object && other.lowest < object.highest && object.lowest < other.highest &&
           (mayClash || object.exclusive || other.exclusive || (object.scopes | object.apart) != 0 ||
            (other.scopes | other.apart) != 0);
  };
  return overlapping.size() <= maxOverlapping && std::ranges::none_of(overlapping, mustBeApart);
}

bool Memory::admit(Origin pointer, std::uint64_t address, std::uint64_t size, const Aliasing &promised) {
  Object &object = (*this)[pointer];
  if (object.readOnly && object.address == Object::Address::Hidden)
    return true;
  const bool grows = (promised.scopes & ~object.scopes) != 0 || (promised.apart & ~object.apart) != 0;
  object.scopes |= promised.scopes;
  object.apart |= promised.apart;
  if ((object.scopes & object.apart) != 0 || (grows && !isApart(object)))
    return false;
  for (std::uint64_t i = 0; keepsBytes && !promised.types.empty() && i < size; ++i) {
    const Aliasing *&typed = find(pointer, address + i, true)->typed;
    if (typed == nullptr || typed == &promised) {
      typed = &promised;
      continue;
    }
    const auto [before, now] = std::ranges::mismatch(typed->types, promised.types);
    if (before == typed->types.end())
      typed = &promised;
    else if (now != promised.types.end() && now != promised.types.begin())
      return false;
  }
  return true;
}

/// It had at least its first byte.
bool Memory::release(Origin pointer) {
  Object &object = (*this)[pointer];
  object.alive = false;
  if (object.address != Object::Address::Given)
    return true;
  object.exclusive = true;
  return admit(pointer, object.start, 1) && isApart(object);
}

Memory::Stored *Memory::find(Origin pointer, std::uint64_t address, bool creates) {
  const Key key{sharesBytes((*this)[pointer]) ? 0 : pointer.object(), address / lineSize};
  if (latest.second == nullptr || latest.first != key) {
    const auto line = creates ? lines.try_emplace(key).first : lines.find(key);
    if (line == lines.end())
      return nullptr;
    latest = {key, &line->second};
  }
  return &(*latest.second)[address % lineSize];
}

Byte Memory::initial(const Global &global, std::uint64_t offset) {
  const auto after = std::ranges::upper_bound(global.addresses, offset, {}, &Global::Address::offset);
  if (after == global.addresses.begin() || offset >= after[-1].offset + after[-1].size)
    return {Byte::State::Known,
            static_cast<std::uint8_t>(offset < global.bytes.size() ? global.bytes[offset] : 0)};
  const Global::Address &part = after[-1];
  if (part.target.empty())
    return {Byte::State::Unmodelled};
  const Origin target = addGlobal(part.target, static_cast<unsigned>(8 * part.size));
  const std::uint64_t index = offset - part.offset, address = (*this)[target].start + part.addend;
  return {Byte::State::Known,
          static_cast<std::uint8_t>(address >> (8 * (graph->bigEndian ? part.size - 1 - index : index))),
          target};
}

/// The latest of three events decides: a write, a renewal of the object, and a call that may write it.
Byte Memory::read(Origin pointer, std::uint64_t address) {
  const Object &object = (*this)[pointer];
  const std::uint32_t called = object.escaped && !object.readOnly && opened >= object.escapedAt ? opened : 0;
  if (const Stored *stored = find(pointer, address, false);
      stored != nullptr && stored->time > std::max(called, object.renewed))
    return stored->byte.shared != 0 && !shared[stored->byte.shared].isOpen() ? shared[stored->byte.shared]
                                                                             : stored->byte;
  if (called > object.renewed)
    return {};
  const bool given =
      object.renewed == 0 && object.global && object.global->contents == Global::Contents::Given;
  return given ? initial(*object.global, address - object.start) : object.fresh;
}

void Memory::write(Origin pointer, std::uint64_t address, Byte byte) {
  if (read(pointer, address) == byte)
    return;
  Stored &stored = *find(pointer, address, true);
  stored = {byte, clock, stored.typed};
  (*this)[pointer].holdsAddress |= byte.origin.isAddress();
  writtenSinceOpened = true;
  ++version;
}

void Memory::choose(Origin pointer, std::uint64_t address, Byte open, Byte chosen) {
  write(pointer, address, chosen);
  if (open.shared != 0)
    shared[open.shared] = chosen;
}

Byte Memory::share(Origin pointer, std::uint64_t address) {
  Byte byte = read(pointer, address);
  if (byte.isOpen() && byte.shared == 0) {
    byte.shared = static_cast<std::uint32_t>(shared.size());
    shared.emplace_back();
    write(pointer, address, byte);
  }
  return byte;
}

/// An object that may overlap others is left as it is, which is one of the things that a call may do.
void Memory::renew(Origin pointer, Byte fresh) {
  Object &object = (*this)[pointer];
  if (sharesBytes(object))
    return;
  object.fresh = fresh;
  object.renewed = clock++;
  ++version;
}

void Memory::escape(Origin pointer) {
  for (std::vector<Origin> work{pointer}; !work.empty();) {
    const Origin next = work.back();
    work.pop_back();
    Object &object = (*this)[next];
    if (std::exchange(object.escaped, true))
      continue;
    object.escapedAt = clock;
    const std::uint64_t start = object.start, size = object.holdsAddress ? object.size.value_or(0) : 0;
    for (std::uint64_t i = 0; size <= maxSearched && i < size; ++i)
      if (const Origin held = read(next, start + i).origin; held.isAddress())
        work.push_back(held);
  }
}

void Memory::openEscaped() {
  opened = clock++;
  version += std::exchange(writtenSinceOpened, false) ? 1 : 0;
}

} // namespace polydom
