/// The two readings of isl's notation.
#pragma once

#include "polydom/sets/Set.h"

namespace polydom {

enum class Dialect : std::uint8_t {
  Isl, ///< What every release of isl means by the text. Where they disagree, it is refused.
  /// That of files of claims, which keep their meaning for good. A sign applies to all of the product after
  /// it, so `-2^32` is `-(2^32)` and `-1 // 4` is 0. An operator applies to its own factor, so
  /// `(i + 1 % 3 = 0)` is `i + 1 = 0`. The parts of a set may nest their dimensions in different ways.
  Claims,
};

Result<Set> parseSetIn(Dialect dialect, std::string_view text, const Context &context);

} // namespace polydom
