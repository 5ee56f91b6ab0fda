#include "domains/symbolic/Operation.h"

#include "program/Instructions.h"

#include <algorithm>
#include <cassert>

namespace polydom::domains {

using Slope = Arithmetic::Slope;

namespace {

/// The greatest shift of an unbounded integer, and the most runs of adjacent bits in a mask, that we follow.
constexpr int maxShift = 4096, maxRuns = 8;

Int towardZero(Int number, Int divisor) {
  return number < 0 ? ceilDiv(number, divisor) : floorDiv(number, divisor);
}

/// A constant may come with a range that holds other numbers too.
Interval rangeOf(const Symbolic &a) {
  return a.value.isConstant() ? Interval{a.value.leaf.constant, a.value.leaf.constant} : a.range;
}

class Operation {
public:
  Operation(MachineIntegers &machine, ValueId id, std::span<const Symbolic *const> operands, bool exact)
      : machine(machine), space(machine.workspace()), logic(space.logic), arithmetic(space.arithmetic),
        id(id), instruction(space.program.value(id)), flags(instruction.flags), operands(operands),
        bits(instruction.bits), type(typeRange(bits)),
        from(operands.empty() ? bits : space.program.value(instruction.operands[0]).bits),
        exact(exact || bits == 1 || from == 1 ||
              std::ranges::any_of(operands, [](const Symbolic *a) { return a->value.hasUnknown(); })) {}

  Symbolic result() {
    // A select ignores the arm that it does not pick, and a freeze is never poison.
    const std::size_t used = instruction.op == Op::Select ? 1 : operands.size();
    for (const Symbolic *operand : operands.first(used)) {
      poison = logic.either(poison, operand->poison);
      wraps = logic.either(wraps, operand->wraps);
    }
    Symbolic made = compute();
    made.poison = instruction.op == Op::Freeze ? Formula() : logic.either(poison, made.poison);
    made.wraps = logic.either(wraps, made.wraps);
    return made;
  }

private:
  Symbolic compute() {
    switch (instruction.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
      return ring();
    case Op::Shl:
      findPowers();
      return ring();
    case Op::LShr:
    case Op::AShr:
      return shiftRight();
    case Op::SDiv:
    case Op::SRem:
      return divide(asSigned(0), asSigned(1), instruction.op == Op::SRem);
    case Op::UDiv:
    case Op::URem:
      return divide(readUnsigned(0), readUnsigned(1), instruction.op == Op::URem);
    case Op::And:
    case Op::Or:
    case Op::Xor:
      return bits == 1 ? connective() : flags.disjoint ? disjointOr() : bitwise();
    case Op::SMin:
    case Op::SMax:
      return extreme(asSigned(0), asSigned(1), instruction.op == Op::SMin);
    case Op::UMin:
    case Op::UMax:
      return extreme(readUnsigned(0), readUnsigned(1), instruction.op == Op::UMin);
    case Op::Abs:
      return magnitude();
    case Op::Trunc:
      return truncate();
    case Op::ZExt:
      return zeroExtend();
    case Op::SExt:
      return asSigned(0);
    case Op::Freeze:
      return machine.select(poison, flags.zeroIfPoison ? symbolicConstant(0) : Symbolic{.range = type},
                            raw(0));
    case Op::Compare:
      return compare();
    case Op::Select:
      return machine.select(machine.truth(raw(0)), *operands[1], *operands[2]);
    case Op::PopCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros:
      if (flags.nsw)
        failsIf(machine.compare(Predicate::Eq, raw(0), symbolicConstant(0), bits));
      return {.range = {0, bits}};
    default:
      return {.range = type};
    }
  }

