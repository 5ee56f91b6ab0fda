/// Holds the operations on rows against the enumeration of small boxes.
#include "simplify/Algebra.h"
#include "simplify/Reduce.h"
#include "simplify/Solver.h"

#include <gtest/gtest.h>

#include <bitset>
#include <cstdlib>
#include <random>

namespace polydom::rows {
namespace {

constexpr int side = 7, dimensions = 3, pointCount = side * side * side;
using PointSet = std::bitset<pointCount>;

/// Three variables with seven values each, around an origin that may be huge, and random rows over them.
class World {
public:
  explicit World(unsigned seed) : random(seed) {
    const std::array<Int, 4> origins{-3, 0, Int::powerOfTwo(63) - 3, -Int::powerOfTwo(125)};
    origin = origins[seed % 8 < 6 ? seed % 2 : (seed % 2) + 2];
    // Where the table does not hold the box, the pieces do.
    bounded = pick(0, 1) == 0;
    for (int i = 0; i < dimensions; ++i)
      table.addVariable(bounded ? Interval{origin, origin + side - 1} : Interval{});
    steepness = pick(1, 3);
    strided = pick(0, 2) == 0;
  }

  int pick(int lo, int hi) { return lo + static_cast<int>(random() % static_cast<unsigned>(hi - lo + 1)); }

  Affine affine() {
    Affine sum{nullptr, pick(-3, 3)};
    for (int terms = pick(1, 3); terms > 0; --terms)
      sum = table.add(sum, table.variable(pick(0, dimensions - 1)), pick(-steepness, steepness));
    if (!strided || pick(0, 1) == 0)
      return sum;
    const Int divisor = pick(2, 4);
    if (pick(0, 1) == 0)
      return table.add(sum, table.floorDiv(sum, divisor), -divisor);
    return table.add(sum, table.floorDiv(affine(), divisor), pick(-2, 2));
  }

  Bound bound() {
    const Affine value = affine();
    const Int middle = valueAt(value, pick(0, pointCount - 1));
    const std::array<Interval, 4> shapes{
        {{.lo = middle}, {.hi = middle}, {middle, middle}, {middle, middle + 2}}};
    return table.bound(value, shapes[pick(0, 5) % 4]);
  }

  Piece piece() {
    while (true) {
      Piece result;
      bool alive = true;
      for (Var var = 0; var < dimensions; ++var)
        alive = alive && result.add(table.bound(table.variable(var), {origin, origin + side - 1}));
      for (int count = pick(1, 4); count > 0; --count)
        alive = alive && result.add(bound());
      if (alive)
        return result;
    }
  }

  Union set(int most) {
    Union result(pick(1, most));
    for (Piece &part : result)
      part = piece();
    return result;
  }

  Int valueAt(const Affine &value, int point) const {
    Int sum = value.constant;
    if (value.form == nullptr)
      return sum;
    for (const auto &[var, coefficient] : value.form->terms) {
      const Quotient *quotient = table.quotient(var);
      sum += coefficient * (quotient != nullptr
                                ? floorDiv(valueAt(quotient->numerator, point), quotient->divisor)
                                : origin + (point / std::array{1, side, side * side}[var] % side));
    }
    return sum;
  }

  PointSet points(const Bound &bound) const {
    PointSet result;
    for (int point = 0; point < pointCount; ++point)
      result[point] =
          bound.form == nullptr ? bound.isTrue() : bound.interval.holds(valueAt({bound.form, 0}, point));
    return result;
  }
  PointSet points(const Piece &piece) const {
    PointSet result = ~PointSet();
    for (const Bound &bound : piece.bounds())
      result &= points(bound);
    return result;
  }
  PointSet points(const Union &set) const {
    PointSet result;
    for (const Piece &piece : set)
      result |= points(piece);
    return result;
  }

  Budget budget{Context::ofThisThread()};
  Table table{budget};

private:
  std::mt19937 random;
  Int origin;
  int steepness;
  bool bounded, strided;
};

void forEachWorld(void (*property)(World &)) {
  const char *wanted = std::getenv("POLYDOM_SEEDS");
  for (int seed = 0; seed < (wanted != nullptr ? std::atoi(wanted) : 200) && !testing::Test::HasFailure();
       ++seed) {
    SCOPED_TRACE(seed);
    World world(seed);
    property(world);
  }
}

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
    const Piece piece = world.piece();
    const PointSet inside = world.points(piece);
    Solver solver(world.table, piece);
    for (int question = 0; question < 6; ++question) {
      const Bound bound = world.bound();
      const PointSet satisfying = world.points(bound);
      EXPECT_TRUE(solver.admits(bound) || (inside & satisfying).none());
      EXPECT_TRUE(!solver.implies(bound) || (inside & ~satisfying).none());
      if (bound.form != nullptr) {
        EXPECT_TRUE((inside & ~world.points(Bound{bound.form, solver.range(bound.form)})).none());
      }
    }
    EXPECT_TRUE(inside.any() ? Solver(world.table, piece).feasible()
                             : !Solver(world.table, piece).inhabited());
  });
}

TEST(Solver, SeesThatAnOddNumberIsNotEven) {
  Budget budget(Context::ofThisThread());
  Table table(budget);
  const Affine i = table.variable(table.addVariable()), n = table.variable(table.addVariable());
  Piece odd;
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
    Piece piece = world.piece();
    const Piece context = world.pick(0, 1) == 0 ? world.piece() : Piece();
    const PointSet expected = world.points(piece) & world.points(context);
    const bool alive = reduce(world.table, piece, context);
    EXPECT_EQ(alive ? world.points(piece) & world.points(context) : PointSet(), expected);
  });
}

TEST(Coalesce, KeepsThePointsOfAFragmentedSet) {
  forEachWorld([](World &world) {
    const Union a = world.set(3), b = world.set(2);
    Union parts = subtract(world.table, a, b);
    for (Piece &piece : intersect(world.table, a, world.pick(0, 1) == 0 ? b : world.set(2)))
      parts.push_back(std::move(piece));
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
} // namespace polydom::rows
