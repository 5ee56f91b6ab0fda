/// Finds the values that can decide control flow or undefined behaviour within some blocks.
#pragma once

#include "program/Instructions.h"

#include <unordered_map>

namespace polydom {

struct Slice {
  /// How much of a value matters: nothing, only whether it is poison, or its number too.
  enum class Need : std::uint8_t { Nothing, Poison, Number };

  /// As the model sees the whole program: loads, calls and floats are where values begin.
  static Slice ofControl(const Program &program);
  /// As the interpreter sees the blocks from position `begin` up to `end`, and the values `wanted`. Addresses
  /// matter, and what a load needs is needed of all stores.
  static Slice throughMemory(const Program &program, std::uint32_t begin, std::uint32_t end,
                             std::span<const ValueId> wanted = {});

  Need need(ValueId id) const {
    const auto found = needs.find(id);
    return found == needs.end() ? Need::Nothing : found->second;
  }

  std::unordered_map<ValueId, Need> needs;
  bool readsMemory = false;
};

/// Marks the roots, and the operands of each marked value that `follows` accepts.
std::vector<bool> sourcesOf(const Program &program, std::vector<ValueId> roots,
                            const std::function<bool(const Value &)> &follows = isComputed);

/// Whether LLVM's rules for addresses can make anything in the program undefined.
bool accessesMemory(const Program &program);

/// Whether an argument is a parameter whatever the program does with it.
inline bool isPlainInteger(const Value &value) { return !value.flags.pointer && !value.flags.floating; }

/// What the interpreter does for a Call.
inline CallSite::Kind kindOfCall(const Program &program, const Value &call) {
  return call.site == none ? CallSite::Kind::External : program.graph().callSites[call.site].kind;
}

} // namespace polydom