  Symbolic raw(std::size_t index) const { return {operands[index]->value, operands[index]->range}; }
  Symbolic asSigned(std::size_t index) { return machine.asSigned(raw(index), from); }
  Symbolic asUnsigned(std::size_t index) { return machine.asUnsigned(raw(index), from); }
  /// Over the integers, reading a negative value as unsigned is a wrap.
  Symbolic readUnsigned(std::size_t index) {
    if (exact || operands[index]->value.isStepwise() || !typeRange(from).contains(operands[index]->range))
      return asUnsigned(index);
    Symbolic a = raw(index);
    machine.wrapsOutside(a, {.lo = 0}, id);
    wraps = logic.either(wraps, std::exchange(a.wraps, {}));
    return a;
  }

  void failsIf(Formula condition) { poison = logic.either(poison, machine.blame(condition, id)); }
  /// A quotient whose divisor is no constant.
  Symbolic unknownQuotient(const Interval &range) const {
    return {.range = range, .poison = flags.exact ? Formula::unknown() : Formula()};
  }

  /// Deals with a signed result that may not fit the type.
  Symbolic fit(Symbolic a) {
    if (flags.nsw)
      machine.poisonOutside(a, type, id);
    else if (!exact && !a.value.hasUnknown())
      machine.wrapsOutside(a, type, id);
    return a;
  }

  /// Applies a commutative function of a value and a constant, where one operand has only constant leaves.
  template <class Function>
  Piecewise withConstant(const Symbolic &a, const Symbolic &b, const Function &function) {
    if (!a.value.isStepwise() && !b.value.isStepwise())
      return Piecewise::unknown();
    const bool second = b.value.isStepwise() && !(a.value.isConstant() && !b.value.isConstant());
    return arithmetic.map(second ? b.value : a.value, Slope::Mixed,
                          [&](const Affine &leaf) { return function(second ? a : b, leaf.constant); });
  }

  Symbolic ringOf(const Symbolic &a, const Symbolic &b) {
    if (instruction.op == Op::Add || instruction.op == Op::Sub)
      return machine.sum(a, b, instruction.op == Op::Add ? 1 : -1);
    if (instruction.op == Op::Shl)
      return powers.isPoint() ? machine.sum(symbolicConstant(0), a, powers.lo)
                              : Symbolic{.range = products(a.range, powers)};
    if (a.range == type && b.range == type && !a.value.isStepwise() && !b.value.isStepwise())
      return {};
    return {
        withConstant(a, b, [&](const Symbolic &x, Int factor) { return arithmetic.scale(x.value, factor); }),
        products(a.range, b.range)};
  }

  /// Sums and products keep congruences, so with exact arithmetic and no flags they need no reduction.
  Symbolic ring() {
    const auto isNatural = [&](const Symbolic *a) { return Interval{0, type.hi}.contains(a->range); };
    const bool checksNuw =
        flags.nuw && bits != unbounded &&
        !(flags.nsw && instruction.op != Op::Sub && std::ranges::all_of(operands, isNatural));
    if (!checksNuw)
      return exact && !flags.nsw ? withSmallCoefficients(ringOf(raw(0), raw(1)))
                                 : fit(ringOf(asSigned(0), asSigned(1)));
    if (flags.nsw && instruction.op == Op::Add && isNatural(operands[1])) {
      // Without a signed overflow, there is an unsigned one just where the sum passes -1.
      const Symbolic sum = ringOf(asSigned(0), asSigned(1));
      failsIf(logic.both(machine.outside(asSigned(0), {.lo = 0}), machine.outside(sum, {.hi = -1})));
      return fit(sum);
    }
    Symbolic natural = ringOf(asUnsigned(0), asUnsigned(1));
    machine.poisonOutside(natural, unsignedRange(bits), id);
    if (exact && !flags.nsw)
      return natural;
    poison = logic.either(poison, natural.poison);
    Symbolic made = fit(ringOf(asSigned(0), asSigned(1)));
    if (flags.nsw && type.contains(natural.range))
      tighten(made, natural.range);
    return made;
  }

