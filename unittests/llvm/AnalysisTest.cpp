#include "polydom/llvm/Analysis.h"
#include "polydom/llvm/Reader.h"

#include <gtest/gtest.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/IR/ValueSymbolTable.h>

namespace polydom {
namespace {

constexpr const char *triangle = R"(
  define void @f(i32 %n, i32 %m, ptr %A) {
  entry:
    %area = mul nsw i32 %n, %m
    br label %outer
  outer:
    %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
    br label %inner
  inner:
    %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
    %cell = getelementptr inbounds i32, ptr %A, i32 %j
    %j.next = add nsw i32 %j, 1
    %again = icmp slt i32 %j, %i
    br i1 %again, label %inner, label %latch
  latch:
    %i.next = add nsw i32 %i, 1
    %more = icmp slt i32 %i.next, %area
    br i1 %more, label %outer, label %exit
  exit:
    ret void
  })";

class Analysis : public ::testing::Test {
protected:
  Analysis() {
    module.withFunction(0, [&](llvm::Function &lent) { function = &lent; });
    manager.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
    manager.registerPass([] { return llvm::AAManager(); });
    manager.registerPass([] { return llvm::TargetLibraryAnalysis(); });
    manager.registerPass([] { return DomainAnalysis(); });
    loops.analyze(llvm::DominatorTree(*function));
  }

  template <class T = llvm::Instruction> T &named(const char *name) const {
    return *llvm::cast<T>(function->getValueSymbolTable()->lookup(name));
  }
  llvm::BasicBlock &block(const char *name) const { return named<llvm::BasicBlock>(name); }
  DomainInfo &info() { return manager.getResult<DomainAnalysis>(*function); }

  const IrModule module = *IrModule::parse(triangle);
  llvm::Function *function = nullptr;
  llvm::FunctionAnalysisManager manager;
  llvm::LoopInfo loops;
};

TEST_F(Analysis, MapsDimensionsToLoopsAndParametersToValues) {
  llvm::Loop *outer = loops.getLoopFor(&block("outer")), *inner = loops.getLoopFor(&block("inner"));
  const IrDomains whole = *info().ofFunction();
  const BlockDomain &body = *whole.find(block("inner"));
  EXPECT_EQ(body.domain, *Set::parse("[area] -> { [i, j] : 0 <= j <= i and (i < area or i = 0) }"));
  EXPECT_EQ(whole.dimensions(body, loops), (std::vector{outer, inner}));
  EXPECT_EQ(whole.parameter(1), function->getArg(1));
  EXPECT_EQ(whole.parameter(2), &named("area"));
  EXPECT_EQ(&info().ofFunction()->domains(), &whole.domains());

  const IrDomains alone = *info().ofLoop(*inner);
  EXPECT_EQ(alone.dimensions(*alone.find(block("inner")), loops), std::vector{inner});
  EXPECT_EQ(alone.parameter(2), &named("i"));
  EXPECT_EQ(alone.find(block("latch")), nullptr);
  EXPECT_FALSE(info().ofRegion(block("inner"), &block("exit")));

  const Translation &translation = whole.translation();
  const Address cell = translation.addressOf(named("cell"));
  EXPECT_EQ(translation.value(cell.base), function->getArg(2));
  EXPECT_EQ(translation.value(cell.offset), nullptr);
  EXPECT_EQ(translation.origin(cell.offset), &named("cell"));
  EXPECT_EQ(translation.loop(translation.loopIdOf(*inner), loops), inner);
}

TEST_F(Analysis, NeverTakesANewValueForADeletedOne) {
  const IrDomains before = *info().ofFunction();
  const Translation &translation = before.translation();
  const BlockId exit = translation.blockIdOf(block("exit"));

  llvm::BasicBlock *old = &block("exit"),
                   *fresh = llvm::BasicBlock::Create(function->getContext(), "", function);
  old->replaceAllUsesWith(fresh);
  llvm::ReturnInst::Create(function->getContext(), fresh);
  old->eraseFromParent();
  EXPECT_EQ(translation.block(exit), nullptr);
  EXPECT_EQ(before.find(*fresh), nullptr);
  EXPECT_FALSE(info().ofRegion(*fresh, nullptr));

  // Each instruction is made after the last is deleted, so that an ordinary allocator gives it that address.
  for (int round = 0; round < 20; ++round) {
    llvm::Instruction &more = named("more");
    more.setOperand(1, function->getArg(0));
    named("area").eraseFromParent();
    llvm::Instruction *area = llvm::BinaryOperator::CreateAdd(function->getArg(0), function->getArg(1),
                                                              "area", function->getEntryBlock().begin());
    more.setOperand(1, area);
    EXPECT_EQ(translation.idOf(*area), none);
    EXPECT_EQ(before.parameter(2), nullptr);
  }
  EXPECT_EQ(before.find(block("outer"))->domain, *Set::parse("[area] -> { [i] : 0 <= i < area or i = 0 }"));
}

TEST_F(Analysis, IsInvalidatedUnlessPreserved) {
  const IrDomains before = *info().ofFunction();
  named("more").setOperand(1, function->getArg(0));
  llvm::PreservedAnalyses preserved;
  preserved.preserve<DomainAnalysis>();
  manager.invalidate(*function, preserved);
  EXPECT_NE(manager.getCachedResult<DomainAnalysis>(*function), nullptr);
  manager.invalidate(*function, llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>());
  EXPECT_EQ(manager.getCachedResult<DomainAnalysis>(*function), nullptr);
  EXPECT_EQ(info().ofFunction()->find(block("outer"))->domain,
            *Set::parse("[n] -> { [i] : 0 <= i < n or i = 0 }"));
  EXPECT_EQ(before.parameter(2), &named("area"));
}

} // namespace
} // namespace polydom
