/// Promotes a function's local variables from memory to values.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/ValueHandle.h>

namespace polydom {

/// The name of each load that promotion removed, and the value that took its place.
using Replacements = std::vector<std::pair<std::string, llvm::WeakTrackingVH>>;

/// What remains keeps its name or number.
Replacements promote(llvm::Function &function);

} // namespace polydom
