/// A wrong lemma gives a wrong proof. So each kind is held by itself against all values of 4 bits.
#include "domains/Instructions.h"
#include "verify/lemmas/Nonlinear.h"
#include "verify/lemmas/Ranges.h"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace polydom::verification {
namespace {

using domains::Formula;
using tests::Instruction;
using tests::StraightLine;

constexpr int least = -8, greatest = 7, pairCount = 256;

Instruction plain(Op op, Flags flags = {}) { return {.op = op, .flags = flags, .bits = 4, .operandBits = 4}; }

/// Bit `number + 16` for each number that a value can be.
using Numbers = std::uint32_t;
constexpr Numbers only(int number) { return Numbers{1} << (number + 16); }

/// Every interval, every constant, and the multiples of 2 and of 4.
std::vector<std::pair<ValueId, Numbers>> everyOperand(StraightLine &line) {
  std::vector<std::pair<ValueId, Numbers>> all;
  for (int lo = least; lo <= greatest; ++lo) {
    all.emplace_back(line.constant(4, lo), only(lo));
    for (int hi = lo + 1; hi <= greatest; ++hi)
      all.emplace_back(line.argument(4, Range{lo, hi}), only(hi + 1) - only(lo));
  }
  for (const auto &[shift, multiples] : {std::pair{1, 0x555500U}, {2, 0x111100U}}) {
    const ValueId any = line.argument(4);
    all.emplace_back(line.apply(plain(Op::Shl), any, line.constant(4, shift)), multiples);
  }
  return all;
}

/// For each left operand from `least` on, its results with these right ones.
std::array<Numbers, 16> resultsWith(const Instruction &how, Numbers right) {
  std::array<Numbers, 16> results{};
  for (int pair = 0; pair < pairCount; ++pair)
    if (const int b = least + (pair % 16); (right & only(b)) != 0)
      if (const auto answer = tests::run(how, least + (pair / 16), b);
          !answer.poison && answer.undefined == nullptr)
        results[pair / 16] |= only(static_cast<int>(answer.number));
  return results;
}

bool holdsAll(const Known &known, Numbers numbers) {
  constexpr std::array<Numbers, 6> multiples{~0U, 0x55555555, 0x11111111, 0x01010101, 0x00010001, 0x00010000};
  return numbers == 0 ||
         ((numbers & ~multiples.at(known.zeros)) == 0 &&
          known.range.contains({std::countr_zero(numbers) - 16, 15 - std::countl_zero(numbers)}));
}

TEST(Ranges, HoldEveryResultOfEveryPairOfIntervals) {
  for (const Instruction &how : tests::allInstructions(4)) {
    if (how.op == Op::Compare && (how.predicate != Predicate::Ult || how.flags.sameSign))
      continue; // Ranges has one rule for all comparisons.
    StraightLine line;
    const auto operands = everyOperand(line);
    std::vector<std::tuple<ValueId, Numbers, Numbers, Numbers>> made;
    for (const auto &[b, right] : std::span(operands).first(tests::isUnary(how.op) ? 1 : operands.size())) {
      const std::array<Numbers, 16> byLeft = resultsWith(how, right);
      for (const auto &[a, left] : operands) {
        Numbers results = 0;
        for (Numbers rest = left; rest != 0; rest &= rest - 1)
          results |= byLeft[std::countr_zero(rest) - 16 - least];
        made.emplace_back(line.apply(how, a, b), left, right, results);
      }
    }
    const Program program = line.finish();
    domains::Workspace space(program, Context::ofThisThread());
    const std::vector<Known> known = findRanges(space, std::vector(program.graph().values.size(), true));
    for (const auto &[id, left, right, results] : made)
      if (!holdsAll(known[id], results)) {
        ADD_FAILURE() << tests::nameOf(how) << std::hex << " on the numbers " << left << " and " << right;
        break;
      }
  }
}

/// The lemmas about a straight line whose first two values are its arguments.
class Bench {
public:
  explicit Bench(Program whole) : program(std::move(whole)) {}

  /// The instructions that the evaluator does not follow.
  std::vector<ValueId> symbols() {
    std::vector<ValueId> found;
    for (const ValueId id : program.block(0).instructions)
      if (const domains::Piecewise value = values.value(id).value;
          value == domains::Piecewise{space.table.variable(space.symbols.of(id))})
        found.push_back(id);
    return found;
  }

  /// The one free variable that describing a product may add is that product over the integers.
  void describe(ValueId id) {
    const Var before = space.table.variableCount();
    nonlinear.describe(id);
    for (Var var = before; var < space.table.variableCount(); ++var)
      if (space.table.quotient(var) == nullptr && space.symbols.valueOf(var) == none)
        unwrapped[id] = var;
  }

