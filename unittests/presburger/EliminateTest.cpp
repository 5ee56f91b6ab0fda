/// Holds projection, the exact questions and the conversions against enumeration.
#include "presburger/project/Eliminate.h"

#include "World.h"
#include "presburger/Algebra.h"
#include "presburger/Convert.h"
#include "presburger/solve/Decide.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace polydom::presburger {
namespace {

constexpr std::array<Var, 3> allVariables{0, 1, 2};

std::vector<Int> coordinates(World &world, int point) {
  std::vector<Int> values;
  for (const Var var : allVariables)
    values.push_back(world.valueAt(world.table.variable(var), point));
  return values;
}

TEST(Eliminate, KeepsThePointsThatHaveAWitness) {
  forEachWorld([](World &world) {
    const Union set = world.set(2);
    std::vector<Var> vars{static_cast<Var>(world.pick(0, 2)), static_cast<Var>(world.pick(0, 2))};
    PointSet expected = world.points(set);
    for (const Var var : vars) {
      const int stride = std::array{1, side, side * side}[var];
      for (int point = 0; point < pointCount; ++point)
        for (int value = 0; expected[point] && value < side; ++value)
          expected.set(point + ((value - (point / stride % side)) * stride));
    }
    const Union result = eliminate(world.table, set, vars);
    ASSERT_EQ(world.points(result), expected);
    for (const Disjunct &disjunct : result)
      for (const Var var : freeVariables(world.table, disjunct))
        ASSERT_TRUE(var < dimensions && std::ranges::count(vars, var) == 0);
  });
}

TEST(Decide, AgreesWithEnumeration) {
  forEachWorld([](World &world) {
    const Union a = world.set(2), b = world.set(5);
    const PointSet points = world.points(a);
    ASSERT_EQ(isEmpty(world.table, a), points.none());
    ASSERT_EQ(isSubset(world.table, a, b), (points & ~world.points(b)).none());
    ASSERT_EQ(hasPointByElimination(world.table, a[0]).value_or(world.points(a[0]).any()),
              world.points(a[0]).any());

    const std::size_t small = world.pick(0, 3);
    const auto rank = [&](const std::vector<Int> &point) {
      std::vector<Int> key{0};
      for (std::size_t k = 0; k < point.size(); ++k) {
        key[0] += k < small ? abs(point[k]) : 0;
        key.insert(key.end(), {k < small ? abs(point[k]) : point[k], k < small ? -point[k] : 0});
      }
      return key;
    };
    std::optional<std::vector<Int>> least;
    for (int point = 0; point < pointCount; ++point)
      if (points[point] && (!least || rank(coordinates(world, point)) < rank(*least)))
        least = coordinates(world, point);
    const std::span all(allVariables);
    ASSERT_TRUE(smallestPoint(world.table, a, all.first(small), all.subspan(small)) == least);
  });
}

TEST(Convert, WritesAndReadsTheSamePoints) {
  forEachWorld([](World &world) {
    SetWriter writer(world.table, std::span(allVariables).first(1), std::vector<std::string>{"n"});
    const std::array values{world.table.variable(0), world.table.variable(1), world.table.variable(2)};
    for (int repeat = 0; repeat < 2; ++repeat) {
      const Union set = world.set(5);
      const PointSet points = world.points(set);
      const Set written = writer.write(set, std::span(allVariables).subspan(1));
      const int row = world.pick(0, side - 1);
      std::size_t count = 0;
      for (int point = row; point < pointCount; point += side)
        count += points[point] ? 1 : 0;
      // isl would count a point twice if it took overlapping disjuncts for disjoint.
      ASSERT_EQ(written.points({{"n", coordinates(world, row)[0].toInteger()}})->size(), count) << written;
      for (const Set &source : {written, *Set::parse(written.str())})
        ASSERT_EQ(world.points(
                      readSet(world.table, source, std::span(values).first(1), std::span(values).subspan(1))),
                  points)
            << written;
    }
  });
  EXPECT_EQ(Context::ofThisThread().liveObjects(), 0U);
}

TEST(Convert, RefusesQuotientsThatWouldHangIsl) {
  World world(0);
  Table &table = world.table;
  const Var var = table.addVariable();
  Affine value = table.variable(var);
  for (int modulus = 1001; modulus < 1081; modulus += 2)
    value = table.add(table.scale(value, 3), table.floorDiv(table.scale(value, 3), modulus), -modulus);
  Disjunct disjunct;
  ASSERT_TRUE(disjunct.add(table.bound(value, {.hi = 500})));
  EXPECT_THROW(SetWriter(table, {}, {}).write({disjunct}, {&var, 1}), Abandoned);
}

/// [a, n] -> { [k, j] : text } as a union, with parameters of 64 bits and counters from 0.
class Loop {
public:
  explicit Loop(const std::string &text)
      : given(*Set::parse("[a, n] -> { [k, j] : k >= 0 and j >= 0 and " + text + " }")) {}

