/// Machine integers as piecewise affine values: their signed and unsigned readings, poison and wraps.
#pragma once

#include "domains/symbolic/Recurrence.h"
#include "domains/symbolic/Workspace.h"

#include <map>

namespace polydom::domains {

/// An SSA value in terms of symbols and counters. `value` and `range` speak only where neither `poison` nor
/// `wraps` holds.
struct Symbolic {
  /// Congruent to the machine's value modulo 2^bits. It is reduced only when a reader needs that.
  Piecewise value = Piecewise::unknown();
  Interval range; ///< Holds `value`.
  Formula poison;
  /// Where a wrap that is not modelled happened on the way to this value.
  Formula wraps;
};

inline Symbolic symbolicConstant(Int number) { return {Piecewise::constant(number), {number, number}}; }
/// The unsigned values of a width.
Interval unsignedRange(unsigned bits);
/// Holds the product of any two of their numbers.
inline Interval products(const Interval &a, const Interval &b) { return hull(a * b.lo, a * b.hi); }

class MachineIntegers {
public:
  explicit MachineIntegers(Workspace &space)
      : space(space), logic(space.logic), arithmetic(space.arithmetic), expected(&space.memory),
        causes(&space.memory) {}

  Workspace &workspace() const { return space; }

  /// a + factor * b over the integers, without the hazards of either.
  Symbolic sum(const Symbolic &a, const Symbolic &b, Int factor = 1);
  Symbolic select(Formula condition, const Symbolic &a, const Symbolic &b);
  /// The reading of an induction variable's first value that `progression` counts from.
  Symbolic origin(const Symbolic &start, const Recurrence &recurrence, unsigned bits, bool exact);
  /// start + step * counter, for a value in a loop header.
  Symbolic progression(ValueId phi, const Symbolic &start, const Recurrence &recurrence, bool exact);

  /// The same value, in the range of the type read as signed or as unsigned.
  Symbolic asSigned(const Symbolic &a, unsigned bits) {
    const Interval type = typeRange(bits);
    return type.contains(a.range) ? a : reduce(a, type);
  }
  Symbolic asUnsigned(const Symbolic &a, unsigned bits) {
    const Interval type = unsignedRange(bits);
    return bits == unbounded || type.contains(a.range) ? a : reduce(a, type);
  }
  /// Whether an i1 is true.
  Formula truth(const Symbolic &a);
  Symbolic fromTruth(Formula truth) {
    return {arithmetic.choose(truth, Piecewise::constant(-1), Piecewise::constant(0)), {-1, 0}};
  }
  Formula compare(Predicate predicate, const Symbolic &a, const Symbolic &b, unsigned bits);
  /// Whether the value, as it stands, lies outside the interval.
  Formula outside(const Symbolic &a, const Interval &interval);

  /// Narrows the value to the interval: outside it the value is poison, or has wrapped, by fault of `cause`.
  void poisonOutside(Symbolic &a, const Interval &interval, ValueId cause) {
    narrow(a, interval, a.poison, cause);
  }
  void wrapsOutside(Symbolic &a, const Interval &interval, ValueId cause) {
    narrow(a, interval, a.wraps, cause);
  }

  /// Tells that the loop's counter rarely passes `count`. Wraps up to there become cases, which are cheaper
  /// than the remainders that serve beyond.
  void expectAtMost(LoopId loop, Int count) { expected.insert_or_assign(loop, count); }

  /// Records the instruction that is at fault when `hazard`, or a disjunct of it, holds.
  Formula blame(Formula hazard, ValueId cause);
  /// Replaces a variable in a hazard, which keeps its cause.
  Formula substitute(Formula hazard, Var var, const Piecewise &replacement) {
    return blame(arithmetic.substitute(hazard, var, replacement), causeOf(hazard));
  }
  /// `none` if nothing was blamed.
  ValueId causeOf(Formula hazard) const;

private:
  void narrow(Symbolic &a, const Interval &interval, Formula &hazard, ValueId cause);
  Formula withFirstHit(Formula zero, const Symbolic &difference, unsigned bits);
  Symbolic reduce(const Symbolic &a, const Interval &window);
  Piecewise reduceLeaf(const Affine &leaf, const Interval &range, Int least, Int modulus);
  Interval expectedRange(const Affine &leaf) const;
  void makeRoom();
  Formula chooseHazard(Formula condition, Formula a, Formula b);

  Workspace &space;
  Logic &logic;
  Arithmetic &arithmetic;
  std::pmr::map<LoopId, Int> expected;
  std::pmr::vector<ValueId> causes; ///< By Formula::index().
};

} // namespace polydom::domains
