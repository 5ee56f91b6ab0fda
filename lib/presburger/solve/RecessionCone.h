/// The rays of a disjunct's recession cone that run along an axis, from the signs of its coefficients.
///
/// A direction is one variable rising or falling. Where no bound stops a direction, the disjunct has a ray
/// along it: in `0 <= i < n`, n can rise for ever. That settles most questions whose answer is "nothing to
/// do": the disjunct has points, this bound is needed, these two do not merge. Such an answer is always safe,
/// so the cone may overlook the far ends of machine types where the disjunct's own numbers are small.
#pragma once

#include "presburger/Disjunct.h"

namespace polydom::presburger {

/// The directions that raise the form for certain.
inline Directions surely(Directions rising) { return rising & ~reversed(rising); }

/// The directions that may break the bound.
inline Directions stoppedBy(const Bound &bound) {
  const Directions rising = bound.form->rising;
  return (bound.interval.hi.isFinite() ? rising : 0) | (bound.interval.lo.isFinite() ? reversed(rising) : 0);
}

/// Far below the ends of 32-bit types, or infinite.
inline bool isModest(Int end) {
  constexpr std::int64_t limit = 1 << 20;
  return end.fitsInt64() ? -limit < end.toInt64() && end.toInt64() < limit : !end.isFinite();
}

class RecessionCone {
public:
  RecessionCone() = default;
  explicit RecessionCone(const Disjunct &disjunct) {
    for (const Bound &bound : disjunct.bounds())
      add(bound);
  }

  /// One that tells nothing.
  static RecessionCone opaque() {
    RecessionCone result;
    result.once = result.twice = ~Directions{0};
    return result;
  }

  void add(const Bound &bound) {
    const Directions stops = stoppedBy(bound);
    twice |= once & stops;
    once |= stops;
    near |= bound.form->nearStops;
    far |= bound.form->stops;
    modest = modest && isModest(bound.interval.lo) && isModest(bound.interval.hi);
  }

  Directions stopped() const { return once; }
  /// The directions along which sign * form passes `limit`, from any point of the disjunct.
  Directions escapes(const Form *form, int sign, Int limit) const {
    return surely(sign > 0 ? form->rising : reversed(form->rising)) & ~once &
           ~(modest && isModest(limit) ? form->nearStops : form->stops);
  }
  /// Whether an end of one of the disjunct's own bounds is all that stops some direction.
  bool isAlone(const Form *form, int sign) const {
    return (surely(sign > 0 ? form->rising : reversed(form->rising)) & ~twice &
            ~(form->terms.size() == 1 ? 0 : ranges())) != 0;
  }
  /// Whether the bounds can be satisfied one after another, each by a move that harms no earlier one. The
  /// disjunct then has points, and no hidden equality.
  bool unravels(const Disjunct &disjunct) const;
  /// The directions that the ranges of the variables stop, but for the ends that may be overlooked.
  Directions ranges() const { return modest ? near : far; }
  /// Whether that holds too for a question about a limit of this size.
  bool suits(Int limit) const { return isModest(limit) || ranges() == far; }

private:
  Directions once = 0, twice = 0; ///< Stopped by at least so many bounds.
  Directions near = 0, far = 0;   ///< Stopped by the ranges of the variables.
  bool modest = true;
};

} // namespace polydom::presburger
