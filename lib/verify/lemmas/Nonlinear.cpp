#include "verify/lemmas/Nonlinear.h"

#include "program/Instructions.h"
#include "program/interpret/Arithmetic.h"

namespace polydom::verification {

using domains::Formula;
using domains::Piecewise;

constexpr std::size_t maxCongruences = 32;

Piecewise Nonlinear::unsignedValue(ValueId id) {
  return values.machine().asUnsigned(values.value(id), program.value(id).bits).value;
}

Formula Nonlinear::astrayOperands(ValueId id) {
  Formula astray;
  for (const ValueId operand : program.value(id).operands) {
    const domains::Symbolic symbolic = values.value(operand);
    const unsigned bits = program.value(operand).bits;
    if (!symbolic.poison.isFalse() && bits != unbounded)
      for (const domains::Symbolic &reading :
           {values.machine().asSigned(symbolic, bits), values.machine().asUnsigned(symbolic, bits)})
        astray = logic.either(astray, !arithmetic.within(reading.value, reading.range));
  }
  return astray;
}

void Nonlinear::state(ValueId id, Formula formula) {
  const Formula astray = astrayOperands(id);
  for (const Formula part : logic.conjuncts(formula))
    lemmas.add(logic.either(astray, part));
}

void Nonlinear::describe(ValueId id) {
  const Value &value = program.value(id);
  if (value.op == Op::Freeze)
    return lemmas.add(
        logic.either(values.value(value.operands[0]).poison,
                     arithmetic.equal(values.signedValue(id), values.signedValue(value.operands[0]))));
  if (value.op == Op::Phi)
    return products.describe(id);
  // With an operand that is not followed, the symbol is not known to be the result for anything.
  if (!isArithmetic(value.op) || std::ranges::any_of(value.operands, [&](ValueId operand) {
        return values.value(operand).value.hasUnknown();
      }))
    return;
  if (value.op == Op::Mul) {
    describeProduct(id);
    products.describe(id);
  } else if (value.bits != unbounded) {
    describeBounds(id);
  }
  if (value.op != Op::Mul)
    describeCongruences(id);
  if (value.op == Op::UDiv)
    describeQuotients(id);
  described.push_back(id);
}

void Nonlinear::describeBounds(ValueId id) {
  const Value &value = program.value(id);
  const ValueId left = value.operands.front(), right = value.operands.back();
  const Piecewise p = values.signedValue(id), a = values.signedValue(left), b = values.signedValue(right);
  const Piecewise up = unsignedValue(id), ua = unsignedValue(left), ub = unsignedValue(right),
                  zero = Piecewise::constant(0);
  const auto negative = [&](const Piecewise &x) { return arithmetic.within(x, {.hi = -1}); };
  const auto magnitude = [&](const Piecewise &x) { return arithmetic.max(x, arithmetic.scale(x, -1)); };
  const auto atMost = [&](const Piecewise &x, const Piecewise &y) { state(id, arithmetic.atMost(x, y)); };
  const auto belowDivisor = [&](const Piecewise &x, const Piecewise &divisor) {
    state(id, logic.either(arithmetic.equal(b, zero), arithmetic.atMost(x, divisor, -1)));
  };
  const Formula towardZero = logic.both(arithmetic.atMost(arithmetic.min(a, zero), p),
                                        arithmetic.atMost(p, arithmetic.max(a, zero)));
  switch (value.op) {
  case Op::And:
    atMost(up, ua);
    atMost(up, ub);
    return state(id, logic.either(negative(p), !logic.both(negative(a), negative(b))));
  case Op::Or:
    atMost(ua, up);
    atMost(ub, up);
    atMost(up, arithmetic.add(ua, ub));
    return state(id, logic.either(!negative(p), logic.either(negative(a), negative(b))));
  case Op::Xor:
    atMost(up, arithmetic.add(ua, ub));
    return state(id, logic.choose(negative(p), logic.choose(negative(a), !negative(b), negative(b)),
                                  logic.choose(negative(a), negative(b), !negative(b))));
  case Op::UDiv:
  case Op::LShr:
    return atMost(up, ua);
  case Op::URem:
    atMost(up, ua);
    return belowDivisor(up, ub);
  case Op::SDiv:
    atMost(magnitude(p), magnitude(a));
    return state(id, logic.either(negative(b), towardZero));
  case Op::SRem:
    state(id, towardZero);
    return belowDivisor(magnitude(p), magnitude(b));
  case Op::AShr:
    return state(id, towardZero);
  default:
    if (isOneOf(value.op, Op::PopCount, Op::LeadingZeros, Op::TrailingZeros))
      atMost(up, Piecewise::constant(value.bits));
  }
}

/// The McCormick envelope. With z for the product over the integers: (a - x)(b - y) has a known sign on each
/// side of x and of y, which bounds z by a plane. The corners (x, y) are those of the operands' ranges, and
/// the points around zero.
void Nonlinear::describeProduct(ValueId id) {
  const Value &value = program.value(id);
  const domains::Symbolic a = values.machine().asSigned(values.value(value.operands[0]), value.bits),
                          b = values.machine().asSigned(values.value(value.operands[1]), value.bits);
  const Interval range = domains::products(a.range, b.range);
  const Piecewise p = values.signedValue(id);
  Piecewise z = p;
  if (const Interval fits = domains::typeRange(value.bits); !fits.contains(range)) {
    z = {space.table.variable(space.table.addVariable(range))};
    state(id, logic.either(!arithmetic.within(z, fits), arithmetic.equal(p, z)));
  }
  for (const Int x : {a.range.lo, Int(0), a.range.hi})
    for (const Int y : {b.range.lo, Int(0), b.range.hi}) {
      if (!x.isFinite() || !y.isFinite())
        continue;
      const Piecewise plane =
          arithmetic.add(arithmetic.add(Piecewise::constant(-x * y), a.value, y), b.value, x);
      for (const bool aAbove : {false, true})
        for (const bool bAbove : {false, true}) {
          const auto side = [&](const domains::Symbolic &operand, Int corner, bool above) {
            if (corner == (above ? operand.range.hi : operand.range.lo))
              return Formula(); // The other side holds the corner too.
            if (corner == (above ? operand.range.lo : operand.range.hi))
              return Formula::constant(true);
            return arithmetic.within(operand.value, above ? Interval{.lo = corner} : Interval{.hi = corner});
          };
          const Formula where = logic.both(side(a, x, aAbove), side(b, y, bAbove));
          state(id, logic.either(!where, aAbove == bAbove ? arithmetic.atMost(plane, z)
                                                          : arithmetic.atMost(z, plane)));
        }
    }
}

/// One operation on equal operands gives equal results.
void Nonlinear::describeCongruences(ValueId id) {
  const Value &value = program.value(id);
  std::size_t others = 0;
  for (const ValueId otherId : described) {
    const Value &other = program.value(otherId);
    if (other.op != value.op || other.bits != value.bits || ++others > maxCongruences)
      continue;
    Formula alike = Formula::constant(true);
    for (std::size_t i = 0; i < value.operands.size(); ++i)
      alike = logic.both(alike, arithmetic.equal(values.signedValue(value.operands[i]),
                                                 values.signedValue(other.operands[i])));
    state(id, logic.either(!alike, arithmetic.equal(values.signedValue(id), values.signedValue(otherId))));
  }
}

std::optional<Int> Nonlinear::numberAt(const Piecewise &value, const Valuation &point) {
  if (value.tree == nullptr)
    return point.of(value.leaf);
  if (value.hasUnknown())
    return std::nullopt;
  const domains::Tree &tree = *value.tree;
  if (tree.kind == domains::Tree::Kind::Choice)
    return numberAt(lemmas.mayHold(tree.condition, point) ? tree.a : tree.b, point);
  const Int a = *numberAt(tree.a, point), b = *numberAt(tree.b, point);
  return tree.kind == domains::Tree::Kind::Min ? std::min(a, b) : std::max(a, b);
}

/// For a >= 0 and b > 0, the quotient is affine for one divisor, and it is at least r just if a >= r b.
void Nonlinear::describeQuotientAt(ValueId id, Int divisor, Int result) {
  const Value &value = program.value(id);
  const Piecewise p = values.signedValue(id), a = values.signedValue(value.operands[0]),
                  b = values.signedValue(value.operands[1]);
  const Formula other = logic.either(arithmetic.within(a, {.hi = -1}), arithmetic.within(b, {.hi = 0}));
  state(id, logic.either(logic.either(other, !arithmetic.within(b, {divisor, divisor})),
                         arithmetic.equal(p, arithmetic.floorDiv(a, divisor))));
  for (const Int least : {result, result + 1}) {
    const Formula reaches = arithmetic.atMost(arithmetic.scale(b, least), a);
    state(id, logic.either(other, logic.choose(arithmetic.within(p, {.lo = least}), reaches, !reaches)));
  }
}

/// With one divisor b, and for any c: if a <= a' + c b, then a / b <= a' / b + c.
void Nonlinear::describeQuotients(ValueId id) {
  std::size_t others = 0;
  for (const ValueId other : described) {
    if (program.value(other).op != Op::UDiv || ++others > maxCongruences)
      continue;
    const Piecewise b = unsignedValue(program.value(id).operands[1]);
    const Formula apart = logic.either(!arithmetic.equal(b, unsignedValue(program.value(other).operands[1])),
                                       arithmetic.within(b, {.hi = 0}));
    for (const auto &[low, high] : {std::pair(id, other), {other, id}})
      for (const int c : {-1, 0, 1}) {
        const Formula below =
            arithmetic.atMost(unsignedValue(program.value(low).operands[0]),
                              arithmetic.add(unsignedValue(program.value(high).operands[0]), b, c));
        const Formula lemma = logic.either(logic.either(apart, !below),
                                           arithmetic.atMost(unsignedValue(low), unsignedValue(high), c));
        state(id, logic.either(astrayOperands(other), lemma));
      }
  }
}

void Nonlinear::refine(const Valuation &point) {
  for (const ValueId id : described) {
    const Value &value = program.value(id);
    const Piecewise p = values.signedValue(id), a = values.signedValue(value.operands.front()),
                    b = values.signedValue(value.operands.back());
    const std::optional<Int> x = numberAt(a, point), y = numberAt(b, point);
    if (!x || !y || (value.bits == unbounded && value.op == Op::Shl))
      continue;
    const arithmetic::Operation operation{
        .op = value.op, .bits = value.bits, .operandBits = program.value(value.operands[0]).bits};
    const arithmetic::Answer<Integer> answer =
        arithmetic::evaluate<Integer>(operation, x->toInteger(), y->toInteger());
    const Int result = answer.undefined != nullptr || answer.poison ? Int(0) : Int(answer.number);
    if (numberAt(p, point) == result)
      continue;
    const Formula atX = arithmetic.within(a, {*x, *x}), atY = arithmetic.within(b, {*y, *y});
    if (isOneOf(value.op, Op::UDiv, Op::SDiv) && *x >= 0 && *y > 0)
      describeQuotientAt(id, *y, result);
    if (value.op != Op::Mul) {
      state(id, logic.either(!logic.both(atX, atY), arithmetic.within(p, {result, result})));
    } else {
      const bool byLeft = abs(*x) <= abs(*y);
      state(id, logic.either(
                    byLeft ? !atX : !atY,
                    congruent(space, p, arithmetic.scale(byLeft ? b : a, byLeft ? *x : *y), value.bits)));
    }
  }
}

} // namespace polydom::verification
