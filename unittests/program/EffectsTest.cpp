// The builder's loads, stores, calls and rounding divisions.
#include "polydom/program/Builder.h"
#include "polydom/program/Generator.h"
#include "polydom/program/Interpreter.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace polydom {
namespace {

/// The values at the end of a run; none if it does not return.
std::vector<std::optional<Integer>> finalValues(const Program &program, const std::vector<Integer> &arguments,
                                                const std::vector<Expr> &wanted) {
  std::vector<std::optional<Integer>> values(wanted.size());
  const auto visit = [&](const Instance &at) {
    std::ranges::transform(wanted, values.begin(), [&](const Expr &value) { return at.value(value.id()); });
    return true;
  };
  if (Interpreter(program).run(arguments, {.visitEnd = visit}).outcome != Outcome::Returns)
    values.clear();
  return values;
}

TEST(BuilderDivision, RoundsRightForAllOperandsOfFourBits) {
  for (const unsigned bits : {4U, unbounded})
    for (int d = -8; d < 8; ++d)
      for (const bool constant : {false, true}) {
        ProgramBuilder b("divide", bits);
        const Expr x = b.parameter("x"), y = b.parameter("y"), by = constant ? Expr(d) : y;
        b.block("entry");
        const std::vector results{b.floorDiv(x, by), b.ceilDiv(x, by), b.floorMod(x, by)};
        const Program program = b.finish();
        for (int a = -8; a < 8; ++a) {
          std::vector<std::optional<Integer>> expected;
          if (d != 0 && (bits == unbounded || a != -8 || d != -1)) {
            const double ratio = static_cast<double>(a) / d;
            expected = {Integer(std::floor(ratio)), Integer(std::ceil(ratio)),
                        Integer(a - (d * std::floor(ratio)))};
          }
          EXPECT_EQ(finalValues(program, {a, d}, results), expected) << a << " / " << d << '\n' << program;
        }
      }
}

TEST(BuilderMemory, LoadsWhatWasStored) {
  ProgramBuilder b;
  const Expr n = b.parameter("n");
  const Array a = b.array("a"), other = b.array("other");
  const CountedLoop i = b.countedLoop(b.block("entry"), "i", {.start = -2, .bound = n});
  b.store(i.body, a, i.index, i.index * 1000);
  b.store(i.after, other, 0, 7);
  const std::vector loads{b.load(i.after, a, -1), b.load(i.after, a, n - 1)};
  const Program program = b.finish();
  using Values = std::vector<std::optional<Integer>>;
  EXPECT_EQ(finalValues(program, {4}, loads), (Values{-1000, 3000}));
  EXPECT_EQ(finalValues(program, {4, 8192, 8192 + 12}, loads), (Values{-1000, 7}));
}

TEST(BuilderMemory, FindsTheLastWriteOfEachLoad) {
  ProgramBuilder b;
  const Expr n = b.parameter("n");
  const Array a = b.array("a"), other = b.array("other"), own = b.array("own", {.apart = true});
  const Block entry = b.block("entry");
  std::vector<std::pair<Expr, BlockId>> expected;
  const auto expect = [&](Block block, const Array &array, BlockId lastWrite) {
    expected.emplace_back(b.load(block, array, 0), lastWrite);
  };
  expect(entry, a, none);
  b.store(entry, other, 0, 1);
  expect(entry, a, entry);

  const CountedLoop i = b.countedLoop(entry, "i", {.bound = n}), j = b.countedLoop(i.body, "j", {.bound = n});
  expect(j.body, a, entry);
  expect(j.body, own, j.header);
  b.call(j.body, "reads", {}, {.writes = false});
  b.store(j.body, own, j.index, 1);
  expect(i.body, own, i.header);
  expect(i.after, a, entry);

  const Conditional test = b.conditional(i.after, "test", n > 0);
  b.call(test.then, "writes", {});
  expect(test.then, a, test.then);
  expect(test.otherwise, a, entry);
  expect(test.after, a, test.after);
  expect(test.after, own, i.header);

  const Program program = b.finish();
  for (const auto &[load, lastWrite] : expected)
    EXPECT_EQ(program.value(load.id()).lastWrite, lastWrite) << load.id() << '\n' << program;
}

TEST(BuilderMemory, RefusesElementsOfAnotherWidthOrOfNone) {
  ProgramBuilder narrow;
  narrow.store(narrow.block("entry"), narrow.array("a", {.bits = 8}), 0, narrow.parameter("n"));
  EXPECT_EQ(narrow.tryFinish().error().message,
            "block 'entry': a value stored in 'a' needs the 8 bits of its elements");
  ProgramBuilder wide("wide", unbounded);
  wide.array("a");
  EXPECT_EQ(wide.tryFinish().error().message, "the elements of the array 'a' need a width");
}

TEST(BuilderCalls, KeepTheirArguments) {
  ProgramBuilder b("calls", 8);
  const Expr n = b.parameter("n"), next = n + 1;
  const Expr call = b.call(b.block("entry"), "S", {n, next});
  const Program program = b.finish();
  EXPECT_EQ(program.value(call.id()).operands, (std::vector{n.id(), next.id()}));
  EXPECT_EQ(program.graph().callSites.at(program.value(call.id()).site).callee, "S");
  EXPECT_EQ(Interpreter(program).run({126}).outcome, Outcome::Returns);
  EXPECT_EQ(Interpreter(program).run({127}).outcome, Outcome::Undefined);
}

std::ptrdiff_t countOf(const Program &program, Op op) {
  return std::ranges::count(program.graph().values, op, &Value::op);
}

TEST(Shrink, LeavesOneLoadStoreAndCall) {
  const auto hasAll = [](const Program &program) {
    return countOf(program, Op::Load) > 0 && countOf(program, Op::Store) > 0 &&
           countOf(program, Op::Call) > 0;
  };
  unsigned shrunk = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Program program = generateProgram(seed, {.bits = seed % 3 == 0 ? unbounded : 64, .memory = true});
    if (!hasAll(program))
      continue;
    const Program small = shrinkProgram(program, hasAll);
    for (const Op op : {Op::Load, Op::Store, Op::Call})
      EXPECT_EQ(countOf(small, op), 1) << small;
    EXPECT_TRUE(std::ranges::find(small.graph().values, Op::Call, &Value::op)->operands.empty()) << small;
    ++shrunk;
  }
  EXPECT_GT(shrunk, 10U);
}

} // namespace
} // namespace polydom
