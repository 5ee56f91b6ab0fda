/// Judges one candidate of findExactRegions.
#pragma once

#include "polydom/domains/Regions.h"

#include <variant>

namespace polydom::domains {

/// The region of `options`, without `before` and `after`, or what is wrong with it. Throws Abandoned.
std::variant<ExactRegion, Obstacle> judgeRegion(const Program &program, const DomainOptions &options);

} // namespace polydom::domains
