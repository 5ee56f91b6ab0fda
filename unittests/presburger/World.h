/// Random bounds over a small box, and their points by enumeration.
#pragma once

#include "presburger/Disjunct.h"

#include <gtest/gtest.h>

#include <bitset>
#include <cstdlib>
#include <random>

namespace polydom::presburger {

constexpr int side = 7, dimensions = 3, pointCount = side * side * side;
using PointSet = std::bitset<pointCount>;

/// Three variables with seven values each, around an origin that may be huge, and random bounds over them.
class World {
public:
  explicit World(unsigned seed) : random(seed) {
    const std::array<Int, 4> origins{-3, 0, Int::powerOfTwo(63) - 3, -Int::powerOfTwo(125)};
    origin = origins[seed % 8 < 6 ? seed % 2 : (seed % 2) + 2];
    // Where the table does not hold the box, the disjuncts do.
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

  Disjunct disjunct() {
    while (true) {
      Disjunct result;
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
    for (Disjunct &part : result)
      part = disjunct();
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
  PointSet points(const Disjunct &disjunct) const {
    PointSet result = ~PointSet();
    for (const Bound &bound : disjunct.bounds())
      result &= points(bound);
    return result;
  }
  PointSet points(const Union &set) const {
    PointSet result;
    for (const Disjunct &disjunct : set)
      result |= points(disjunct);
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

/// POLYDOM_SEEDS sets the number of worlds.
inline int seedCount(int usual) {
  const char *wanted = std::getenv("POLYDOM_SEEDS");
  return wanted != nullptr ? std::atoi(wanted) : usual;
}

inline void forEachWorld(void (*property)(World &)) {
  for (int seed = 0; seed < seedCount(200) && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    World world(seed);
    property(world);
  }
}

} // namespace polydom::presburger
