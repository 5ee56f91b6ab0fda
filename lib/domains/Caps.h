/// The limit that its type puts on a loop whose exit is not known. `while (a[i]) i++` runs at most until `i`
/// has overflowed, since domains speak of executions without undefined behaviour.
#pragma once

#include "domains/Analysis.h"

namespace polydom::domains {

/// The instances of an upper bound in `level`, without the iterations that come after undefined behaviour
/// which each iteration is sure to meet from some point on.
Union withinCaps(Analysis &analysis, Union instances, LoopId level);

} // namespace polydom::domains
