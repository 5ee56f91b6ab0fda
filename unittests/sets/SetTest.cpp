#include "polydom/sets/Set.h"

#include "sets/Isl.h"
#include "support/Budget.h"

#include <gtest/gtest.h>
#include <isl/id.h>
#include <isl/options.h>
#include <isl/set.h>

#include <thread>

namespace polydom {
namespace {

Set parsed(std::string_view text, const Context &context = Context::ofThisThread()) {
  const Result<Set> set = Set::parse(text, context);
  EXPECT_TRUE(set) << text << ": " << set;
  return set ? *set : Set();
}

TEST(Set, AlgebraIgnoresTupleNamesAndParameterOrder) {
  const Set a = parsed("[n, m] -> { S[i] : 0 <= i < n }"), b = parsed("[m] -> { T[j] : j >= m }");
  EXPECT_EQ(*a.intersect(b), parsed("[m, n] -> { [i] : 0 <= i < n and i >= m }"));
  EXPECT_EQ(*a.unite(b), parsed("[m, n] -> { [i] : 0 <= i < n or i >= m }"));
  EXPECT_EQ(*a.subtract(b), parsed("[m, n] -> { [i] : 0 <= i < n and i < m }"));
  EXPECT_EQ(*a.complement(), parsed("[n] -> { [i] : i < 0 or i >= n }"));
  EXPECT_EQ(*a.parameterValues(), parsed("[n] -> { : n > 0 }"));
  EXPECT_EQ(*a.projectOut(0, 1), parsed("[n] -> { : n > 0 }"));
  EXPECT_EQ(*a.subtract(parsed("[n] -> { : n > 1 }")), parsed("[n] -> { [0] : n = 1 }"));
  EXPECT_EQ(parsed("[n] -> { [i] : n > 0 and i > n }").gist(parsed("[n] -> { : n > 5 }"))->constraints(), 1U);
  EXPECT_NE(a, b);
  EXPECT_TRUE(*a.intersect(b)->isSubset(b));
  EXPECT_FALSE(*a.isSubset(b));
  EXPECT_FALSE(*a.isUniverse());
  EXPECT_TRUE(*a.unite(*a.complement())->isUniverse());
  EXPECT_TRUE(*parsed("{ [i] : exists a : 1 <= 4a - 4i <= 3 }").isEmpty());
}

TEST(Set, ResultsKeepTheNamesOfTheSetAsked) {
  const Set a = parsed("[n] -> { S[A[row] -> [column]] : 0 <= row, column < n }"),
            b = parsed("[m] -> { [i, j] : i = m }"), values = parsed("[n] -> { : n > 2 }");
  for (const Result<Set> &result :
       {a.intersect(b), a.subtract(b), a.unite(b), b.unite(a), a.gist(b), a.complement(), a.coalesce(),
        values.intersect(a), a.gist(values), a.in(Context()), a.fixParameters({{"n", 2}}),
        a.renameParameters(std::vector<std::string>{"k"})})
    EXPECT_NE(result->str().find("{ S[A[row] -> [column]]"), std::string::npos) << result;
  EXPECT_EQ(a.projectOut(0, 1)->dimensionNames(), std::vector<std::string>{"column"});
  EXPECT_EQ(parsed("{ S[i] }").unite(parsed("{ T[i] }"))->str(), "{ [i0] }");
}

TEST(Set, ResultsGoBackIntoTheSpaceOfTheCallersIds) {
  const Context context;
  int pointee = 0;
  isl_set *raw = isl_set_read_from_str(context.raw(), "[n] -> { [i] : 0 <= i < n }");
  raw = isl_set_set_dim_id(raw, isl_dim_param, 0, isl_id_alloc(context.raw(), "n", &pointee));
  const Owned<isl_set> theirs(isl_set_set_tuple_id(raw, isl_id_alloc(context.raw(), "for.body", &pointee)));
  const Set set = *Set::fromIsl(theirs.get());
  const Owned<isl_set> back(set.intersect(parsed("[m, n] -> { : n > 0 }", context))->toIsl());
  EXPECT_EQ(isl_set_is_equal(back.get(), theirs.get()), isl_bool_true);
  EXPECT_EQ(set.in(Context())->tupleName(), "for.body");
  EXPECT_EQ(set.str(), "[n] -> { for_body[i] : 0 <= i < n }");
}

TEST(Set, CopiesIntoAnotherContextWhatTextCouldNotHold) {
  const Set set = *parsed("[n] -> { [i] : i = n }").fixParameters({{"n", Integer(1) << 5000}});
  EXPECT_EQ(*set.in(Context())->points(), *set.points());
}

TEST(Result, TheValueOfAnErrorThrowsItsMessage) {
  try {
    ADD_FAILURE() << *Set::parse("{ [i] : i < n }");
  } catch (const std::bad_variant_access &thrown) {
    EXPECT_NE(std::string_view(thrown.what()).find("column 13: 'n' is not declared"), std::string_view::npos);
  }
}

TEST(Set, MisuseIsAnError) {
  const Set line = parsed("[n] -> { [i] : i >= n }"), plane = parsed("{ [i, j] }");
  EXPECT_EQ(line.unite(plane).error().message, "the sets have 1 and 2 dimensions");
  EXPECT_EQ(line.isEqual(*line.in(Context())).error().message, "the sets belong to different contexts");
  EXPECT_EQ(line.points().error().message, "the parameter 'n' has no value");
  EXPECT_EQ(line.points({{"n", 0}}).error().message, "the set has infinitely many points");
  EXPECT_EQ(parsed("{ [i] : 0 < i < 99 }").points({}, 9).error().message, "the set has more than 9 points");
  EXPECT_FALSE(line.projectOut(1, 1));
  EXPECT_FALSE(line.contains({{"n", 0}}, {1, 2}).ok());
  EXPECT_FALSE(line.renameParameters(std::vector<std::string>{""}));
  EXPECT_FALSE(Set::fromIsl(nullptr));
}

TEST(Set, DefaultIsEmpty) {
  EXPECT_EQ(Set().str(), "{ : false }");
  EXPECT_TRUE(*Set().isEmpty());
  const Set other = parsed("[n] -> { : n > 0 }", Context());
  EXPECT_EQ(*Set().unite(other), other);
}

TEST(Set, ParametersAndPoints) {
  const Set set = parsed("[n, m] -> { [i, j] : 0 <= i < n and i <= j < m and j mod 2 = 0 }");
  EXPECT_EQ(*set.points({{"n", 2}, {"m", 3}}), (std::vector<Point>{{0, 0}, {0, 2}, {1, 2}}));
  EXPECT_EQ(set.fixParameters({{"n", 1}, {"other", 7}})->parameters(), std::vector<std::string>{"m"});
  EXPECT_TRUE(*set.contains({{"n", Integer(1) << 70}, {"m", 9}}, {3, 8}));
  EXPECT_FALSE(*set.contains({{"n", 9}, {"m", 9}}, {3, 7}));
  EXPECT_EQ(*parsed("[a, b] -> { : a < b }").renameParameters(std::vector<std::string>{"b", "a"}),
            parsed("[a, b] -> { : b < a }"));
  EXPECT_EQ(parsed("[n] -> { : n > 0 }").points({{"n", 1}})->size(), 1U);
  EXPECT_EQ(parsed("[n] -> { : n > 0 }").points({{"n", 0}})->size(), 0U);
}

TEST(Set, CoalesceNeverAddsPoints) {
  const Set strided = parsed("{ [a] : 0 <= a <= 1 or (0 <= a <= 5 and a mod 4 = 0) }");
  EXPECT_EQ(*strided.coalesce()->points(), (std::vector<Point>{{0}, {1}, {4}}));
  EXPECT_EQ(parsed("{ [a] : 0 <= a <= 1 or 2 <= a <= 5 }").coalesce()->disjuncts(), 1U);
}

TEST(Set, MakesNamesReadable) {
  std::vector<std::string> names{"a.b", "min", "0", "a_b", "", "FLOOR", "n", "n", "n_1", "größe"};
  makeReadable(names);
  EXPECT_EQ(names, (std::vector<std::string>{"a_b_1", "min_", "p0", "a_b", "p", "FLOOR_", "n", "n_2", "n_1",
                                             "gr____e"}));
}

TEST(Context, LeavesTheCallersIslAsItWas) {
  isl_ctx *ctx = isl_ctx_alloc();
  isl_options_set_on_error(ctx, ISL_ON_ERROR_ABORT);
  {
    const Context context = Context::borrow(ctx);
    isl_set *theirs = isl_set_read_from_str(ctx, "[n] -> { S[i] : exists a : i <= 3a <= n and 5a >= i }");
    theirs = isl_set_set_dim_id(theirs, isl_dim_param, 0, isl_id_alloc(ctx, "n", &theirs));
    {
      const Result<Set> set = Set::fromIsl(theirs);
      EXPECT_EQ(*set, parsed(set->str(), context));
      EXPECT_FALSE(Set::parse("{ [i] : i < j }", context));
      isl_set *back = set->toIsl();
      EXPECT_EQ(isl_set_is_equal(back, theirs), isl_bool_true);
      isl_set_free(back);
    }
    EXPECT_GT(context.liveObjects(), 0U);
    isl_set_free(theirs);
    EXPECT_EQ(context.liveObjects(), 0U);
  }
  EXPECT_EQ(isl_options_get_on_error(ctx), ISL_ON_ERROR_ABORT);
  EXPECT_EQ(isl_ctx_get_max_operations(ctx), 0U);
  EXPECT_EQ(isl_ctx_last_error(ctx), isl_error_none);
  isl_ctx_free(ctx);
}

TEST(Context, AWrappedSetHasTheLimitsOfItsIslCtx) {
  Context context;
  const Owned<isl_set> raw(isl_set_read_from_str(context.raw(), "{ [i] : i > 0 }"));
  context.setLimits({.work = 7});
  const Set set = *Set::fromIsl(raw.get());
  EXPECT_EQ(set.context(), context);
  EXPECT_EQ(set.complement().error().message, "the work budget of 7 steps ran out");
  EXPECT_EQ(set.gist(set).error().kind, Error::Kind::Limit);
}

TEST(Context, NamesAnIslThatItCannotWorkWith) {
  EXPECT_FALSE(checkIslVersion("isl-0.25-GMP\n"));
  EXPECT_NE(checkIslVersion("isl-0.25-193-g8621c60c-IMath-32\n")
                .value_or(Error())
                .message.find("IMath-32. libLLVM"),
            std::string::npos);
}

TEST(Context, OutlivesItsThreadWhileASetNeedsIt) {
  Set set;
  std::thread([&] { set = parsed("{ [i] : 0 <= i < 3 }"); }).join();
  EXPECT_EQ(set.points()->size(), 3U);
  EXPECT_EQ(*set.in(Context::ofThisThread()), parsed("{ [i] : 0 <= i <= 2 }"));
}

TEST(Budget, ShortQuestionsInARowReachTheClock) {
  Context context;
  context.setLimits({.work = ~std::uint64_t{0}, .timeout = std::chrono::milliseconds(1)});
  const Budget outer(context);
  const auto askOften = [&] {
    for (int question = 0; question < 100'000'000; ++question)
      Budget{context}.spend(100);
  };
  EXPECT_THROW(askOften(), Abandoned);
}

TEST(Budget, EitherLimitStopsIslAndLeavesTheContextUsable) {
  using namespace std::chrono_literals;
  for (const auto &[limits, message] :
       {std::pair(Limits{.work = 50'000, .timeout = 0ms}, "the work budget of 50000 steps ran out"),
        std::pair(Limits{.work = ~std::uint64_t{0}, .timeout = 30ms}, "the time limit of 30 ms ran out")}) {
    Context context;
    {
      const Set endless = parsed("{ [i, j] : 0 <= i <= 10^12 and 0 <= j <= i }", context);
      context.setLimits(limits);
      const auto points = endless.points({}, ~std::size_t{0});
      ASSERT_FALSE(points);
      EXPECT_EQ(points.error().message, message);
      EXPECT_EQ(points.error().kind, Error::Kind::Limit);
      context.setLimits({});
      EXPECT_FALSE(*endless.isEmpty());
    }
    EXPECT_EQ(context.liveObjects(), 0U);
  }
}

TEST(Budget, AnInnerOneSpendsFromTheOuterOne) {
  Context context;
  context.setLimits({.work = 100});
  Budget outer(context);
  outer.spend(60);
  {
    Budget attempt(context, 10);
    EXPECT_THROW(attempt.spend(11), Abandoned);
  }
  EXPECT_EQ(outer.spent(), 71U);
  Budget inner(context);
  inner.spend(29);
  EXPECT_THROW(inner.spend(1), Abandoned);
}

TEST(Budget, NamesTheUsersLimitAndNotAShare) {
  Context context;
  context.setLimits({.work = 100});
  const auto spend = [&](std::uint64_t share, std::uint64_t work) {
    return orError([&] {
             Budget(context, share).spend(work);
             return 0;
           })
        .error()
        .message;
  };
  EXPECT_EQ(spend(10, 11), "this step's share of the work budget of 100 steps ran out");
  Budget outer(context);
  outer.spend(60);
  EXPECT_EQ(spend(90, 41), "the work budget of 100 steps ran out");
}

TEST(Budget, TheClockStopsWorkOnRows) {
  Context context;
  context.setLimits({.work = ~std::uint64_t{0}, .timeout = std::chrono::milliseconds(5)});
  Budget budget(context);
  EXPECT_THROW(while (true) budget.spend(1), Abandoned);
}

} // namespace
} // namespace polydom
