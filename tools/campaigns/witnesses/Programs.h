#pragma once

#include "Grammar.h"

namespace polydom::campaign {

/// Functions whose control flow rests on memory, calls, floats and narrow types. Some of it is an input, and
/// some only looks like one. They may have undefined behaviour, and they may never end.
const Grammar &witnessGrammar();

/// An array of `int` that code outside can name, so a pointer argument may point into it.
inline constexpr const char *sharedArray = "shared";

} // namespace polydom::campaign