  /// The value is known to lie in `range` too. If it cannot, it is poison, and any range will do.
  static void tighten(Symbolic &a, const Interval &range) {
    if (const Interval common = meet(a.range, range); !common.empty())
      a.range = common;
  }

  /// Keeps chains of products from growing without end.
  Symbolic withSmallCoefficients(const Symbolic &a) {
    if (bits == unbounded || type.contains(a.range))
      return a;
    if (a.value.isUnknown())
      return {.range = type};
    if (a.value.tree != nullptr)
      return a;
    const Int modulus = Int::powerOfTwo(bits);
    if (a.value.isConstant())
      return symbolicConstant(wrapped(a.value.leaf.constant, bits));
    const std::span<const presburger::Term> given = a.value.leaf.form->terms;
    if (std::ranges::all_of(given,
                            [&](const presburger::Term &term) { return abs(term.coefficient) <= modulus; }))
      return a;
    std::vector<presburger::Term> terms(given.begin(), given.end());
    for (presburger::Term &term : terms)
      term.coefficient = wrapped(term.coefficient, bits);
    const Affine reduced = space.table.affine(terms, wrapped(a.value.leaf.constant, bits));
    return {{reduced}, space.table.range(reduced)};
  }

  /// A shift multiplies or divides by one of `powers`, or is poison.
  void findPowers() {
    const Symbolic amount = asUnsigned(1);
    const Int most = bits == unbounded ? maxShift : bits - 1;
    const auto powerOf = [&](Int count) {
      return Int::powerOfTwo(static_cast<unsigned>(std::min(count, most).toInt64()));
    };
    if (bits != unbounded)
      failsIf(machine.outside(amount, {0, most}));
    if (const Interval counts = rangeOf(amount); counts.lo >= 0 && (bits != unbounded || counts.hi <= most))
      powers = {powerOf(counts.lo), powerOf(counts.hi)};
  }

  void requireMultiple(const Symbolic &a, Int divisor) {
    if (flags.exact)
      failsIf(!arithmetic.isMultiple(a.value, divisor));
  }

  /// The further it shifts, the nearer the result comes to 0, or to -1 for a negative number.
  Symbolic shiftRight() {
    findPowers();
    const Symbolic a = instruction.op == Op::AShr ? asSigned(0)
                       : powers.isPoint()         ? readUnsigned(0)
                                                  : asUnsigned(0);
    const Interval range{floorDiv(a.range.lo, powers.lo), floorDiv(a.range.hi, powers.lo)};
    if (!powers.isPoint())
      return unknownQuotient(hull(range, {range.lo < 0 ? -1 : 0, range.hi < 0 ? -1 : 0}));
    requireMultiple(a, powers.lo);
    return {arithmetic.floorDiv(a.value, powers.lo), range};
  }

  /// Division rounds towards zero, and the remainder has the sign of the dividend.
  Symbolic divide(const Symbolic &a, const Symbolic &b, bool remainder) {
    const Interval by = rangeOf(b);
    // The least and the greatest magnitude of a divisor that is not zero.
    const Int divisor = std::max({by.lo, -by.hi, Int(1)}), largest = std::max({-by.lo, by.hi, Int(1)});
    Interval range{towardZero(a.range.lo, divisor), towardZero(a.range.hi, divisor)};
    if (remainder)
      range = meet(hull(a.range, {0, 0}), {1 - largest, largest - 1});
    else if (by.lo < 0)
      range = by.hi < 0 ? -range : hull(range, -range);
    if (!b.value.isConstant() || by.lo == 0)
      return unknownQuotient(hull(range, {0, 0}));
    requireMultiple(a, divisor);
    const auto ofPositive = [&](const Piecewise &x) {
      return remainder ? arithmetic.mod(x, divisor) : arithmetic.floorDiv(x, divisor);
    };
    Piecewise value = ofPositive(a.value);
    if (a.range.lo < 0 && !flags.exact && divisor > 1) {
      const Piecewise negative = arithmetic.scale(ofPositive(arithmetic.scale(a.value, -1)), -1);
      value = a.range.hi <= 0 ? negative
                              : arithmetic.choose(arithmetic.within(a.value, {.lo = 0}), value, negative);
    }
    return {remainder ? value : arithmetic.scale(value, by.lo.sign()), range};
  }

