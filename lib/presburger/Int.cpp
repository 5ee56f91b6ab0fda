#include "presburger/Int.h"

#include "support/Budget.h"

#include <array>
#include <bit>
#include <cassert>

#include <string_view>
#include <unordered_set>
#include <utility>

namespace polydom::presburger {
namespace {

static_assert(GMP_NUMB_BITS == 64, "an Int is two limbs");

/// What one thread may hold in GMP numbers before its question is given up.
constexpr std::size_t maximumBytes = std::size_t{512} << 20U;
constexpr std::size_t bytesPerNode = 80;

std::size_t bytesOf(const Integer &value) { return mpz_size(value.get_mpz_t()) * sizeof(mp_limb_t); }

struct LimbHash {
  std::size_t operator()(const Integer &value) const {
    const auto *limbs = reinterpret_cast<const char *>(mpz_limbs_read(value.get_mpz_t()));
    return std::hash<std::string_view>{}({limbs, bytesOf(value)});
  }
};

struct Numbers {
  std::unordered_set<Integer, LimbHash> all;
  Integer result;
};

Numbers &numbers() {
  thread_local Numbers ofThread;
  return ofThread;
}

thread_local std::size_t leases = 0, bytesHeld = 0;

} // namespace

/// A finite Int as GMP reads it, without allocation.
class Int::Big {
public:
  explicit Big(Int value) {
    if (value.isBig()) {
      view = *std::bit_cast<const Integer *>(value.low)->get_mpz_t();
      return;
    }
    const Int magnitude = ofWide(value.high < 0 ? -value.wide() : value.wide());
    limbs = {magnitude.low, static_cast<mp_limb_t>(magnitude.high)};
    mpz_roinit_n(&view, limbs.data(), value.high < 0 ? -2 : 2);
  }
  Big(const Big &) = delete;
  Big &operator=(const Big &) = delete;
  ~Big() = default;

  mpz_srcptr get() const { return &view; }

  static Int apply(void (*operation)(mpz_ptr, mpz_srcptr, mpz_srcptr), Int a, Int b) {
    Integer &result = numbers().result;
    operation(result.get_mpz_t(), Big(a).get(), Big(b).get());
    return Int(result);
  }

private:
  std::array<mp_limb_t, 2> limbs{};
  __mpz_struct view{};
};

Int::Lease::Lease() { ++leases; }

Int::Lease::~Lease() {
  if (--leases == 0 && bytesHeld != 0) {
    numbers().all = decltype(Numbers::all)();
    bytesHeld = 0;
  }
}

Int::Int(const Integer &value) {
  const mpz_srcptr raw = value.get_mpz_t();
  if (mpz_size(raw) <= 2 && mpz_getlimbn(raw, 1) <= static_cast<mp_limb_t>(placeLimit)) {
    const Wide magnitude = (static_cast<Wide>(mpz_getlimbn(raw, 1)) << 64) | mpz_getlimbn(raw, 0);
    *this = ofWide(sgn(value) < 0 ? -magnitude : magnitude);
    if (inPlace())
      return;
  }
  if (bytesHeld > maximumBytes)
    throw Abandoned{{"the numbers in the constraints grew past 512 MB", Error::Kind::Limit}};
  const auto [place, isNew] = numbers().all.insert(value);
  if (isNew)
    bytesHeld += bytesOf(value) + bytesPerNode;
  low = std::bit_cast<std::uint64_t>(&*place);
  high = sgn(value) < 0 ? negativeTag : positiveTag;
}

Int Int::bigPowerOfTwo(unsigned exponent) { return Int(Integer(Integer(1) << exponent)); }

Integer Int::toInteger() const {
  assert(isFinite());
  return Integer(Big(*this).get());
}

Int Int::bigSum(Int a, Int b) { return b.isFinite() ? Big::apply(mpz_add, a, b) : b; }

Int Int::bigDifference(Int a, Int b) { return b.isFinite() ? Big::apply(mpz_sub, a, b) : -b; }

Int Int::wideProduct(Int a, Int b) {
  Wide product = 0;
  if (a.inPlace() && b.inPlace() && !__builtin_mul_overflow(a.wide(), b.wide(), &product) &&
      ofWide(product).inPlace())
    return ofWide(product);
  if (!a.isFinite() || !b.isFinite())
    return {0, infiniteTag * a.sign() * b.sign()};
  return Big::apply(mpz_mul, a, b);
}

bool Int::bigLess(Int a, Int b) { return mpz_cmp(Big(a).get(), Big(b).get()) < 0; }

Int gcd(Int a, Int b) {
  if (a == 1 || b == 1 || a == -1 || b == -1)
    return 1;
  a = abs(a);
  b = abs(b);
  if (a.isBig() || b.isBig())
    return Int::Big::apply(mpz_gcd, a, b);
  while (a.high != 0 || b.high != 0) {
    if (b == 0)
      return a;
    a = std::exchange(b, Int::ofWide(a.wide() % b.wide()));
  }
  while (b.low != 0)
    a.low = std::exchange(b.low, a.low % b.low);
  return a;
}

Interval scaled(const Interval &a, Int factor) {
  const int sign = factor.sign();
  const auto times = [&](Int end) {
    return end.isFinite() || sign == 0 ? end * factor : sign > 0 ? end : -end;
  };
  return sign < 0 ? Interval{times(a.hi), times(a.lo)} : Interval{times(a.lo), times(a.hi)};
}

Int floorDiv(Int a, Int b) {
  assert(b != 0);
  if (a.fitsInt64() && b.fitsInt64() && b.toInt64() > 0) [[likely]]
    return (a.toInt64() / b.toInt64()) - static_cast<std::int64_t>(a.toInt64() % b.toInt64() < 0);
  if (!a.isFinite() || b == -1)
    return b.sign() < 0 ? -a : a;
  if (a.isBig() || b.isBig())
    return Int::Big::apply(mpz_fdiv_q, a, b);
  const Int::Wide quotient = a.wide() / b.wide();
  const bool roundedUp = quotient * b.wide() != a.wide() && (a.high < 0) != (b.high < 0);
  return Int::ofWide(roundedUp ? quotient - 1 : quotient);
}

} // namespace polydom::presburger
