/// The audit must reject each kind of wrong answer, and leave right ones as they are.
#include "presburger/Audit.h"

#include "presburger/Algebra.h"
#include "presburger/Convert.h"
#include "presburger/coalesce/Reduce.h"
#include "presburger/project/Eliminate.h"
#include "presburger/solve/Decide.h"

#include <gmock/gmock.h>

namespace polydom::presburger {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Bounds over x and y. Only y has a range, of 8 bits.
struct Plane {
  explicit Plane(bool audit) : budget(contextWith(audit)) {}
  static Context contextWith(bool audit) {
    Context context;
    context.setLimits({.audit = audit});
    return context;
  }
  Union set(const std::string &text) {
    return readSet(table, *Set::parse("{ [x, y] : " + text + " }", budget.context()), {}, std::array{x, y});
  }
  Disjunct disjunct(const std::string &text) { return set(text).at(0); }
  Bound bound(const std::string &text) { return disjunct(text).bounds().front(); }

  Budget budget;
  Table table{budget};
  std::array<Var, 2> vars{table.addVariable(), table.addVariable({-128, 127})};
  Affine x = table.variable(vars[0]), y = table.variable(vars[1]);
};

class Audits : public testing::Test, public Plane {
public:
  Audits() : Plane(true) {}
  Audit audit{table};
};

TEST_F(Audits, NameTheQuestionAndBothAnswers) {
  EXPECT_THAT([&] { audit.isEmpty(disjunct("x = 7"), true); },
              ThrowsMessage<std::logic_error>(
                  AllOf(HasSubstr("audit of isEmpty"), HasSubstr("by isl's it does not"), HasSubstr("7"))));
}

TEST_F(Audits, RejectWrongRows) {
  EXPECT_NO_THROW(audit.bound(table.scale(x, 2), {.lo = 3}, bound("x >= 2")));
  EXPECT_THROW(audit.bound(table.scale(x, 2), {.lo = 3}, bound("x >= 1")), std::logic_error);
  EXPECT_NO_THROW(audit.bound(y, {.hi = 127}, {}));
  EXPECT_THROW(audit.bound(y, {.hi = 126}, {}), std::logic_error);
  EXPECT_THROW(audit.floorDiv(x, 3, table.floorDiv({x.form, 1}, 3)), std::logic_error);
  EXPECT_THROW(audit.substitute(table.floorDiv(x, 2), 0, {x.form, 1}, table.floorDiv(x, 2)),
               std::logic_error);
  EXPECT_THROW(audit.add(bound("x >= 1"), bound("x <= 1"), {x.form, {1, 0}}), std::logic_error);
}

TEST_F(Audits, RejectWrongDecisions) {
  const Disjunct thin = disjunct("3x >= y + 1 and 3x <= y + 2 and y mod 3 = 0"),
                 wide = disjunct("0 <= x <= y");
  EXPECT_NO_THROW(audit.feasible(thin, true));
  EXPECT_THROW(audit.feasible(wide, false), std::logic_error);
  EXPECT_THROW(audit.inhabited(thin, true), std::logic_error);
  EXPECT_THROW(audit.isEmpty(thin, false), std::logic_error);
  EXPECT_THROW(audit.admits(wide, bound("x >= 127"), false), std::logic_error);
  EXPECT_THROW(audit.meets(wide, disjunct("x >= 127"), false), std::logic_error);
  EXPECT_THROW(audit.implies(wide.bounds(), bound("x <= 126"), true), std::logic_error);
  EXPECT_THROW(audit.range(wide, x.form, {0, 126}), std::logic_error);
  EXPECT_THROW(audit.isSubset({wide}, set("x < y or x mod 2 = 0"), true), std::logic_error);
  EXPECT_THROW(audit.isSubset({wide}, set("x mod 2 = 1 or x mod 2 = 0"), false), std::logic_error);
}

TEST_F(Audits, RejectSetsThatLoseOrGainAPoint) {
  const Union digits = set("0 <= x <= 9"), high = set("x >= 5");
  const auto checks = {
      std::function([&](const Union &answer) { audit.intersect(digits, set("x <= 4"), answer); }),
      std::function([&](const Union &answer) { audit.subtract(digits, high, answer); }),
      std::function([&](const Union &answer) { audit.substitute(digits, 0, table.scale(x, 2), answer); }),
      std::function([&](const Union &answer) {
        audit.eliminate(set("x >= 0 and 27x <= y"), std::span(vars).last(1), answer);
      }),
      std::function(
          [&](const Union &answer) { audit.keepsPoints("test", set("x <= 4"), answer, set("x >= 0")); })};
  for (const auto &check : checks) {
    EXPECT_NO_THROW(check(set("0 <= x <= 4")));
    EXPECT_THROW(check(set("0 <= x <= 4 and x != 2")), std::logic_error);
    EXPECT_THROW(check(set("0 <= x <= 5")), std::logic_error);
  }
}

TEST_F(Audits, RejectAPointThatIsNotTheSmallest) {
  const Union ring = set("x + y >= 3 or x + y <= -3");
  using Values = std::vector<Int>;
  EXPECT_NO_THROW(audit.smallestPoint(ring, vars, {}, Values{0, 3}));
  for (const Values &wrong : {Values{0, 2}, Values{0, 4}, Values{0, -3}, Values{1, 2}})
    EXPECT_THROW(audit.smallestPoint(ring, vars, {}, wrong), std::logic_error);
  EXPECT_THROW(audit.smallestPoint(ring, vars, {}, std::nullopt), std::logic_error);
  EXPECT_THROW(audit.smallestPoint(ring, {}, std::span(vars).last(1), Values{-127}), std::logic_error);
}

TEST(Audit, RejectsASimplificationThatGainsAPoint) {
  const Set set = *Set::parse("[n] -> { [a] : 0 <= a <= 1 or a = n }"),
            result = *Set::parse("{ [a] : 0 <= a <= 2 }");
  const Set context = *Set::parse("[n] -> { : n = 2 }");
  EXPECT_NO_THROW(auditSimplified(set, &context, result));
  EXPECT_THROW(auditSimplified(set, nullptr, result), std::logic_error);
}

TEST(Audit, ChangesNeitherResultsNorWork) {
  const auto run = [](bool audit) {
    Plane plane(audit);
    const std::uint64_t before = auditCounts().audited;
    Union set = subtract(plane.table, plane.set("0 <= 3x <= y"), plane.set("x + y = 9 or y mod 4 = 1"));
    set = eliminate(plane.table, set, std::span(plane.vars).first(1));
    coalesce(plane.table, set, Effort::Utmost);
    EXPECT_FALSE(isEmpty(plane.table, set));
    EXPECT_EQ(auditCounts().audited > before, audit);
    return std::pair(SetWriter(plane.table, {}, {}).write(set, plane.vars).str(), plane.budget.spent());
  };
  EXPECT_EQ(run(true), run(false));
}

/// isl counts the points of a set that is marked as disjoint part by part. Parts that isl finds empty drop
/// out of a union, and must not leave that mark behind.
TEST(SetWriter, NeverMarksOverlappingPiecesAsDisjoint) {
  Plane plane(false);
  const Disjunct empty = plane.disjunct("x >= 1 and y >= 1 and x + y <= 5");
  for (unsigned size = 1; size <= 7; ++size)
    for (unsigned kept = 1; kept < 1U << size; ++kept) {
      Union set;
      std::size_t points = 0;
      for (unsigned k = 0; k < size; ++k) {
        const bool keeps = (kept >> k & 1U) != 0;
        Disjunct &disjunct = set.emplace_back(keeps ? Disjunct() : empty);
        ASSERT_TRUE(disjunct.add(plane.table.bound(plane.x, keeps ? Interval{0, k} : Interval{4, 4})) &&
                    disjunct.add(plane.table.bound(plane.y, {4, 4})));
        points = keeps ? k + 1 : points;
      }
      ASSERT_EQ(SetWriter(plane.table, {}, {}).write(set, plane.vars).points()->size(), points);
    }
}

} // namespace
} // namespace polydom::presburger
