/// The statement "for some values of these variables, the disjunct holds", and the ways to restate it.
#pragma once

#include "presburger/Structure.h"

#include <optional>

namespace polydom::presburger {

/// Each step keeps the set of values of the other variables. It returns false if that is seen to be empty.
struct Problem {
  Table *table = nullptr;
  Disjunct disjunct;
  std::vector<Var> vars;     ///< Sorted. Their ranges are constraints too.
  bool tidy = false;         ///< No bound is redundant.
  bool basisReduced = false; ///< The basis has been reduced since the last variable went.

  /// Uses up an equality of the disjunct, in which the variable has coefficient 1 or -1 and is in no
  /// quotient.
  [[nodiscard]] bool solve(Var var, Bound equality);
  /// Afterwards none of `vars` is inside a quotient, as the two steps below need.
  [[nodiscard]] bool openQuotients();
  /// Uses up any equality, and one of its variables.
  [[nodiscard]] bool reduceEquality(Bound equality);
  /// Basis reduction: changes the variables for ones with smaller coefficients.
  [[nodiscard]] bool reduceBasis();
  /// For a variable that has left the disjunct.
  void forget(Var var);

private:
  Var freshVariable();
  bool replace(Var var, const Affine &value);
  bool solveFor(Var var, const Affine &zero);
  std::optional<Affine> transformUnimodularly(Var var, std::span<const Term> shift);
};

} // namespace polydom::presburger