  /// Each symbol has the value that Nonlinear.h gives it.
  Valuation execution(int pair) {
    Valuation point(space.table);
    point.set(space.symbols.of(0), least + (pair / 16));
    point.set(space.symbols.of(1), least + (pair % 16));
    for (const ValueId id : symbols()) {
      const Value &value = program.value(id);
      const Int a = *tests::valueAt(lemmas, values.signedValue(value.operands.front()), point),
                b = *tests::valueAt(lemmas, values.signedValue(value.operands.back()), point);
      point.set(space.symbols.of(id),
                static_cast<std::int64_t>(tests::run(plain(value.op), a.toInt64(), b.toInt64()).number));
      if (unwrapped.contains(id))
        point.set(unwrapped[id], a * b);
    }
    return point;
  }

  /// The same with another value for one symbol.
  Valuation spoiled(int pair, ValueId id) {
    Valuation point = execution(pair);
    point.set(space.symbols.of(id), mod(point.of(space.symbols.of(id)) + 1 - least, 16) + least);
    return point;
  }

  bool allows(const Valuation &point) { return lemmas.broken(point, {}, Reach::All, false) == nullptr; }

  void expectToAllowEveryExecution() {
    for (int pair = 0; pair < pairCount; ++pair)
      ASSERT_TRUE(allows(execution(pair))) << "for " << least + (pair / 16) << " and " << least + (pair % 16);
  }

