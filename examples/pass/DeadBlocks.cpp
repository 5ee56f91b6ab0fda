/// A pass of your own: it finds the blocks of each loop nest whose domain is empty, and marks them
/// unreachable.
///
///   opt-22 -load-pass-plugin build/lib/DeadBlocksPlugin.so -passes=dead-blocks -S examples/pass/parity.ll
#include "polydom/llvm/Analysis.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Transforms/Utils/Local.h>

namespace {

/// The domains promise nothing where an exclusion holds. A compiler may ignore only undefined behaviour.
bool holdsForAllDefinedRuns(const polydom::Domains &domains) {
  return llvm::all_of(domains.excluded, [](const polydom::Exclusion &exclusion) {
    return exclusion.reason == polydom::Reason::Undefined;
  });
}

struct DeadBlocks : llvm::PassInfoMixin<DeadBlocks> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &manager) const {
    polydom::DomainInfo &info = manager.getResult<polydom::DomainAnalysis>(function);
    const llvm::LoopInfo &loops = manager.getResult<llvm::LoopAnalysis>(function);
    std::vector<llvm::BasicBlock *> dead;
    for (const llvm::Loop *nest : loops) {
      const polydom::Result<polydom::IrDomains> domains = info.ofLoop(*nest, /*exact=*/true);
      if (!domains || !holdsForAllDefinedRuns(domains->domains()))
        continue;
      for (llvm::BasicBlock *block : nest->blocks()) {
        // An empty upper bound is as good as an empty exact domain.
        const polydom::BlockDomain *found = domains->find(*block);
        const polydom::Result<bool> empty = found ? found->domain.isEmpty() : false;
        if (!empty.ok() || !*empty)
          continue;
        llvm::errs() << '%' << block->getName() << " never runs in the loop at %"
                     << domains->dimensions(*found, loops).front()->getName() << '\n';
        dead.push_back(block);
      }
    }
    for (llvm::BasicBlock *block : dead)
      llvm::changeToUnreachable(&*block->getFirstInsertionPt());
    return dead.empty() ? llvm::PreservedAnalyses::all() : llvm::PreservedAnalyses::none();
  }
};

void registerCallbacks(llvm::PassBuilder &builder) {
  builder.registerAnalysisRegistrationCallback([](llvm::FunctionAnalysisManager &manager) {
    manager.registerPass([] { return polydom::DomainAnalysis(); });
  });
  builder.registerPipelineParsingCallback([](llvm::StringRef name, llvm::FunctionPassManager &passes,
                                             llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
    if (name == "dead-blocks")
      passes.addPass(DeadBlocks());
    return name == "dead-blocks";
  });
}

} // namespace

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "dead-blocks", "1", registerCallbacks};
}
