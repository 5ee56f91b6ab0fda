/// The interpreter's memory: objects, and their bytes.
///
/// A witness may choose only what is an input. So each number carries its Origin, through memory too, and
/// each byte that nothing has written says whether it is free to choose.
#pragma once

#include "polydom/program/Graph.h"

#include <array>
#include <map>
#include <unordered_map>

namespace polydom {

/// Where a number comes from. By default it is computed from inputs alone.
class Origin {
public:
  Origin() = default;
  /// An address in, or near, that object.
  static Origin ofObject(std::size_t index) { return Origin(static_cast<std::uint32_t>(index) + 1); }
  /// A stand-in, because `source` is not modelled.
  static Origin ofGuess(ValueId source) { return Origin(source | guessBit); }

  bool isPlain() const { return code == 0; }
  bool isGuess() const { return (code & guessBit) != 0; }
  bool isAddress() const { return !isPlain() && !isGuess(); }
  std::size_t object() const { return (code & objectBits) - 1; }
  /// An address also knows the latest `noalias` argument of a callee that it is based on: 0, or a number
  /// below `marks`. That makes no difference to its equality.
  static constexpr unsigned marks = 1 << 11;
  unsigned mark() const { return code / (objectBits + 1); }
  Origin marked(unsigned mark) const { return Origin((code & objectBits) + mark * (objectBits + 1)); }
  ValueId source() const { return code & ~guessBit; }
  bool operator==(const Origin &other) const {
    return isAddress() && other.isAddress() ? object() == other.object() : code == other.code;
  }

private:
  explicit Origin(std::uint32_t code) : code(code) {}
  static constexpr std::uint32_t guessBit = 1U << 31, objectBits = guessBit / marks - 1;
  std::uint32_t code = 0;
};

struct Byte {
  enum class State : std::uint8_t {
    Known,
    Poison,
    Input,     ///< Free to choose.
    Undefined, ///< Likewise, but it is no address.
    Unmodelled,
  };
  State state = State::Input;
  std::uint8_t number = 0;
  Origin origin{};
  /// Copies of a byte that is still to be chosen share an entry in a table, from 1 on.
  std::uint32_t shared = 0;

  bool isOpen() const { return state == State::Input || state == State::Undefined; }
  bool operator==(const Byte &) const = default;
};

struct Object {
  enum class Address : std::uint8_t {
    Given,  ///< An input, whose number matters. Such objects may overlap.
    Placed, ///< An input that is only used as an address, and so has memory of its own.
    Hidden, ///< Not an input: the number is up to the linker, the stack or the allocator.
  };
  Address address = Address::Hidden;
  std::uint64_t start = 0;
  std::optional<std::uint64_t> size{};
  const Global *global = nullptr;
  Byte fresh{}; ///< What its bytes hold until they are written, unless `global` gives that.
  bool readOnly = false, alive = true, onHeap = false;
  bool exclusive = false;  ///< No pointer of another origin may reach it.
  bool escaped = false;    ///< Code outside the module can write it.
  bool unmodelled = false; ///< It may be another object, or none.

  // Kept by Memory.
  std::uint32_t renewed = 0;                      ///< When `fresh` was last set.
  std::uint64_t lowest = UINT64_MAX, highest = 0; ///< The addresses that were accessed.
  std::uint64_t scopes = 0, apart = 0;            ///< Those of all its accesses together.
  std::uint32_t escapedAt = 0;
  bool holdsAddress = false;
};

class Memory {
public:
  /// The first addresses belong to no object.
  static constexpr std::uint64_t nullPage = 4096;

  /// Unless it `keepsBytes`, it cannot tell their types.
  void restart(const Graph &graph, bool keepsBytes);
  /// Gives the object an address of so many bits, unless it is Given.
  Origin add(Object object, unsigned bits);
  Origin addGlobal(const std::string &name, unsigned bits);
  /// The Given object that `input` has pointed to with this address before, or a new one.
  Origin given(const Value &input, std::uint64_t address, const Object &object);
  /// A plain number points into one object that holds all addresses.
  Object &operator[](Origin pointer) { return objects[pointer.isPlain() ? 0 : pointer.object()]; }

  /// Why these bytes may not be accessed, or null.
  const char *faultOf(Origin pointer, std::uint64_t address, std::uint64_t size, bool writes);
  /// Notes an access that has no fault. False if it is not certain that LLVM allows it.
  bool admit(Origin pointer, std::uint64_t address, std::uint64_t size);
  /// Notes what an access promises. False if that may contradict an earlier one.
  bool admit(Origin pointer, std::uint64_t address, std::uint64_t size, const Aliasing &promised);
  /// Ends an object on the heap. False if another pointer may have reached it.
  bool release(Origin pointer);

  Byte read(Origin pointer, std::uint64_t address);
  void write(Origin pointer, std::uint64_t address, Byte byte);
  /// Settles a byte that was open, here and in its copies.
  void choose(Origin pointer, std::uint64_t address, Byte open, Byte chosen);
  /// Reads a byte to copy it. If it is open, both will be chosen alike.
  Byte share(Origin pointer, std::uint64_t address);
  /// From now on all bytes of the object are like this one.
  void renew(Origin pointer, Byte fresh);
  /// From now on code outside the module can reach the object, and those that it points to.
  void escape(Origin pointer);
  /// Makes inputs of all bytes that code outside the module can write.
  void openEscaped();

  bool isFull() const { return lines.size() > maxLines || objects.size() > maxObjects; }
  std::uint64_t version = 0; ///< Grows with each change.

private:
  static constexpr std::size_t lineSize = 16, maxLines = 1 << 19, maxObjects = 1 << 18;
  struct Stored {
    Byte byte;
    std::uint32_t time = 0;          ///< Zero if it was never written.
    const Aliasing *typed = nullptr; ///< The access with the most specific type.
  };
  using Line = std::array<Stored, lineSize>;
  using Key = std::pair<std::size_t, std::uint64_t>;
  struct Hash {
    std::size_t operator()(const Key &key) const { return key.second + key.first * 0x9E3779B97F4A7C15; }
  };

  bool isApart(const Object &object) const;
  Stored *find(Origin pointer, std::uint64_t address, bool creates);
  Byte initial(const Global &global, std::uint64_t offset);

  const Graph *graph = nullptr;
  std::vector<Object> objects;
  std::vector<std::size_t> overlapping; ///< The Given objects that have been accessed.
  std::unordered_map<std::string, Origin> globals;
  std::map<std::pair<const Value *, std::uint64_t>, Origin> inputs;
  std::unordered_map<Key, Line, Hash> lines;
  std::pair<Key, Line *> latest{};
  std::vector<Byte> shared;
  std::uint32_t clock = 1, opened = 0;
  bool writtenSinceOpened = false, keepsBytes = true;
};

} // namespace polydom
