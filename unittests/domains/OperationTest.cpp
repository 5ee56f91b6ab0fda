/// Holds applyOperation against the interpreter's arithmetic, for every instruction and all operands of 4
/// bits.
#include "domains/symbolic/Operation.h"

#include "Instructions.h"
#include "polydom/program/Builder.h"

#include <gtest/gtest.h>

namespace polydom::domains {
namespace {

using verification::Valuation;

/// An operand as the operation sees it, and the number that it really is for each value of one variable.
struct Operand {
  std::string name;
  Symbolic seen;
  Var var;
  Interval values; ///< Of the variable.
  Piecewise real;
};

/// Each form that a rule tells apart: constants, ranges, unreduced sums, choices, minima, poison and
/// unknowns.
std::vector<Operand> operandsOf(Workspace &space, unsigned bits, int constantStep) {
  const Interval type = typeRange(bits);
  const Var var = space.table.addVariable(type);
  const Piecewise x{space.table.variable(var)};
  const Formula negative = space.arithmetic.within(x, {.hi = -1});
  std::vector<Operand> all;
  const auto add = [&](const char *name, const Symbolic &seen) {
    all.push_back({name, seen, var, type, seen.value});
  };
  add("x", {x, type});
  add("3x + 5", {space.arithmetic.add(Piecewise::constant(5), x, 3), (type * 3) + Interval{5, 5}});
  add("x, poison if negative", {x, {0, type.hi}, negative});
  all.push_back({"unknown", {.range = type}, var, type, x});
  for (Int number = type.lo; number <= type.hi; number += constantStep)
    all.push_back({"constant", symbolicConstant(number), var, {0, 0}, Piecewise::constant(number)});
  if (bits == 1)
    return all;
  add("x < 0 ? 3 : -2",
      {space.arithmetic.choose(negative, Piecewise::constant(3), Piecewise::constant(-2)), {-2, 3}});
  add("min(x, 2)", {space.arithmetic.min(x, Piecewise::constant(2)), {type.lo, 2}});
  for (const auto &[values, factor] :
       {std::pair{Interval{1, 3}, 1}, {{-7, -4}, 1}, {{-2, 1}, 4}, {{6, 10}, 1}}) {
    const Var narrow = space.table.addVariable(values);
    const Piecewise value{space.table.scale(space.table.variable(narrow), factor)};
    all.push_back({"narrow", {value, values * factor}, narrow, values, value});
  }
  return all;
}

/// What is wrong with the result at the point, or null.
const char *faultAt(verification::Lemmas &lemmas, const tests::Instruction &how, const Operand &a,
                    const Operand &b, const Symbolic &made, const Valuation &point) {
  const auto mayHold = [&](Formula formula) { return !formula.isFalse() && lemmas.mayHold(formula, point); };
  const auto expected = tests::run(how, tests::valueAt(lemmas, a.real, point)->toInt64(),
                                   tests::valueAt(lemmas, b.real, point)->toInt64());
  if (mayHold(made.wraps))
    return nullptr;
  const bool inherited = mayHold(a.seen.poison) || mayHold(b.seen.poison);
  if (expected.undefined != nullptr && !inherited)
    return nullptr;
  if (inherited || expected.poison)
    return mayHold(made.poison) ? nullptr : "it misses poison";
  if (!made.poison.isFalse() && !mayHold(!made.poison))
    return "it invents poison";
  const Int number = static_cast<std::int64_t>(expected.number), modulus = Int::powerOfTwo(how.bits);
  const std::optional<Int> value = tests::valueAt(lemmas, made.value, point);
  if (value && mod(*value - number, modulus) != 0)
    return "the value is wrong";
  const bool inRange =
      value ? made.range.holds(*value) : !((made.range + Interval{-number, -number}) / modulus).empty();
  return inRange ? nullptr : "the range misses the value";
}

void check(const tests::Instruction &how, bool exact) {
  tests::StraightLine line;
  const ValueId argument = line.argument(how.operandBits), id = line.apply(how, argument, argument);
  const Program program = line.finish();
  Workspace space(program, Context::ofThisThread());
  MachineIntegers machine(space);
  verification::Lemmas lemmas(space);
  const bool unary = tests::isUnary(how.op);
  const std::vector<Operand> lefts =
      operandsOf(space, how.operandBits, unary || how.operandBits == 1 ? 1 : 3);
  const std::vector<Operand> rights =
      unary ? std::vector<Operand>{{"none", {}, space.table.addVariable(), {0, 0}, Piecewise::constant(0)}}
            : operandsOf(space, how.operandBits, 1);
  Valuation point(space.table);
  for (const Operand &a : lefts)
    for (const Operand &b : rights) {
      const std::array operands{&a.seen, &b.seen};
      const Symbolic made = applyOperation(machine, id, std::span(operands).first(unary ? 1 : 2), exact);
      ASSERT_TRUE(!exact || made.wraps.isFalse()) << tests::nameOf(how);
      for (Int x = a.values.lo; x <= a.values.hi; x += 1)
        for (Int y = b.values.lo; y <= b.values.hi; y += 1) {
          point.set(a.var, x);
          point.set(b.var, y);
          if (const char *fault = faultAt(lemmas, how, a, b, made, point))
            FAIL() << tests::nameOf(how) << ", on " << a.name << " = "
                   << tests::valueAt(lemmas, a.real, point)->toInt64() << " and " << b.name << " = "
                   << tests::valueAt(lemmas, b.real, point)->toInt64() << ": " << fault;
        }
    }
}

TEST(ApplyOperation, IsTheMachinesArithmetic) {
  for (const unsigned bits : {1, 4})
    for (const tests::Instruction &how : tests::allInstructions(bits))
      check(how, true);
}

TEST(ApplyOperation, OverTheIntegersIsRightOrSaysThatItWraps) {
  for (const tests::Instruction &how : tests::allInstructions(4))
    check(how, false);
}

/// A select has the value and the poison of the arm that it picks. A freeze keeps all but poison.
TEST(ApplyOperation, SelectsAndFreezes) {
  ProgramBuilder b("f", 4);
  const Expr n = b.parameter("n");
  const Block entry = b.block("entry");
  const Expr select = b.place(entry, b.select(b.parameter("c", 1), n, b.parameter("m"))),
             freeze = b.place(entry, b.apply(Op::Freeze, {n}));
  const Program program = b.finish();
  Workspace space(program, Context::ofThisThread());
  MachineIntegers machine(space);
  verification::Lemmas lemmas(space);
  const Operand condition = operandsOf(space, 1, 1).front();
  const Symbolic other = symbolicConstant(5);
  Valuation point(space.table);
  const auto expectSame = [&](const Symbolic &made, const Symbolic &source) {
    const std::optional<Int> value = tests::valueAt(lemmas, source.value, point);
    EXPECT_TRUE(tests::valueAt(lemmas, made.value, point) == value && made.range.contains(source.range));
  };
  for (const Operand &a : operandsOf(space, 4, 1)) {
    SCOPED_TRACE(a.name);
    const Symbolic chosen = applyOperation(machine, select.id(), std::array{&condition.seen, &a.seen, &other},
                                           true),
                   frozen = applyOperation(machine, freeze.id(), std::array{&a.seen}, true);
    EXPECT_TRUE(frozen.poison.isFalse());
    for (Int x = a.values.lo; x <= a.values.hi; x += 1) {
      point.set(a.var, x);
      const bool poison = lemmas.mayHold(a.seen.poison, point);
      expectSame(frozen, poison ? Symbolic{.range = typeRange(4)} : a.seen);
      for (const bool picked : {false, true}) {
        point.set(condition.var, picked ? -1 : 0);
        EXPECT_EQ(lemmas.mayHold(chosen.poison, point), picked && poison);
        expectSame(chosen, picked ? a.seen : other);
      }
    }
  }
}

} // namespace
} // namespace polydom::domains