  Program program;
  domains::Workspace space{program, Context::ofThisThread()};
  domains::Scope nowhere{program};
  domains::Evaluator values{space, nowhere, {.exact = true}};
  Lemmas lemmas{space};
  Nonlinear nonlinear{space, nowhere, values, lemmas};
  std::map<ValueId, Var> unwrapped;
};

/// The instruction on the arguments, on both in the other order, and on operands that wrap, that may be
/// poison, or that have a small range.
Program usesOf(const Instruction &how) {
  StraightLine line;
  const ValueId n = line.argument(4), m = line.argument(4), three = line.constant(4, 3);
  line.apply(how, n, m);
  line.apply(how, m, n);
  const ValueId wrapping = line.apply(plain(Op::Add), n, three), small = line.apply(plain(Op::And), m, three),
                checked = line.apply(plain(Op::Add, {.nsw = true}), m, three),
                natural = line.apply(plain(Op::Sub, {.nuw = true}), n, three);
  for (const auto &[a, b] :
       {std::pair{wrapping, small}, {small, n}, {checked, n}, {natural, checked}, {three, m}})
    line.apply(how, a, b);
  return line.finish();
}

TEST(Nonlinear, AllowsEveryExecutionAndRefinesAwayEveryOtherResult) {
  int unfollowed = 0;
  for (const Instruction &how : tests::allInstructions(4)) {
    if (how.bits != 4)
      continue;
    SCOPED_TRACE(tests::nameOf(how));
    Bench bench(usesOf(how));
    const std::vector<ValueId> symbols = bench.symbols();
    if (symbols.empty())
      continue;
    ++unfollowed;
    for (const ValueId id : symbols)
      bench.describe(id);
    for (int pair = 0; pair < pairCount; ++pair) {
      const Valuation wrong = bench.spoiled(pair, symbols.front());
      bench.nonlinear.refine(wrong);
      ASSERT_FALSE(bench.allows(wrong)) << pair;
      bench.nonlinear.refine(bench.spoiled(pair, symbols[pair % symbols.size()]));
    }
    bench.expectToAllowEveryExecution();
  }
  EXPECT_GT(unfollowed, 20);
}

TEST(Products, AllowEveryExecutionAndTieEqualProducts) {
  StraightLine line;
  const ValueId n = line.argument(4), m = line.argument(4), one = line.constant(4, 1),
                five = line.constant(4, 5);
  const ValueId nm = line.apply(plain(Op::Mul), n, m), mn = line.apply(plain(Op::Mul), m, n);
  const ValueId doubled = line.apply(plain(Op::Shl), n, one);
  const std::array factors{n,
                           m,
                           nm,
                           doubled,
                           line.apply(plain(Op::Sub), n, one),
                           line.apply(plain(Op::Sub), m, n),
                           line.apply(plain(Op::Mul), m, five),
                           line.apply(plain(Op::Add, {.nsw = true}), m, five),
                           line.apply(plain(Op::Add, {.nuw = true}), n, five),
                           line.apply(plain(Op::Or, {.disjoint = true}), doubled, one),
                           line.apply(plain(Op::Or, {.disjoint = true}), m, five)};
  for (std::size_t i = 0; i < factors.size(); ++i)
    for (std::size_t j = 0; j <= i; ++j)
      line.apply(plain(Op::Mul, {.nsw = (i + j) % 3 == 0}), factors[i], factors[j]);
  Bench bench(line.finish());
  Products products(bench.space, bench.nowhere, bench.values, bench.lemmas);
  for (const ValueId id : bench.symbols())
    products.describe(id);
  bench.expectToAllowEveryExecution();
  for (int pair = 0; pair < pairCount; ++pair)
    ASSERT_FALSE(bench.allows(bench.spoiled(pair, mn))) << pair;
}

/// A formula, with the pairs of values at which it may be true, and those at which it may be false.
struct Tabled {
  Formula formula;
  std::bitset<pairCount> mayHold, mayFail;
  Tabled operator!() const { return {!formula, mayFail, mayHold}; }
};

/// Random formulas over the two arguments, each made from earlier ones.
std::vector<Tabled> randomFormulas(Bench &bench, const std::vector<Valuation> &points, unsigned seed) {
  std::minstd_rand random(seed + 1);
  const auto pick = [&](int lo, int hi) { return std::uniform_int_distribution(lo, hi)(random); };
  Table &table = bench.space.table;
  domains::Logic &logic = bench.space.logic;
  const std::bitset<pairCount> everywhere = ~std::bitset<pairCount>();
  std::vector<Tabled> all{{Formula::unknown(), everywhere, everywhere}, {Formula(), {}, everywhere}};
  while (all.size() < 8) {
    const std::array<presburger::Term, 2> terms{
        {{bench.space.symbols.of(0), pick(-1, 2)}, {bench.space.symbols.of(1), pick(0, 1)}}};
    const Affine sum = table.floorDiv(table.affine(terms), pick(1, 2));
    const Int end = pick(-4, 4);
    const Interval interval{end, pick(0, 1) == 0 ? end + pick(0, 3) : Int::infinity()};
    Tabled &atom = all.emplace_back(Tabled{logic.within(sum, interval)});
    for (int pair = 0; pair < pairCount; ++pair)
      atom.mayHold[pair] = interval.holds(points[pair].of(sum));
    atom.mayFail = ~atom.mayHold;
  }
  const auto earlier = [&] {
    const Tabled &chosen = all[pick(0, static_cast<int>(all.size()) - 1)];
    return pick(0, 1) == 0 ? chosen : !chosen;
  };
  while (all.size() < 20) {
    const Tabled a = earlier(), b = earlier(), c = earlier();
    if (pick(0, 1) == 0)
      all.push_back({logic.both(a.formula, b.formula), a.mayHold & b.mayHold, a.mayFail | b.mayFail});
    else
      all.push_back({logic.choose(a.formula, b.formula, c.formula),
                     (a.mayHold & b.mayHold) | (a.mayFail & c.mayHold),
                     (a.mayHold & b.mayFail) | (a.mayFail & c.mayFail)});
  }
  return all;
}

TEST(Lemmas, AreBrokenJustWhereFalseAndStayFalseThroughoutTheirExplanation) {
  StraightLine line;
  line.argument(4);
  line.argument(4);
  const Program program = line.finish();
  for (unsigned seed = 0; seed < 30; ++seed) {
    Bench bench(program);
    std::vector<Valuation> points;
    while (points.size() < pairCount)
      points.push_back(bench.execution(static_cast<int>(points.size())));
    for (const Tabled &tabled : randomFormulas(bench, points, seed)) {
      Lemmas lemmas(bench.space);
      lemmas.add(tabled.formula, {}, Reach::Ending);
      std::vector<Disjunct> explanations;
      for (int pair = 0; pair < pairCount; ++pair) {
        ASSERT_EQ(lemmas.broken(points[pair], {}, Reach::All, false), nullptr);
        const Lemma *broken = lemmas.broken(points[pair], {}, Reach::Ending, false);
        ASSERT_EQ(broken == nullptr, tabled.mayHold[pair]) << "seed " << seed << ", pair " << pair;
        if (broken == nullptr)
          continue;
        const Disjunct disjunct = lemmas.explain(*broken, points[pair]);
        ASSERT_TRUE(points[pair].holds(disjunct)) << "seed " << seed << ", pair " << pair;
        if (std::ranges::count(explanations, disjunct) == 0)
          explanations.push_back(disjunct);
      }
      for (int pair = 0; pair < pairCount; ++pair)
        ASSERT_FALSE(tabled.mayHold[pair] && points[pair].holds(explanations))
            << "seed " << seed << ", pair " << pair;
    }
  }
}

} // namespace
} // namespace polydom::verification
