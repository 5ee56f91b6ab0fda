#include "polydom/sets/Relation.h"

#include <gtest/gtest.h>
#include <isl/id.h>
#include <isl/map.h>

namespace polydom {
namespace {

Relation relation(std::string_view text) { return *Relation::parse(text); }
Set set(std::string_view text) { return *Set::parse(text); }

/// Unlike ==, it tells tuples apart.
::testing::AssertionResult is(const Result<Relation> &result, std::string_view text) {
  if (result && *result == relation(text) && tupleOf(result->wrap()) == tupleOf(relation(text).wrap()))
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << result;
}

TEST(Relation, MapsInstancesToTimes) {
  const Relation schedule = relation("{ S[i, j] -> [i, 0, j] }");
  const Set instances = set("[n] -> { S[i, j] : 0 <= i < n and j = 5 }");
  EXPECT_EQ(schedule.apply(instances)->str(), "[n] -> { [i0, i1, i2] : 0 <= i0 < n and i1 = 0 and i2 = 5 }");
  const Relation timed = *schedule.intersectDomain(instances);
  EXPECT_EQ(timed.domain()->str(), instances.str());
  EXPECT_TRUE(is(timed.inverse(), "[n] -> { [t, 0, 5] -> S[t, 5] : 0 <= t < n }"));
  EXPECT_TRUE(is(timed.intersectRange(set("[m] -> { [m, 0, *] }")),
                 "[n, m] -> { S[m, 5] -> [m, 0, 5] : 0 <= m < n }"));
  EXPECT_TRUE(*timed.intersectDomain(set("[n] -> { : n < 1 }"))->isEmpty());
  EXPECT_TRUE(is(timed.fixParameters({{"n", 1}}), "{ S[0, 5] -> [0, 0, 5] }"));
}

TEST(Relation, ComposesAndOrders) {
  const Relation twice = relation("[n] -> { A[i] -> B[2i + n] }");
  EXPECT_TRUE(is(twice.then(relation("[m, n] -> { B[j] -> [C[j - n] -> [m]] }")),
                 "[n, m] -> { A[i] -> [C[2i] -> [m]] }"));
  EXPECT_TRUE(is(relation("{ [] -> [] }").then(relation("{ X[] -> Y[] }")), "{ [] -> Y[] }"));
  EXPECT_TRUE(
      is(relation("{ S[i] -> [i, 0] }").before(relation("{ T[j] -> [j, 1] }")), "{ S[i] -> T[j] : i <= j }"));
  EXPECT_TRUE(is(relation("{ S[i] -> [] }").before(relation("{ T[] -> [] }")), "{ S[i] -> T[] : false }"));
  const Relation row = relation("{ S[i] -> [j, k] : 0 <= k <= j <= i }");
  EXPECT_TRUE(is(row.lexMin(), "{ S[i] -> [0, 0] : i >= 0 }"));
  EXPECT_TRUE(is(row.lexMax(), "{ S[i] -> [i, i] : i >= 0 }"));
  EXPECT_FALSE(*row.isSingleValued() || *row.isInjective());
  EXPECT_TRUE(*row.lexMin()->isSingleValued() && !*row.lexMin()->isInjective() && *twice.isInjective());
}

TEST(Relation, IsMadeFromSets) {
  EXPECT_TRUE(is(Relation::between(set("[n] -> { A[i] : i < n }"), set("[m] -> { B[[m] -> []] }")),
                 "[n, m] -> { A[i] -> B[[m] -> []] : i < n }"));
  EXPECT_TRUE(is(Relation::identity(set("{ A[i] : i > 0 }")), "{ A[i] -> A[i] : i > 0 }"));
  EXPECT_TRUE(is(Relation::unwrap(set("{ W[A[i] -> B[i + 1]] }")), "{ A[i] -> B[i + 1] }"));
  EXPECT_EQ(relation("{ A[i] -> B[j] : j > i }").wrap().str(), "{ [A[i] -> B[j]] : j > i }");
}

TEST(Relation, LetsAPlainTupleFitANamedOne) {
  const Relation next = relation("{ S[i] -> S[i + 1] }"), near = relation("{ [i] -> [j] : i <= j <= i + 1 }");
  EXPECT_TRUE(is(next.unite(near), "{ S[i] -> S[j] : i <= j <= i + 1 }"));
  EXPECT_TRUE(is(near.subtract(next), "{ [i] -> [i] }"));
  EXPECT_TRUE(is(next.intersect(near), "{ S[i] -> S[i + 1] }"));
  EXPECT_TRUE(*next.isSubset(near) && !*near.isSubset(next));
}

TEST(Relation, NamesTheCauseOfAnError) {
  const Context context;
  {
    const Relation up = *Relation::parse("{ S[i] -> T[j] : j > i }", context);
    const Set flat = *Set::parse("{ [i, j] }", context);
    EXPECT_EQ(up.then(up).error().message, "the tuples T[_] and S[_] do not fit");
    EXPECT_EQ(up.isEqual(*up.inverse()).error().message, "the tuples S[_] and T[_] do not fit");
    EXPECT_EQ(up.apply(flat).error().message, "the tuples S[_] and [_, _] do not fit");
    EXPECT_EQ(Relation::unwrap(flat).error().message, "the tuple [_, _] holds no relation");
    EXPECT_EQ(Relation::between(flat, Set()).error().message,
              "a set of parameter values has no tuple to relate");
    EXPECT_EQ(up.apply(set("{ S[0] }")).error().message, "the sets belong to different contexts");
    EXPECT_EQ(up.lexMax().error().message, "isl failed: unbounded optimum");
    EXPECT_EQ(Relation::fromIsl(nullptr).error().message, "the isl_map is null");
    EXPECT_TRUE(is(up.in(Context::ofThisThread()), "{ S[i] -> T[j] : j > i }"));
    up.context().setLimits({.work = 2500}); // Enough for each step of `before`, but not for all.
    EXPECT_TRUE(up.inverse());
    EXPECT_EQ(up.before(up).error().kind, Error::Kind::Limit);
  }
  EXPECT_EQ(context.liveObjects(), 0U);
}

TEST(Relation, KeepsTheCallersIds) {
  const Context context;
  int tag = 0;
  isl_map *given = isl_map_read_from_str(context.raw(), "[n] -> { S[i] -> S[i + n] }");
  given = isl_map_set_dim_id(given, isl_dim_param, 0, isl_id_alloc(context.raw(), "n", &tag));
  given = isl_map_set_tuple_id(given, isl_dim_in, isl_id_alloc(context.raw(), "S", &tag));
  const Relation same = *Relation::parse("[n] -> { S[i] -> S[i] }", context);
  isl_map *back = Relation::fromIsl(given)->then(same)->toIsl();
  EXPECT_EQ(isl_map_is_equal(given, back), isl_bool_true);
  isl_map_free(given);
  isl_map_free(back);
}

} // namespace
} // namespace polydom
