/// Takes `#pragma omp for` and `simd` out of a source. Clang would move a parallel loop into another function
/// and give each thread a part of it, where the user asks about the loop as it is written.
#pragma once

#include <string>
#include <string_view>

namespace polydom::tool {

/// Preprocessed C or C++ in which those loops run in order, on the same lines. Their directives go, and each
/// loop gets its own copies of the variables that are private to it.
std::string withPlainLoops(std::string_view preprocessed);

} // namespace polydom::tool
