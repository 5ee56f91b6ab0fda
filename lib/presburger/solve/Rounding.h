/// Integer reasoning on a small system, for what the simplex cannot see: parity, strides and thin slices.
#pragma once

#include "presburger/solve/Simplex.h"

namespace polydom::presburger {

/// The Omega test without its splinters. It solves the equalities over the integers, and then removes one
/// variable after another by Fourier-Motzkin elimination, rounding each row.
/// The real shadow holds the image of every integer point, so an empty one shows that there is none. Gives up
/// when the system is or becomes large.
Points pointsByRounding(const System &system);

} // namespace polydom::presburger
