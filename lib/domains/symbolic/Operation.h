/// What each instruction computes, when it gives poison and when it wraps.
#pragma once

#include "domains/symbolic/MachineIntegers.h"

namespace polydom::domains {

/// The result of a pure instruction other than a phi. Its value is unknown where the operation is not
/// supported, but its range still follows from those of the operands. Unless `exact`, what may wrap is
/// computed over the integers, and says where it wraps.
Symbolic applyOperation(MachineIntegers &machine, ValueId id, std::span<const Symbolic *const> operands,
                        bool exact);

/// The least [0, 2^k) or [-2^k, 2^k) around the interval. Bitwise operations stay within it.
Interval wholeBits(const Interval &range);

} // namespace polydom::domains
