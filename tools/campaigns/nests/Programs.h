#pragma once

#include "Grammar.h"

namespace polydom::campaign {

/// Loop nests that Polly mostly takes for SCoPs, with three integer arguments of any type.
const Grammar &nestGrammar();

} // namespace polydom::campaign
