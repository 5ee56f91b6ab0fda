/// The simplex method with bounds on variables and rows alike, and without fractions.
///
/// Each column and each row of a System is a slot with an interval. The slots outside the basis hold
/// integers, and each basic slot is a row `denominator * slot = sum of coefficient * other slot`. Once
/// solved, the values are a rational point of the system. Each question starts there, and leaves another such
/// point.
#pragma once

#include "presburger/solve/System.h"

namespace polydom::presburger {

/// What is known of the points of a system.
enum class Points : std::uint8_t {
  None,    ///< It has no integer point.
  Unknown, ///< It may have rational points only.
  Some,    ///< It has an integer point.
};

class Simplex {
public:
  /// The columns of the system in order, and then its rows.
  using Slot = std::size_t;

  /// Finds a point. After Points::None the simplex is of no further use.
  Points solve(const System &system);
  /// The points at which the form lies in the interval. Each of its quotients must be a column.
  /// Here Points::Some takes for granted that the system has an integer point.
  Points reach(const System &system, const Form *form, const Interval &interval);
  Points reach(Slot slot, const Interval &interval);
  /// The integers between the least and the greatest value of the form, under the same condition.
  Interval range(const System &system, const Form *form);

  /// Changes a slot's interval to one that some point satisfies, and that holds its value if that is whole.
  void setInterval(Slot slot, const Interval &interval);
  bool isBasic(Slot slot) const { return slots[slot].basic; }
  /// Whether the slot has this value at the current point.
  bool isAt(Slot slot, Int value) const;

private:
  struct State {
    Interval interval;
    Int value;           ///< Outside the basis.
    std::uint32_t place; ///< Its row, or else its column.
    bool basic;
  };
  /// How far a column can move: `room / rate`, until the slot of `row` meets `end`.
  struct Step {
    Int room = Int::infinity(), rate = 1, end;
    std::size_t row;
  };
  enum class Mode : std::uint8_t { Move, Look };
  /// The cells of a row. `Value` is the slot's value times the denominator.
  enum Cell : std::uint8_t { Denominator, Value, Coefficients };

  Int *row(std::size_t at) { return cells.data() + (at * (width + Coefficients)); }
  State &ofRow(std::size_t at) { return slots[owners[width + at]]; }
  void clearGoal();
  void addToGoal(Slot slot, Int factor);
  Interval setGoal(const System &system, const Form *form);
  Points look(const Interval &interval);
  /// Whether moving one column takes the goal ever further into the interval, and nothing stops it.
  bool hasRay(const Interval &interval);
  Points drive(const Interval &interval, Mode mode);
  std::size_t enteringColumn(int direction);
  Step longestStep(std::size_t column, int direction);
  Points pointsAfter(std::size_t column, Int distance, std::size_t rowCount);
  void move(std::size_t column, Int distance);
  void pivot(std::size_t at, std::size_t column, Int value);
  void normalize(Int *cell) const;

  Budget *budget = nullptr;
  std::size_t width = 0;
  std::size_t height = 0; ///< The row after the last one is the goal: what is being added or asked about.
  ShortVector<State> slots;
  ShortVector<std::uint32_t> owners; ///< The slot of each column, and then of each row.
  ShortVector<Int> cells;
};

} // namespace polydom::presburger
