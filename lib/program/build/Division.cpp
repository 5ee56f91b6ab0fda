// Division that rounds down or up, from LLVM's, which rounds towards zero.
#include "polydom/program/Builder.h"

namespace polydom {

Expr ProgramBuilder::divide(Division kind, const Expr &a, const Expr &b) {
  const unsigned bits = widthOf(std::vector{a, b});
  const Expr dividend(this, idOf(a, bits)), divisor(this, idOf(b, bits));

  // For a constant d > 0, floor(a / d) is (a + m d) / d - m, where m is large enough to make the sum
  // positive. Two more bits hold it. This form has no cases, so the domain of a tiled loop stays one convex
  // set.
  if (const Value by = graph.values[divisor.value];
      by.op == Op::Constant && by.constant > 0 && by.bits == bits && bits != unbounded) {
    const Integer &d = by.constant;
    const Integer m = ((Integer(1) << (bits - 1)) + d - 1) / d;
    const Expr sum =
        sext(dividend, bits + 2) + Integer((m * d) + ((d - 1) * (kind == Division::Ceiling ? 1 : 0)));
    return trunc(kind == Division::Remainder ? sum % d : (sum / d) - m, bits, {.nsw = true});
  }

  // Otherwise the quotient was rounded up if the remainder and the divisor have opposite signs, and down if
  // they have the same.
  const Expr remainder = dividend % divisor;
  const Expr opposite = select(divisor > 0, (remainder < 0), (remainder > 0));
  if (kind == Division::Remainder)
    return select(opposite, remainder + divisor, remainder);
  const Expr quotient = dividend / divisor;
  return kind == Division::Floor ? select(opposite, quotient - 1, quotient)
                                 : select(remainder != 0 && !opposite, quotient + 1, quotient);
}

} // namespace polydom
