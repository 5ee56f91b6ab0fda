/// The integers of the public interface: constants, parameter values and coordinates of any size.
#pragma once

#include <gmpxx.h>

namespace polydom {
using Integer = mpz_class;
} // namespace polydom
