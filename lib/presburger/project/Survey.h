/// How the variables that are to be eliminated occur in a problem, which decides the next step.
#pragma once

#include "presburger/project/Problem.h"

namespace polydom::presburger {

/// How one variable occurs in a disjunct.
struct Use {
  std::array<std::int64_t, 2> sides{}, strided{}; ///< Bounds from below and above; those with a step above 1.
  bool occurs = false, inQuotient = false;
  /// A bound with two ends always leaves it a value, as the definition of a quotient does.
  bool framed = false;
  const Bound *equality = nullptr;     ///< Any that has it as a term.
  const Bound *unitEquality = nullptr; ///< The shortest that gives its value.

  /// How many more constraints there are after Fourier-Motzkin.
  std::int64_t growth() const { return (sides[0] * sides[1]) - sides[0] - sides[1]; }
  /// A framed variable goes first, since eliminating another one would break up its frame.
  std::pair<bool, std::int64_t> rank() const { return {!framed, growth()}; }
  /// Whether Fourier-Motzkin is exact without new quotients.
  bool isPlain() const {
    return !inQuotient && equality == nullptr &&
           (strided[0] == 0 || strided[1] == 0 || (framed && strided[0] == 1 && strided[1] == 1));
  }
};

/// One Use for each of the problem's variables, in their order, after it has forgotten those that no longer
/// occur. The uses point into its disjunct.
ShortVector<Use> survey(Problem &problem);

} // namespace polydom::presburger
