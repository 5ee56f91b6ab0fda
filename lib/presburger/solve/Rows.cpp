#include "presburger/solve/Rows.h"

#include <utility>

namespace polydom::presburger {
namespace {

/// False, with the cell unchanged, if a number does not fit in a word.
[[gnu::always_inline]] inline bool combineWords(Int &cell, std::int64_t scale, Int source,
                                                std::int64_t factor) {
  std::int64_t left = 0, right = 0, sum = 0;
  if (!cell.fitsInt64() || !source.fitsInt64() || __builtin_mul_overflow(cell.toInt64(), scale, &left) ||
      __builtin_mul_overflow(source.toInt64(), factor, &right) || __builtin_add_overflow(left, right, &sum))
    return false;
  cell = sum;
  return true;
}

[[gnu::noinline]] void combineAny(std::span<Int> target, Int scale, const Int *source, Int factor) {
  for (Int &cell : target) {
    const Int term = *source++;
    if (cell != 0 && scale != 1)
      cell *= scale;
    if (term != 0)
      cell += term * factor;
  }
}

} // namespace

void combine(std::span<Int> target, Int scale, const Int *source, Int factor) {
  std::size_t done = 0;
  if (scale == 1 && factor.fitsInt64()) // The usual case, in which most of the source is zero.
    while (done < target.size() &&
           (source[done] == 0 || combineWords(target[done], 1, source[done], factor.toInt64())))
      ++done;
  else if (scale.fitsInt64() && factor.fitsInt64())
    while (done < target.size() &&
           combineWords(target[done], scale.toInt64(), source[done], factor.toInt64()))
      ++done;
  if (done < target.size())
    combineAny(target.subspan(done), scale, source + done, factor);
}

Int commonDivisor(std::span<const Int> cells, Int common) {
  auto cell = cells.begin();
  if (common.fitsInt64()) {
    std::int64_t word = common.toInt64();
    for (; word != 1 && cell != cells.end() && cell->fitsInt64() && cell->toInt64() != INT64_MIN; ++cell)
      for (std::int64_t other = std::abs(cell->toInt64()); other != 0;)
        word = std::exchange(other, word % other);
    common = word;
  }
  for (; common != 1 && cell != cells.end(); ++cell)
    common = gcd(common, *cell);
  return common;
}

void divideExactly(std::span<Int> cells, Int divisor) {
  const bool isWord = divisor.fitsInt64() && divisor != -1;
  for (Int &cell : cells)
    if (cell != 0)
      cell = isWord && cell.fitsInt64() ? Int(cell.toInt64() / divisor.toInt64())
             : divisor == -1            ? -cell
                                        : floorDiv(cell, divisor);
}

} // namespace polydom::presburger
