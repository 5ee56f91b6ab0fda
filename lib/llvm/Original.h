/// The OriginalCode of LLVM's functions.
#pragma once

#include "program/Original.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/ValueHandle.h>

namespace polydom {

/// A module's text or bitcode. It is parsed at the first question, and never changed.
class OriginalModule;
std::shared_ptr<OriginalModule> keepOriginal(std::string contents);

/// Of the module's definition with this index.
std::shared_ptr<const OriginalCode> originalCode(std::shared_ptr<OriginalModule> module, std::size_t index);
/// Of somebody else's function, for as long as both it and the handle live.
std::shared_ptr<const OriginalCode> originalCode(std::weak_ptr<const llvm::WeakVH> function);

/// Answers OriginalCode::region.
RegionCode readRegion(llvm::Function &function, BlockId entry, BlockId exit, bool hoistsLoads);

} // namespace polydom
