/// Random C with the loops that Csmith does not write: steps that are not constant, variables that are
/// scaled, clamped or carried, flags, bounds from small functions, and cycles with two entries.
#pragma once

#include "Campaign.h"

namespace polydom::campaign {

/// A function without undefined behaviour, and a constructor that calls it on several arguments.
std::string recurrences(Seed seed);

} // namespace polydom::campaign
