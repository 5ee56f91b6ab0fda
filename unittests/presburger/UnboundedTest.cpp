/// Holds the engine against isl, through the audit, where no enumeration reaches: on unbounded sets, and on
/// tables so wide that variables share the bits of Directions (32 apart) and of Form::mask (64 apart).
#include "World.h"
#include "presburger/Algebra.h"
#include "presburger/Audit.h"
#include "presburger/coalesce/Minimize.h"
#include "presburger/coalesce/Reduce.h"
#include "presburger/project/Eliminate.h"
#include "presburger/solve/Decide.h"
#include "presburger/solve/Solver.h"

#include <algorithm>

namespace polydom::presburger {
namespace {

/// Random bounds over four variables that stand `spacing` apart, with ranges of every kind.
class OpenWorld {
public:
  OpenWorld(const Context &context, unsigned seed, unsigned spacing) : budget(context), random(seed) {
    const Int word = Int::powerOfTwo(31), wide = Int::powerOfTwo(63);
    const std::array<Interval, 7> ranges{
        {{}, {}, {.lo = 0}, {.hi = 5}, {-8, 7}, {-word, word - 1}, {-wide, wide - 1}}};
    const Var first = pick(0, 2);
    while (table.variableCount() <= first + (3 * spacing))
      table.addVariable(ranges[pick(0, 6)]);
    for (Var k = 0; k < 4; ++k)
      vars.push_back(first + (k * spacing));
    std::ranges::shuffle(vars, random);
    // Quotients come next, and then share their bits with those variables too.
    while ((table.variableCount() - first) % spacing != 0)
      table.addVariable();
  }

  int pick(int lo, int hi) { return std::uniform_int_distribution(lo, hi)(random); }

  Affine affine() {
    Affine sum{nullptr, pick(-4, 4)};
    for (int terms = pick(1, 3); terms > 0; --terms)
      sum = table.add(sum, table.variable(vars[pick(0, 3)]),
                      pick(0, 3) == 0 ? pick(-3, 3) : (2 * pick(0, 1)) - 1);
    if (pick(0, 7) != 0)
      return sum;
    const Int divisor = pick(2, 4);
    return pick(0, 1) == 0 ? table.floorDiv(sum, divisor)
                           : table.add(sum, table.floorDiv(sum, divisor), -divisor);
  }

  Bound bound() {
    const Int end = pick(0, 15) == 0 ? (Int::powerOfTwo(31) - pick(0, 2)) * pick(-1, 1) : 0;
    const std::array<Interval, 4> shapes{{{.lo = end}, {.hi = end}, {end, end}, {end, end + 2}}};
    return table.bound(affine(), shapes[pick(0, 9) % 4 % pick(2, 4)]);
  }

  Disjunct disjunct() {
    Disjunct result;
    for (int count = pick(1, 4); count > 0; --count)
      if (Disjunct next = result; next.add(bound()))
        result = std::move(next);
    return result;
  }

  Union set(int most) {
    Union result(pick(1, most));
    std::ranges::generate(result, [&] { return disjunct(); });
    return result;
  }

