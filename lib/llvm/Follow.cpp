#include "llvm/Follow.h"

#include "llvm/translate/Callees.h"
#include "llvm/translate/Understood.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace polydom {
namespace {

/// In instructions: as it is written, and with its variables promoted and its own calls followed.
constexpr unsigned largestWritten = 160, largestFollowed = 48;
constexpr unsigned deepest = 8;

bool hasCycle(const llvm::Function &function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>> backEdges;
  llvm::FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

/// A call would lose what it promises, so it stays unless all that is understood.
const llvm::Function *candidateOf(const llvm::CallBase &call) {
  const llvm::Function *callee = fixedCalleeOf(call);
  const bool isPlain = callee != nullptr && !callee->isDeclaration() && !callee->isVarArg() &&
                       !llvm::isa<llvm::CallBrInst>(call) && !call.isMustTailCall() &&
                       !call.doesNotReturn() && !call.hasOperandBundles() &&
                       call.getCallingConv() == callee->getCallingConv();
  return isPlain && notUnderstood(call).empty() ? callee : nullptr;
}

/// Passing poison as `noundef` stays undefined.
void requireNumbers(llvm::CallBase &call) {
  const auto require = [](llvm::Value *value, llvm::Instruction *before) {
    if (llvm::IRBuilder<> at(before); value->getType()->isIntegerTy() && !llvm::isa<llvm::ConstantInt>(value))
      at.CreateAssumption(at.getTrue(), {llvm::OperandBundleDef("noundef", llvm::ArrayRef(value))});
  };
  for (unsigned index = 0; index < call.arg_size(); ++index)
    if (call.isPassingUndefUB(index))
      require(call.getArgOperand(index), &call);
  if (call.hasRetAttr(llvm::Attribute::NoUndef) && !call.isTerminator())
    require(&call, call.getNextNode());
}

/// Turns what lies in local memory, such as an iterator or an argument of `std::min`, into values.
void splitLocals(llvm::Function &function) {
  promote(function);
  llvm::FunctionAnalysisManager analyses;
  analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
  analyses.registerPass([] { return llvm::TargetIRAnalysis(); });
  analyses.registerPass([] { return llvm::AssumptionAnalysis(); });
  llvm::SROAPass(llvm::SROAOptions::PreserveCFG).run(function, analyses);
}

} // namespace

Followed::Followed(llvm::Function &function) {
  const auto isFollowed = [&](const llvm::Instruction &instruction) {
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && prepared(*call, 1) != nullptr;
  };
  callees[&function] = nullptr;
  if (llvm::none_of(llvm::instructions(function), isFollowed) || function.callsFunctionThatReturnsTwice() ||
      llvm::any_of(function, std::mem_fn(&llvm::BasicBlock::hasAddressTaken)))
    return;
  caller = made.emplace_back(llvm::CloneFunction(&function, copies));
  pinNumbers(*caller);
  const auto own = llvm::to_vector(llvm::make_pointer_range(*caller));
  ownBlocks = own.size();
  for (llvm::Instruction &instruction : llvm::instructions(*caller))
    if (instruction.hasName())
      replaced.emplace_back(instruction.getName().str(), &instruction);
  inlineCalls(*caller, 1);
  // A name of their own keeps new values from being numbered.
  const auto nameAll = [&] {
    for (llvm::Instruction &instruction : llvm::instructions(*caller))
      if (!instruction.hasName() && !instruction.getType()->isVoidTy())
        instruction.setName("inlined");
  };
  nameAll();
  splitLocals(*caller);
  nameAll();
  for (std::size_t index = 1; index < own.size(); ++index)
    own[index]->moveAfter(own[index - 1]);
  std::erase_if(replaced,
                [](const auto &entry) { return !entry.second || entry.second->getName() == entry.first; });
}

Followed::~Followed() {
  copies.clear();
  for (llvm::Function *function : made)
    function->dropAllReferences();
  for (llvm::Function *function : made)
    function->eraseFromParent();
}

llvm::Value *Followed::counterpart(llvm::Value *value) const {
  return llvm::isa<llvm::Constant>(value) ? value : static_cast<llvm::Value *>(copies.lookup(value));
}

std::vector<unsigned> Followed::hosts() const {
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> indices;
  for (const llvm::BasicBlock &block :
       llvm::make_range(caller->begin(), std::next(caller->begin(), ownBlocks)))
    indices.try_emplace(&block, indices.size());
  const llvm::DominatorTree dominators(*caller);
  std::vector<unsigned> found;
  for (const llvm::BasicBlock &block : llvm::drop_begin(*caller, ownBlocks)) {
    const llvm::DomTreeNode *node = dominators.getNode(&block);
    while (node != nullptr && !indices.contains(node->getBlock()))
      node = node->getIDom();
    found.push_back(indices[&block] = node != nullptr ? indices.lookup(node->getBlock()) : 0);
  }
  return found;
}

/// Without debug information, its instructions get the place of the call. A call that comes back to a
/// function finds null here.
llvm::Function *Followed::prepared(const llvm::CallBase &call, unsigned depth) {
  auto *callee = const_cast<llvm::Function *>(candidateOf(call));
  if (callee == nullptr || depth > deepest)
    return nullptr;
  if (const auto [entry, isNew] = callees.try_emplace(callee, nullptr); !isNew)
    return entry->second;
  if (callee->size() > largestWritten || callee->getInstructionCount() > largestWritten ||
      hasCycle(*callee) || callee->hasFnAttribute(llvm::Attribute::Naked) ||
      !llvm::isInlineViable(*callee).isSuccess() || callee->callsFunctionThatReturnsTwice())
    return nullptr;
  llvm::ValueToValueMapTy unused;
  llvm::Function *copy = made.emplace_back(llvm::CloneFunction(callee, unused));
  llvm::stripDebugInfo(*copy);
  promote(*copy);
  inlineCalls(*copy, depth + 1);
  splitLocals(*copy);
  return callees[callee] = copy->getInstructionCount() <= largestFollowed ? copy : nullptr;
}

void Followed::inlineCalls(llvm::Function &function, unsigned depth) {
  std::vector<std::pair<llvm::CallBase *, llvm::Function *>> calls;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      if (llvm::Function *callee = prepared(*call, depth))
        calls.emplace_back(call, callee);
  // From the end, so that splitting a block moves each instruction once.
  for (const auto &[call, callee] : llvm::reverse(calls)) {
    requireNumbers(*call);
    llvm::Value *const called = call->getCalledOperand();
    call->setCalledFunction(callee);
    llvm::InlineFunctionInfo info;
    if (!llvm::InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false)
             .isSuccess())
      call->setCalledOperand(called);
  }
}

} // namespace polydom
