/// Arithmetic on the dense rows of a matrix, with a short way for numbers that fit in a machine word.
#pragma once

#include "presburger/Int.h"

#include <span>

namespace polydom::presburger {

/// target = scale * target + factor * source, cell by cell. The source has as many cells as the target.
void combine(std::span<Int> target, Int scale, const Int *source, Int factor);

/// The greatest common divisor of the cells and `common`, which is not negative.
Int commonDivisor(std::span<const Int> cells, Int common = 0);

/// The divisor divides each cell.
void divideExactly(std::span<Int> cells, Int divisor);

} // namespace polydom::presburger
