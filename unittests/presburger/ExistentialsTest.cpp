/// Holds the projection that may leave variables against enumeration, and against the full one.
#include "presburger/project/Existentials.h"

#include "World.h"
#include "presburger/Structure.h"
#include "presburger/project/Eliminate.h"

namespace polydom::presburger {
namespace {

constexpr int reach = 2;

/// A random disjunct of the world, with further bounds on existential variables.
struct Quantified {
  Quantified(World &world, bool boxed) : disjunct(world.disjunct()) {
    Table &table = world.table;
    for (int count = world.pick(1, boxed ? 2 : 3); count > 0; --count)
      vars.push_back(table.addVariable());
    for (const Var var : vars)
      if (boxed)
        alive = alive && disjunct.add(table.bound(table.variable(var), {-reach, reach}));
    for (int count = world.pick(1, 4); count > 0; --count) {
      Affine value = world.affine();
      const Int middle = world.valueAt(value, world.pick(0, pointCount - 1)) + world.pick(-2, 2);
      for (const Var var : vars)
        value = table.add(value, table.variable(var), world.pick(0, 1) * world.pick(-5, 5));
      const std::array<Interval, 4> shapes{
          {{.lo = middle}, {.hi = middle}, {middle, middle}, {middle, middle + world.pick(1, 4)}}};
      alive = alive && disjunct.add(table.bound(value, shapes[world.pick(0, 5) % 4]));
    }
  }

  Disjunct disjunct;
  std::vector<Var> vars;
  bool alive = true;
};

/// The points for which some values of `vars`, each within `reach` of zero, lie in the disjunct.
PointSet enumerated(World &world, const Disjunct &disjunct, std::span<const Var> vars) {
  if (vars.empty())
    return world.points(disjunct);
  PointSet points;
  for (int value = -reach; value <= reach; ++value) {
    Disjunct slice;
    if (std::ranges::all_of(disjunct.bounds(), [&](const Bound &bound) {
          const Affine rest = world.table.substitute({bound.form}, vars[0], {nullptr, value});
          return slice.add(world.table.bound(rest, bound.interval));
        }))
      points |= enumerated(world, slice, vars.subspan(1));
  }
  return points;
}

void expectSameProjection(World &world, bool boxed) {
  const Quantified given(world, boxed);
  if (!given.alive)
    return;
  Table &table = world.table;
  const PointSet expected = boxed ? enumerated(world, given.disjunct, given.vars)
                                  : world.points(eliminate(table, given.disjunct, given.vars));
  Disjunct result = given.disjunct;
  if (!dropExistentials(table, result, given.vars)) {
    EXPECT_TRUE(expected.none());
    return;
  }
  EXPECT_EQ(world.points(eliminate(table, result, given.vars)), expected);
  EXPECT_LE(constraintCount(table, result), constraintCount(table, given.disjunct));
}

TEST(Existentials, KeepTheProjectionOfABox) {
  forEachWorld([](World &world) { expectSameProjection(world, true); });
}

TEST(Existentials, KeepTheProjectionWithoutBounds) {
  forEachWorld([](World &world) { expectSameProjection(world, false); });
}

} // namespace
} // namespace polydom::presburger
