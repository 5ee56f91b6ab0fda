#include "verify/GuardedLoops.h"

namespace polydom::tests {
namespace {

TEST(AfterLoop, GivesTheTableOfTheModelCases) {
  for (const GuardedLoop &row : guardedLoops) {
    ProgramBuilder b(row.name, 64);
    const Expr count = b.parameter("count", 32),
               limit = row.sameBound ? b.zext(count, 64) : b.parameter("limit");
    const Block entry = b.block("entry"), loop = b.block("loop"), after = b.block("after");
    const Induction i = b.induction(loop, "i", {.wrap = row.wrap});
    b.branch(entry, count > 0, loop, after);
    b.branch(loop, b.compare(row.exit, i.next(), limit), after, loop);
    expectTableRow(row, b.finish());
  }
}

Program upTo(unsigned bits, bool mustProgress, Wrap wrap = Wrap::Wraps) {
  ProgramBuilder b("upTo", bits);
  const Expr n = b.parameter("n");
  const CountedLoop i =
      b.countedLoop(b.block("entry"), "i", {.bound = n, .test = Predicate::Sle, .wrap = wrap});
  if (mustProgress)
    b.mustProgress(i.header);
  return b.finish();
}

TEST(AfterLoop, FindsTheLoopThatEndsOnlyOverTheIntegers) {
  for (const unsigned bits : {8U, 32U, 64U, 128U}) {
    const Integer largest = (Integer(1) << (bits - 1)) - 1;
    const LoopCheck loop = checkLoops(upTo(bits, false), {}, {.nsw = true})->loops.at(0);
    EXPECT_EQ(loop.projected, *Set::parse("{ [] }"));
    EXPECT_TRUE(*loop.gap.contains({{"n", largest}}));
    EXPECT_FALSE(*loop.gap.contains({{"n", largest - 1}}));
    ASSERT_TRUE(loop.witness);
    EXPECT_EQ(loop.witness.value_or(Witness()).parameters.at(0).number, largest);
    EXPECT_FALSE(loop.endsByWrapping);
    const Program overflows = upTo(bits, false, Wrap::Nsw);
    EXPECT_TRUE(*checkLoops(overflows)->loops.at(0).gap.contains({{"n", largest}}));
    EXPECT_EQ(checkLoops(overflows)->loops.at(0).needs, Assumptions{.nsw = true});
    EXPECT_EQ(checkLoops(overflows, {}, {.finite = true})->verdict, Verdict::Refuted);
    EXPECT_EQ(checkLoops(upTo(bits, true))->loops.at(0).needs, Assumptions{.finite = true});
  }
}

TEST(AfterLoop, IsNotExcusedByWhatFollowsAnEndlessLoop) {
  ProgramBuilder b("even", 8);
  const Expr n = b.parameter("n");
  const CountedLoop i = b.countedLoop(b.block("entry"), "i",
                                      {.bound = n, .step = 2, .test = Predicate::Ne, .wrap = Wrap::Wraps});
  b.assume(i.after, (n & 1) == 0);
  const LoopCheck loop = checkLoops(b.finish(), {.exact = true}, {.nsw = true})->loops.at(0);
  EXPECT_EQ(loop.verdict, Verdict::Refuted);
  EXPECT_EQ(loop.gap, *Set::parse("[n] -> { [] : n mod 2 = 1 }"));
}

TEST(AfterLoop, TakesNoWitnessThatNoArgumentsGive) {
  ProgramBuilder b("square", 8);
  const Expr n = b.parameter("n");
  const Expr square = b.mul(b.sext(n, 32), b.sext(n, 32), Wrap::Wraps);
  b.countedLoop(b.block("entry"), "i", {.start = b.constant(0, 32), .bound = square, .test = Predicate::Ne});
  EXPECT_NE(checkLoops(b.finish(), {}, {})->verdict, Verdict::Refuted);
}

TEST(AfterLoop, ClosesAGapByNswBesideAnExitOnData) {
  ProgramBuilder b;
  const Expr n = b.parameter("n");
  const Block entry = b.block("entry"), loop = b.block("loop"), latch = b.block("latch"),
              after = b.block("after");
  const Induction i = b.induction(loop, "i");
  b.jump(entry, loop);
  b.branch(loop, b.opaque(loop, "found", 1), after, latch);
  b.branch(latch, i.next() == n, after, loop);
  const LoopCheck check = checkLoops(b.finish())->loops.at(0);
  EXPECT_EQ(check.needs, Assumptions{.nsw = true});
  EXPECT_FALSE(check.exact);
}

} // namespace
} // namespace polydom::tests
