/// Holds unions of sets and of relations against isl's own.
#include "polydom/sets/UnionRelation.h"

#include "notation/RandomText.h"

#include <isl/id.h>
#include <isl/set.h>
#include <isl/union_map.h>
#include <isl/union_set.h>

namespace polydom {
namespace {

std::string randomUnion(RandomText &random) {
  std::string text = random.pick({"[n, m]", "[m, n]", "[n]"}) + " -> { ";
  while (!random.oneIn(4)) {
    text +=
        random.pick({"S[i] -> S[j]", "S[i] -> T[j]", "T[i] -> S[j]", "S[i] -> [j]", "[i] -> [S[j] -> []]"});
    text += " : 0 <= i, j <= 5 and j ";
    text +=
        random.pick({"= i", "= i", "= n - i", "> i", "= 2i", "= i mod 2", "<= n", "= 3 and i > n"}) + "; ";
  }
  return text + "}";
}

/// These take over isl's result.
::testing::AssertionResult agree(const Result<UnionRelation> &ours, isl_union_map *theirs) {
  isl_union_map *mine = ours->toIsl();
  const bool equal =
      isl_union_map_is_equal(mine, theirs) == isl_bool_true && *ours == *UnionRelation::fromIsl(theirs);
  isl_union_map_free(mine);
  isl_union_map_free(theirs);
  return ::testing::AssertionResult(equal) << ours;
}

::testing::AssertionResult agree(const Result<UnionSet> &ours, isl_union_set *theirs) {
  return agree(UnionRelation::identity(*ours), isl_union_set_identity(theirs));
}

TEST(UnionRelation, AgreesWithIsl) {
  const Context context;
  RandomText random;
  for (int round = 0; round < 100; ++round) {
    const std::string first = randomUnion(random), second = randomUnion(random);
    SCOPED_TRACE(first + " with " + second);
    const UnionRelation a = *UnionRelation::parse(first, context), b = *UnionRelation::parse(second, context);
    isl_union_map *rawA = isl_union_map_read_from_str(context.raw(), first.c_str());
    isl_union_map *rawB = isl_union_map_read_from_str(context.raw(), second.c_str());
    const auto x = [&] { return isl_union_map_copy(rawA); };
    const auto y = [&] { return isl_union_map_copy(rawB); };
    EXPECT_TRUE(agree(a.domain(), isl_union_map_domain(x())));
    EXPECT_TRUE(agree(a.range(), isl_union_map_range(x())));
    EXPECT_TRUE(agree(a.inverse(), isl_union_map_reverse(x())));
    EXPECT_TRUE(agree(a.lexMin(), isl_union_map_lexmin(x())));
    EXPECT_TRUE(agree(a.lexMax(), isl_union_map_lexmax(x())));
    EXPECT_TRUE(agree(a.then(b), isl_union_map_apply_range(x(), y())));
    EXPECT_TRUE(agree(a.unite(b), isl_union_map_union(x(), y())));
    EXPECT_TRUE(agree(a.intersect(b), isl_union_map_intersect(x(), y())));
    EXPECT_TRUE(agree(a.subtract(b), isl_union_map_subtract(x(), y())));
    EXPECT_TRUE(agree(a.apply(*b.range()), isl_union_set_apply(isl_union_map_range(y()), x())));
    EXPECT_TRUE(
        agree(a.intersectDomain(*b.range()), isl_union_map_intersect_domain(x(), isl_union_map_range(y()))));
    EXPECT_TRUE(
        agree(a.intersectRange(*b.range()), isl_union_map_intersect_range(x(), isl_union_map_range(y()))));
    EXPECT_TRUE(agree(UnionRelation::unwrap(a.wrap()), x()));
    EXPECT_TRUE(agree(UnionRelation::of(a.relations()), x()));
    EXPECT_TRUE(agree(a.in(Context())->in(context), x()));
    EXPECT_TRUE(agree(a, isl_union_map_read_from_str(context.raw(), a.str().c_str())));
    EXPECT_EQ(*a.isEmpty(), isl_union_map_is_empty(rawA) == isl_bool_true);
    EXPECT_EQ(*a.isSubset(b), isl_union_map_is_subset(rawA, rawB) == isl_bool_true);
    EXPECT_EQ(*a.isEqual(b), isl_union_map_is_equal(rawA, rawB) == isl_bool_true);
    EXPECT_EQ(*a.isSingleValued(), isl_union_map_is_single_valued(rawA) == isl_bool_true);
    EXPECT_EQ(*a.isInjective(), isl_union_map_is_injective(rawA) == isl_bool_true);
    isl_union_map_free(rawA);
    isl_union_map_free(rawB);
  }
  EXPECT_EQ(context.liveObjects(), 0U);
}

TEST(UnionRelation, OrdersTheInstancesOfASchedule) {
  const UnionRelation schedule = *UnionRelation::parse("{ S[i] -> [i, 0]; T[i] -> [i, 1] }");
  EXPECT_EQ(
      *schedule.before(schedule),
      *UnionRelation::parse(
          "{ S[i] -> S[j] : i < j; S[i] -> T[j] : i <= j; T[i] -> S[j] : i < j; T[i] -> T[j] : i < j }"));
  EXPECT_EQ(schedule.before(*UnionRelation::parse("{ U[i] -> [i] }")).error().message,
            "the tuples [_, _] and [_] do not fit");
  EXPECT_EQ(schedule.extract({"T", 1}, {"", 2}).str(), "{ T[i] -> [i, 1] }");
  EXPECT_TRUE(*schedule.extract({"U", 1}, {"", 2}).isEmpty());
}

TEST(UnionSet, KeepsItsTuplesApart) {
  const UnionSet all = *UnionSet::parse("[n] -> { T[]; S[i] : 0 <= i < n }");
  EXPECT_EQ(all.subtract(*UnionSet::parse("{ S[0]; [1] }"))->str(), "[n] -> { S[i] : 0 < i < n; T[] }");
  EXPECT_EQ(all.fixParameters({{"n", 1}})->str(), "{ S[i] : i = 0; T[] }");
  EXPECT_EQ(*all.intersectParameters(*Set::parse("[m, n] -> { : n = 0 < m }")),
            *UnionSet::parse("[n, m] -> { T[] : n = 0 < m }"));
  EXPECT_EQ(all.extract({"S", 2}).str(), "[n] -> { S[i0, i1] : false }");
  EXPECT_EQ(
      UnionSet::of({*Set::parse("[a] -> { B[i] : i > a }"), *Set::parse("[b] -> { A[a] : a > b }")})->str(),
      "[a, b] -> { A[a_1] : a_1 > b; B[i] : i > a }");
  EXPECT_EQ(UnionSet::of({*Set::parse("{ : true }")}).error().message,
            "a set of parameter values has no tuple, so it cannot be part of a union");
  EXPECT_FALSE(all.intersectParameters(*Set::parse("{ [0] }")));
  EXPECT_EQ(UnionSet::fromIsl(nullptr).error().message, "the isl_union_set is null");
  EXPECT_EQ(UnionRelation::fromIsl(nullptr).error().message, "the isl_union_map is null");
}

TEST(UnionSet, StaysInOneContext) {
  const UnionSet mine = *UnionSet::parse("{ S[0] }", Context()), other = *UnionSet::parse("{ T[0] }");
  EXPECT_EQ(mine.unite(other).error().message, "the sets belong to different contexts");
  EXPECT_EQ(mine.isSubset(other).error().message, "the sets belong to different contexts");
  EXPECT_EQ(*UnionSet().unite(mine), mine);
  EXPECT_TRUE(*UnionSet().isSubset(mine) && !*mine.isEmpty());
  EXPECT_EQ(UnionSet().str(), "{ }");
}

TEST(UnionSet, MatchesParametersByNameAlone) {
  const Context context;
  int tag = 0;
  isl_set *tagged = isl_set_read_from_str(context.raw(), "[n] -> { A[n] }");
  tagged = isl_set_set_dim_id(tagged, isl_dim_param, 0, isl_id_alloc(context.raw(), "n", &tag));
  const UnionSet both = *UnionSet::of({Set::adopt(tagged, context), *Set::parse("[n] -> { B[n] }", context)});
  isl_union_set *raw = both.toIsl();
  EXPECT_EQ(*UnionSet::fromIsl(raw), *UnionSet::parse("[n] -> { A[n]; B[n] }", context));
  isl_union_set_free(raw);
}

} // namespace
} // namespace polydom
