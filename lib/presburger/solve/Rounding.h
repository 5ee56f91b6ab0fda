/// Integer reasoning on a small system, for what the simplex cannot see: parity, strides and thin slices.
#pragma once

#include "presburger/solve/Simplex.h"

namespace polydom::presburger {

/// Solves the equalities over the integers, then projects out one variable after another, rounding each row.
/// The shadow holds the image of every integer point, so an empty one shows that there is none. Gives up
/// when the system is or becomes large.
Points pointsByRounding(const System &system);

} // namespace polydom::presburger
