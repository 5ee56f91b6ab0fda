/// What a global holds when a function starts.
#pragma once

#include "polydom/program/Module.h"

#include <optional>

namespace llvm {
class GlobalValue;
class GlobalVariable;
} // namespace llvm

namespace polydom {

/// Its name in a Graph, with the '@'.
std::string nameOfGlobal(const llvm::GlobalValue &global);

/// In bytes, or 0 if it is not certain.
std::uint64_t sizeOf(const llvm::GlobalVariable &global);

/// Whether it always holds its initializer: it is a constant, or it is private to the module and only loaded.
bool neverChanges(const llvm::GlobalVariable &global);

/// Nothing for a global that may be null or another one. Contents past `mostBytes` are left unmodelled.
std::optional<Global> describeGlobal(const llvm::GlobalValue &global, std::uint64_t mostBytes);

} // namespace polydom