  Budget budget;
  Table table{budget};
  std::vector<Var> vars;

private:
  std::mt19937 random;
};

/// The audit throws at a wrong answer. It must have been asked, and isl must have answered nearly always.
void expectIslToAgree(int usualSeeds, void (*questions)(OpenWorld &)) {
  Context context;
  context.setLimits({.audit = true});
  const AuditCounts before = auditCounts();
  const int seeds = seedCount(usualSeeds);
  for (int seed = 0; seed < seeds; ++seed) {
    OpenWorld world(context, seed, std::array{1U, 32U, 64U}[seed % 3]);
    try {
      questions(world);
    } catch (const std::logic_error &disagreement) {
      FAIL() << "seed " << seed << ": " << disagreement.what();
    }
  }
  const std::uint64_t audited = auditCounts().audited - before.audited;
  EXPECT_GT(audited, static_cast<std::uint64_t>(seeds));
  EXPECT_LT((auditCounts().unaudited - before.unaudited) * 100, audited);
}

TEST(Unbounded, SolverErrsOnlyOnItsOwnSide) {
  expectIslToAgree(300, [](OpenWorld &world) {
    const Disjunct disjunct = world.disjunct();
    Solver solver(world.table, disjunct);
    for (int question = 0; question < 3; ++question) {
      const Bound bound = world.bound();
      solver.admits(bound);
      solver.implies(bound);
      solver.range(bound.form);
    }
    EXPECT_TRUE(!solver.inhabited() || solver.feasible());
  });
}

TEST(Unbounded, AlgebraIsExact) {
  expectIslToAgree(150, [](OpenWorld &world) {
    const Union a = world.set(2), b = world.set(2);
    EXPECT_EQ(isEmpty(world.table, subtract(world.table, a, b)), isSubset(world.table, a, b));
    EXPECT_TRUE(isSubset(world.table, intersect(world.table, a, b), a));
    substitute(world.table, a, world.vars[0], world.affine());
  });
}

TEST(Unbounded, ProjectionIsExact) {
  expectIslToAgree(150, [](OpenWorld &world) {
    const Union set = world.set(2);
    const Union shadow = eliminate(world.table, set, std::span(world.vars).first(world.pick(1, 3)));
    EXPECT_TRUE(isSubset(world.table, set, shadow));
  });
}

TEST(Unbounded, SmallerFormsKeepThePoints) {
  expectIslToAgree(150, [](OpenWorld &world) {
    const Union a = world.set(2), cut = world.set(1),
                context = world.pick(0, 1) == 0 ? world.set(2) : Union(1);
    Union parts = subtract(world.table, a, cut);
    std::ranges::move(intersect(world.table, a, cut), std::back_inserter(parts));
    Union merged = parts;
    coalesce(world.table, merged, Effort::Full, context.front());
    EXPECT_LE(merged.size(), parts.size());
    minimize(world.table, parts, context);
  });
}

TEST(Unbounded, TheSmallestPointIsTheSmallest) {
  expectIslToAgree(150, [](OpenWorld &world) {
    const Union set = world.set(3);
    EXPECT_EQ(smallestPoint(world.table, set, world.vars).has_value(), !isEmpty(world.table, set));
  });
}

TEST(Unbounded, VariablesThatShareABitAreToldApart) {
  expectIslToAgree(150, [](OpenWorld &world) {
    const Affine value = world.table.floorDiv(world.affine(), 3);
    std::vector<Var> used;
    world.table.collectFree(value.form, used);
    for (const Var var : world.vars)
      EXPECT_EQ(world.table.dependsOn(value.form, var), std::ranges::count(used, var) == 1);
    world.table.substitute(value, world.vars[0], world.affine());
  });
}

/// x0 < x1 < ... < xn, in one disjunct with more variables and more bounds than any mask has bits.
TEST(Unbounded, ALongChainHasItsLength) {
  for (const int length : {31, 32, 33, 63, 64, 65, 70}) {
    Budget budget(Context::ofThisThread());
    Table table(budget);
    Disjunct chain;
    std::vector<Var> vars{table.addVariable()};
    const auto distance = [&](Var from, Var to) {
      return table.add(table.variable(to), table.variable(from), -1);
    };
    for (int k = 0; k < length; ++k) {
      vars.push_back(table.addVariable());
      ASSERT_TRUE(chain.add(table.bound(distance(vars[k], vars[k + 1]), {.lo = 1})));
    }
    const Affine span = distance(vars.front(), vars.back());
    Disjunct ends, tight = chain, tooTight = chain;
    ASSERT_TRUE(ends.add(table.bound(span, {.lo = length})) && tight.add(table.bound(span, {.hi = length})) &&
                tooTight.add(table.bound(span, {.hi = length - 1})));
    EXPECT_FALSE(isEmpty(table, tight)) << length;
    EXPECT_TRUE(isEmpty(table, tooTight)) << length;
    EXPECT_TRUE(eliminate(table, chain, std::span(vars).subspan(1, length - 1)) == Union{ends}) << length;
    Disjunct both = chain;
    EXPECT_TRUE(both.add(ends) && dropRedundant(table, both) && both == chain) << length;
  }
}

} // namespace
} // namespace polydom::presburger
