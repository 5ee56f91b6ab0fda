/// Takes OpenMP out of a source. Clang would move a parallel loop into another function and give each thread
/// a part of it, where the user asks about the loop as it is written.
#pragma once

#include <string>
#include <string_view>

namespace polydom::tool {

/// Preprocessed C or C++ as one thread runs it, on the same lines. Each directive goes, and the statement
/// under it gets its own copies of the variables that are private to it.
std::string forOneThread(std::string_view preprocessed);

} // namespace polydom::tool
