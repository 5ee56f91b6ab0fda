/// Holds the operations on disjuncts against the enumeration of small boxes.
#include "World.h"
#include "presburger/Algebra.h"
#include "presburger/coalesce/Reduce.h"
#include "presburger/solve/Solver.h"

#include <gtest/gtest.h>

namespace polydom::presburger {
namespace {

TEST(Int, AgreesWithGmpAroundEachChangeOfRepresentation) {
  const Int::Lease lease;
  std::vector<Integer> values;
  for (const unsigned exponent : {0, 2, 32, 63, 64, 119, 120, 121, 127, 128, 200})
    for (const int offset : {-1, 0, 1})
      for (const int sign : {-1, 1})
        values.emplace_back(((Integer(1) << exponent) + offset) * sign);
  for (const Integer &a : values) {
    const Int x(a), infinity = Int::infinity();
    ASSERT_EQ(x.toInteger(), a);
    ASSERT_TRUE(-x == Int(Integer(-a)) && x.sign() == sgn(a) && -infinity < x && x < infinity) << a;
    ASSERT_TRUE(x + infinity == infinity && x - infinity == -infinity && -infinity - x == -infinity) << a;
    for (const Integer &b : values) {
      const Int y(b);
      ASSERT_TRUE(x + y == Int(Integer(a + b)) && x - y == Int(Integer(a - b)) &&
                  x * y == Int(Integer(a * b)) && (x < y) == (a < b) && gcd(x, y) == Int(Integer(gcd(a, b))))
          << a << ", " << b;
      if (b == 0)
        continue;
      Integer quotient;
      mpz_fdiv_q(quotient.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
      ASSERT_TRUE(floorDiv(x, y) == Int(quotient) && infinity * y == floorDiv(infinity, y)) << a << ", " << b;
    }
  }
}

TEST(Table, DividesAndSubstitutesPointByPoint) {
  forEachWorld([](World &world) {
    const Affine value = world.affine();
    const Int divisor = world.pick(1, 6);
    const Affine quotient = world.table.floorDiv(value, divisor);
    const Affine moved = world.table.substitute(quotient, 0, world.table.variable(1));
    for (int point = 0; point < pointCount; ++point) {
      const Int expected = floorDiv(world.valueAt(value, point), divisor);
      ASSERT_TRUE(world.valueAt(quotient, point) == expected && world.table.range(quotient).holds(expected));
      const int diagonal = point - (point % side) + (point / side % side);
      ASSERT_TRUE(world.valueAt(moved, point) == world.valueAt(quotient, diagonal));
    }
  });
}

TEST(Solver, ErrsOnlyOnItsOwnSide) {
  forEachWorld([](World &world) {
    const Disjunct disjunct = world.disjunct();
    const PointSet inside = world.points(disjunct);
    Solver solver(world.table, disjunct);
    for (int question = 0; question < 6; ++question) {
      const Bound bound = world.bound();
      const PointSet satisfying = world.points(bound);
      EXPECT_TRUE(solver.admits(bound) || (inside & satisfying).none());
      EXPECT_TRUE(!solver.implies(bound) || (inside & ~satisfying).none());
      if (bound.form != nullptr) {
        EXPECT_TRUE((inside & ~world.points(Bound{bound.form, solver.range(bound.form)})).none());
      }
    }
    EXPECT_TRUE(inside.any() ? Solver(world.table, disjunct).feasible()
                             : !Solver(world.table, disjunct).inhabited());
  });
}

TEST(Solver, SeesThatAnOddNumberIsNotEven) {
  Budget budget(Context::ofThisThread());
  Table table(budget);
  const Affine i = table.variable(table.addVariable()), n = table.variable(table.addVariable());
  Disjunct odd;
  ASSERT_TRUE(odd.add(table.bound(table.add(i, table.floorDiv(i, 2), -2), {1, 1})));
  Solver solver(table, odd);
  EXPECT_FALSE(solver.admits(table.bound(table.add(i, n, -2), {0, 0})));
  EXPECT_TRUE(solver.admits(table.bound(table.add(i, n, -3), {0, 0})));
}

TEST(Algebra, IntersectsAndSubtractsPointByPoint) {
  forEachWorld([](World &world) {
    const Union a = world.set(3), b = world.set(3);
    EXPECT_EQ(world.points(intersect(world.table, a, b)), world.points(a) & world.points(b));
    EXPECT_EQ(world.points(subtract(world.table, a, b)), world.points(a) & ~world.points(b));
  });
}

TEST(Reduce, KeepsThePointsWithinTheContext) {
  forEachWorld([](World &world) {
    Disjunct disjunct = world.disjunct();
    const Disjunct context = world.pick(0, 1) == 0 ? world.disjunct() : Disjunct();
    const PointSet expected = world.points(disjunct) & world.points(context);
    const bool alive = reduce(world.table, disjunct, context);
    EXPECT_EQ(alive ? world.points(disjunct) & world.points(context) : PointSet(), expected);
  });
}

TEST(Coalesce, KeepsThePointsOfAFragmentedSet) {
  forEachWorld([](World &world) {
    const Union a = world.set(3), b = world.set(2);
    Union parts = subtract(world.table, a, b);
    for (Disjunct &disjunct : intersect(world.table, a, world.pick(0, 1) == 0 ? b : world.set(2)))
      parts.push_back(std::move(disjunct));
    const PointSet expected = world.points(parts);
    for (const Effort effort : {Effort::Plain, Effort::Full}) {
      Union result = parts;
      coalesce(world.table, result, effort);
      EXPECT_EQ(world.points(result), expected);
      EXPECT_LE(result.size(), parts.size());
    }
  });
}

} // namespace
} // namespace polydom::presburger
