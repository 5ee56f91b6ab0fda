#include "verify/lemmas/Ranges.h"

#include "program/Slice.h"

#include "domains/symbolic/Symbols.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace polydom::verification {

namespace {

/// A phi that still grows after so many rounds is rounded up to whole bits, and after twice as many to its
/// type.
constexpr unsigned patientRounds = 3, maxRounds = 64;

unsigned zerosOf(Int number, unsigned bits) {
  return number == 0 ? bits : static_cast<unsigned>(mpz_scan1(number.toInteger().get_mpz_t(), 0));
}

/// The least [0, 2^k) or [-2^k, 2^k) around the interval. Bitwise operations stay within it.
Interval wholeBits(const Interval &range) {
  const Int largest = std::max(range.hi, -range.lo - 1);
  const Int power =
      largest == 0
          ? 1
          : Int::powerOfTwo(static_cast<unsigned>(mpz_sizeinbase(largest.toInteger().get_mpz_t(), 2)));
  return {range.lo < 0 ? -power : 0, power - 1};
}

Interval product(const Interval &a, const Interval &b) { return hull(a * b.lo, a * b.hi); }

/// One operation on operands that are not poison.
class Transfer {
public:
  Transfer(const Value &value, unsigned operandBits, const Known &a, const Known &b)
      : value(value), bits(value.bits), operandBits(operandBits), a(a), b(b), type(domains::typeRange(bits)) {
  }

  Known result() const {
    const Interval x = a.range, y = b.range, ux = asUnsigned(x), uy = asUnsigned(y);
    const unsigned common = std::min(a.zeros, b.zeros);
    const Interval towardZero = hull(x, {0, 0});
    switch (value.op) {
    case Op::Add:
      return {fit(x + y, ux + uy), common};
    case Op::Sub:
      return {fit(x + y * -1, ux + uy * -1), common};
    case Op::Mul:
      return {fit(product(x, y), product(ux, uy)), a.zeros + b.zeros};
    case Op::Shl:
      return {fit(product(x, powers()), product(ux, powers())), a.zeros + leastShift()};
    case Op::LShr:
      return {asSigned({floorDiv(ux.lo, powers().hi), floorDiv(ux.hi, powers().lo)})};
    case Op::AShr:
      return {{floorDiv(x.lo, x.lo < 0 ? powers().lo : powers().hi),
               floorDiv(x.hi, x.hi < 0 ? powers().hi : powers().lo)}};
    case Op::UDiv:
      return {asSigned({floorDiv(ux.lo, std::max(uy.hi, Int(1))), floorDiv(ux.hi, std::max(uy.lo, Int(1)))})};
    case Op::URem:
      return {asSigned({0, std::min(ux.hi, std::max(uy.hi - 1, Int(0)))}), common};
    case Op::SDiv:
      if (y.lo < 0)
        return {hull(towardZero, towardZero * -1)};
      return {
          {ceilDiv(towardZero.lo, std::max(y.lo, Int(1))), floorDiv(towardZero.hi, std::max(y.lo, Int(1)))}};
    case Op::SRem: {
      const Int most = std::max({-y.lo, y.hi, Int(1)}) - 1;
      return {meet(towardZero, {-most, most}), common};
    }
    case Op::And:
      return {x.lo >= 0 || y.lo >= 0 ? Interval{0, std::min(ux.hi, uy.hi)}
                                     : Interval{wholeBits(hull(x, y)).lo, std::max(x.hi, y.hi)},
              std::max(a.zeros, b.zeros)};
    case Op::Or:
      return {meet(wholeBits(hull(x, y)), x.hi < 0 || y.hi < 0 ? Interval{.hi = -1}
                                          : x.lo >= 0 && y.lo >= 0
                                              ? Interval{std::max(x.lo, y.lo), x.hi + y.hi}
                                              : Interval{.lo = std::min(x.lo, y.lo)}),
              common};
    case Op::Xor:
      return {wholeBits(hull(x, y)), common};
    case Op::SMin:
      return {{std::min(x.lo, y.lo), std::min(x.hi, y.hi)}, common};
    case Op::SMax:
      return {{std::max(x.lo, y.lo), std::max(x.hi, y.hi)}, common};
    case Op::UMin:
      return {meet(hull(x, y), asSigned({std::min(ux.lo, uy.lo), std::min(ux.hi, uy.hi)})), common};
    case Op::UMax:
      return {hull(x, y), common};
    case Op::Abs:
      return {fit({0, std::max(-x.lo, x.hi)}, type), a.zeros};
    case Op::Trunc:
      return {fit(x, ux), a.zeros};
    case Op::ZExt:
      return {value.flags.nneg ? meet(x, {.lo = 0}) : ux, a.zeros};
    case Op::SExt:
      return a;
    case Op::PopCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros:
      return {asSigned({0, bits})};
    default:
      return {type};
    }
  }

private:
  Interval asUnsigned(const Interval &range) const {
    const Int modulus = Int::powerOfTwo(operandBits);
    return range.lo >= 0  ? range
           : range.hi < 0 ? range + Interval{modulus, modulus}
                          : Interval{0, modulus - 1};
  }
  /// The numbers that the width keeps of the interval.
  Interval asSigned(const Interval &range) const {
    const Int modulus = Int::powerOfTwo(bits), shift = -floorDiv(range.lo - type.lo, modulus) * modulus;
    return range.hi + shift <= type.hi ? range + Interval{shift, shift} : type;
  }
  /// From the results over the integers, for the signed and the unsigned readings of the operands.
  Interval fit(const Interval &ofSigned, const Interval &ofUnsigned) const {
    const Interval range = value.flags.nsw ? meet(ofSigned, type) : asSigned(ofSigned);
    const Interval kept = meet(ofUnsigned, {0, Int::powerOfTwo(bits) - 1});
    return value.flags.nuw && !kept.empty() ? meet(range, asSigned(kept)) : range;
  }
  unsigned shiftBy(Int amount) const {
    return static_cast<unsigned>(std::min(amount, Int(bits - 1)).toInt64());
  }
  unsigned leastShift() const { return shiftBy(asUnsigned(b.range).lo); }
  Interval powers() const {
    return {Int::powerOfTwo(leastShift()), Int::powerOfTwo(shiftBy(asUnsigned(b.range).hi))};
  }

