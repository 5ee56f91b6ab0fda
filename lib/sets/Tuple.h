/// Gives a set another tuple.
#pragma once

#include "polydom/sets/Tuple.h"

namespace polydom {

/// The same points in a tuple of as many dimensions. There is a name for each of them, which may be empty.
/// The set must not be one of parameter values. Throws Abandoned if isl fails.
Set withTuple(Set set, const Tuple &tuple, std::span<const std::string> names);

} // namespace polydom
