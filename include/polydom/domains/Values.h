/// From counters back to values: what an integer is in each instance of a block, and how often a loop runs.
///
///   // for (i = 5; i < n; i += 3)
///   std::cout << valueAt(program, body, i)->function;       // [n] -> { [i0] -> [(5 + 3i0)] : ... }
///   std::cout << tripCounts(program)->loops.front().count;  // [n] -> { [] -> [(floor(n/3))] : n >= 5; ... }
///
/// Like domains, these functions mean nothing for the parameter values in `excluded`. Each call
/// analyses the region. For many questions about one region, keep a RegionAnalysis.
#pragma once

#include "polydom/domains/Domains.h"
#include "polydom/sets/PiecewiseAffine.h"

namespace polydom {

struct ValueFunction {
  std::vector<Parameter> parameters;
  /// The signed value, on the block's domain, or on its upper bound.
  PiecewiseAffine function;
  /// The instances in which the value may be poison. The function says nothing of those.
  Set poison;
  /// Those of the region, and where this value wraps, unless the options ask for exact arithmetic.
  std::vector<Exclusion> excluded;
};

/// The value must be available at the end of the block. A value of a loop that has ended is that of its last
/// iteration. For a pointer, ask for its offset. One that is not affine gives an Unsupported error.
Result<ValueFunction> valueAt(const Program &program, BlockId block, ValueId value,
                              const DomainOptions &options = {});

struct TripCount {
  BlockId header = none;
  /// How often the header runs for one entry, by the counters around the loop: one more than the back edges
  /// taken. It has no value for an entry from which the loop may never end.
  PiecewiseAffine count;
  bool exact = true; ///< Otherwise an upper bound: the loop may also leave earlier.
};

struct TripCounts {
  std::vector<Parameter> parameters;
  std::vector<TripCount> loops; ///< Every loop of the region, outer ones first.
  std::vector<Exclusion> excluded;
};

Result<TripCounts> tripCounts(const Program &program, const DomainOptions &options = {});

} // namespace polydom
