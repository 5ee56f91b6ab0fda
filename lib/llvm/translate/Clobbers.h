/// Finds what may last have changed the memory that a load reads.
#pragma once

#include "polydom/llvm/Translate.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/MemorySSA.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace polydom {

class Clobbers {
public:
  Clobbers(llvm::Function &function, llvm::AAResults *given)
      : dominators(function), own(given ? nullptr : std::make_unique<OwnAliases>(function, dominators)),
        batch(given ? *given : own->results), memory(function, given ? given : &own->results, &dominators) {
    // A scope that is declared in a loop holds for one iteration, but a load is hoisted over all of them.
    for (llvm::BasicBlock &block : function)
      if (!scopesRepeat && llvm::any_of(block, llvm::IsaPred<llvm::NoAliasScopeDeclInst>)) {
        llvm::SmallVector<llvm::BasicBlock *> next(llvm::successors(&block));
        scopesRepeat =
            !next.empty() && llvm::isPotentiallyReachableFromMany(next, &block, nullptr, &dominators);
      }
  }

  /// It dominates the load. Null if the memory is as the function found it.
  const llvm::MemoryAccess *of(const llvm::LoadInst &load) {
    llvm::MemorySSAWalker &walker = *memory.getWalker();
    llvm::MemoryUseOrDef *read = memory.getMemoryAccess(&load);
    if (!read)
      return nullptr;
    llvm::MemoryLocation place = llvm::MemoryLocation::get(&load);
    if (scopesRepeat)
      place.AATags.Scope = place.AATags.NoAlias = nullptr;
    llvm::MemoryAccess *write =
        scopesRepeat ? walker.getClobberingMemoryAccess(read->getDefiningAccess(), place, batch)
                     : walker.getClobberingMemoryAccess(read, batch);
    while (!memory.isLiveOnEntryDef(write)) {
      const auto *definition = llvm::dyn_cast<llvm::MemoryDef>(write);
      if (!definition || !definition->getMemoryInst()->isLifetimeStartOrEnd())
        return write;
      write = walker.getClobberingMemoryAccess(definition->getDefiningAccess(), place, batch);
    }
    return nullptr;
  }

  /// A load that has certainly read the same value before; otherwise remembers this one and gives null.
  const llvm::LoadInst *findTwin(const llvm::LoadInst &load, Address address,
                                 const llvm::MemoryAccess *write) {
    const llvm::MDNode *range = load.getMetadata(llvm::LLVMContext::MD_range);
    const llvm::LoadInst *&latest =
        loads[{address.base, address.offset, load.getPointerAddressSpace(), load.getType(), write, range}];
    if (latest && dominators.dominates(latest->getParent(), load.getParent()))
      return latest;
    latest = &load;
    return nullptr;
  }

private:
  struct OwnAliases {
    OwnAliases(llvm::Function &function, llvm::DominatorTree &dominators)
        : target(function.getParent()->getTargetTriple()), library(target, &function), assumptions(function),
          basic(function.getDataLayout(), function, library, assumptions, &dominators), results(library) {
      results.addAAResult(basic);
      results.addAAResult(scoped);
      results.addAAResult(typed);
    }
    llvm::TargetLibraryInfoImpl target;
    llvm::TargetLibraryInfo library;
    llvm::AssumptionCache assumptions;
    llvm::BasicAAResult basic;
    llvm::ScopedNoAliasAAResult scoped;
    llvm::TypeBasedAAResult typed{/*UsingTypeSanitizer=*/false};
    llvm::AAResults results;
  };
  llvm::DominatorTree dominators;
  std::unique_ptr<OwnAliases> own;
  llvm::BatchAAResults batch;
  llvm::MemorySSA memory;
  llvm::DenseMap<std::tuple<ValueId, ValueId, unsigned, const void *, const void *, const void *>,
                 const llvm::LoadInst *>
      loads;
  bool scopesRepeat = false;
};

} // namespace polydom
