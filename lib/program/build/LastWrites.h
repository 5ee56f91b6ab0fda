/// Tells each load of a built program where its memory may last have changed.
#pragma once

#include "program/ControlFlow.h"

namespace polydom {

/// Sets Value::lastWrite. Each base must be an argument. One marked `noAlias` is written only by the stores
/// through it. All others may overlap in any way, and are also written by calls.
void findLastWrites(Graph &graph, const ControlFlow &flow);

} // namespace polydom
