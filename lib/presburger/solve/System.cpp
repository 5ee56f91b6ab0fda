#include "presburger/solve/System.h"

#include <algorithm>

namespace polydom::presburger {
namespace {

/// A sum of ends, some of them infinite, from which one can be taken out again.
class EndSum {
public:
  void add(Int end) {
    if (end.isFinite())
      finite += end;
    else
      ++infinite;
  }
  bool tellsNothing(Int limit) const { return infinite > 1 || !limit.isFinite(); }
  /// What the sum of the other ends leaves of `limit`, or `none`.
  Int leftFor(Int end, Int limit, Int none) const {
    if (!limit.isFinite() || infinite > (end.isFinite() ? 0 : 1))
      return none;
    return end.isFinite() ? limit - (finite - end) : limit - finite;
  }

private:
  Int finite;
  int infinite = 0;
};

} // namespace

System::System(const Table &table, const Disjunct &disjunct, const Form *also) : table(&table) {
  const auto include = [&](Var var) -> Column & {
    auto place = columns.end();
    while (place != columns.begin() && place[-1].var >= var)
      --place;
    return place != columns.end() && place->var == var ? *place
                                                       : *columns.insert(place, {var, table.range(var)});
  };
  columns.reserve(disjunct.bounds().size() + 4);
  for (const Bound &bound : disjunct.bounds()) {
    const std::span<const Term> terms = bound.form->terms;
    table.budget().spend(terms.size());
    isUnit &= bound.form->isUnit;
    if (terms.size() == 1) {
      Interval &range = include(terms[0].var).range;
      range = meet(range, bound.interval);
      continue;
    }
    rows.reserve(disjunct.bounds().size() + 2);
    rows.push_back(bound);
    for (const Term &term : terms)
      include(term.var);
  }
  if (also != nullptr) {
    isUnit &= also->isUnit;
    for (const Term &term : also->terms)
      include(term.var);
  }
  if (isUnit)
    return;
  // Downwards, since a numerator holds only earlier variables.
  for (std::size_t at = columns.size(); at-- > 0;) {
    const Var var = columns[at].var;
    const Quotient *quotient = table.quotient(var);
    if (quotient == nullptr)
      continue;

    const Form *remainder = quotient->remainder;
    table.budget().spend(remainder->terms.size());
    if (disjunct.find(remainder) != nullptr) {
      Interval &interval = std::ranges::find(rows, remainder, &Bound::form)->interval;
      interval = meet(interval, remainder->range);
      continue;
    }
    rows.push_back({remainder, remainder->range});
    for (const Term &term : remainder->terms)
      include(term.var);
    at = columnOf(var);
  }
}

Interval System::rangeOf(const Form *form) const {
  table->budget().spend(form->terms.size());
  Interval sum{0, 0};
  for (const auto &[var, coefficient] : form->terms) {
    const std::size_t at = columnOf(var);
    sum = sum + ((at < columns.size() ? columns[at].range : table->range(var)) * coefficient);
  }
  return sum;
}

bool System::propagate() {
  const int passes = !isUnit ? 4 : rows.size() == 1 ? 1 : 2;
  bool changed = true;
  for (int pass = 0; changed && pass < passes; ++pass) {
    changed = false;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Bound &row = rows[pass % 2 == 0 ? i : rows.size() - 1 - i];
      table->budget().spend(4 * row.form->terms.size());
      EndSum lows, highs;
      for (const auto &[var, coefficient] : row.form->terms) {
        const Interval values = columns[columnOf(var)].range * coefficient;
        lows.add(values.lo);
        highs.add(values.hi);
      }
      if (lows.tellsNothing(row.interval.hi) && highs.tellsNothing(row.interval.lo))
        continue;
      for (const auto &[var, coefficient] : row.form->terms) {
        Interval &range = columns[columnOf(var)].range;
        const Interval values = range * coefficient;
        const Interval left{highs.leftFor(values.hi, row.interval.lo, values.lo),
                            lows.leftFor(values.lo, row.interval.hi, values.hi)};
        if (left.contains(values))
          continue;
        range = meet(range, left / coefficient);
        if (range.empty())
          return false;
        changed = true;
      }
    }
  }
  return true;
}

} // namespace polydom::presburger
