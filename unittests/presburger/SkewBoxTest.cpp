/// Holds what SkewBox claims against isl, and the arithmetic on rows against GMP.
#include "presburger/solve/SkewBox.h"

#include "World.h"
#include "presburger/Convert.h"
#include "presburger/solve/Rows.h"

namespace polydom::presburger {
namespace {

/// A few random bounds on the world's variables, without its box.
std::optional<Disjunct> openDisjunct(World &world) {
  Disjunct disjunct;
  for (int count = world.pick(1, 3); count > 0; --count)
    if (!disjunct.add(world.bound()))
      return std::nullopt;
  return disjunct;
}

bool hasPointByIsl(Table &table, Disjunct disjunct, const Bound &also = {}) {
  return disjunct.add(also) &&
         !*SetWriter(table, {}, {}).write({disjunct}, std::array<Var, 3>{0, 1, 2}).isEmpty();
}

TEST(SkewBox, IsSolidOrUnboundedOnlyWhereIslAgrees) {
  int solid = 0, unbounded = 0;
  for (int seed = 0; seed < std::max(1000, seedCount(0)); ++seed) {
    SCOPED_TRACE(seed);
    World world(seed);
    Table &table = world.table;
    const std::optional<Disjunct> disjunct = openDisjunct(world);
    if (!disjunct || table.range(Var{0}) != Interval{})
      continue;
    const SkewBox box(table, *disjunct, RecessionCone(*disjunct));
    if (!box.isSolid())
      continue;
    ++solid;
    ASSERT_TRUE(hasPointByIsl(table, *disjunct));
    for (const Bound &bound : disjunct->bounds()) {
      Disjunct others = *disjunct;
      others.remove(bound.form);
      for (const Bound &beyond : {below(bound), above(bound)})
        EXPECT_TRUE(beyond.isFalse() || hasPointByIsl(table, others, beyond));
    }
    if (const Affine value = world.affine(); value.form != nullptr && box.isUnbounded(value.form, 1)) {
      ++unbounded;
      EXPECT_TRUE(hasPointByIsl(table, *disjunct, table.bound(value, {.lo = Int::powerOfTwo(200)})));
    }
  }
  EXPECT_GT(solid, 100);
  EXPECT_GT(unbounded, 30);
}

TEST(Rows, AgreeWithGmpAtTheEndsOfAWord) {
  forEachWorld([](World &world) {
    const auto number = [&] {
      const std::array<unsigned, 6> exponents{0, 3, 31, 62, 63, 130};
      return (Int::powerOfTwo(exponents[world.pick(0, 5)]) * world.pick(-1, 1)) + (world.pick(-2, 2) / 2);
    };
    const std::array<Int, 3> given{number(), number(), number()}, source{number(), number(), number()};
    const Int scale = number(), factor = number();
    std::array<Int, 3> cells = given;
    combine(cells, scale, source.data(), factor);
    std::array<Integer, 3> expected;
    Integer common;
    for (std::size_t k = 0; k < cells.size(); ++k) {
      expected[k] = (given[k].toInteger() * scale.toInteger()) + (source[k].toInteger() * factor.toInteger());
      EXPECT_EQ(cells[k].toInteger(), expected[k]);
      common = gcd(common, expected[k]);
    }
    ASSERT_EQ(commonDivisor(cells).toInteger(), common);
    if (common == 0)
      return;
    common *= (2 * world.pick(0, 1)) - 1;
    divideExactly(cells, Int(common));
    for (std::size_t k = 0; k < cells.size(); ++k)
      EXPECT_EQ(cells[k].toInteger(), expected[k] / common);
  });
}

} // namespace
} // namespace polydom::presburger
