#include "presburger/solve/RecessionCone.h"

#include <bit>

namespace polydom::presburger {

/// Takes away the bounds that could come last, until only bounds on single variables are left.
bool RecessionCone::unravels(const Disjunct &disjunct) const {
  const std::span<const Bound> bounds = disjunct.bounds();
  if (bounds.size() >= 64)
    return false;
  std::uint64_t open = 0;
  Directions box = 0;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    if (bounds[i].form->terms.size() == 1 && !bounds[i].form->hasQuotients)
      box |= stoppedBy(bounds[i]);
    else
      open |= std::uint64_t{1} << i;
  }
  for (std::uint64_t before = 0; open != 0 && open != before;) {
    before = open;
    Directions stopped = box | ranges(), used = stopped | reversed(stopped), shared = used;
    for (std::uint64_t left = open; left != 0; left &= left - 1) {
      const Directions stops = stoppedBy(bounds[std::countr_zero(left)]), variables = stops | reversed(stops);
      stopped |= stops;
      shared |= used & variables;
      used |= variables;
    }
    for (std::uint64_t left = open; left != 0; left &= left - 1) {
      const Bound &bound = bounds[std::countr_zero(left)];
      const Directions stops = stoppedBy(bound);
      if ((reversed(surely(stops)) & ~stopped) != 0 || (bound.form->isUnit && (stops & ~shared) != 0))
        open &= ~(left & -left);
    }
  }
  return open == 0;
}

} // namespace polydom::presburger
