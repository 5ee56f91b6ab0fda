#include "polydom/domains/Domains.h"
#include "polydom/program/Builder.h"

#include <gtest/gtest.h>

#include <functional>

namespace polydom {
namespace {

/// Compares within -100 <= n, m <= 100, which is inside every type's range.
::testing::AssertionResult isSet(const Set &set, const std::string &expected) {
  const Set near = *Set::parse("[n, m] -> { : -100 <= n, m <= 100 }");
  if (*set.intersect(near) == *Set::parse("[n, m] -> " + expected)->intersect(near))
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << set << " is not " << expected;
}

Set excludedAs(const Domains &domains, Reason reason) {
  Set all;
  for (const Exclusion &exclusion : domains.excluded)
    if (exclusion.reason == reason)
      all = *all.unite(exclusion.set);
  return all;
}

TEST(Domains, FollowEachSupportedCondition) {
  using Condition = std::function<Expr(ProgramBuilder &, const Expr &, const Expr &)>;
  const std::vector<std::pair<Condition, std::string>> cases{
      {[](auto &, auto &i, auto &m) { return 2 * i - 3 != m; }, "2i - 3 != m"},
      {[](auto &, auto &i, auto &m) { return (m - i) % 3 == -1; }, "i > m and (i - m) mod 3 = 1"},
      {[](auto &, auto &i, auto &m) { return (m - i) / -4 == 0; }, "-3 <= m - i <= 3"},
      {[](auto &, auto &i, auto &m) { return m >> 2 == i; }, "4i <= m <= 4i + 3"},
      {[](auto &, auto &i, auto &) { return (i & 12) == 4; }, "4 <= i mod 16 <= 7"},
      {[](auto &, auto &i, auto &m) { return (i ^ -1) == m; }, "i = -m - 1"},
      {[](auto &b, auto &i, auto &m) { return b.apply(Op::Or, {i << 1, 1}, {.disjoint = true}) == m; },
       "2i + 1 = m"},
      {[](auto &b, auto &i, auto &m) { return i < b.max(b.min(m, 9), 2); }, "i < 2 or (i < m and i < 9)"},
      {[](auto &b, auto &i, auto &m) { return b.apply(Op::Abs, {m - i}, {.nsw = true}) < 2; },
       "-1 <= m - i <= 1"},
      {[](auto &b, auto &i, auto &m) { return b.compare(Predicate::Ult, m, i); }, "0 <= m < i"},
      {[](auto &b, auto &i, auto &m) { return b.select(m > 0, i, 4 - i) == 1; },
       "(m > 0 and i = 1) or (m <= 0 and i = 3)"},
      {[](auto &b, auto &i, auto &m) { return b.trunc(i, 1) ^ (m < 0); },
       "(m < 0 and i mod 2 = 0) or (m >= 0 and i mod 2 = 1)"},
      {[](auto &b, auto &i, auto &m) { return b.apply(Op::Freeze, {i + 1}) == m; }, "i + 1 = m"},
  };
  for (const auto &[condition, expected] : cases) {
    ProgramBuilder b;
    const Expr n = b.parameter("n"), m = b.parameter("m");
    const CountedLoop i = b.countedLoop(b.block("entry"), "i", {.bound = n});
    const Conditional test = b.conditional(i.body, "if", condition(b, i.index, m));
    const Result<Domains> domains = buildDomains(b.finish());
    ASSERT_TRUE(domains) << domains.error();
    EXPECT_TRUE(domains->find(test.then)->exact) << expected;
    EXPECT_TRUE(isSet(domains->find(test.then)->domain, "{ [i] : 0 <= i < n and (" + expected + ") }"));
    EXPECT_TRUE(isSet(excludedAs(*domains, Reason::Wraps), "{ : false }")) << expected;
  }
}

TEST(Domains, CountIterationsAndFollowValuesAfterALoop) {
  ProgramBuilder b("tail", unbounded);
  const Expr n = b.parameter("n");
  const CountedLoop i = b.countedLoop(b.block("entry"), "i", {.bound = n - 3, .step = 4});
  const CountedLoop j = b.countedLoop(i.after, "j", {.start = i.index, .bound = n});
  const Domains domains = *buildDomains(b.finish());
  EXPECT_TRUE(isSet(domains.find(i.header)->domain, "{ [i] : i = 0 or 0 <= 4i <= n }"));
  EXPECT_TRUE(isSet(domains.find(j.body)->domain, "{ [j] : n >= 0 and 0 <= j < n mod 4 }"));
  EXPECT_TRUE(domains.excluded.empty());
}

TEST(Domains, AreExactAgainWherePathsJoin) {
  ProgramBuilder b;
  const CountedLoop i = b.countedLoop(b.block("entry"), "i", {.bound = b.parameter("n")});
  const Conditional data = b.conditional(i.body, "if", i.index > 2 && b.opaque(i.body, "x") > 0);
  const Domains domains = *buildDomains(b.finish());
  EXPECT_FALSE(domains.find(data.then)->exact);
  EXPECT_TRUE(isSet(domains.find(data.then)->domain, "{ [i] : 2 < i < n }"));
  EXPECT_TRUE(domains.find(data.after)->exact);
  EXPECT_TRUE(isSet(domains.find(data.after)->domain, "{ [i] : 0 <= i < n }"));
}

TEST(Domains, MakeAParameterOfAProduct) {
  ProgramBuilder b;
  const Expr n = b.parameter("n"), m = b.parameter("m");
  const CountedLoop i =
      b.countedLoop(b.block("entry"), "i", {.bound = b.named("n.m", b.mul(n, m, Wrap::Wraps))});
  const Domains domains = *buildDomains(b.finish());
  ASSERT_EQ(domains.parameters.size(), 3U);
  EXPECT_EQ(domains.find(i.body)->domain, *Set::parse("[n_m] -> { [i] : 0 <= i < n_m }"));
}

TEST(Domains, TellTheThreeExclusionsApart) {
  ProgramBuilder b("three", 8);
  const Expr n = b.parameter("n"), m = b.parameter("m");
  const CountedLoop i = b.countedLoop(b.block("entry"), "i",
                                      {.bound = n, .step = 2, .test = Predicate::Ne, .wrap = Wrap::Wraps});
  b.conditional(i.after, "if", m + 50 > 0);
  const Program program = b.finish();
  const Domains integers = *buildDomains(program), machine = *buildDomains(program, {.exact = true});
  EXPECT_TRUE(isSet(excludedAs(integers, Reason::Undefined), "{ : m >= 78 }"));
  EXPECT_TRUE(isSet(excludedAs(integers, Reason::Infinite), "{ : n < 0 or n mod 2 = 1 }"));
  EXPECT_TRUE(isSet(excludedAs(integers, Reason::Wraps), "{ : n < 0 or n mod 2 = 1 }"));
  EXPECT_TRUE(isSet(excludedAs(machine, Reason::Infinite), "{ : n mod 2 = 1 }"));
  EXPECT_TRUE(isSet(excludedAs(machine, Reason::Wraps), "{ : false }"));
}

TEST(Domains, ModelWrapsAtEveryWidth) {
  for (const unsigned bits : {3U, 16U, 32U, 64U, 128U}) {
    ProgramBuilder b("thirds", bits);
    const Expr n = b.parameter("n");
    const CountedLoop i = b.countedLoop(b.block("entry"), "i",
                                        {.bound = n, .step = 3, .test = Predicate::Ne, .wrap = Wrap::Wraps});
    const Domains domains = *buildDomains(b.finish(), {.exact = true});
    EXPECT_TRUE(domains.excluded.empty());
    const Integer modulus = Integer(1) << bits, last = ((bits % 2 == 0 ? 2 : 1) * modulus + 1) / 3;
    EXPECT_TRUE(*domains.find(i.header)->domain.contains({{"n", 1}}, {last}));
    EXPECT_FALSE(*domains.find(i.header)->domain.contains({{"n", 1}}, {last + 1}));
  }
}

TEST(Domains, StayExactAndSmallUnderManyIndependentTests) {
  ProgramBuilder b("many", 8);
  Expr all = b.parameter("p0") != 1;
  ParameterValues values{{"p0", -128}};
  for (int k = 1; k < 24; ++k) {
    const Expr p = b.parameter("p" + std::to_string(k));
    all = all && (k % 2 == 0 ? p != 1 : p < 0 || p > 5);
    values["p" + std::to_string(k)] = k % 3 == 0 ? -128 : 127;
  }
  const Conditional test = b.conditional(b.block("entry"), "if", all);
  const BlockDomain then = *buildDomains(b.finish())->find(test.then);
  EXPECT_TRUE(then.exact);
  EXPECT_EQ(then.domain.disjuncts(), 1U);
  for (int number = -1; number <= 6; ++number)
    for (const char *name : {"p21", "p22"}) {
      ParameterValues changed = values;
      changed[name] = number;
      EXPECT_EQ(*then.domain.contains(changed), name[2] == '1' ? number < 0 || number > 5 : number != 1);
    }
}

TEST(Domains, UseKnownFacts) {
  ProgramBuilder b;
  const CountedLoop i =
      b.countedLoop(b.block("entry"), "i", {.bound = b.parameter("n"), .test = Predicate::Ne});
  const Program program = b.finish();
  EXPECT_FALSE(buildDomains(program)->excluded.empty());
  const Domains domains = *buildDomains(program, {.known = *Set::parse("[n] -> { : n >= 0 }")});
  EXPECT_TRUE(domains.excluded.empty());
  EXPECT_TRUE(isSet(domains.find(i.body)->domain, "{ [i] : 0 <= i < n }"));
  EXPECT_FALSE(buildDomains(program, {.known = *Set::parse("[k] -> { : k >= 0 }")}));
}

TEST(Domains, StopAtTheBudgetAndLeaveTheContextUsable) {
  ProgramBuilder b;
  Block at = b.block("entry");
  const Expr n = b.parameter("n");
  for (int k = 0; k < 20; ++k)
    at = b.countedLoop(at, "i" + std::to_string(k), {.start = k, .bound = n}).after;
  const Program program = b.finish();
  Context context;
  context.setLimits({.work = 100});
  const Result<Domains> stopped = buildDomains(program, {.context = context});
  ASSERT_FALSE(stopped);
  EXPECT_EQ(stopped.error().kind, Error::Kind::Limit);
  context.setLimits({});
  EXPECT_TRUE(buildDomains(program, {.context = context}));
}

} // namespace
} // namespace polydom
