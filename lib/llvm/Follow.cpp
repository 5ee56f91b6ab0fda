#include "llvm/Follow.h"

#include "llvm/translate/Callees.h"
#include "llvm/translate/Understood.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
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

/// Whether all that it says of arguments and result is how they are passed, or is kept by `keepPromises`.
bool isPlain(const llvm::AttributeList &list) {
  using llvm::Attribute;
  constexpr Attribute::AttrKind kept[] = {
      Attribute::NoUndef,   Attribute::NonNull, Attribute::Dereferenceable,
      Attribute::Alignment, Attribute::SExt,    Attribute::ZExt,
      Attribute::InReg,     Attribute::ByVal,   Attribute::DeadOnReturn};
  return llvm::all_of(llvm::seq(0U, list.getNumAttrSets()), [&](unsigned index) {
    const llvm::AttributeSet set = list.getAttributes(index);
    return set.hasAttribute(Attribute::StructRet) || llvm::all_of(set, [&](Attribute one) {
             return one.isStringAttribute() || llvm::is_contained(kept, one.getKindAsEnum());
           });
  });
}

/// Inlining loses what a call promises, and then a witness might break that. So such a call stays.
const llvm::Function *candidateOf(const llvm::CallBase &call) {
  const llvm::Function *callee = fixedCalleeOf(call);
  const bool isOrdinary = callee != nullptr && !callee->isDeclaration() && !callee->isVarArg() &&
                          !llvm::isa<llvm::CallBrInst>(call) && !call.isMustTailCall() &&
                          !call.doesNotReturn() && !call.hasOperandBundles() &&
                          call.getCallingConv() == callee->getCallingConv();
  return isOrdinary && isPlain(call.getAttributes()) && isPlain(callee->getAttributes()) &&
                 !(llvm::isa<llvm::FPMathOperator>(call) && call.getFastMathFlags().any()) &&
                 !call.hasMetadata(llvm::LLVMContext::MD_range) && notUnderstood(call).empty()
             ? callee
             : nullptr;
}

/// Whether the body cannot break what the call says of memory.
bool keepsEffects(const llvm::CallBase &call, const llvm::Function &body) {
  const llvm::MemoryEffects effects = call.getMemoryEffects();
  return effects == llvm::MemoryEffects::unknown() ||
         llvm::none_of(llvm::instructions(body), [&](const llvm::Instruction &instruction) {
           return !llvm::isa<llvm::AssumeInst>(instruction) &&
                  (effects == llvm::MemoryEffects::readOnly() ? instruction.mayWriteToMemory()
                                                              : instruction.mayReadOrWriteMemory());
         });
}

/// Turns the attributes into assumptions. A reference to a local needs none, and would then not be promoted.
void keepPromises(llvm::CallBase &call) {
  llvm::IRBuilder<> at(&call);
  const auto assume = [&](const char *what, std::vector<llvm::Value *> operands) {
    at.CreateAssumption(at.getTrue(), {llvm::OperandBundleDef(what, std::move(operands))});
  };
  for (unsigned index = 0; index < call.arg_size(); ++index) {
    llvm::Value *argument = call.getArgOperand(index);
    if (argument->getType()->isIntegerTy() && !llvm::isa<llvm::ConstantInt>(argument) &&
        call.isPassingUndefUB(index))
      assume("noundef", {argument});
    if (!argument->getType()->isPointerTy() ||
        llvm::isa<llvm::AllocaInst, llvm::CallBase, llvm::SelectInst>(llvm::getUnderlyingObject(argument)))
      continue;
    if (const std::uint64_t bytes = call.getParamDereferenceableBytes(index))
      assume("dereferenceable", {argument, at.getInt64(bytes)});
    else if (call.paramHasAttr(index, llvm::Attribute::NonNull))
      assume("nonnull", {argument});
    if (const llvm::MaybeAlign alignment = call.getParamAlign(index))
      assume("align", {argument, at.getInt64(alignment->value())});
  }
  if (call.getType()->isIntegerTy() && call.hasRetAttr(llvm::Attribute::NoUndef) && !call.isTerminator()) {
    at.SetInsertPoint(call.getNextNode());
    assume("noundef", {&call});
  }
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
      if (llvm::Function *callee = prepared(*call, depth); callee != nullptr && keepsEffects(*call, *callee))
        calls.emplace_back(call, callee);
  // From the end, so that splitting a block moves each instruction once.
  for (const auto &[call, callee] : llvm::reverse(calls)) {
    keepPromises(*call);
    llvm::Value *const called = call->getCalledOperand();
    call->setCalledFunction(callee);
    llvm::InlineFunctionInfo info;
    if (!llvm::InlineFunction(*call, info, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false)
             .isSuccess())
      call->setCalledOperand(called);
  }
}

} // namespace polydom
