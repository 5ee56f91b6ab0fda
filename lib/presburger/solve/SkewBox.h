/// A disjunct whose forms are linearly independent is a box, in the coordinates that the forms give it:
/// `2i + 3j >= 0 and i - j <= 5` is a quadrant. Each form can then move while the others stay. So the
/// disjunct has points, each end is needed, and no equality is hidden.
///
/// Gaussian elimination on machine integers shows that at a tenth of the cost of the simplex. As with
/// RecessionCone, the answers only ever mean "nothing to do", so the far ends of types are overlooked.
#pragma once

#include "presburger/solve/RecessionCone.h"

namespace polydom::presburger {

class SkewBox {
public:
  /// The cone is that of the disjunct.
  SkewBox(const Table &table, const Disjunct &disjunct, const RecessionCone &cone);

  /// False if the forms depend on one another, or are too many to tell.
  bool isIndependent() const { return independent; }
  /// True only if they are independent, and take all integer values that their bounds allow.
  bool isSolid() const { return solid; }
  /// True only if they are independent, and sign * form grows without end from any point of the disjunct.
  bool isUnbounded(const Form *form, int sign) const;

private:
  static constexpr std::size_t mostColumns = 16, mostRows = 6;
  /// A set of columns, with a bit for each.
  using Columns = std::uint32_t;
  /// A sum of columns that is zero. A form is an equation with a column of its own, which holds its value.
  using Row = std::array<std::int64_t, mostColumns>;

  bool read(const Table &table, const Disjunct &disjunct, Directions ranges);
  std::size_t findColumn(Var var) const;
  std::size_t addColumn(Var var);
  void addEnds(std::size_t column, const Interval &interval);
  bool addRow(const Form *form, const Interval &interval);
  bool hasWholeSolutions() const;
  bool pivotAll();
  bool clearPivots(Row &row, std::size_t count) const;

  std::array<Var, mostColumns> vars;
  std::array<Row, mostRows> rows;
  std::array<std::uint8_t, mostRows> ownColumns, pivots;
  std::size_t width = 0, height = 0;
  Columns lowEnds = 0, highEnds = 0;
  bool independent = false, solid = false;
};

} // namespace polydom::presburger
