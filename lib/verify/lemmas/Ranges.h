/// What the instructions alone say about each value that is not poison, whatever the control flow: an
/// interval, and a number of low bits that are zero. Compilers take the ranges of parameters from the like.
#pragma once

#include "domains/symbolic/Workspace.h"

namespace polydom::verification {

struct Known {
  Interval range{1, 0}; ///< Signed. Empty for a value that is always poison.
  unsigned zeros = 0;
  bool operator==(const Known &) const = default;
};

/// By ValueId, for the values marked in `wanted`, which holds the operands of all but its loads.
std::vector<Known> findRanges(domains::Workspace &space, const std::vector<bool> &wanted);

} // namespace polydom::verification
