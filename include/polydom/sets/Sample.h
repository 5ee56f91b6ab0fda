/// One point of a set, with the parameter values at which the set holds it.
///
///   const std::optional<Sample> sample = *sampleOf(*Set::parse("[n] -> { [i] : 2i = n and 4 < n < 8 }"));
///   std::cout << sample->parameters.at("n") << ' ' << sample->point[0]; // 6 3
#pragma once

#include "polydom/sets/Set.h"

namespace polydom {

struct Sample {
  ParameterValues parameters; ///< A value for each parameter of the set.
  Point point;
};

/// Any point, not the least. The set may be unbounded. Nothing if it is empty.
Result<std::optional<Sample>> sampleOf(const Set &set);

} // namespace polydom
