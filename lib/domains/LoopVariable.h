/// Which induction variable a loop goes by.
#pragma once

#include "polydom/program/Program.h"

namespace polydom::domains {

/// The induction variable that decides the loop's exit and tells its iterations apart, or `none`. It depends
/// on the program alone.
ValueId variableOf(const Program &program, LoopId loop);

} // namespace polydom::domains
