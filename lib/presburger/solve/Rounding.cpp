#include "presburger/solve/Rounding.h"

#include "presburger/solve/Rows.h"

#include <algorithm>
#include <bitset>
#include <utility>

namespace polydom::presburger {
namespace {

constexpr std::size_t maximumWidth = 64, maximumCells = maximumWidth * maximumWidth, maximumNewRows = 64;

class Rounder {
public:
  explicit Rounder(const System &system) : budget(system.table->budget()), width(system.columns.size()) {
    intervals.reserve(2 * (system.rows.size() + width));
    cells.resize((system.rows.size() + width) * width);
    for (const Bound &bound : system.rows) {
      Int *cell = append(bound.interval);
      for (const auto &[var, coefficient] : bound.form->terms)
        cell[system.columnOf(var)] = coefficient;
    }
    for (std::size_t j = 0; j < width; ++j)
      if (system.columns[j].range != Interval{})
        append(system.columns[j].range)[j] = 1;
  }

  Points decide() {
    while (!intervals.empty()) {
      budget.spend(cellCount());
      const auto equality = std::ranges::find_if(intervals, &Interval::isPoint);
      const std::size_t firstNew =
          equality != intervals.end() ? solve(equality - intervals.begin()) : project();
      if (tooLarge)
        return Points::Unknown;
      if (!tidy(firstNew))
        return Points::None;
    }
    return exact ? Points::Some : Points::Unknown;
  }

private:
  Int *row(std::size_t at) { return cells.data() + (at * width); }

  std::size_t cellCount() const { return intervals.size() * width; }

  /// The cells of the new row are zero only while no row has been dropped.
  Int *append(const Interval &interval) {
    intervals.push_back(interval);
    if (cells.size() < cellCount())
      cells.resize(2 * cellCount());
    return row(intervals.size() - 1);
  }

  void moveRow(std::size_t from, std::size_t to) {
    if (from == to)
      return;
    std::copy_n(row(from), width, row(to));
    intervals[to] = intervals[from];
  }

  /// Makes the rows from `first` on primitive, and joins parallel ones. False if one cannot hold.
  bool tidy(std::size_t first) {
    std::size_t kept = first;
    for (std::size_t at = first; at < intervals.size(); ++at) {
      budget.spend(width + kept);
      Int *cell = row(at);
      const Int common = commonDivisor({cell, width});
      if (common == 0) {
        if (!intervals[at].holds(0))
          return false;
        continue;
      }
      const Int *last = cell + width - 1;
      while (*last == 0)
        --last;
      if (const Int scale = last->sign() < 0 ? -common : common; scale != 1) {
        divideExactly({cell, width}, scale);
        intervals[at] = intervals[at] / scale;
      }
      std::size_t twin = 0;
      while (twin < kept && !std::equal(cell, cell + width, row(twin)))
        ++twin;
      if (twin == kept)
        moveRow(at, kept++);
      else
        intervals[twin] = meet(intervals[twin], intervals[at]);
      if (intervals[twin].empty())
        return false;
    }
    intervals.resize(kept);
    return true;
  }

  /// Euclid's algorithm on the columns, a change of variables that is one to one on integer points, until
  /// the equality fixes a single variable. Its coefficient is then a unit, since the row is primitive.
  std::size_t solve(std::size_t at) {
    const Int *equality = row(at);
    std::size_t least = 0;
    do {
      for (std::size_t j = 0; j < width; ++j)
        if (equality[j] != 0 && (equality[least] == 0 || abs(equality[j]) < abs(equality[least])))
          least = j;
      budget.spend(cellCount());
      for (std::size_t j = 0; j < width; ++j) {
        if (j == least || equality[j] == 0)
          continue;
        const Int multiple = floorDiv(equality[j], equality[least]);
        for (std::size_t other = 0; other < intervals.size(); ++other)
          if (Int *cell = row(other); cell[least] != 0)
            cell[j] -= multiple * cell[least];
      }
    } while (abs(equality[least]) != 1);
    const Int value = intervals[at].lo * equality[least];
    for (std::size_t other = 0; other < intervals.size(); ++other) {
      if (Int &coefficient = row(other)[least]; coefficient != 0) {
        const Int shift = -(std::exchange(coefficient, 0) * value);
        intervals[other] = intervals[other] + Interval{shift, shift};
      }
    }
    return 0;
  }

  struct Choice {
    bool loses = true;
    std::size_t pairs = SIZE_MAX, column = 0;
    auto operator<=>(const Choice &) const = default;
  };

  /// An integer lies between a lower and an upper bound whose real shadow holds if one of them has a unit
  /// coefficient, or if they are the ends of a row as wide as its coefficient.
  Choice assess(std::size_t column) {
    std::size_t lower = 0, upper = 0, both = 0, steepLower = 0, steepUpper = 0, wide = 0;
    for (std::size_t at = 0, count = intervals.size(); at < count; ++at) {
      const Int coefficient = row(at)[column];
      if (coefficient == 0)
        continue;
      const auto &[lo, hi] = intervals[at];
      const bool rises = coefficient.sign() > 0, steep = coefficient != 1 && coefficient != -1;
      const bool isLower = (rises ? lo : hi).isFinite(), isUpper = (rises ? hi : lo).isFinite();
      lower += isLower;
      upper += isUpper;
      both += isLower && isUpper;
      steepLower += steep && isLower;
      steepUpper += steep && isUpper;
      wide += steep && isLower && isUpper && hi - lo + 1 >= abs(coefficient);
    }
    if (lower + upper == 0)
      return {};
    return {steepLower * steepUpper > wide, (lower * upper) - both, column};
  }

  /// A step of Fourier-Motzkin elimination, on rows with two ends. Returns the first new row.
  std::size_t project() {
    Choice best;
    for (std::size_t j = 0; j < width && (best.loses || best.pairs > 1); ++j)
      if (!gone[j])
        best = std::min(best, assess(j));
    tooLarge = best.pairs > 2 * maximumNewRows;
    if (tooLarge)
      return 0;
    exact &= !best.loses;
    gone[best.column] = true;
    const std::size_t count = intervals.size(), column = best.column;
    for (std::size_t first = 0; best.pairs != 0 && first < count; ++first) {
      const Int a = row(first)[column];
      for (std::size_t second = 0; a != 0 && second < first; ++second) {
        const Int b = -row(second)[column];
        if (b == 0)
          continue;
        const Interval sum = (intervals[first] * b) + (intervals[second] * a);
        if (sum == Interval{})
          continue;
        Int *cell = append(sum);
        std::copy_n(row(first), width, cell);
        combine({cell, width}, b, row(second), a);
      }
    }
    const std::size_t added = intervals.size() - count;
    std::size_t kept = 0;
    for (std::size_t at = 0; at < intervals.size(); ++at)
      if (row(at)[column] == 0)
        moveRow(at, kept++);
    intervals.resize(kept);
    tooLarge = added > maximumNewRows || cellCount() > maximumCells;
    return kept - added;
  }

  Budget &budget;
  std::size_t width;
  std::bitset<maximumWidth> gone; ///< The columns that are projected out.
  ShortVector<Int> cells;
  ShortVector<Interval> intervals;
  bool exact = true; ///< Each integer point of the shadow is the image of one.
  bool tooLarge = false;
};

} // namespace

Points pointsByRounding(const System &system) {
  if ((system.rows.size() + system.columns.size()) * system.columns.size() > maximumCells)
    return Points::Unknown;
  return Rounder(system).decide();
}

} // namespace polydom::presburger
