// A pass that versions each outermost loop on polydom's run-time check:
//
//   example-VersionLoops ring.ll | lli-22
//
// Where the check passes, the loop ends and its domains hold, so that is the copy for an optimizer to
// transform. This example marks it as finite, and calls `void @fast_path()` before it if the module has one.
#include "polydom/llvm/Reader.h"
#include "polydom/llvm/RuntimeCheck.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace {

/// The check for one entry into the loop, at the end of its preheader.
polydom::Result<Value *> emitCheck(const polydom::Translation &translation, const Loop &loop,
                                   const DominatorTree &dominators) {
  const polydom::Program &program = translation.program();
  const auto domains = polydom::buildDomains(
      program, {.region = polydom::Region::ofLoop(program, translation.loopIdOf(loop))});
  if (!domains)
    return domains.error();
  const auto check = polydom::buildRuntimeCheck(*domains, {.assumed = {.nsw = true}});
  if (!check)
    return check.error();
  errs() << program.name() << ", loop " << loop.getName() << ": " << check->inC() << '\n';
  IRBuilder<> builder(loop.getLoopPreheader()->getTerminator());
  return polydom::emitRuntimeCheck(*check, translation, dominators, builder);
}

/// Sends the executions that fail the check to a copy of the loop.
void version(Loop &loop, Value *passes, DominatorTree &dominators, LoopInfo &loops) {
  BasicBlock *guard = loop.getLoopPreheader();
  BasicBlock *fast = SplitBlock(guard, guard->getTerminator(), &dominators, &loops, nullptr, "fast");
  ValueToValueMapTy copies;
  SmallVector<BasicBlock *> blocks;
  const Loop *slow = cloneLoopWithPreheader(fast, guard, &loop, copies, ".slow", &loops, &dominators, blocks);
  remapInstructionsInBlocks(blocks, copies);
  ReplaceInstWithInst(guard->getTerminator(), BranchInst::Create(fast, slow->getLoopPreheader(), passes));

  SmallVector<BasicBlock *> exits;
  loop.getUniqueExitBlocks(exits);
  for (BasicBlock *exit : exits)
    for (PHINode &phi : exit->phis())
      for (unsigned k = 0, count = phi.getNumIncomingValues(); k < count; ++k) {
        Value *copy = copies.lookup(phi.getIncomingValue(k));
        phi.addIncoming(copy != nullptr ? copy : phi.getIncomingValue(k),
                        cast<BasicBlock>(copies[phi.getIncomingBlock(k)]));
      }
  dominators.recalculate(*guard->getParent());

  loop.setLoopMustProgress();
  if (Function *hook = guard->getModule()->getFunction("fast_path"))
    IRBuilder<>(fast->getTerminator()).CreateCall(hook);
}

struct VersionLoops : PassInfoMixin<VersionLoops> {
  static PreservedAnalyses run(Function &function, FunctionAnalysisManager &) {
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    for (Loop *loop : std::vector(loops.getTopLevelLoops()))
      simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
    const auto translation = polydom::Translation::of(function);
    if (!translation)
      return PreservedAnalyses::none();

    // All checks come first, since versioning a loop replaces the values that later loops read from it.
    std::vector<std::pair<Loop *, Value *>> guarded;
    for (Loop *loop : loops)
      if (loop->isLoopSimplifyForm() && loop->isSafeToClone())
        if (const auto passes = emitCheck(*translation, *loop, dominators); passes && !isa<Constant>(*passes))
          guarded.emplace_back(loop, *passes);
    for (const auto &[loop, passes] : guarded) {
      formLCSSARecursively(*loop, dominators, &loops, nullptr);
      version(*loop, passes, dominators, loops);
    }
    return PreservedAnalyses::none();
  }
};

} // namespace

int main(int argc, char **argv) {
  const auto input = polydom::IrModule::read(argc > 1 ? argv[1] : "-");
  if (!input) {
    errs() << input.error().message << '\n';
    return 2;
  }
  FunctionAnalysisManager analyses;
  const Module *module = nullptr;
  for (std::size_t index = 0; index < input->size(); ++index)
    input->withFunction(index, [&](Function &function) {
      VersionLoops::run(function, analyses);
      module = function.getParent();
    });
  if (module == nullptr || verifyModule(*module, &errs()))
    return 1;
  outs() << *module;
}
