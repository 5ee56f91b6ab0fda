#include "polydom/program/Interpreter.h"
#include "polydom/program/Builder.h"

#include <gtest/gtest.h>

namespace polydom {
namespace {

/// The result as a number, "poison" or "undefined", then " wraps" if it wraps.
std::string evaluate(Op op, Flags flags, unsigned bits, const std::vector<Integer> &operands) {
  ProgramBuilder b("f", bits);
  b.block("entry");
  std::vector<Expr> parameters;
  for (std::size_t i = 0; i < operands.size(); ++i)
    parameters.push_back(b.parameter("p"));
  const ValueId id = b.apply(op, parameters, flags).id();
  std::string result = "undefined";
  const auto read = [&](const Instance &at) {
    result = at.value(id) ? at.value(id)->get_str() : "poison";
    return true;
  };
  const Execution run = Interpreter(b.finish()).run(operands, {.visitEnd = read});
  return result + (run.anyWrapped == id ? " wraps" : "");
}

TEST(Interpreter, FollowsLlvmAtEveryWidth) {
  for (const unsigned bits : {16U, 32U, 63U, 64U, 65U, 128U}) {
    const Integer greatest = (Integer(1) << (bits - 1)) - 1, least = -greatest - 1;
    const std::tuple<Op, Flags, std::vector<Integer>, std::string> cases[] = {
        {Op::Add, {}, {greatest, 1}, least.get_str() + " wraps"},
        {Op::Add, {.nsw = true}, {greatest, 1}, "poison wraps"},
        {Op::Add, {.nuw = true}, {-1, 1}, "poison"},
        {Op::Sub, {.nuw = true}, {-1, 1}, "-2"},
        {Op::Sub, {.nuw = true}, {1, 2}, "poison"},
        {Op::Mul, {.nuw = true}, {-1, -1}, "poison"},
        {Op::Mul, {.nuw = true}, {-1, 1}, "-1"},
        {Op::Mul, {.nuw = true}, {greatest, 2}, "-2 wraps"},
        {Op::Mul, {}, {least, least}, "0 wraps"},
        {Op::Shl, {}, {1, bits}, "poison"},
        {Op::Shl, {.nsw = true}, {-1, bits - 1}, least.get_str()},
        {Op::Shl, {.nuw = true}, {-1, 1}, "poison"},
        {Op::LShr, {}, {-1, 1}, greatest.get_str() + " wraps"},
        {Op::AShr, {}, {-7, 1}, "-4"},
        {Op::AShr, {.exact = true}, {-7, 1}, "poison"},
        {Op::SDiv, {}, {-7, 2}, "-3"},
        {Op::SRem, {}, {-7, 2}, "-1"},
        {Op::SRem, {}, {least, -1}, "undefined"},
        {Op::UDiv, {}, {1, 0}, "undefined"},
        {Op::UDiv, {}, {-2, 2}, greatest.get_str() + " wraps"},
        {Op::Or, {.disjoint = true}, {3, 1}, "poison"},
        {Op::Xor, {}, {5, -1}, "-6"},
        {Op::UMin, {}, {-1, 3}, "3 wraps"},
        {Op::SMin, {}, {-1, 3}, "-1"},
        {Op::Abs, {}, {least}, least.get_str() + " wraps"},
        {Op::PopCount, {}, {-2}, std::to_string(bits - 1)},
        {Op::LeadingZeros, {}, {5}, std::to_string(bits - 3)},
        {Op::TrailingZeros, {}, {0}, std::to_string(bits)},
        {Op::TrailingZeros, {.nsw = true}, {0}, "poison"},
        {Op::BitReverse, {}, {1}, least.get_str()},
    };
    for (const auto &[op, flags, operands, expected] : cases)
      EXPECT_EQ(evaluate(op, flags, bits, operands), expected) << static_cast<int>(op) << " at " << bits;
  }
  EXPECT_EQ(evaluate(Op::ByteSwap, {}, 32, {0x01020304}), std::to_string(0x04030201));
  EXPECT_EQ(evaluate(Op::Shl, {.nsw = true}, unbounded, {1, 70}), "1180591620717411303424");
}

/// for (i8 i = 0; i != n; i += 2), with a 64-bit count that only a later branch reads.
Program steppingByTwo(Wrap wrap, bool mustProgress) {
  ProgramBuilder b("f", 8);
  const CountedLoop i = b.countedLoop(
      b.block("entry"), "i", {.bound = b.parameter("n"), .step = 2, .test = Predicate::Ne, .wrap = wrap});
  b.conditional(i.after, "late", b.induction(i.header, "count", {.start = b.constant(0, 64)}) > 3);
  if (mustProgress)
    b.mustProgress(i.header);
  return b.finish();
}

TEST(Interpreter, TellsHowALoopEnds) {
  Interpreter wrapping(steppingByTwo(Wrap::Wraps, false));
  EXPECT_EQ(wrapping.run({6}).wrapped, none);
  EXPECT_EQ(wrapping.run({-2}).outcome, Outcome::Returns);
  EXPECT_NE(wrapping.run({-2}).wrapped, none);
  EXPECT_EQ(wrapping.run({3}).outcome, Outcome::Infinite);
  EXPECT_EQ(wrapping.run({3}).loop, 0U);
  EXPECT_EQ(wrapping.run({3}, {.maxSteps = 50}).outcome, Outcome::TooLong);
  EXPECT_EQ(wrapping.run({3}, {.visit = [](const Instance &) { return false; }}).outcome, Outcome::Stopped);
  EXPECT_EQ(Interpreter(steppingByTwo(Wrap::Wraps, true)).run({3}).outcome, Outcome::Undefined);

  const Program flagged = steppingByTwo(Wrap::Nsw, false);
  const Execution overflow = Interpreter(flagged).run({3});
  EXPECT_EQ(overflow.outcome, Outcome::Undefined);
  EXPECT_EQ(overflow.cause, flagged.findValue("i.next"));
  EXPECT_EQ(overflow.counters, std::vector<std::uint64_t>{64});
}

TEST(Interpreter, TakesNoLoopForEndlessThatAChoiceCanLeave) {
  for (const bool steers : {true, false}) {
    ProgramBuilder b;
    const Block entry = b.block("entry"), loop = b.block("loop");
    const Expr data = b.opaque(loop, "data");
    b.jump(entry, loop);
    b.branch(loop, (steers ? data : b.parameter("n")) == 100, b.block("exit"), loop);
    const auto counter = [](const Choice &, const Instance &at) {
      return Integer(at.counters()[0] / 100 * 100);
    };
    const Execution run = Interpreter(b.finish()).run({}, {.choose = counter});
    EXPECT_EQ(run.outcome, steers ? Outcome::Returns : Outcome::Infinite);
    EXPECT_EQ(run.choices.back().number, steers ? 100 : 0);
  }
}

TEST(Interpreter, PoisonIsUndefinedOnlyWhereItIsUsed) {
  const auto outcome = [](Expr (*condition)(ProgramBuilder &, const Expr &)) {
    ProgramBuilder b("f", 8);
    b.conditional(b.block("entry"), "if", condition(b, b.parameter("n") + 1 > 0));
    return Interpreter(b.finish()).run({127}).outcome;
  };
  EXPECT_EQ(outcome([](ProgramBuilder &, const Expr &p) { return p & false; }), Outcome::Undefined);
  EXPECT_EQ(outcome([](ProgramBuilder &b, const Expr &p) { return b.constant(0, 1) && p; }),
            Outcome::Returns);
  EXPECT_EQ(outcome([](ProgramBuilder &b, const Expr &p) { return b.apply(Op::Freeze, {p}); }),
            Outcome::Returns);
  EXPECT_EQ(outcome([](ProgramBuilder &b, const Expr &) { return b.undef(1); }), Outcome::Returns);
}

} // namespace
} // namespace polydom
