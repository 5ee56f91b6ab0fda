/// What each operation computes on the machine. It is written once for two kinds of number: Int128 holds the
/// exact result of any operation of up to 64 bits, and Integer serves the rest. Numbers are signed.
#pragma once

#include "polydom/program/Graph.h"

namespace polydom::arithmetic {

__extension__ using Int128 = __int128;

/// The number that `bits` bits keep of `a`.
inline Int128 wrap(Int128 a, unsigned bits) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) << (64 - bits)) >> (64 - bits);
}
inline Int128 asUnsigned(Int128 a, unsigned bits) {
  return static_cast<std::uint64_t>(a) & (~0ULL >> (64 - bits));
}
inline unsigned long asCount(Int128 a) { return static_cast<unsigned long>(a); }

inline Integer asUnsigned(Integer a, unsigned bits) {
  if (bits != unbounded)
    mpz_fdiv_r_2exp(a.get_mpz_t(), a.get_mpz_t(), bits);
  return a;
}
inline Integer wrap(Integer a, unsigned bits) {
  a = asUnsigned(std::move(a), bits);
  return bits != unbounded && mpz_tstbit(a.get_mpz_t(), bits - 1) ? Integer(a - (Integer(1) << bits)) : a;
}
inline unsigned long asCount(const Integer &a) { return a.get_ui(); }

struct Operation {
  Op op = Op::Add;
  Predicate predicate = Predicate::Eq;
  Flags flags;
  unsigned bits = unbounded, operandBits = unbounded;
};

template <class N> struct Answer {
  N number = 0;
  bool poison = false, wrapped = false;
  const char *undefined = nullptr;
};

/// The bits of `a`, counted or rearranged.
template <class N> N onBits(Op op, const N &a, unsigned bits) {
  N result = 0;
  for (unsigned i = 0; i < bits; ++i) {
    const unsigned source = op == Op::LeadingZeros || op == Op::BitReverse ? bits - 1 - i
                            : op == Op::ByteSwap                           ? bits - 8 - i / 8 * 8 + i % 8
                                                                           : i;
    const bool set = ((a >> source) & 1) != 0;
    if (op == Op::BitReverse || op == Op::ByteSwap)
      result += N(set) << i;
    else if (op != Op::PopCount && set)
      break;
    else
      result += op != Op::PopCount || set;
  }
  return result;
}

template <class N> bool holds(Predicate predicate, const N &a, const N &b) {
  // Where the signs differ, the unsigned order is the reverse of the signed one.
  const bool less = (a < b) != (predicate >= Predicate::Ult && (a < 0) != (b < 0));
  switch (predicate) {
  case Predicate::Eq:
    return a == b;
  case Predicate::Ne:
    return a != b;
  case Predicate::Slt:
  case Predicate::Ult:
    return less;
  case Predicate::Sle:
  case Predicate::Ule:
    return less || a == b;
  case Predicate::Sgt:
  case Predicate::Ugt:
    return !less && a != b;
  default:
    return !less;
  }
}

template <class N> Answer<N> divide(const Operation &how, const N &a, const N &b) {
  if (b == 0)
    return {.undefined = "division by zero"};
  const bool isSigned = how.op == Op::SDiv || how.op == Op::SRem;
  const N x = isSigned ? a : asUnsigned(a, how.bits), y = isSigned ? b : asUnsigned(b, how.bits);
  const N quotient = x / y, remainder = x - quotient * y;
  if (isSigned && wrap(quotient, how.bits) != quotient)
    return {.undefined = "division overflows"};
  return {wrap(how.op == Op::SDiv || how.op == Op::UDiv ? quotient : remainder, how.bits),
          how.flags.exact && remainder != 0, !isSigned && (a < 0 || b < 0)};
}

/// Any operation from Op::Add to Op::Compare but Op::Freeze, on operands that are not poison. One with a
/// single operand ignores `b`.
template <class N>
[[gnu::always_inline]] inline Answer<N> evaluate(const Operation &how, const N &a, const N &b) {
  const unsigned bits = how.bits;
  const Flags flags = how.flags;
  const auto natural = [&](const N &x) { return asUnsigned(x, bits); };
  const auto exceeds = [&](const N &x) { return (x >> bits) != 0; };
  const auto checked = [&](const N &exact, bool breaksNuw) {
    N kept = wrap(exact, bits);
    const bool overflows = kept != exact;
    return Answer<N>{std::move(kept), (flags.nsw && overflows) || breaksNuw, overflows};
  };
  switch (how.op) {
  case Op::Add:
    return checked(a + b, flags.nuw && exceeds(natural(a) + natural(b)));
  case Op::Sub:
    return checked(a - b, flags.nuw && natural(a) < natural(b));
  case Op::Mul:
    // A negative factor is at least half of the unsigned range.
    return checked(a * b, flags.nuw && (a < 0 || b < 0 ? natural(a) > 1 && natural(b) > 1 : exceeds(a * b)));
  case Op::Shl:
  case Op::LShr:
  case Op::AShr: {
    const N amount = natural(b);
    if (amount < 0 || (bits != unbounded && amount >= bits))
      return {.poison = true};
    const unsigned long count = asCount(amount);
    if (how.op == Op::Shl)
      return checked(a << count, flags.nuw && exceeds(natural(a) << count));
    const N source = how.op == Op::LShr ? natural(a) : a, shifted = source >> count;
    return {wrap(shifted, bits), flags.exact && (shifted << count) != source, how.op == Op::LShr && a < 0};
  }
  case Op::SDiv:
  case Op::UDiv:
  case Op::SRem:
  case Op::URem:
    return divide(how, a, b);
  case Op::And:
    return {a & b};
  case Op::Or:
    return {a | b, flags.disjoint && (a & b) != 0};
  case Op::Xor:
    return {a ^ b};
  case Op::SMin:
  case Op::SMax:
    return {(a < b) == (how.op == Op::SMin) ? a : b};
  case Op::UMin:
  case Op::UMax:
    return {(natural(a) < natural(b)) == (how.op == Op::UMin) ? a : b, false, a < 0 || b < 0};
  case Op::Abs:
    return checked(a < 0 ? N(-a) : a, false);
  case Op::Trunc:
    return checked(a, flags.nuw && exceeds(a));
  case Op::ZExt:
    if (flags.nneg && a < 0)
      return {.poison = true};
    return {asUnsigned(a, how.operandBits), false, a < 0 && how.operandBits > 1};
  case Op::SExt:
    return {a};
  case Op::Compare:
    return {holds(how.predicate, a, b) ? -1 : 0, flags.sameSign && (a < 0) != (b < 0),
            how.predicate >= Predicate::Ult && (a < 0 || b < 0)};
  default:
    return {wrap(onBits(how.op, a, bits), bits), flags.nsw && a == 0};
  }
}

} // namespace polydom::arithmetic