  Symbolic connective() {
    const Formula a = machine.truth(raw(0)), b = machine.truth(raw(1));
    if (flags.disjoint)
      failsIf(logic.both(a, b));
    return machine.fromTruth(instruction.op == Op::And  ? logic.both(a, b)
                             : instruction.op == Op::Or ? logic.either(a, b)
                                                        : logic.choose(a, !b, b));
  }

  /// Bits l to h - 1 of x, in place, are 2^l floor(x / 2^l) - 2^h floor(x / 2^h).
  Piecewise masked(const Symbolic &a, Int mask) {
    const Slope slope = mask < 0 && wholeBits({mask, mask}).lo == mask ? Slope::Rising : Slope::Mixed;
    return arithmetic.map(a.value, slope, [&](const Affine &leaf) {
      Piecewise total = Piecewise::constant(0);
      int edges = 0;
      Int rest = mask;
      for (Int place = 1; rest != (edges % 2 == 0 ? 0 : -1); place += place, rest = floorDiv(rest, 2)) {
        if ((mod(rest, 2) == 1) == (edges % 2 == 1))
          continue;
        if (!Interval{0, place - 1}.contains(a.range))
          total = arithmetic.add(total, arithmetic.floorDiv({leaf}, place), edges % 2 == 0 ? place : -place);
        if (++edges > 2 * maxRuns)
          return Piecewise::unknown();
      }
      return total;
    });
  }

  /// x | c is x + c - (x & c), and x ^ c is x + c - 2 (x & c).
  Symbolic bitwise() {
    const Symbolic b = asSigned(1);
    const bool isAnd = instruction.op == Op::And;
    // A mask without the sign bit sees no difference between congruent values.
    const bool lowMask = isAnd && b.value.isStepwise() && b.range.lo >= 0 && !operands[0]->value.isStepwise();
    const Symbolic a = lowMask && !type.contains(operands[0]->range) ? raw(0) : asSigned(0);
    const Piecewise value = withConstant(a, b, [&](const Symbolic &x, Int mask) {
      if (isAnd)
        return masked(x, mask);
      if (mask == -1 && instruction.op == Op::Xor)
        return arithmetic.add(Piecewise::constant(-1), x.value, -1);
      return arithmetic.map(x.value, Slope::Mixed, [&](const Affine &leaf) {
        return arithmetic.add({{leaf.form, leaf.constant + mask}}, masked({{leaf}, x.range}, mask),
                              instruction.op == Op::Or ? -1 : -2);
      });
    });
    return {value, value.isConstant() ? space.table.range(value.leaf) : bitwiseRange(a.range, b.range)};
  }

  Interval bitwiseRange(const Interval &a, const Interval &b) const {
    if (instruction.op == Op::And && (a.lo >= 0 || b.lo >= 0))
      return {0, std::min(a.lo >= 0 ? a.hi : type.hi, b.lo >= 0 ? b.hi : type.hi)};
    if (instruction.op == Op::Xor && b == Interval{-1, -1})
      return a * -1 + b;
    const Interval both = hull(a, b), whole = wholeBits(both);
    if (instruction.op != Op::Or)
      return {whole.lo, instruction.op == Op::And ? both.hi : whole.hi};
    // Setting bits makes a number greater, but for the sign bit.
    return {both.lo >= 0 ? std::max(a.lo, b.lo) : both.lo,
            a.hi < 0 || b.hi < 0 ? -1 : std::min(whole.hi, a.hi + b.hi)};
  }

