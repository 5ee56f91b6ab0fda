#include "polydom/simplify/Simplify.h"
#include "sets/Matrices.h"

#include <gtest/gtest.h>
#include <isl/set.h>

#include <algorithm>
#include <cstdlib>
#include <random>
#include <utility>

namespace polydom {
namespace {

Set parsed(const std::string &text) {
  const Result<Set> set = Set::parse(text);
  EXPECT_TRUE(set) << text;
  return *set;
}

/// Evaluates the constraints of a set, so that isl decides nothing.
class Evaluator {
public:
  explicit Evaluator(const Set &set) {
    Budget budget(set.context());
    DisjunctReader reader(budget, set);
    for (std::size_t k = 0; k < reader.size(); ++k) {
      const Matrix &disjunct = reader.read(k);
      std::vector<Row> &rows = disjuncts.emplace_back();
      for (const Matrix::Row &row : disjunct.rows) {
        rows.push_back({row.kind, {}});
        for (const Entry &entry : disjunct.entriesOf(row))
          rows.back().entries.emplace_back(entry.column, entry.value());
      }
    }
  }

  /// The parameters, then the coordinates.
  bool holds(const Point &point) const {
    return std::ranges::any_of(disjuncts, [&](const std::vector<Row> &rows) {
      Point values{1};
      values.insert(values.end(), point.begin(), point.end());
      values.resize(values.size() + rows.size());
      return std::ranges::all_of(rows, [&](const Row &row) {
        const bool defines = row.kind == Matrix::Kind::Quotient;
        Integer sum;
        for (const auto &[column, coefficient] : std::span(row.entries).subspan(defines ? 1 : 0))
          sum += coefficient * values[column];
        if (defines)
          mpz_fdiv_q(values[row.entries[0].first].get_mpz_t(), sum.get_mpz_t(),
                     row.entries[0].second.get_mpz_t());
        return defines || (row.kind == Matrix::Kind::Equality ? sum == 0 : sum >= 0);
      });
    });
  }

private:
  struct Row {
    Matrix::Kind kind;
    std::vector<std::pair<std::size_t, Integer>> entries;
  };
  std::vector<std::vector<Row>> disjuncts;
};

TEST(Simplify, ReachesTheSmallestForm) {
  struct Case {
    const char *set, *context;
    std::size_t disjuncts, constraints;
  };
  for (const auto &[text, known, disjuncts, constraints] : std::vector<Case>{
           {"[count] -> { : count <= 0 or count > 0 }", "", 1, 0},
           {"[n] -> { [i] : 0 <= i < n and n > 0 and i <= 2n }", "", 1, 2},
           {"{ [i, j] : i >= 0 and j >= 0 and i + j <= 0 }", "", 1, 2},
           {"{ [i, j, k] : i < j < k < i + 2 }", "", 0, 0},
           {"[n] -> { [i] : i mod 2 = 1 and i = 2n }", "", 0, 0},
           {"[n] -> { [i] : 0 <= i < n or (0 <= i < 5 and n > 7) }", "", 1, 2},
           {"[n] -> { [k] : (k = 0 and n >= 1) or 1 <= k < n }", "", 1, 2},
           {"{ [0, 0]; [1, 1]; [2, 2] }", "", 1, 3},
           {"{ [i, j] : 0 <= j <= i <= 9 or 0 <= i < j <= 9 }", "", 1, 4},
           {"[n, m] -> { : n < 0 or (n >= 0 and m < 0) }", "", 2, 2},
           {"[n] -> { [i] : 0 <= i < n or (i = 0 and n <= 0) }", "", 2, 3},
           {"[n] -> { [i] : n < 0 or i < n - 5 or i < -6 }", "", 2, 2},
           {"[n] -> { [i] : n < 0 or i < 0 or (n + i >= 0 and n > 7) }", "", 3, 3},
           {"[n] -> { : n mod 2 = 0 or (n + 1) mod 2 = 0 }", "", 1, 0},
           {"[n] -> { [i] : exists k : 0 <= k and 4k <= i < 4k + 4 and i < n }", "", 1, 2},
           {"{ [i] : exists k : 2k <= i + 8 and 8 <= k <= 2i and i + k >= 5 }", "", 1, 1},
           {"[n] -> { [i] : exists a, b : i = 6a + 10b and a + b >= n }", "", 1, 1},
           {"[n] -> { [i] : exists k : n <= 3k and 2k <= i }", "", 1, 2},
           {"[n] -> { [i] : 0 <= i < n and n >= 0 and n mod 2 = 0 }", "[n] -> { : exists k : n = 4k }", 1, 2},
           {"[n] -> { [i] : i <= floor(n / 2) }", "", 1, 1},
           {"{ [a] : 0 <= a <= 1 or (0 <= a <= 5 and a mod 4 = 0) }", "", 2, 5},
           {"{ [i] : 0 <= i < 2^200 or 2^200 <= i < 2^201 }", "", 1, 2},
           {"[n] -> { [i] : 0 <= i < n and n < 100 }", "[m, n] -> { : n <= m <= 8 }", 1, 2},
           {"[n] -> { [i] : i = n mod 8 }", "[n] -> { : 0 <= n < 8 }", 1, 1},
           {"[n] -> { [i] : 2^40 <= i < n }", "[n] -> { : n < 2^31 }", 0, 0},
           {"[n] -> { [i] : 0 <= i < n }", "[n] -> { [i] : i >= 3 }", 1, 1},
           {"[a, b] -> { : a <= 0 or b > 0 }", "[a, b] -> { : a <= 0 or (a > 0 and b > 0) }", 1, 0},
           {"[n] -> { : n > 0 }", "[n] -> { : false }", 0, 0}}) {
    SCOPED_TRACE(text);
    const Set set = parsed(text), context = parsed(*known != 0 ? known : "{ : }");
    const Set result = *known != 0 ? simplify(set, context) : simplify(set);
    EXPECT_EQ(*result.intersect(context), *set.intersect(context));
    EXPECT_EQ(result.disjuncts(), disjuncts) << result;
    EXPECT_LE(result.constraints(), constraints) << result;
    EXPECT_EQ(result.parameters(), set.parameters());
  }
}

/// Without quantifiers, this set takes hundreds of constraints.
TEST(Simplify, LeavesSumsOfCoinsAsTheyAre) {
  Context context;
  const Set set = *Set::parse("{ [i] : exists a, b, c : i = 71a + 90b + 113c and a, b, c >= 0 }", context);
  context.setLimits({.work = 10'000});
  EXPECT_EQ(simplify(set, SimplifyOptions())->str(), set.str());
}

TEST(Simplify, KeepsTheNamesOfTheTupleAndItsDimensions) {
  const Context context;
  isl_set *given =
      isl_set_read_from_str(context.raw(), "[n] -> { Body[row] : 0 <= row < n or row = n >= 0 }");
  isl_set *raw = simplify(Set::adopt(given, context)).toIsl();
  EXPECT_EQ(isl_set_n_basic_set(raw), 1);
  EXPECT_STREQ(isl_set_get_tuple_name(raw), "Body");
  EXPECT_STREQ(isl_set_get_dim_name(raw, isl_dim_set, 0), "row");
  isl_set_free(raw);
}

TEST(Simplify, NamesTheLimitOrReturnsItsInput) {
  Context context;
  const Set set = *Set::parse("{ [i] : 0 <= i < 4 or 4 <= i < 8 }", context);
  context.setLimits({.work = 2});
  EXPECT_EQ(simplify(set).disjuncts(), 2U);
  const Result<Set> result = simplify(set, SimplifyOptions());
  ASSERT_FALSE(result);
  EXPECT_EQ(result.error().kind, Error::Kind::Limit);
  EXPECT_NE(result.error().message.find("work budget of 2 steps"), std::string::npos) << result.error();
}

/// isl's coalesce adds points to some of these 7,200 sets.
TEST(Simplify, KeepsEachIntervalOrStridedInterval) {
  for (int code = 0; code < 7200; ++code) {
    int rest = code;
    const auto digit = [&](int base) { return std::exchange(rest, rest / base) % base; };
    const int lo = digit(4), hi = lo + digit(4), from = digit(5), to = from + digit(6), grid = digit(15);
    int stride = 1, residue = grid;
    while (residue >= stride)
      residue -= stride++;
    const auto text = [](int number) { return std::to_string(number); };
    const Set set =
        parsed("{ [a] : " + text(lo) + " <= a <= " + text(hi) + " or (" + text(from) +
               " <= a <= " + text(to) + " and a mod " + text(stride) + " = " + text(residue) + ") }");
    const Evaluator result(simplify(set));
    for (int a = -1; a <= 10; ++a)
      ASSERT_EQ(result.holds({a}), (lo <= a && a <= hi) || (from <= a && a <= to && a % stride == residue))
          << set;
  }
}

/// A random formula over [n] -> { [i, j] } near an origin, as text and as a truth table of the points there.
class RandomSets {
public:
  static constexpr int side = 6, pointCount = side * side * side;
  struct Formula {
    std::string text;
    std::vector<bool> truth;
  };

  explicit RandomSets(unsigned seed) : random(seed) {
    for (Integer &centre : origin)
      centre = pick(0, 2) == 0 ? Integer(Integer(pick(-1, 1)) << 63) : Integer(0);
  }

  Point point(int index) const {
    return {origin[0] + (index % side) - 3, origin[1] + (index / side % side) - 3,
            origin[2] + (index / side / side) - 3};
  }

  Formula disjunction(int most, std::size_t variables) {
    Formula all{"false", std::vector(pointCount, false)};
    std::vector<Formula> atoms;
    for (int disjuncts = pick(1, most); disjuncts > 0; --disjuncts) {
      // Disjuncts that share some atoms are the ones that merge.
      std::erase_if(atoms, [&](const Formula &) { return pick(0, 1) == 0; });
      for (int count = pick(1, 2); count > 0; --count)
        atoms.push_back(atom(variables));
      all.text += " or (true";
      for (const Formula &part : atoms)
        all.text += " and " + part.text;
      all.text += ")";
      for (int p = 0; p < pointCount; ++p)
        all.truth[p] =
            all.truth[p] || std::ranges::all_of(atoms, [&](const Formula &part) { return part.truth[p]; });
    }
    return all;
  }

private:
  int pick(int lo, int hi) { return lo + static_cast<int>(random() % static_cast<unsigned>(hi - lo + 1)); }

  Formula atom(std::size_t variables) {
    std::array<int, 3> factors{};
    for (int terms = pick(1, 2); terms > 0; --terms)
      factors[pick(0, static_cast<int>(variables) - 1)] =
          pick(0, 3) == 0 ? pick(-3, 3) : (2 * pick(0, 1)) - 1;
    std::string sum = "0";
    for (std::size_t k = 0; k < variables; ++k)
      sum += (factors[k] < 0 ? " - " : " + ") + std::to_string(std::abs(factors[k])) + "nij"[k];
    const int modulus = pick(0, 3) == 0 ? pick(2, 4) : 0, relation = pick(0, 4);
    const auto valueAt = [&](int index) {
      const Point at = point(index);
      const Integer value = (factors[0] * at[0]) + (factors[1] * at[1]) + (factors[2] * at[2]);
      return modulus != 0 ? Integer(((value % modulus) + modulus) % modulus) : value;
    };
    const Integer limit = valueAt(pick(0, pointCount - 1));
    Formula result{"(" + sum + ")" + (modulus != 0 ? " mod " + std::to_string(modulus) : "") +
                       (relation == 0       ? " = "
                        : relation % 2 == 0 ? " >= "
                                            : " <= ") +
                       limit.get_str(),
                   {}};
    for (int p = 0; p < pointCount; ++p) {
      const int order = cmp(valueAt(p), limit);
      result.truth.push_back(order == 0 || (relation != 0 && (order > 0) == (relation % 2 == 0)));
    }
    return result;
  }

  std::mt19937 random;
  std::array<Integer, 3> origin;
};

TEST(Simplify, KeepsEachPointOfRandomSets) {
  const char *wanted = std::getenv("POLYDOM_SEEDS");
  for (int seed = 0; seed < (wanted != nullptr ? std::atoi(wanted) : 300); ++seed) {
    RandomSets sets(seed);
    const RandomSets::Formula set = sets.disjunction(5, 3),
                              context = sets.disjunction(2, seed % 3 == 1 ? 1 : 3);
    const Set input = parsed("[n] -> { [i, j] : " + set.text + " }");
    const Set known = parsed((seed % 3 == 1 ? "[n] -> { : " : "[n] -> { [i, j] : ") + context.text + " }");
    const Set output = seed % 3 == 0 ? simplify(input) : simplify(input, known);
    ASSERT_LE(output.disjuncts(), input.disjuncts());
    ASSERT_LE(output.constraints(), input.constraints());
    const Evaluator result(output);
    for (int p = 0; p < RandomSets::pointCount; ++p)
      ASSERT_TRUE((seed % 3 != 0 && !context.truth[p]) || result.holds(sets.point(p)) == set.truth[p])
          << "seed " << seed << ": " << input << " became " << output;
  }
}

/// A union of disjuncts with up to two existential variables each, over the given one-letter variables.
std::string quantifiedUnion(std::mt19937 &random, const std::string &variables) {
  const auto pick = [&](int lo, int hi) { return lo + static_cast<int>(random() % (hi - lo + 1)); };
  std::string text = "false";
  for (int disjuncts = pick(1, 2); disjuncts > 0; --disjuncts) {
    text += " or (exists a, b : true";
    for (int constraints = pick(1, 4); constraints > 0; --constraints) {
      text += " and " + std::to_string(pick(-6, 6));
      for (const char name : variables + "ab")
        if (pick(0, 1) == 0)
          text += (pick(0, 1) == 0 ? " + " : " - ") + std::to_string(pick(1, 3)) + name;
      text += pick(0, 4) == 0 ? " = 0" : " >= 0";
    }
    text += ")";
  }
  return text;
}

TEST(Simplify, KeepsSetsWithExistentialsAndNeverGrowsThem) {
  const char *wanted = std::getenv("POLYDOM_SEEDS");
  for (int seed = 0; seed < (wanted != nullptr ? std::atoi(wanted) : 200); ++seed) {
    std::mt19937 random(seed);
    const Set input = parsed("[n] -> { [i] : " + quantifiedUnion(random, "ni") + " }");
    const Set known =
        parsed("[n] -> { [i] : " + (seed % 2 == 0 ? "true" : quantifiedUnion(random, "ni")) + " }");
    const Set output = *simplify(input, {.context = known});
    SCOPED_TRACE(input.str() + " within " + known.str() + " became " + output.str());
    ASSERT_LE(output.disjuncts(), input.disjuncts());
    ASSERT_LE(output.constraints(), input.constraints());
    const Evaluator before(input), after(output), context(known);
    for (int n = -7; n <= 7; ++n)
      for (int i = -7; i <= 7; ++i)
        ASSERT_TRUE(!context.holds({n, i}) || before.holds({n, i}) == after.holds({n, i})) << n << ", " << i;
  }
}

} // namespace
} // namespace polydom
