#include "polydom/program/Generator.h"
#include "polydom/program/Builder.h"
#include "polydom/program/Interpreter.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

namespace polydom {
namespace {

TEST(Generator, CoversTheSupportedOperationsAndAllEndings) {
  std::set<Op> operations;
  std::map<Outcome, unsigned> outcomes;
  bool severalLatches = false;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const Program program = generateProgram(seed, {.bits = 5});
    ASSERT_FALSE(program.loops().empty()) << program;
    severalLatches |= program.loop(0).latches.size() > 1;
    for (const Value &value : program.graph().values)
      operations.insert(value.op);
    const Execution run = Interpreter(program).run({seed % 7, seed % 11});
    EXPECT_EQ(run.choiceCount, 0U) << program;
    ++outcomes[run.outcome];
  }
  for (auto op = static_cast<int>(Op::Add); op <= static_cast<int>(Op::Freeze); ++op)
    EXPECT_TRUE(operations.contains(static_cast<Op>(op))) << op;
  EXPECT_TRUE(severalLatches);
  EXPECT_GT(outcomes[Outcome::Returns], 200U);
  EXPECT_GT(outcomes[Outcome::Undefined], 0U);
  EXPECT_GT(outcomes[Outcome::Infinite], 0U);
  EXPECT_EQ(outcomes[Outcome::TooLong], 0U);
}

TEST(Generator, DependsOnlyOnTheSeedAndTheOptions) {
  for (const unsigned bits : {4U, 64U, 128U, unbounded})
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
      const GeneratorOptions options{
          .bits = bits, .parameters = 3, .plain = seed % 3 == 0, .opaque = seed % 2 == 0};
      const std::string text = toString(generateProgram(seed, options));
      EXPECT_EQ(text, toString(generateProgram(seed, options)));
      EXPECT_NE(text.substr(20), toString(generateProgram(seed + 1, options)).substr(20));
    }
}

TEST(Shrink, LeavesOnlyWhatShowsTheFault) {
  const auto neverEnds = [](const Program &program) {
    return Interpreter(program).run({3, 5}).outcome == Outcome::Infinite;
  };
  unsigned shrunk = 0;
  for (std::uint64_t seed = 0; seed < 2000; ++seed)
    if (const Program program = generateProgram(seed); neverEnds(program)) {
      const Program small = shrinkProgram(program, neverEnds);
      EXPECT_TRUE(neverEnds(small));
      EXPECT_EQ(small.graph().blocks.size(), 2U) << small;
      EXPECT_EQ(small.graph().values.size(), 2U) << small;
      ++shrunk;
    }
  EXPECT_GT(shrunk, 3U);
}

TEST(Print, WritesLlvmNotation) {
  ProgramBuilder b("count up", 8);
  b.countedLoop(b.block("entry"), "i", {.bound = b.parameter("n")});
  EXPECT_EQ(toString(b.finish()), R"(define void @"count up"(i8 %n) {
entry:
  br label %i.cond
i.cond:
  %i = phi i8 [ 0, %entry ], [ %i.next, %i.inc ]
  %v = icmp slt i8 %i, %n
  br i1 %v, label %i.body, label %i.end
i.body:
  br label %i.inc
i.inc:
  %i.next = add nsw i8 %i, 1
  br label %i.cond
i.end:
  ret void
}
)");
}

} // namespace
} // namespace polydom
