/// Makes a natural loop of each cycle with several entries, without changing any execution.
#pragma once

#include "program/ControlFlow.h"

namespace polydom {

/// Each edge into such an entry, but for the back edges of a natural loop, goes through a block of its own to
/// one new header, which switches to the entry. The new blocks and phis come after the others.
/// Gives the control flow of the result.
Result<ControlFlow> reducibleFlowOf(Graph &graph);

} // namespace polydom
