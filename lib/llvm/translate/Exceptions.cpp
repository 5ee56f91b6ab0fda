// The members of Translator that tell where an exception goes.
#include "llvm/translate/Translator.h"

#include <llvm/IR/CFG.h>

namespace polydom {
namespace {

/// The pad of a `noexcept` function catches everything, but only to end the program.
bool hasHandler(const llvm::BasicBlock &pad) {
  const llvm::LandingPadInst *landing = pad.getLandingPadInst();
  const auto terminates = [](const llvm::Instruction &instruction) {
    const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::Function *callee = call != nullptr ? call->getCalledFunction() : nullptr;
    return callee != nullptr && callee->getName() == "__clang_call_terminate";
  };
  return landing == nullptr || (landing->getNumClauses() > 0 && llvm::none_of(pad, terminates));
}

} // namespace

/// An exception is caught if its pad names a type, or if the program goes on from there: to a `ret`, or to a
/// block that also runs without any exception.
void Translator::findHandlers() {
  std::vector<bool> normal(blocks.size()), goesOn(blocks.size());
  normal[0] = true;
  for (const BlockId id : order)
    for (const BlockId next : graph.blocks[id].successors)
      if (normal[id] && !blocks[next]->isEHPad())
        normal[next] = true;
  for (const BlockId id : llvm::reverse(order)) {
    const std::vector<BlockId> &successors = graph.blocks[id].successors;
    const auto returnsToGoOn = [&](BlockId next) { return goesOn[next] && !blocks[next]->isEHPad(); };
    goesOn[id] = llvm::isa<llvm::ReturnInst>(lasts[id]) ||
                 (normal[id] && !llvm::isa<llvm::UnreachableInst>(lasts[id])) ||
                 llvm::any_of(successors, returnsToGoOn) || llvm::any_of(successors, [&](BlockId next) {
                   return normal[next] && positions[next] <= positions[id];
                 });
  }
  for (const BlockId id : order)
    if (BasicBlock &code = graph.blocks[id];
        llvm::isa<llvm::InvokeInst>(lasts[id]) && code.terminator == Terminator::Choice)
      code.chooser = goesOn[code.successors[1]] || hasHandler(*blocks[code.successors[1]])
                         ? Chooser::Caught
                         : Chooser::Escaping;
}

} // namespace polydom
