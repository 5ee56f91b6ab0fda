/// The rules that make a Graph a Program: shapes, types and SSA form.
#pragma once

#include "program/ControlFlow.h"

namespace polydom {

/// The first broken rule, if any. Drops what phis receive from blocks that cannot be reached.
std::optional<Error> validate(Graph &graph, const ControlFlow &flow);

} // namespace polydom
