#include "polydom/verify/Partition.h"
#include "polydom/domains/Domains.h"
#include "polydom/program/ArrayGenerator.h"

#include <gtest/gtest.h>

#include <sstream>

namespace polydom {
namespace {

Set upToN(const std::string &conditions) { return *Set::parse("[n] -> { [i] : " + conditions + " }"); }

std::string said(const Result<Tiling> &tiling) {
  std::ostringstream out;
  tiling ? out << *tiling : out << tiling.error().message;
  return out.str();
}

TEST(Partition, JudgesAListOfParts) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"0 <= i < floor(n/2)", "floor(n/2) <= i < n"}, "proved"},
      {{"0 <= i < n and i mod 2 = 0", "0 <= i < n and i mod 2 = 1"}, "proved"},
      {{"0 <= i < floor(n/2)", "floor(n/2) <= i < 2*floor(n/2)"}, "refuted: [0] is missed, with n = 1"},
      {{"false", "0 <= i <= 5 and i < n", "5 <= i < n"}, "refuted: [5] is in parts 1 and 2, with n = 6"},
      {{"0 <= i < 4", "4 <= i < n"}, "refuted: [0] is in part 0 and not in the domain, with n = 0"},
      {{"0 <= i < n and i != 2^40"}, "refuted: [1099511627776] is missed, with n = 1099511627777"},
      {{}, "refuted: [0] is missed, with n = 1"}};
  for (const auto &[texts, expected] : cases) {
    std::vector<Set> parts;
    for (const std::string &text : texts)
      parts.push_back(upToN(text));
    EXPECT_EQ(said(checkPartition(upToN("0 <= i < n"), parts)), expected);
  }
}

TEST(Partition, JudgesAFamilyOfParts) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"64t <= i < 64t + 64 and i < n", "proved"},
      {"t < 4 and 0 <= i < n and i mod 4 = t", "proved"},
      {"64t <= i < 64t + 63 and i < n", "refuted: [63] is missed, with n = 64"},
      {"64t <= i <= 64t + 64 and i < n", "refuted: [64] is in parts 0 and 1, with n = 65"},
      {"64t <= i < 64t + 64 and 64t < n", "refuted: [1] is in part 0 and not in the domain, with n = 1"}};
  for (const auto &[text, expected] : cases)
    EXPECT_EQ(said(checkPartition(upToN("0 <= i < n"),
                                  *Set::parse("[t, n] -> { [i] : t >= 0 and " + text + " }"), "t")),
              expected);
}

TEST(Partition, CountsOnlyKnownValues) {
  const std::vector parts{upToN("0 <= i < 4"), upToN("4 <= i < n")};
  EXPECT_EQ(said(checkPartition(upToN("0 <= i < n"), parts, *Set::parse("[n] -> { : n >= 4 }"))), "proved");
}

TEST(Partition, NamesWhatDoesNotFit) {
  const Set domain = upToN("0 <= i < n");
  EXPECT_EQ(said(checkPartition(domain, std::vector{domain, *Set::parse("{ [i, j] }")})),
            "part 1 has 2 dimensions, and the domain has 1");
  EXPECT_EQ(said(checkPartition(domain, domain, "n")),
            "the index 'n' must be a parameter of the part, and of no other set");
}

TEST(Partition, IsUnknownPastTheBudget) {
  Context context;
  const Set domain = *Set::parse("[n] -> { [i] : 0 <= i < n }", context);
  context.setLimits({.work = 3});
  EXPECT_EQ(checkPartition(domain, std::vector{domain})->verdict, Verdict::Unknown);
}

TEST(ArrayGenerator, GivesItsIndicesAsASet) {
  const Result<Set> indices = generatorSet({"i"}, {{.lower = "1", .upper = "i", .step = 4, .width = 2}});
  ASSERT_TRUE(indices) << indices.error();
  EXPECT_EQ(*indices->points({{"i", 9}}), (std::vector<Point>{{1}, {2}, {5}, {6}}));
  for (const char *bound : {"m", "0) or (1", "n * n", "n > 0", ""})
    EXPECT_FALSE(generatorSet({"n"}, {{.upper = bound}})) << bound;
  EXPECT_FALSE(generatorSet({}, {{.step = 0}}));
}

TEST(ArrayGenerator, BuildsLoopsWhoseDomainIsThatSet) {
  ProgramBuilder b("fold", unbounded);
  const Expr n = b.parameter("n"), m = b.parameter("m");
  const GeneratorNest nest = generatorLoops(b, b.block("entry"), "iv",
                                            {{.upper = n}, {.lower = 2, .upper = m, .step = 5, .width = 3}});
  const Result<Domains> domains = buildDomains(b.finish());
  ASSERT_TRUE(domains) << domains.error();
  EXPECT_EQ(domains->find(nest.body)->domain,
            *generatorSet({"n", "m"}, {{.upper = "n"}, {.upper = "m - 2", .step = 5, .width = 3}}));
  EXPECT_TRUE(*domains->find(nest.after)->domain.isUniverse());
}

TEST(ArrayGenerator, RefusesAStepOfZero) {
  ProgramBuilder b;
  generatorLoops(b, b.block("entry"), "iv", {{.upper = 8, .step = 0}});
  EXPECT_EQ(b.tryFinish().error().message, "axis 0 of the generator has step 0; it must be at least 1");
}

} // namespace
} // namespace polydom
