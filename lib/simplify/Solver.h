/// Cheap, one-sided questions about one piece. Each is tried on parallel rows, then on propagated bounds of
/// the variables, then on a known point, and last with a rational simplex. Nothing is computed before it is
/// needed, and what is computed serves later questions.
#pragma once

#include "simplify/Piece.h"

namespace polydom::rows {

class Solver {
public:
  /// The piece must outlive the solver, unchanged.
  Solver(Table &table, const Piece &piece);

  /// False only if the piece has no integer point.
  bool feasible();
  /// False only if no integer point of the piece satisfies the bound.
  bool admits(const Bound &bound);
  /// True only if every integer point of the piece satisfies the bound.
  bool implies(const Bound &bound);
  /// Holds every value of the form on the piece. Uses only parallel rows and the bounds of the variables.
  Interval roughRange(const Form *form);
  /// Holds every value of the form on the piece, and is tight over the rationals.
  Interval range(const Form *form);
};

} // namespace polydom::rows
