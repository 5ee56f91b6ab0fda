/// Loops whose exits are decided alike in every iteration, as in `for (i = 0; i < n; i *= 2)`.
#pragma once

#include "polydom/program/Program.h"

namespace polydom::verification {

/// True only if an entry whose first iteration takes no exit takes none later. It needs no affine model.
bool hasInvariantExits(const Program &program, LoopId loop);

} // namespace polydom::verification
