/// What the interpreter alone can decide, where the model is only a bound or is past the limits.
#pragma once

#include "verify/prove/Subject.h"

namespace polydom::verification {

/// Runs the program on small arguments, the smallest first. Refuted by the first run that contradicts the
/// claim; proved if the program has few arguments and no choices, and all of them were run; otherwise
/// nothing.
std::optional<Verification> enumerate(const Subject &subject);

} // namespace polydom::verification
