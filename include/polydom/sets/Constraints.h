/// The disjuncts of a set and their constraints, as numbers.
///
///   const std::vector<BasicSet> parts = *disjunctsOf(*Set::parse("[n] -> { [i] : 2i <= n + 5 }"));
///   const LinearForm &form = parts[0].inequalities[0]; // n - 2i + 5 >= 0
///   std::cout << form.coefficients[0] << ' ' << form.coefficients[1] << ' ' << form.constant; // 1 -2 5
#pragma once

#include "polydom/sets/Set.h"

namespace polydom {

struct LinearForm {
  /// One for each parameter of the set, then for each dimension, then for each quotient of the disjunct.
  std::vector<Integer> coefficients;
  Integer constant;
};

/// A disjunct: the points that satisfy all of its constraints. `i mod 2 = 0` takes the quotient
/// q = floor(i / 2) and the equality i - 2q = 0.
struct BasicSet {
  /// floor(numerator / divisor), with a positive divisor.
  struct Quotient {
    LinearForm numerator;
    Integer divisor;
  };
  std::vector<Quotient> quotients;      ///< Each uses only those before it.
  std::vector<LinearForm> equalities;   ///< Each is 0.
  std::vector<LinearForm> inequalities; ///< Each is at least 0.
};

/// The set is their union. They may overlap, or be empty. Existential variables become quotients, so there
/// may be more than `set.disjuncts()`. For a relation, pass its `wrap()`.
Result<std::vector<BasicSet>> disjunctsOf(const Set &set);

} // namespace polydom
