/// What each operation on floats computes. A float is given by its 32 or 64 bits.
#pragma once

#include "polydom/program/Graph.h"

#include <array>

namespace polydom::arithmetic {

struct FloatAnswer {
  std::int64_t number = 0;
  bool poison = false;
  bool settled = true; ///< Otherwise LLVM allows other results too, as for the bits of a NaN.
};

/// `operandBits` is the width of the first operand.
FloatAnswer evaluateFloat(const Value &operation, unsigned operandBits, std::array<std::int64_t, 3> operands);

double asFloat(std::int64_t number, unsigned bits);
/// Rounds to the width.
std::int64_t bitsOfFloat(double number, unsigned bits);

} // namespace polydom::arithmetic
