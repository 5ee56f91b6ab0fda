/// Gives a block to each instruction that the builder left without one.
#pragma once

#include "program/ControlFlow.h"

namespace polydom {

/// Such an instruction goes to the last block that dominates its uses, just before the first use there; one
/// without uses goes to the first block that has its operands. Operands precede their users in Graph::values,
/// except those of phis. Also moves phis to the front of their blocks.
void schedule(Graph &graph, const ControlFlow &flow);

} // namespace polydom
