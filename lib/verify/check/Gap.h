/// The parts of a loop's gap, and what excuses them. All are sets of entries into the loop.
#pragma once

#include "domains/Analysis.h"

namespace polydom::verification {

Union joined(Union a, const Union &b);
/// The difference, coalesced if it has grown.
Union less(Table &table, Union set, const Union &other);

/// The entries less the projection of the exits. Some iteration leaves just if there is a first one that
/// does.
Union withoutExit(domains::Analysis &analysis, LoopId loop);

/// The entries from which no iteration is sure to leave, even if undefined behaviour will cut the loop short,
/// less those that come after undefined behaviour.
Union neverLeft(domains::Analysis &machine, LoopId loop);

struct Overflows {
  Union entries;
  bool exact = true; ///< Given that the entries happen.
  std::vector<ValueId> causes;
};
/// The entries from which a variable that steers the loop overflows its flags before the loop is left.
Overflows findOverflows(domains::Analysis &analysis, LoopId loop);

/// Takes from the entries those whose execution has an event of the reason, and adds to the causes.
/// Instructions that steer the loop are asked first, since they explain the most.
Union excuse(domains::Analysis &analysis, LoopId loop, Union entries, Reason reason,
             std::vector<ValueId> &causes);

} // namespace polydom::verification
