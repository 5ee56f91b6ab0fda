/// Integers of any size: 128 bits in place, and GMP beyond that, behind one set of operators.
#pragma once

#include "polydom/sets/Integer.h"

#include <compare>
#include <cstdint>

namespace polydom::presburger {

/// Trivially copyable. A value that does not fit in place points to an immutable GMP number, which lives
/// until the last Table of this thread is gone. The two infinities compare, negate, and absorb sums,
/// quotients and products with numbers other than zero.
class Int {
public:
  Int() = default;
  Int(std::int64_t value) : low(static_cast<std::uint64_t>(value)), high(value >> 63) {}
  explicit Int(const Integer &value);
  static Int powerOfTwo(unsigned exponent) {
    return exponent < 120 ? ofWide(Wide{1} << exponent) : bigPowerOfTwo(exponent);
  }
  static Int infinity() { return {0, infiniteTag}; }

  Integer toInteger() const;
  bool isFinite() const { return static_cast<std::uint64_t>(high) << 2U != std::uint64_t{1} << 63U; }
  bool fitsInt64() const { return high == toInt64() >> 63; }
  std::int64_t toInt64() const { return static_cast<std::int64_t>(low); }
  int sign() const { return high < 0 ? -1 : static_cast<int>(*this != 0); }
  /// Equal for equal values.
  std::uint64_t hash() const { return low + (static_cast<std::uint64_t>(high) * 31); }

  friend Int operator+(Int a, Int b) {
    const Int sum(a.low + b.low, a.high + b.high + static_cast<std::int64_t>(a.low + b.low < a.low));
    if (sum.inPlace()) [[likely]]
      return sum;
    return a.isFinite() ? bigSum(a, b) : a;
  }
  friend Int operator-(Int a, Int b) {
    const Int difference(a.low - b.low, a.high - b.high - static_cast<std::int64_t>(a.low < b.low));
    if (difference.inPlace() && b.inPlace()) [[likely]]
      return difference;
    return a.isFinite() ? bigDifference(a, b) : a;
  }
  friend Int operator-(Int a) {
    if ((a.high > -placeLimit && a.high < placeLimit) || !a.isFinite()) [[likely]]
      return {-a.low, -a.high - static_cast<std::int64_t>(a.low != 0)};
    return wideProduct(a, -1);
  }
  friend Int operator*(Int a, Int b) {
    std::int64_t product = 0;
    if (a.fitsInt64() && b.fitsInt64() && !__builtin_mul_overflow(a.toInt64(), b.toInt64(), &product))
        [[likely]]
      return product;
    return wideProduct(a, b);
  }
  friend bool operator==(Int a, Int b) { return a.low == b.low && a.high == b.high; }
  friend bool operator<(Int a, Int b) {
    if (a.high != b.high)
      return a.high < b.high;
    return a.high == 0 || a.high == -1 || !a.isBig() ? a.low < b.low : bigLess(a, b);
  }
  friend bool operator>(Int a, Int b) { return b < a; }
  friend bool operator<=(Int a, Int b) { return !(b < a); }
  friend bool operator>=(Int a, Int b) { return !(a < b); }
  friend std::strong_ordering operator<=>(Int a, Int b) {
    return static_cast<int>(b < a) <=> static_cast<int>(a < b);
  }
  Int &operator+=(Int other) { return *this = *this + other; }
  Int &operator-=(Int other) { return *this = *this - other; }
  Int &operator*=(Int other) { return *this = *this * other; }

  friend Int gcd(Int a, Int b);
  friend Int floorDiv(Int a, Int b);

  /// Keeps this thread's GMP numbers alive. Each Table holds one.
  struct Lease {
    Lease();
    Lease(const Lease &) = delete;
    Lease &operator=(const Lease &) = delete;
    ~Lease();
  };

private:
  __extension__ using Wide = __int128;
  class Big;

  // The high word of a value that is not in place. The tags are ordered like the values, and no sum of two
  // of them looks like a number in place (but for opposite infinities, which have no sum). GMP numbers are
  // interned, so equal values have equal words.
  static constexpr std::int64_t placeLimit = std::int64_t{1} << 56, positiveTag = placeLimit * 4,
                                negativeTag = placeLimit * -8, infiniteTag = placeLimit * 32;

  Int(std::uint64_t low, std::int64_t high) : low(low), high(high) {}
  static Int ofWide(Wide value) {
    return {static_cast<std::uint64_t>(value), static_cast<std::int64_t>(value >> 64)};
  }
  Wide wide() const { return (static_cast<Wide>(high) << 64) | low; }
  /// Whether the value lies in [-2^120, 2^120).
  bool inPlace() const { return high >= -placeLimit && high < placeLimit; }
  bool isBig() const { return high == positiveTag || high == negativeTag; }

  static Int bigSum(Int a, Int b);
  static Int bigDifference(Int a, Int b);
  static Int bigPowerOfTwo(unsigned exponent);
  static Int wideProduct(Int a, Int b);
  static bool bigLess(Int a, Int b);

  std::uint64_t low = 0;
  std::int64_t high = 0;
};

inline Int abs(Int a) { return a.sign() < 0 ? -a : a; }
/// Never negative.
Int gcd(Int a, Int b);
Int floorDiv(Int a, Int b);
inline Int ceilDiv(Int a, Int b) { return b == 1 ? a : -floorDiv(-a, b); }
/// In [0, b) for b > 0.
inline Int mod(Int a, Int b) { return a - (floorDiv(a, b) * b); }

/// The integers from `lo` to `hi`, both included. Either end may be infinite.
struct Interval {
  Int lo = -Int::infinity(), hi = Int::infinity();

  bool empty() const { return hi < lo; }
  bool isPoint() const { return lo == hi; }
  bool holds(Int value) const { return lo <= value && value <= hi; }
  bool contains(const Interval &other) const { return lo <= other.lo && other.hi <= hi; }
  bool operator==(const Interval &) const = default;
};

inline Interval meet(const Interval &a, const Interval &b) {
  return {a.lo < b.lo ? b.lo : a.lo, b.hi < a.hi ? b.hi : a.hi};
}
inline Interval hull(const Interval &a, const Interval &b) {
  return {b.lo < a.lo ? b.lo : a.lo, a.hi < b.hi ? b.hi : a.hi};
}
inline Interval operator+(const Interval &a, const Interval &b) { return {a.lo + b.lo, a.hi + b.hi}; }
inline Interval operator-(const Interval &a) { return {-a.hi, -a.lo}; }
Interval scaled(const Interval &a, Int factor);
[[gnu::always_inline]] inline Interval operator*(const Interval &a, Int factor) {
  return factor == 1 ? a : factor == -1 ? -a : scaled(a, factor);
}
/// The integers whose product with `factor`, which is not zero, lies in the interval.
inline Interval operator/(const Interval &a, Int factor) {
  if (factor == 1 || factor == -1)
    return a * factor;
  return factor.sign() < 0 ? Interval{ceilDiv(a.hi, factor), floorDiv(a.lo, factor)}
                           : Interval{ceilDiv(a.lo, factor), floorDiv(a.hi, factor)};
}

} // namespace polydom::presburger

namespace polydom {
using presburger::Int;
using presburger::Interval;
} // namespace polydom
