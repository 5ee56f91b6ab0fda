/// Holds the operations of sets against their points, on random sets with equalities and strides.
#include "notation/RandomText.h"
#include "polydom/sets/Constraints.h"
#include "polydom/sets/PiecewiseAffine.h"
#include "polydom/sets/Sample.h"

#include <algorithm>

namespace polydom {
namespace {

using Points = std::vector<Point>;

/// Bounded, like a domain or a schedule's image.
std::string randomSet(RandomText &random) {
  std::string text = random.pick({"[n, m]", "[m, n]"}) + " -> { S[i, j, k] : false";
  do {
    text += " or (true";
    for (const char *name : {"i", "j", "k"}) {
      text += " and " + random.pick({"-1", "0", "1", "2"}) + " <= " + name;
      text += " <= " + random.pick({"1", "2", "4", "5"});
    }
    do {
      std::string sum = random.pick({"0", "1", "-2", "3"});
      for (const char *name : {"i", "j", "k", "n", "m"})
        if (random.oneIn(2))
          sum += random.pick({" + ", " - ", " + 2", " - 2", " + 3", " - 3"}) + name;
      text +=
          " and (" + sum + random.pick({") = 0", ") = 0", ") >= 0", ") >= 0", ") mod 2 = 0", ") mod 3 < 2"});
    } while (random.oneIn(3));
    text += ")";
  } while (random.oneIn(3));
  return text + " }";
}

std::string randomValues(RandomText &random) {
  const std::string name = random.pick({"n", "m", "n + m"});
  return "[m, n] -> { : " + name + random.pick({" <= 0 }", " >= 0 }", " >= 2 }", " = 1 }", " mod 2 = 0 }"});
}

/// Each result must have the right points for these values of the parameters.
void checkOperations(const Set &a, const Set &b, const ParameterValues &values) {
  const Points inA = *a.points(values);
  Points common, rest;
  for (const Point &point : inA)
    (*b.contains(values, b.isParameterSet() ? Point() : point) ? common : rest).push_back(point);
  EXPECT_EQ(*a.intersect(b)->points(values), common);
  EXPECT_EQ(*a.subtract(b)->points(values), rest);
  EXPECT_EQ(*a.intersect(*b.complement())->points(values), rest);
  EXPECT_EQ(*a.subtract(b)->unite(*a.intersect(b))->coalesce()->points(values), inA);
  EXPECT_EQ(*a.in(Context())->points(values), inA);
  EXPECT_EQ(*a.parameterValues()->contains(values), !inA.empty());
  EXPECT_EQ(*a.projectOut(1, 2)->in(Context())->fixParameters(values)->isEmpty(), inA.empty());
  EXPECT_EQ(*a.gist(b)->intersect(b), *a.intersect(b));
  EXPECT_EQ(a.gist(b)->tupleName(), "S");
  if (const Result<PiecewiseAffine> function = PiecewiseAffine::ofGraph(a); function && !inA.empty()) {
    EXPECT_EQ(*function->at(values, {inA[0][0], inA[0][1]}), inA[0][2]) << *function;
    EXPECT_FALSE(function->str().empty());
  }
}

TEST(Operations, AgreeWithThePoints) {
  RandomText random;
  for (int round = 0; round < 30; ++round) {
    const std::string a = randomSet(random), b = random.oneIn(2) ? randomSet(random) : randomValues(random);
    SCOPED_TRACE(testing::Message() << a << " with " << b);
    checkOperations(*Set::parse(a), *Set::parse(b),
                    {{"n", static_cast<long>(random.below(5)) - 2}, {"m", round % 3}});
  }
}

TEST(Operations, GistTakesTheSetThatCrashesIsl) {
  checkOperations(
      *Set::parse(
          "[n, m] -> { S[i, j, k] : 2 <= i <= 5 and j = 1 and 0 <= k <= 4 and 2k - 3i + 2m + 3 = 0 }"),
      *Set::parse("[m, n] -> { : m <= 0 }"), {{"n", 0}, {"m", 0}});
}

/// `values` are those of the parameters and the dimensions.
bool holds(const BasicSet &disjunct, Point values) {
  const auto valueOf = [&](const LinearForm &form) {
    Integer sum = form.constant;
    for (std::size_t k = 0; k < values.size(); ++k)
      sum += form.coefficients[k] * values[k];
    return sum;
  };
  for (const auto &[numerator, divisor] : disjunct.quotients) {
    Integer quotient = valueOf(numerator);
    mpz_fdiv_q(quotient.get_mpz_t(), quotient.get_mpz_t(), divisor.get_mpz_t());
    values.push_back(quotient);
  }
  return std::ranges::all_of(disjunct.equalities,
                             [&](const LinearForm &form) { return valueOf(form) == 0; }) &&
         std::ranges::all_of(disjunct.inequalities,
                             [&](const LinearForm &form) { return valueOf(form) >= 0; });
}

TEST(Operations, ConstraintsAndSamplesDescribeTheSet) {
  RandomText random;
  for (int round = 0; round < 60; ++round) {
    const Set set = *Set::parse(randomSet(random))->projectOut(2, 1);
    const std::optional<Sample> sample = *sampleOf(set);
    ASSERT_EQ(!sample, *set.isEmpty()) << set;
    if (!sample)
      continue;
    const ParameterValues &at = sample->parameters;
    EXPECT_TRUE(*set.contains(at, sample->point)) << set;
    const std::vector<BasicSet> parts = *disjunctsOf(set);
    const std::vector<std::string> names = set.parameters();
    Points found;
    for (int i = -3; i < 8; ++i)
      for (int j = -3; j < 8; ++j)
        if (std::ranges::any_of(parts, [&](const BasicSet &part) {
              return holds(part, {at.at(names[0]), at.at(names[1]), i, j});
            }))
          found.push_back({i, j});
    EXPECT_EQ(found, *set.points(at)) << set;
  }
  EXPECT_FALSE(*sampleOf(Set()));
  EXPECT_TRUE(disjunctsOf(Set())->empty());
  EXPECT_EQ((*sampleOf(*Set::parse("[n] -> { : n = 2^70 }")))->parameters.at("n"), Integer(1) << 70);
}

} // namespace
} // namespace polydom
