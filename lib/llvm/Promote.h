/// Promotes a function's local variables from memory to values.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/ValueHandle.h>

namespace polydom {

/// The name of each load that promotion removed, and the value that took its place.
using Replacements = std::vector<std::pair<std::string, llvm::WeakTrackingVH>>;

/// Changes would renumber the unnamed values, so this makes their numbers their names.
void pinNumbers(llvm::Function &function);

/// What remains keeps its name or number.
Replacements promote(llvm::Function &function);

} // namespace polydom