  Budget budget{Context::ofThisThread()};
  Table table{budget};
  Interval word{-Int::powerOfTwo(63), Int::powerOfTwo(63) - 1};
  std::array<Var, 2> parameters{table.addVariable(word), table.addVariable(word)};
  std::array<Var, 2> counters{table.addVariable({.lo = 0}), table.addVariable({.lo = 0})};
  Set given;
  Union points = readSet(table, given, std::array{table.variable(0), table.variable(1)},
                         std::array{table.variable(2), table.variable(3)});
};

TEST(Eliminate, FollowsMachineArithmetic) {
  const Set words = *Set::parse("[a, n] -> { : -2^63 <= a, n < 2^63 }");
  for (const auto &[text, expected] : std::initializer_list<std::pair<const char *, const char *>>{
           {"a + k < n", "a < n"},
           {"a + 2k = n", "n >= a and (n - a) mod 2 = 0"},
           {"(a + 3k - n) mod 2^64 = 0", "true"},
           {"(a + 2k - n) mod 2^64 = 0", "(a - n) mod 2 = 0"},
           {"(a + 2k + 2^63) mod 2^64 - 2^63 > n", "n < 2^63 - 2 + a mod 2"},
           {"2^60 <= k < n and k mod 2^41 >= 2^40", "n > 2^60 + 2^40"},
           {"k < n and k mod 8 = 5 and floor(k/3) mod 2 = 0", "n > 13"},
           {"3k + 5j = n", "n >= 8 or n = 0 or n = 3 or n = 5 or n = 6"},
           {"k <= 200 and a <= 101k - 103j <= a + 1 and 107k + 109j <= n and a = 1 and n < 5000", "false"},
       }) {
    Loop loop(text);
    const Set result = SetWriter(loop.table, loop.parameters, std::vector<std::string>{"a", "n"})
                           .writeParameters(eliminate(loop.table, loop.points, loop.counters));
    EXPECT_EQ(*result.intersect(words),
              *Set::parse(std::string("[a, n] -> { : ") + expected + " }")->intersect(words))
        << text;
  }
}

/// Wrapping counters under masks and divisions give huge steps. isl judges each set of parameter values
/// alone.
TEST(Eliminate, AgreesWithIslOnWrappingCounters) {
  std::mt19937 random(1);
  const auto pick = [&](std::initializer_list<std::string> choices) {
    return choices.begin()[random() % choices.size()];
  };
  const auto wrapped = [](const std::string &value) { return "((" + value + " + 2^63) mod 2^64 - 2^63)"; };
  for (int round = 0; round < 100; ++round) {
    const std::string k = wrapped(pick({"a", "4"}) + pick({" + k", " + 2k", " + 3k", " - k"})),
                      j = pick({k, "n"}) + pick({" + j", " + 3j"});
    std::string text = "true";
    for (unsigned row = random() % 2; row < 3; ++row)
      text +=
          " and " +
          pick({k, wrapped(j), k + " mod 8", "(" + j + ") mod 8", "floor(" + k + "/3)", wrapped("3*" + k)}) +
          pick({" < ", " > ", " >= ", " = "}) + pick({"a", "n", "n", "5"});
    Loop loop(text);
    const Union result = eliminate(loop.table, loop.points, loop.counters);
    for (int sample = 0; sample < 4; ++sample) {
      const std::array<Int, 6> values{loop.word.lo + 1, -2, 3, 6, 21, loop.word.hi - 2};
      const Int a = values[random() % values.size()], n = values[random() % values.size()];
      const Union there =
          substitute(loop.table, substitute(loop.table, result, 0, {nullptr, a}), 1, {nullptr, n});
      ASSERT_EQ(there.empty(),
                *loop.given.fixParameters({{"a", a.toInteger()}, {"n", n.toInteger()}})->isEmpty())
          << text << " at " << a.toInteger() << ", " << n.toInteger();
    }
  }
}

TEST(Eliminate, LeavesLargeStepsToIsl) {
  Loop loop("0 <= 101k - 103j - a <= 50 and 107k + 109j <= n");
  const Set result = SetWriter(loop.table, loop.parameters, std::vector<std::string>{"a", "n"})
                         .writeParameters(eliminate(loop.table, loop.points, loop.counters));
  for (int a = -300; a < 300; a += 53)
    for (int n = 0; n < 9000; n += 1999)
      EXPECT_EQ(*result.contains({{"a", a}, {"n", n}}), !loop.given.points({{"a", a}, {"n", n}})->empty());
}

TEST(Decide, FindsTheSmallestPointAmongHugeValues) {
  const Int big = Int::powerOfTwo(40);
  for (const auto &[text, expected] : std::initializer_list<std::pair<const char *, std::vector<Int>>>{
           {"k < n and k = 2^40", {0, big + 1, big, 0}},
           {"(a - n > 2^40 or n - a > 2^40) and k > n", {0, big + 1, big + 2, 0}},
           {"a != 0 and a mod 2^40 = 0 and (3k - 1) mod 2^40 = 0", {big, 0, floorDiv((big * 2) + 1, 3), 0}},
       }) {
    Loop loop(text);
    EXPECT_TRUE(smallestPoint(loop.table, loop.points, loop.parameters, loop.counters) == expected) << text;
  }
}

} // namespace
} // namespace polydom::presburger
