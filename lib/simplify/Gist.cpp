/// Set::gist, on our own engine. In isl 0.25, isl_set_gist writes through a wild pointer on some small sets,
/// and no test on its operands tells which.
#include "polydom/simplify/Simplify.h"
#include "support/Budget.h"

namespace polydom {

Result<Set> Set::gist(const Set &known) const {
  return orError([&] {
    Budget budget((set != nullptr ? *this : known).context());
    // Taking nothing away checks that the two fit, and gives this set the space of the result.
    const Set nothing = known.set != nullptr ? orAbandon(known.intersect(Set())) : known;
    return orAbandon(simplify(orAbandon(subtract(nothing)), SimplifyOptions{known}));
  });
}

} // namespace polydom
