#include "polydom/program/Builder.h"
#include "polydom/program/Interpreter.h"

#include <gtest/gtest.h>

namespace polydom {
namespace {

std::size_t visitsOf(const Program &program, const std::vector<Integer> &arguments, BlockId block) {
  std::size_t visits = 0;
  const auto count = [&](const Instance &at) {
    visits += at.block() == block;
    return true;
  };
  EXPECT_EQ(Interpreter(program).run(arguments, {.visit = count}).outcome, Outcome::Returns);
  return visits;
}

TEST(Builder, BuildsAGuardedLoop) {
  ProgramBuilder b;
  const Expr count = b.parameter("count"), count2 = b.parameter("count2");
  const Block entry = b.block("entry"), body = b.block("for.body"), after = b.block("if.end12");
  const Induction i = b.induction(body, "i", {.start = 0, .step = 1, .wrap = Wrap::Nsw});
  b.branch(entry, count > 0, body, after);
  b.branch(body, i.next() == count2, after, body);
  const Program program = b.finish();
  EXPECT_EQ(program.findValue("i.next"), i.next().id());
  EXPECT_EQ(visitsOf(program, {1, 7}, body), 7U);
  EXPECT_EQ(visitsOf(program, {0, 7}, body), 0U);
}

TEST(Builder, NestsStructuredControlFlowAtAnyWidth) {
  for (const unsigned bits : {8U, 64U, 128U, unbounded}) {
    ProgramBuilder b("triangle", bits);
    const Expr n = b.parameter("n");
    const CountedLoop i = b.countedLoop(b.block("entry"), "i", {.bound = n});
    const CountedLoop j = b.countedLoop(i.body, "j", {.start = i.index + 1, .bound = n});
    const Conditional odd = b.conditional(j.body, "odd", (i.index + j.index) % 2 == 1 && !(j.index > 8));
    const Program program = b.finish();
    EXPECT_EQ(visitsOf(program, {10}, j.body), 45U);
    EXPECT_EQ(visitsOf(program, {10}, odd.then), 20U);
    EXPECT_EQ(visitsOf(program, {10}, j.after), 10U);
  }
}

TEST(Builder, DividesOnlyWhereTheQuotientIsUsed) {
  ProgramBuilder b;
  const Expr n = b.parameter("n");
  const Conditional guard = b.conditional(b.block("entry"), "guard", n != 0);
  const CountedLoop i = b.countedLoop(guard.then, "i", {.bound = 12 / n});
  const Expr last = b.phi(guard.after, "last", {{i.after, i.index}, {guard.otherwise, 0}});
  const Block four = b.block("four");
  b.switchOn(guard.after, last, {{4, four}}, b.block("other"));
  EXPECT_EQ(visitsOf(b.finish(), {0}, four), 0U);
  EXPECT_EQ(visitsOf(b.finish(), {3}, four), 1U);
}

TEST(Builder, NamesWhatIsMalformed) {
  using Mistake = void (*)(ProgramBuilder &, Block, Block);
  const std::pair<const char *, Mistake> cases[] = {
      {"block 'next': a branch needs an i1",
       [](ProgramBuilder &b, Block, Block next) {
         b.branch(next, b.parameter("n"), b.block("x"), b.block("y"));
       }},
      {"block 'next': 'sum' needs two operands of its own width",
       [](ProgramBuilder &b, Block, Block next) {
         b.place(next, b.named("sum", b.parameter("n", 8) + b.parameter("m", 16)));
       }},
      {"block 'next': it has the induction variable 'i', but is no loop header",
       [](ProgramBuilder &b, Block, Block next) { b.induction(next, "i"); }},
      {"block 'next': 'p' lacks a value", [](ProgramBuilder &b, Block, Block next) { b.phi(next, "p"); }},
      {"whose definition does not dominate it",
       [](ProgramBuilder &b, Block entry, Block next) { b.assume(entry, b.opaque(next, "x", 1)); }},
      {"reads an unbounded integer as unsigned",
       [](ProgramBuilder &b, Block, Block) { b.compare(Predicate::Ult, b.parameter("n", unbounded), 3); }},
      {"300 does not fit in 8 bits", [](ProgramBuilder &b, Block, Block) { b.constant(300, 8); }},
      {"block 'next': a case occurs twice",
       [](ProgramBuilder &b, Block, Block next) {
         b.switchOn(next, b.parameter("n", 8), {{255, next}, {-1, next}}, next);
       }},
      {"is the target of block 'next'",
       [](ProgramBuilder &b, Block entry, Block next) { b.jump(next, entry); }},
      {"block 'next': a successor does not exist",
       [](ProgramBuilder &b, Block, Block next) { b.jump(next, {}); }},
  };
  for (const auto &[message, mistake] : cases) {
    ProgramBuilder b;
    const Block entry = b.block("entry"), next = b.block("next");
    b.jump(entry, next);
    mistake(b, entry, next);
    const Result<Program> program = b.tryFinish();
    ASSERT_FALSE(program) << message;
    EXPECT_NE(program.error().message.find(message), std::string::npos) << program.error().message;
    EXPECT_THROW(b.finish(), std::invalid_argument);
  }
}

} // namespace
} // namespace polydom
