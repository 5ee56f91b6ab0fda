/// Finds the values that can decide control flow or undefined behaviour within some blocks.
#pragma once

#include "polydom/program/Program.h"

#include <unordered_map>

namespace polydom {

struct Slice {
  /// How much of a value matters: nothing, only whether it is poison, or its number too.
  enum class Need : std::uint8_t { Nothing, Poison, Number };

  /// The slice of the blocks from position `begin` up to `end`. With `throughMemory`, what a load needs is
  /// needed of its address and of all stores.
  static Slice of(const Program &program, std::uint32_t begin, std::uint32_t end, bool throughMemory);

  Need need(ValueId id) const {
    const auto found = needs.find(id);
    return found == needs.end() ? Need::Nothing : found->second;
  }

  std::unordered_map<ValueId, Need> needs;
  bool readsMemory = false;
};

/// Whether the operation can give poison although no operand is poison.
bool makesPoison(const Value &value);

inline bool isDivision(Op op) { return op >= Op::SDiv && op <= Op::URem; }

} // namespace polydom