  const Value &value;
  unsigned bits, operandBits;
  const Known &a, &b;
  Interval type;
};

Known join(const Known &a, const Known &b) {
  return a.range.empty()   ? b
         : b.range.empty() ? a
                           : Known{hull(a.range, b.range), std::min(a.zeros, b.zeros)};
}

Known compute(const Program &program, const std::vector<Known> &known, const Value &value) {
  const Interval type = domains::typeRange(value.bits);
  const std::span<const ValueId> operands = std::span(value.operands).subspan(value.op == Op::Select);
  if (value.op == Op::Constant)
    return {{Int(value.constant), Int(value.constant)}, zerosOf(Int(value.constant), value.bits)};
  if (value.range)
    return {{Int(value.range->least), Int(value.range->greatest)}};
  if (value.bits == unbounded || operands.empty() || !isComputed(value) || value.op == Op::Opaque ||
      value.op == Op::Freeze || program.value(operands[0]).bits == unbounded)
    return {type};
  Known result;
  if (value.op == Op::Phi || value.op == Op::Select) {
    for (const ValueId operand : operands)
      result = join(result, known[operand]);
    return result;
  }
  const Known &a = known[operands.front()], &b = known[operands.back()];
  if (a.range.empty() || b.range.empty())
    return result;
  result = Transfer(value, program.value(operands[0]).bits, a, b).result();
  result.zeros = std::min(result.zeros, value.bits);
  const Int step = Int::powerOfTwo(result.zeros);
  const Interval range = meet(result.range, type);
  return {{ceilDiv(range.lo, step) * step, floorDiv(range.hi, step) * step}, result.zeros};
}

} // namespace

std::vector<Known> findRanges(const Program &program, const std::vector<bool> &wanted) {
  assert(wanted.size() == program.graph().values.size());
  std::vector<Known> known(wanted.size());
  std::vector<ValueId> order;
  for (ValueId id = 0; id < wanted.size(); ++id)
    if (wanted[id] && program.value(id).block == none)
      order.push_back(id);
  for (const BlockId block : program.order())
    std::ranges::copy_if(program.block(block).instructions, std::back_inserter(order),
                         [&](ValueId id) { return wanted[id]; });

  std::vector<unsigned> growths(wanted.size());
  bool changed = true;
  for (unsigned round = 0; std::exchange(changed, false); ++round) {
    for (const ValueId id : order) {
      const Value &value = program.value(id);
      Known next = compute(program, known, value);
      if (value.op == Op::Phi && (next = join(next, known[id])) != known[id]) {
        changed = true;
        const Interval type = domains::typeRange(value.bits);
        const Int step = Int::powerOfTwo(next.zeros);
        if (round > maxRounds)
          next = {type};
        else if (value.bits != unbounded && ++growths[id] > patientRounds) {
          const Interval wide = growths[id] > 2 * patientRounds
                                    ? Interval{next.range.lo < 0 ? type.lo : 0, type.hi}
                                    : wholeBits(next.range);
          next.range = {next.range.lo < known[id].range.lo ? wide.lo : next.range.lo,
                        next.range.hi > known[id].range.hi ? floorDiv(wide.hi, step) * step : next.range.hi};
        }
      }
      known[id] = next;
    }
  }
  return known;
}

} // namespace polydom::verification
