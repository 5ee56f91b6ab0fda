/// Polly prints the names of the IR into its sets as they are, so isl cannot read all of them back:
///   [min, a-b, and] -> { Stmt_%3__TO__%7[i0] : min <= i0 < a-b and and > 0 }
#pragma once

#include "polydom/formats/Claims.h"

namespace polydom::formats {

/// The names in front of the arrow.
std::vector<std::string> parametersOf(const PlacedText &set);

struct RespelledSet {
  std::string text;       ///< Without the tuple's name, and with every parameter of `names`, called _0, _1...
  std::vector<bool> used; ///< Whether each of them occurs in a constraint.
};

/// Throws an Unsupported error if a name can be read in two ways, as `3x` can beside `x`.
RespelledSet respell(const PlacedText &set, std::span<const std::string> names, std::string_view tuple = {});

} // namespace polydom::formats
