/// The values that the interpreter chooses although the program may fix them: a comparison of floats, the
/// address of a global, bytes that a memset wrote. A witness that rests on one may be no execution at all.
#pragma once

#include "polydom/program/Program.h"

namespace polydom::verification {

/// By value. Only those count that a branch, an assumption or one of `roots` is computed from.
std::vector<bool> findGuesses(const Program &program, std::vector<ValueId> roots = {});

} // namespace polydom::verification
