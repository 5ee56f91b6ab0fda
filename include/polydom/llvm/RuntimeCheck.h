/// Writes a run-time check as LLVM IR: an i1 that is true where the check passes.
///
///   IRBuilder<> builder(preheader->getTerminator());
///   const Result<llvm::Value *> passes = emitRuntimeCheck(*check, translation, dominators, builder);
///
/// The code has no branches, and no undefined behaviour or poison: operands that may be poison are frozen.
#pragma once

#include "polydom/domains/RuntimeCheck.h"
#include "polydom/llvm/Translate.h"

namespace llvm {
class DominatorTree;
class IRBuilderBase;
} // namespace llvm

namespace polydom {

/// `operands` has an integer or a pointer for each parameter, of its width. Those that the check does not
/// read may be null. On an error nothing is emitted.
Result<::llvm::Value *> emitRuntimeCheck(const RuntimeCheck &check, std::span<::llvm::Value *const> operands,
                                         ::llvm::IRBuilderBase &builder);

/// Takes the operands from the function. It is an Unsupported error, which names the parameter, if one is not
/// available where the builder inserts, such as a load that has yet to be hoisted.
Result<::llvm::Value *> emitRuntimeCheck(const RuntimeCheck &check, const Translation &translation,
                                         const ::llvm::DominatorTree &dominators,
                                         ::llvm::IRBuilderBase &builder);

} // namespace polydom
