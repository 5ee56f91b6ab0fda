/// A disjunct unpacked for arithmetic: a range for each variable that occurs, and the rows over several
/// variables, among them the definition of each quotient.
#pragma once

#include "presburger/Disjunct.h"

namespace polydom::presburger {

struct System {
  struct Column {
    Var var;
    Interval range;
  };

  /// The variables of `also` become columns too.
  System(const Table &table, const Disjunct &disjunct, const Form *also = nullptr);

  /// The variable's place among the columns, or their number if it does not occur.
  std::size_t columnOf(Var var) const {
    std::size_t first = 0;
    for (std::size_t count = columns.size(); count > 8; count -= count / 2)
      if (columns[first + (count / 2)].var <= var)
        first += count / 2;
    for (; first < columns.size() && columns[first].var <= var; ++first)
      if (columns[first].var == var)
        return first;
    return columns.size();
  }
  /// Holds every value of the form on the box of the columns' ranges.
  Interval rangeOf(const Form *form) const;
  /// Bound propagation: narrows the columns' ranges by the rows, in a few passes, and keeps every integer
  /// point. False if none is left.
  [[nodiscard]] bool propagate();

  const Table *table;
  ShortVector<Column> columns; ///< Sorted by variable.
  ShortVector<Bound> rows;

  bool isUnit = true; ///< Every form is.
};

} // namespace polydom::presburger
