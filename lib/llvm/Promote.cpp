#include "llvm/Promote.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace polydom {
namespace {

/// Whether, on some way from `start`, the first access to the variable that `counts` is one that `isWanted`.
template <class Wanted, class Counts>
bool meetsFirst(const llvm::Instruction &start, const llvm::AllocaInst &local, const Wanted &isWanted,
                const Counts &counts) {
  llvm::SmallPtrSet<const llvm::BasicBlock *, 16> seen;
  for (llvm::SmallVector<const llvm::Instruction *> work{&start}; !work.empty();) {
    const llvm::Instruction *next = work.pop_back_val();
    while (!next->isTerminator() && !(llvm::getLoadStorePointerOperand(next) == &local && counts(next)))
      next = next->getNextNode();
    if (isWanted(next))
      return true;
    if (next->isTerminator())
      for (const llvm::BasicBlock *successor : llvm::successors(next))
        if (seen.insert(successor).second)
          work.push_back(&successor->front());
  }
  return false;
}

/// When setjmp returns again, such a variable holds what was stored last, which no edge of the graph shows.
bool changesAfterSetjmp(const llvm::AllocaInst &local, llvm::ArrayRef<const llvm::Instruction *> setjmps) {
  constexpr auto isStore = llvm::IsaPred<llvm::StoreInst>;
  return llvm::any_of(setjmps, [&](const llvm::Instruction *call) {
    return meetsFirst(*call, local, isStore, isStore) &&
           meetsFirst(*call, local, llvm::IsaPred<llvm::LoadInst>,
                      [](const llvm::Instruction *) { return true; });
  });
}

std::vector<llvm::AllocaInst *> promotableAllocas(llvm::Function &function) {
  std::vector<const llvm::Instruction *> setjmps;
  for (const llvm::Instruction &instruction : llvm::instructions(function))
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        call && call->hasFnAttr(llvm::Attribute::ReturnsTwice))
      setjmps.push_back(call);
  std::vector<llvm::AllocaInst *> found;
  for (llvm::Instruction &instruction : function.getEntryBlock())
    if (auto *local = llvm::dyn_cast<llvm::AllocaInst>(&instruction); local && !local->isArrayAllocation() &&
                                                                      llvm::isAllocaPromotable(local) &&
                                                                      !changesAfterSetjmp(*local, setjmps))
      found.push_back(local);
  return found;
}

} // namespace

void pinNumbers(llvm::Function &function) {
  unsigned slot = 0;
  const auto pin = [&](llvm::Value &value) {
    if (!value.hasName() && !value.getType()->isVoidTy())
      value.setName(llvm::Twine(slot++));
  };
  llvm::for_each(function.args(), pin);
  for (llvm::BasicBlock &block : function) {
    pin(block);
    llvm::for_each(block, pin);
  }
}

Replacements promote(llvm::Function &function) {
  Replacements replacements;
  std::vector<llvm::AllocaInst *> allocas = promotableAllocas(function);
  if (allocas.empty())
    return replacements;
  pinNumbers(function);
  llvm::DominatorTree dominators(function);
  // Promoting a variable that holds another's address can make that one promotable.
  for (; !allocas.empty(); allocas = promotableAllocas(function)) {
    for (llvm::AllocaInst *local : allocas)
      for (llvm::User *user : local->users())
        if (llvm::isa<llvm::LoadInst>(user))
          replacements.emplace_back(user->getName().str(), user);
    // Promotion would take a variable that is set on some paths only to be set on all.
    std::vector<llvm::Instruction *> unset;
    for (llvm::AllocaInst *local : allocas)
      if (llvm::Type *type = local->getAllocatedType(); type->isIntOrPtrTy()) {
        const auto next = std::next(local->getIterator());
        unset.push_back(new llvm::FreezeInst(llvm::UndefValue::get(type), local->getName() + ".unset", next));
        new llvm::StoreInst(unset.back(), local, next);
      }
    llvm::PromoteMemToReg(allocas, dominators);
    for (llvm::Instruction *value : unset)
      if (value->use_empty())
        value->eraseFromParent();
  }
  return replacements;
}

} // namespace polydom
