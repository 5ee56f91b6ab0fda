/// The parts of a loop's gap, and what excuses them. All are sets of entries into the loop.
#pragma once

#include "domains/Analysis.h"

namespace polydom::verification {

rows::Union joined(rows::Union a, const rows::Union &b);
/// The difference, coalesced if it has grown.
rows::Union less(rows::Table &table, rows::Union set, const rows::Union &other);

/// The entries less the projection of the exits. Some iteration leaves just if there is a first one that
/// does.
rows::Union withoutExit(domains::Analysis &analysis, LoopId loop);

struct Overflows {
  rows::Union entries;
  bool exact = true; ///< Given that the entries happen.
  std::vector<ValueId> causes;
};
/// The entries from which a variable that steers the loop overflows its flags before the loop is left.
Overflows findOverflows(domains::Analysis &analysis, LoopId loop);

/// Takes from the entries those whose execution has an event of the reason, and adds to the causes.
/// Instructions that steer the loop are asked first, since they explain the most.
rows::Union excuse(domains::Analysis &analysis, LoopId loop, rows::Union entries, Reason reason,
                   std::vector<ValueId> &causes);

} // namespace polydom::verification
