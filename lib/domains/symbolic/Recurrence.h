/// Recognises induction variables: phis of a loop header that every iteration advances by one constant.
#pragma once

#include "polydom/program/Program.h"
#include "presburger/Int.h"

#include <functional>

namespace polydom::domains {

/// On the machine, the phi is start + step * counter modulo 2^bits, unless it is poison.
struct Recurrence {
  Int step;
  /// No instruction on the way can wrap without giving poison, so the sum needs no reduction.
  bool neverWraps = true;
  /// Where one instruction makes the step: that instruction.
  ValueId increment = none;
  /// Where that instruction has `nuw`: its step between unsigned readings.
  std::optional<Int> unsignedStep;
  /// It steps by 1 or -1, and only after a test has shown that it is not at the end of its type, as in
  /// `for (i = a; i < b; i++)`. So it never wraps in the order of that test, which is Slt or Ult.
  std::optional<Predicate> heldBy;
  /// Otherwise the instructions from the phi to the back edges, operands first.
  std::vector<ValueId> chain;
};

/// Whether the value is made of constants alone, in a few steps.
bool isClosed(const Program &program, ValueId id, unsigned depth = 5);
/// The one value, or one constant, that a phi of a header takes over all back edges. Otherwise `none`.
ValueId carriedValue(const Program &program, ValueId phi);

/// `constantOf` gives the signed reading of a value, if it is a constant.
std::optional<Recurrence> findRecurrence(const Program &program, ValueId phi,
                                         const std::function<std::optional<Int>(ValueId)> &constantOf);

} // namespace polydom::domains
