#include "presburger/solve/RecessionCone.h"

#include "presburger/Structure.h"

#include <bit>

namespace polydom::presburger {
namespace {

/// Some of a disjunct's bounds, with a bit for each.
using Selection = std::uint64_t;

/// Both directions of each variable that has one among them.
Directions variablesOf(Directions directions) { return directions | reversed(directions); }

/// What a box and some bounds forbid. Variables that share a bit only make it forbid more.
class Obstacles {
public:
  explicit Obstacles(Directions box) : stopped(box), used(variablesOf(box)), shared(used) {}

  void add(const Bound &bound) {
    const Directions stops = stoppedBy(bound);
    stopped |= stops;
    shared |= used & variablesOf(stops);
    used |= variablesOf(stops);
  }

  /// Whether any point of the others can be moved into this bound, which is one of those added, without
  /// leaving them.
  bool canComeLast(const Bound &bound) const { return hasOpenDirection(bound) || hasOwnVariable(bound); }

private:
  /// Some direction surely leads into the bound, and none of the others stops it. A long move along it
  /// satisfies the bound with room to spare: in `0 <= i < n`, raise n.
  bool hasOpenDirection(const Bound &bound) const {
    return (reversed(surely(stoppedBy(bound))) & ~stopped) != 0;
  }

  /// Some variable has the coefficient 1 or -1 here, and occurs nowhere else. Choosing it gives the form any
  /// value at all: in `0 <= i <= 9 and 0 <= j - i <= 1`, choose j.
  bool hasOwnVariable(const Bound &bound) const {
    return bound.form->isUnit && (stoppedBy(bound) & ~shared) != 0;
  }

  Directions stopped; ///< Those that may break the box or a bound.
  Directions used;    ///< The variables that occur.
  Directions shared;  ///< Those that occur in the box, or in two bounds.
};

/// Takes out each bound that can come last. Fewer bounds forbid less, so they can all go together.
Selection withoutLast(std::span<const Bound> bounds, Selection open, Directions box) {
  Obstacles obstacles(box);
  for (Selection left = open; left != 0; left &= left - 1)
    obstacles.add(bounds[std::countr_zero(left)]);
  for (Selection left = open; left != 0; left &= left - 1)
    if (const int at = std::countr_zero(left); obstacles.canComeLast(bounds[at]))
      open &= ~(Selection{1} << at);
  return open;
}

} // namespace

/// Claim: if bounds that can come last are taken away until only a box is left, the disjunct has an integer
/// point. The box, that is the bounds on single variables, has one, since no interval is empty. Now put the
/// bounds back in reverse order: each moves the point by whole steps, and keeps it within those before it.
///
/// A move can also reach each value that the bound allows, or a value far from its end. So no inequality
/// holds as an equality throughout.
///
/// The moves may pass the far ends of machine types, which `ranges` overlooks. That is why callers take
/// "true" only for "nothing to do", and never for a witness.
bool RecessionCone::unravels(const Disjunct &disjunct) const {
  const std::span<const Bound> bounds = disjunct.bounds();
  if (bounds.size() >= std::numeric_limits<Selection>::digits)
    return false;
  Selection open = 0;
  Directions box = ranges();
  for (std::size_t at = 0; at < bounds.size(); ++at) {
    if (isOnOneVariable(bounds[at]))
      box |= stoppedBy(bounds[at]);
    else
      open |= Selection{1} << at;
  }
  while (open != 0) {
    const Selection fewer = withoutLast(bounds, open, box);
    if (fewer == open)
      return false;
    open = fewer;
  }
  return true;
}

} // namespace polydom::presburger
