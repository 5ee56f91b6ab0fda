#include "presburger/solve/SkewBox.h"

#include <bit>
#include <numeric>
#include <utility>

namespace polydom::presburger {
namespace {

/// In the place of a variable, for the column of a form.
constexpr Var noVariable = ~Var{0};

bool isSmall(Int value) { return value.fitsInt64() && value != INT64_MIN; }

} // namespace

SkewBox::SkewBox(const Table &table, const Disjunct &disjunct, const RecessionCone &cone) {
  if (!read(table, disjunct, cone.ranges()))
    return;
  const bool whole = hasWholeSolutions();
  independent = pivotAll();
  solid = independent && whole;
}

/// `width` if it has none.
std::size_t SkewBox::findColumn(Var var) const {
  std::size_t column = 0;
  while (column < width && vars[column] != var)
    ++column;
  return column;
}

/// `mostColumns` if there is no room.
std::size_t SkewBox::addColumn(Var var) {
  const std::size_t column = var == noVariable ? width : findColumn(var);
  if (column == width && width < mostColumns)
    vars[width++] = var;
  return column;
}

void SkewBox::addEnds(std::size_t column, const Interval &interval) {
  lowEnds |= Columns{interval.lo.isFinite()} << column;
  highEnds |= Columns{interval.hi.isFinite()} << column;
}

bool SkewBox::addRow(const Form *form, const Interval &interval) {
  if (height == mostRows)
    return false;
  Row &row = rows[height] = {};
  for (const auto &[var, coefficient] : form->terms) {
    const std::size_t column = addColumn(var);
    if (column == mostColumns || !isSmall(coefficient))
      return false;
    row[column] = coefficient.toInt64();
  }
  const std::size_t own = addColumn(noVariable);
  if (own == mostColumns)
    return false;
  row[own] = -1;
  ownColumns[height++] = own;
  addEnds(own, interval);
  return true;
}

/// The definition of a quotient is a row too, and the range of a variable is a pair of ends.
bool SkewBox::read(const Table &table, const Disjunct &disjunct, Directions ranges) {
  std::uint64_t variables = 0;
  for (const Bound &bound : disjunct.bounds())
    variables |= bound.form->mask;
  if (std::cmp_less(std::popcount(variables), disjunct.bounds().size()))
    return false;
  for (const auto &[form, interval] : disjunct.bounds()) {
    table.budget().spend(form->terms.size());
    if (form->terms.size() > 1) {
      const Quotient *last = table.quotient(form->terms.back().var);
      if (!addRow(form, last != nullptr && last->remainder == form ? form->range : interval))
        return false;
    } else if (const std::size_t column = addColumn(form->terms[0].var); column < mostColumns) {
      addEnds(column, interval);
    } else {
      return false;
    }
  }
  for (std::size_t column = 0; column < width; ++column) {
    if (vars[column] == noVariable)
      continue;
    if (const Quotient *quotient = table.quotient(vars[column])) {
      const Form *remainder = quotient->remainder;
      if (disjunct.find(remainder) == nullptr && !addRow(remainder, remainder->range))
        return false;
    } else {
      const Directions stops = ranges >> (2 * (vars[column] % 32));
      highEnds |= (stops & 1U) << column;
      lowEnds |= (stops >> 1U & 1U) << column;
    }
  }
  return true;
}

/// A form with two ends may miss the integers: `i = 2n` and `i = 2m + 1` are independent. It cannot if its
/// coefficients are coprime on the variables that nothing else with two ends has, for these give it any
/// value. A form with one end is then satisfied by a long enough whole step that keeps all the others.
bool SkewBox::hasWholeSolutions() const {
  const Columns closed = lowEnds & highEnds;
  const auto isClosed = [&](std::size_t at) { return (closed >> ownColumns[at] & 1U) != 0; };
  for (std::size_t at = 0; at < height; ++at) {
    std::int64_t common = isClosed(at) ? 0 : 1;
    for (std::size_t column = 0; common != 1 && column < width; ++column) {
      bool own = rows[at][column] != 0 && (closed >> column & 1U) == 0;
      for (std::size_t other = 0; own && other < height; ++other)
        own = other == at || !isClosed(other) || rows[other][column] == 0;
      if (own)
        common = std::gcd(common, rows[at][column]);
    }
    if (common != 1)
      return false;
  }
  return true;
}

/// Solves each row for a column without ends. A row that has none left depends on the others.
bool SkewBox::pivotAll() {
  for (std::size_t at = 0; at < height; ++at) {
    if (!clearPivots(rows[at], at))
      return false;
    std::size_t end = width; // Late columns are in fewer rows.
    while (end > 0 && (rows[at][end - 1] == 0 || ((lowEnds | highEnds) >> (end - 1) & 1U) != 0))
      --end;
    if (end == 0)
      return false;
    pivots[at] = end - 1;
  }
  return true;
}

/// Scales the row by a positive number, and takes from it the multiples of the first `count` rows that clear
/// their pivots. False if a number grows too large.
bool SkewBox::clearPivots(Row &row, std::size_t count) const {
  for (std::size_t at = 0; at < count; ++at) {
    const std::int64_t pivot = rows[at][pivots[at]], entry = row[pivots[at]];
    if (entry == 0)
      continue;
    const std::int64_t scale = std::abs(pivot), multiple = pivot < 0 ? -entry : entry;
    for (std::size_t column = 0; column < width; ++column) {
      std::int64_t left = 0, right = 0;
      if (__builtin_mul_overflow(row[column], scale, &left) ||
          __builtin_mul_overflow(rows[at][column], multiple, &right) ||
          __builtin_sub_overflow(left, right, &row[column]) || row[column] == INT64_MIN)
        return false;
    }
  }
  return true;
}

/// Without the pivots, the form is a sum of columns that move independently.
bool SkewBox::isUnbounded(const Form *form, int sign) const {
  if (!independent)
    return false;
  Row goal{};
  for (const auto &[var, coefficient] : form->terms) {
    const std::size_t column = findColumn(var);
    if (column == width || !isSmall(coefficient))
      return false;
    goal[column] = coefficient.toInt64() * sign;
  }
  if (!clearPivots(goal, height))
    return false;
  for (std::size_t column = 0; column < width; ++column)
    if (goal[column] != 0 && ((goal[column] > 0 ? highEnds : lowEnds) >> column & 1U) == 0)
      return true;
  return false;
}

} // namespace polydom::presburger
