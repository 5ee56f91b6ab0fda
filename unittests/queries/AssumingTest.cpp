#include "polydom/domains/Assuming.h"
#include "polydom/program/Builder.h"

#include <gtest/gtest.h>

namespace polydom {
namespace {

constexpr Assumptions nothing, nsw{.nsw = true}, finite{.finite = true}, nowrap{.nowrap = true},
    all{true, true, true};

Assuming assumingIn(const Program &program) { return *Assuming::of(program, *buildDomains(program)); }

/// if (count > 0) do ++i; while (i != count2);
Program guardedLoop(Wrap wrap) {
  ProgramBuilder b("guarded", 64);
  const Expr count = b.parameter("count"), count2 = b.parameter("count2");
  const Block entry = b.block("entry"), body = b.block("body"), after = b.block("after");
  const Induction i = b.induction(body, "i", {.wrap = wrap});
  b.branch(entry, count > 0, body, after);
  b.branch(body, i.next() == count2, after, body);
  return b.finish();
}

TEST(Assuming, ClosesTheGapAfterALoopAndSaysWithWhat) {
  struct Case {
    Wrap wrap;
    Assumptions allowed, needs;
  };
  const Set projected = *Set::parse("[count, count2] -> { [] : count <= 0 or count2 > 0 }");
  for (const auto &[wrap, allowed, needs] : {Case{Wrap::Nsw, all, nsw},
                                             {Wrap::Nsw, finite, finite},
                                             {Wrap::Nsw, nowrap, nothing},
                                             {Wrap::Nsw, nothing, nothing},
                                             {Wrap::Wraps, all, finite},
                                             {Wrap::Wraps, nsw, nothing}}) {
    const Result<Simplified> after = assumingIn(guardedLoop(wrap)).simplify(projected, allowed);
    ASSERT_TRUE(after) << after.error();
    EXPECT_EQ(after->needs, needs);
    EXPECT_EQ(after->set, needs == nothing ? projected : *Set::parse("{ [] }"));
  }
}

TEST(Assuming, TakesNoAssumptionThatDoesNotHelp) {
  const Set set = *Set::parse("[count, count2] -> { [i] : 0 <= i < count and count < 2^63 }");
  const Result<Simplified> result = assumingIn(guardedLoop(Wrap::Nsw)).simplify(set, all);
  EXPECT_EQ(result->needs, nothing);
  EXPECT_EQ(result->set, *Set::parse("[count] -> { [i] : 0 <= i < count }"));
}

TEST(Assuming, NswDoesNotExcuseAnOverflowThatAnEndlessLoopPrevents) {
  ProgramBuilder b("spin", 8);
  const Expr n = b.parameter("n"), m = b.parameter("m");
  const Block entry = b.block("entry"), spin = b.block("spin"), after = b.block("after");
  b.jump(entry, spin);
  b.branch(spin, n > 0, spin, after);
  b.conditional(after, "if", m + 1 > n);
  const Set excused = *assumingIn(b.finish()).excused(nsw);
  EXPECT_TRUE(*excused.contains({{"n", 0}, {"m", 127}}));
  EXPECT_FALSE(*excused.contains({{"n", 1}, {"m", 127}}));
}

TEST(Assuming, AnUpperBoundExcusesNothing) {
  ProgramBuilder b("maybe", 8);
  const Expr n = b.parameter("n");
  const Block entry = b.block("entry"), risky = b.block("risky"), safe = b.block("safe");
  b.choose(entry, {risky, safe});
  b.conditional(risky, "if", n + 1 > 5);
  EXPECT_TRUE(*assumingIn(b.finish()).excused(all)->isEmpty());
}

} // namespace
} // namespace polydom
