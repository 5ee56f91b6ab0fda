/// From events to the parameter values that they exclude.
#pragma once

#include "domains/Analysis.h"

namespace polydom::domains {

struct ExcludedRows {
  const Event *event;
  bool exact;
  Union symbols;
};

/// Leaves out what another exclusion for the same reason plainly covers. With `machine`, for an analysis with
/// exact arithmetic, a loop is infinite only where no undefined behaviour comes first.
std::vector<ExcludedRows> findExclusions(Analysis &analysis, bool machine);

} // namespace polydom::domains
