/// The rules for poison and undefined behaviour, held against the interpreter's arithmetic.
#include "program/Instructions.h"

#include "domains/Instructions.h"

#include <gtest/gtest.h>

namespace polydom {
namespace {

using tests::Instruction;
using tests::StraightLine;

constexpr int least = -8, greatest = 7;

bool trustsNothing(ValueId) { return false; }

TEST(Instructions, MakePoisonJustIfSomeOperandsGiveIt) {
  for (const Instruction &how : tests::allInstructions(4)) {
    bool ever = false;
    for (int b = least; b <= greatest; ++b) {
      bool withThis = false;
      for (int a = least; a <= greatest; ++a)
        withThis |= tests::run(how, a, b).poison;
      ever |= withThis;
      StraightLine line;
      const ValueId n = line.argument(4), id = line.apply(how, n, line.constant(4, b));
      const bool flagged = how.flags.nsw || how.flags.nuw || how.flags.exact || !isShift(how.op);
      const bool answer = mayBePoison(line.finish(), id, trustsNothing);
      EXPECT_TRUE(answer == withThis || (answer && flagged)) << tests::nameOf(how) << " by " << b;
    }
    StraightLine line;
    const ValueId n = line.argument(4), id = line.apply(how, n, line.argument(4));
    EXPECT_EQ(mayBePoison(line.finish(), id, trustsNothing), ever) << tests::nameOf(how);
  }
}

TEST(Instructions, AreUndefinedJustWhereTheirPreconditionFails) {
  for (const Instruction &how : tests::allInstructions(4)) {
    const Value value{.op = how.op, .operands = {0, 1}};
    const Precondition precondition = preconditionOf(value);
    for (int a = least; a <= greatest; ++a)
      for (int b = least; b <= greatest; ++b)
        ASSERT_EQ((precondition.notZero == 1 && b == 0) ||
                      (precondition.quotientFits && a == least && b == -1),
                  tests::run(how, a, b).undefined != nullptr)
            << tests::nameOf(how) << " on " << a << " and " << b;
  }
}

TEST(Instructions, PassPoisonOnUnlessFrozenOrTrusted) {
  Graph graph;
  graph.values = {
      {.op = Op::Argument, .bits = 4},
      {.op = Op::Argument, .bits = 4, .range = Range{0, 3}},
      {.op = Op::Freeze, .bits = 4, .block = 0, .operands = {1}},
      {.op = Op::Load, .bits = 4, .block = 0, .operands = {0, 0}},
      {.op = Op::Add, .flags = {.unsignedStep = true}, .bits = 4, .block = 0, .operands = {0, 0}}};
  graph.blocks = {{.instructions = {2, 3, 4}, .terminator = Terminator::Return}};
  for (ValueId source = 0; source < 5; ++source) {
    graph.blocks[0].instructions.push_back(source + 5);
    graph.values.push_back({.op = Op::Add, .bits = 4, .block = 0, .operands = {0, source}});
  }
  const Program program = *Program::create(graph);
  for (ValueId source = 0; source < 5; ++source) {
    EXPECT_EQ(mayBePoison(program, source + 5, trustsNothing), source != 0 && source != 2) << source;
    EXPECT_FALSE(mayBePoison(program, source + 5, [&](ValueId id) { return id == source; })) << source;
  }
  EXPECT_TRUE(mayBePoison(program, 5, trustsNothing, /*most=*/1));
}

} // namespace
} // namespace polydom
