/// Cheap, one-sided questions about one disjunct. Each is tried on parallel bounds, then on propagated ranges
/// of the variables, then on a known point, and then with a rational simplex, and last, where the point that
/// it finds is a fraction, by projection with rounding. Nothing is computed before it is needed, and what is
/// computed serves later questions.
#pragma once

#include "presburger/solve/RecessionCone.h"
#include "presburger/solve/Simplex.h"
#include "presburger/solve/SkewBox.h"

#include <optional>

namespace polydom::presburger {

class Solver {
public:
  /// The disjunct must outlive the solver, unchanged.
  Solver(Table &table, const Disjunct &disjunct) : table(&table), disjunct(&disjunct) {}

  /// False only if the disjunct has no integer point.
  bool feasible();
  /// True only if the disjunct has an integer point.
  bool inhabited();
  /// False only if no integer point of the disjunct satisfies the bound.
  bool admits(const Bound &bound);
  /// True only if every integer point of the disjunct satisfies the bound.
  bool implies(const Bound &bound) { return implies(bound, true); }
  /// The same without projection, which is most of the cost of a "no" where there are quotients.
  bool soonImplies(const Bound &bound) { return implies(bound, false); }
  /// Holds every value of the form on the disjunct. Uses only parallel bounds and the ranges of the
  /// variables.
  Interval roughRange(const Form *form);
  /// Holds every value of the form on the disjunct, and is tight over the rationals.
  Interval range(const Form *form);
  /// The value of a primitive form, if it is seen to have only one on the disjunct.
  std::optional<Int> fixedValue(const Form *form);

private:
  const RecessionCone &recessionCone();
  const SkewBox *skewBox();
  bool isUnbounded(const Form *form, int sign);
  System &unpacked();
  Points decide();
  bool escapes(const Form *form, int sign, Int limit);
  bool narrow();
  Points solve();
  bool knowsQuotientsOf(const Form *form);
  Interval knownRange(const Form *form);
  Interval rangeFor(const Bound &bound);
  bool implies(const Bound &bound, bool project);
  bool meets(const Form *form, const Interval &interval, bool project);

  Table *table;
  const Disjunct *disjunct;
  std::optional<RecessionCone> cone;
  std::optional<bool> unravels;
  std::optional<SkewBox> box;
  std::optional<System> system;
  Simplex simplex;
  Points points = Points::Unknown;
  bool narrowed = false, solved = false, projected = false;
};

} // namespace polydom::presburger
