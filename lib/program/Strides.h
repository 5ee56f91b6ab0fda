/// Comparisons of a variable whose step is fixed but not constant, as in `for (i = a; i < n; i += s)`. The
/// number of iterations before the outcome changes is not affine. So it becomes a value of the program, and
/// with that a parameter like `n * m`.
#pragma once

#include "program/Extension.h"

#include <array>

namespace polydom {

/// In iteration k, the test is `distance + k * step  predicate  0`, unless the variable has wrapped. The
/// values are Flags::derived, signed, and so wide that none of them wraps.
struct Stride {
  ValueId test = none;
  LoopId loop = none;
  Predicate predicate = Predicate::Slt; ///< It is not unsigned.
  ValueId distance = none, step = none;
  /// For t = 0 and t = 1, where the predicate needs it: the first k at which `distance + k * step >= t` is
  /// not as at k = 0, if there is such a k. It is always positive.
  std::array<ValueId, 2> counts{none, none};
  /// `none` if the variable cannot wrap. Otherwise the bound, and the test leaves the loop in each iteration
  /// in which its outcome is `leavesIf`.
  ValueId bound = none;
  bool leavesIf = false;
  /// Or, perhaps, the variable at k = 0 over the integers. Outside its type, it is poison.
  ValueId first = none;
  /// The variable's type.
  bool isUnsigned = false;
  unsigned bits = unbounded;
};

/// By the ids of their tests. The extension, which is of the program, gets the values that it lacks.
std::vector<Stride> findStrides(const Program &program, Extension &extension);

/// Null if the value is no such test.
const Stride *strideOf(const Program &program, ValueId test);

} // namespace polydom
