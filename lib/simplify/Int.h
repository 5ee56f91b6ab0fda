/// Integers for rows: 128 bits in place, and GMP beyond that, behind one set of operators.
#pragma once

#include "polydom/sets/Integer.h"

#include <compare>
#include <cstdint>

namespace polydom::rows {

/// Trivially copyable. A value that does not fit in place points to an immutable GMP number, which lives
/// until the last Table of this thread is gone. The two infinities compare, negate, and absorb sums,
/// quotients and products with numbers other than zero.
class Int {
public:
  Int();
  Int(std::int64_t value);
  explicit Int(const Integer &value);
  static Int powerOfTwo(unsigned exponent);
  static Int infinity();

  Integer toInteger() const;
  bool isFinite() const;
  bool fitsInt64() const;
  std::int64_t toInt64() const;
  int sign() const;

  friend Int operator+(Int a, Int b);
  friend Int operator-(Int a, Int b);
  friend Int operator-(Int a);
  friend Int operator*(Int a, Int b);
  friend bool operator==(Int a, Int b);
  friend std::strong_ordering operator<=>(Int a, Int b);
  Int &operator+=(Int other);
  Int &operator-=(Int other);
  Int &operator*=(Int other);
};

Int abs(Int a);
Int gcd(Int a, Int b);
Int floorDiv(Int a, Int b);
Int ceilDiv(Int a, Int b);
/// In [0, b) for b > 0.
Int mod(Int a, Int b);

/// The integers from `lo` to `hi`, both included. Either end may be infinite.
struct Interval {
  Int lo = -Int::infinity(), hi = Int::infinity();

  bool empty() const { return hi < lo; }
  bool contains(const Interval &other) const { return lo <= other.lo && other.hi <= hi; }
  bool operator==(const Interval &) const = default;
};

Interval meet(const Interval &a, const Interval &b);
Interval hull(const Interval &a, const Interval &b);
Interval operator+(const Interval &a, const Interval &b);
Interval operator*(const Interval &a, Int factor);

} // namespace polydom::rows
