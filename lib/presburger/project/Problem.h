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

  bool has(Var var) const { return std::ranges::binary_search(vars, var); }

  /// For a variable that is in no quotient and has nothing above it, or nothing below. Far enough out, it
  /// satisfies all of its bounds.
  void dropBoundsOn(Var var);
  /// Fourier-Motzkin elimination of a variable. It loses the points on the splinters, if Shadow has any.
  [[nodiscard]] bool castShadow(Var var);
  /// Uses up an equality of the disjunct, in which the variable has coefficient 1 or -1 and is in no
  /// quotient.
  [[nodiscard]] bool solve(Var var, Bound equality);
  /// Replaces a variable by the one value that the bound leaves it: `0 <= n - 4k <= 2` gives floor(n / 4).
  /// The bound has two ends, fewer values than the variable's coefficient or as many, and no other of `vars`.
  [[nodiscard]] bool pin(Var var, Bound frame);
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