  /// Whether `a` is a multiple of a power of two that exceeds `b`.
  bool liesAbove(const Symbolic &a, const Symbolic &b) {
    return b.range.lo >= 0 && b.range.hi.isFinite() &&
           arithmetic.isMultiple(a.value, wholeBits(b.range).hi + 1).isTrue();
  }

  /// Without common bits there is no carry, so the sum cannot overflow.
  Symbolic disjointOr() {
    const Symbolic a = asSigned(0), b = asSigned(1);
    if (a.value.isStepwise() || b.value.isStepwise() || !(liesAbove(a, b) || liesAbove(b, a))) {
      const auto common = [&](const Symbolic &x, Int mask) { return masked(x, mask); };
      failsIf(!arithmetic.within(withConstant(a, b, common), {0, 0}));
    }
    Symbolic made = machine.sum(a, b);
    tighten(made, made.value.isUnknown() ? bitwiseRange(a.range, b.range) : type);
    return made;
  }

  Symbolic extreme(const Symbolic &a, const Symbolic &b, bool least) {
    if (least)
      return {arithmetic.min(a.value, b.value),
              {std::min(a.range.lo, b.range.lo), std::min(a.range.hi, b.range.hi)}};
    return {arithmetic.max(a.value, b.value),
            {std::max(a.range.lo, b.range.lo), std::max(a.range.hi, b.range.hi)}};
  }

  Symbolic magnitude() {
    const Symbolic a = asSigned(0);
    Symbolic made = extreme(a, machine.sum(symbolicConstant(0), a, -1), false);
    made.range.lo = std::max(made.range.lo, Int(0));
    return fit(made);
  }

  Symbolic truncate() {
    if (flags.nuw) {
      // The unsigned reading fits just where the signed one does, so that no case for negatives is needed.
      Symbolic a = typeRange(from).contains(operands[0]->range) ? raw(0) : asUnsigned(0);
      machine.poisonOutside(a, unsignedRange(bits), id);
      return fit(a);
    }
    return exact && !flags.nsw ? withSmallCoefficients(raw(0)) : fit(asSigned(0));
  }

  Symbolic zeroExtend() {
    if (flags.nneg) {
      Symbolic a = asSigned(0);
      machine.poisonOutside(a, {.lo = 0}, id);
      return a;
    }
    return from == 1 ? machine.sum(symbolicConstant(0), asSigned(0), -1) : readUnsigned(0);
  }

  Symbolic compare() {
    Predicate predicate = instruction.predicate;
    if (flags.sameSign) {
      const Formula a = machine.outside(asSigned(0), {.lo = 0}), b = machine.outside(asSigned(1), {.lo = 0});
      failsIf(logic.choose(a, !b, b));
      predicate = polydom::asSigned(predicate);
    }
    return machine.fromTruth(machine.compare(predicate, raw(0), raw(1), from));
  }

  MachineIntegers &machine;
  Workspace &space;
  Logic &logic;
  Arithmetic &arithmetic;
  ValueId id;
  const Value &instruction;
  Flags flags;
  std::span<const Symbolic *const> operands;
  unsigned bits;
  Interval type;
  unsigned from; ///< The width of the first operand.
  bool exact;
  Formula poison, wraps;
  Interval powers{.lo = 1};
};

} // namespace

Interval wholeBits(const Interval &range) {
  const Int largest = std::max(range.hi, -range.lo - 1);
  Int power = largest.isFinite() ? 1 : largest;
  while (power.isFinite() && power <= largest)
    power += power;
  return {range.lo < 0 ? -power : 0, power - 1};
}

Symbolic applyOperation(MachineIntegers &machine, ValueId id, std::span<const Symbolic *const> operands,
                        bool exact) {
  assert(machine.workspace().program.value(id).op != Op::Phi);
  assert(machine.workspace().program.value(id).operands.size() == operands.size());
  return Operation(machine, id, operands, exact).result();
}

} // namespace polydom::domains
