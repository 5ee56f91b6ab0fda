/// A loop is stuck if it has an exit, holds no call that might not return, and takes its back edge in some
/// execution but is left after that in none, as in `for (unsigned i = n; i >= 0; i--)`. To assume that such a
/// loop ends would leave no execution to speak of.
#pragma once

#include "domains/Analysis.h"

namespace polydom::verification {

/// The entries into the loop that may take its back edge, if no execution leaves it after that. Otherwise
/// empty. The analysis follows the machine's arithmetic.
Union stuckEntries(domains::Analysis &machine, LoopId loop);

} // namespace polydom::verification
