#include "presburger/solve/Simplex.h"

#include "presburger/Structure.h"
#include "presburger/solve/Rows.h"

#include <algorithm>
#include <cassert>
#include <numeric>
#include <utility>

namespace polydom::presburger {

Points Simplex::solve(const System &system) {
  budget = &system.table->budget();
  width = system.columns.size();
  height = 0;
  budget->spend((system.rows.size() + 1) * width);
  cells.resize((system.rows.size() + 1) * (width + Coefficients));
  owners.resize(width + system.rows.size());
  std::iota(owners.begin(), owners.end(), 0);
  slots.reserve(owners.size());
  for (const auto &[var, range] : system.columns)
    slots.push_back({range, nearestToZero(range), static_cast<std::uint32_t>(slots.size()), false});
  for (const Bound &bound : system.rows) {
    setGoal(system, bound.form);
    slots.push_back({bound.interval, 0, static_cast<std::uint32_t>(height), true});
    if (drive(bound.interval, Mode::Move) == Points::None)
      return Points::None;
    ++height;
  }
  return pointsAfter(0, 0, height);
}

Points Simplex::reach(const System &system, const Form *form, const Interval &interval) {
  const Interval rest = setGoal(system, form);
  const Points points = look(rest == Interval{0, 0} ? interval : interval + (rest * -1));
  // The other variables take every value of their range together only if their coefficients are units.
  return points == Points::Some && !form->isUnit && rest != Interval{0, 0} ? Points::Unknown : points;
}

Points Simplex::reach(Slot slot, const Interval &interval) {
  clearGoal();
  addToGoal(slot, 1);
  return look(interval);
}

/// A whole multiple of a ray leads from any integer point to another, as far as one likes.
Points Simplex::look(const Interval &interval) {
  const Points points = drive(interval, Mode::Look);
  return points == Points::Unknown && hasRay(interval) ? Points::Some : points;
}

Interval Simplex::range(const System &system, const Form *form) {
  const Interval rest = setGoal(system, form);
  const Int *goal = row(height);
  Interval values;
  if (drive({values.hi, values.hi}, Mode::Look) == Points::None)
    values.hi = floorDiv(goal[Value], goal[Denominator]);
  if (drive({values.lo, values.lo}, Mode::Look) == Points::None)
    values.lo = ceilDiv(goal[Value], goal[Denominator]);
  return values + rest;
}

void Simplex::setInterval(Slot slot, const Interval &interval) {
  assert(!interval.empty());
  if (slots[slot].basic && row(slots[slot].place)[Denominator] != 1) {
    clearGoal();
    addToGoal(slot, 1);
    const Int *goal = row(height);
    if (!(interval * goal[Denominator]).holds(goal[Value])) {
      // The slot's own row stops the move at the end that it has strayed past.
      const bool high = goal[Value] > interval.hi * goal[Denominator];
      const Int end = high ? interval.hi : interval.lo;
      slots[slot].interval = high ? Interval{.lo = end} : Interval{.hi = end};
      drive(high ? Interval{.hi = end - 1} : Interval{.lo = end + 1}, Mode::Look);
    }
  }
  slots[slot].interval = interval;
}

bool Simplex::isAt(Slot slot, Int value) const {
  const State &state = slots[slot];
  if (!state.basic)
    return state.value == value;
  const Int *cell = cells.data() + (state.place * (width + Coefficients));
  return cell[Value] == value * cell[Denominator];
}

void Simplex::clearGoal() {
  Int *goal = row(height);
  goal[Denominator] = 1;
  std::fill(goal + Value, goal + Coefficients + width, 0);
}

void Simplex::addToGoal(Slot slot, Int factor) {
  Int *goal = row(height);
  const State &state = slots[slot];
  if (goal[Denominator] != 1)
    factor *= goal[Denominator];
  if (!state.basic) {
    goal[Coefficients + state.place] += factor;
    if (state.value != 0)
      goal[Value] += factor * state.value;
    return;
  }
  budget->spend(width);
  const Int *source = row(state.place);
  goal[Denominator] *= source[Denominator];
  combine({goal + Value, width + 1}, source[Denominator], source + Value, factor);
  if (goal[Denominator] != 1)
    normalize(goal);
}

/// Returns the range of the terms whose variables are no columns.
Interval Simplex::setGoal(const System &system, const Form *form) {
  assert(std::ranges::all_of(form->terms, [&](const Term &term) {
    return system.table->quotient(term.var) == nullptr || system.columnOf(term.var) < width;
  }));
  clearGoal();
  Interval rest{0, 0};
  for (const auto &[var, coefficient] : form->terms) {
    if (const std::size_t slot = system.columnOf(var); slot < width)
      addToGoal(slot, coefficient);
    else
      rest = rest + (system.table->range(var) * coefficient);
  }
  return rest;
}

/// Moves the goal towards the interval while every slot stays within its own. Mode::Look leaves out the last
/// step, so the goal never leaves the basis. After Points::None, the goal is as near as it can get.
Points Simplex::drive(const Interval &interval, Mode mode) {
  const Int *goal = row(height);
  while (true) {
    budget->spend(width + height);
    const Interval target = interval * goal[Denominator];
    const int direction = goal[Value] < target.lo ? 1 : target.hi < goal[Value] ? -1 : 0;
    if (direction == 0)
      return mode == Mode::Look ? pointsAfter(0, 0, height + 1) : Points::Unknown;
    const std::size_t column = enteringColumn(direction);
    if (column == width)
      return Points::None;

    const Int rate = abs(goal[Coefficients + column]);
    const int way = direction * goal[Coefficients + column].sign();
    const Step step = longestStep(column, way);
    const Int need = direction > 0 ? target.lo - goal[Value] : goal[Value] - target.hi;
    if (step.room.isFinite() && step.room * rate < need * step.rate) {
      if (step.row == height)
        move(column, step.room * way);
      else
        pivot(step.row, column, step.end);
      continue;
    }
    if (!need.isFinite())
      return Points::Unknown;

    const Int whole = ceilDiv(need, rate);
    const bool fits = (rate == 1 || target.holds(goal[Value] + (whole * rate * direction))) &&
                      (rate == 1 || whole * step.rate <= step.room);
    if (mode == Mode::Look)
      return fits ? pointsAfter(column, whole * way, height + 1) : Points::Unknown;
    if (fits)
      move(column, whole * way);
    else
      pivot(height, column, direction > 0 ? interval.lo : interval.hi);
    return Points::Unknown;
  }
}

/// A column that can move the goal in the direction, or `width`. Taking the last slot, here and among rows
/// that tie, is Bland's rule against cycles.
std::size_t Simplex::enteringColumn(int direction) {
  const Int *goal = row(height) + Coefficients;
  std::size_t best = width;
  for (std::size_t j = 0; j < width; ++j) {
    if (goal[j] == 0 || (best != width && owners[j] < owners[best]))
      continue;
    const State &state = slots[owners[j]];
    if (state.value != (goal[j].sign() == direction ? state.interval.hi : state.interval.lo))
      best = j;
  }
  return best;
}

/// The step's row is `height` where the column's own interval stops it.
Simplex::Step Simplex::longestStep(std::size_t column, int direction) {
  const State &moving = slots[owners[column]];
  Step best{.room = direction > 0 ? moving.interval.hi - moving.value : moving.value - moving.interval.lo,
            .row = height};
  for (std::size_t at = 0; at < height; ++at) {
    const Int *cell = row(at);
    const Int coefficient = cell[Coefficients + column];
    if (coefficient == 0)
      continue;
    const bool rises = coefficient.sign() == direction;
    const Int end = rises ? ofRow(at).interval.hi : ofRow(at).interval.lo;
    if (!end.isFinite())
      continue;
    const Int limit = cell[Denominator] == 1 ? end : end * cell[Denominator];
    const Int room = rises ? limit - cell[Value] : cell[Value] - limit, rate = abs(coefficient);
    const bool plain = rate == best.rate || !best.room.isFinite();
    const Int mine = plain ? room : room * best.rate, theirs = plain ? best.room : best.room * rate;
    if (mine < theirs ||
        (mine == theirs && best.row != height && owners[width + at] > owners[width + best.row]))
      best = {room, rate, end, at};
  }
  return best;
}

bool Simplex::hasRay(const Interval &interval) {
  const int direction = !interval.hi.isFinite() ? 1 : !interval.lo.isFinite() ? -1 : 0;
  const auto isOpen = [](const State &state, bool upward) {
    return !(upward ? state.interval.hi : state.interval.lo).isFinite();
  };
  for (std::size_t column = 0; direction != 0 && column < width; ++column) {
    const int way = direction * row(height)[Coefficients + column].sign();
    bool open = way != 0 && isOpen(slots[owners[column]], way > 0);
    for (std::size_t at = 0; open && at < height; ++at)
      if (const int sign = row(at)[Coefficients + column].sign(); sign != 0)
        open = isOpen(ofRow(at), sign == way);
    if (open)
      return true;
  }
  return false;
}

/// Whether the point would be whole after moving a column.
Points Simplex::pointsAfter(std::size_t column, Int distance, std::size_t rowCount) {
  for (std::size_t at = 0; at < rowCount; ++at) {
    const Int *cell = row(at);
    if (cell[Denominator] != 1 &&
        mod(cell[Value] + (cell[Coefficients + column] * distance), cell[Denominator]) != 0)
      return Points::Unknown;
  }
  return Points::Some;
}

void Simplex::move(std::size_t column, Int distance) {
  slots[owners[column]].value += distance;
  for (std::size_t at = 0; at <= height; ++at)
    if (Int *cell = row(at); cell[Coefficients + column] != 0)
      cell[Value] += cell[Coefficients + column] * distance;
}

/// Exchanges the slots of a row and a column. The one that leaves the basis takes the value.
void Simplex::pivot(std::size_t at, std::size_t column, Int value) {
  State &entering = slots[owners[column]], &leaving = ofRow(at);
  const std::size_t pivotCell = Coefficients + column, length = Coefficients + width;
  Int *source = row(at);
  source[Value] -= (source[pivotCell] * entering.value) + (source[Denominator] * value);
  const Int coefficient = std::exchange(source[pivotCell], -source[Denominator]);
  source[Denominator] = abs(coefficient);
  if (coefficient.sign() > 0)
    for (std::size_t j = Value; j < length; ++j)
      if (source[j] != 0)
        source[j] = -source[j];

  for (std::size_t other = 0; other <= height; ++other) {
    Int *cell = row(other);
    if (other == at || cell[pivotCell] == 0)
      continue;
    budget->spend(length);
    const Int factor = std::exchange(cell[pivotCell], 0);
    cell[Value] -= factor * entering.value;
    cell[Denominator] *= source[Denominator];
    combine({cell + Value, width + 1}, source[Denominator], source + Value, factor);
    if (cell[Denominator] != 1)
      normalize(cell);
  }
  std::swap(owners[column], owners[width + at]);
  std::swap(entering.place, leaving.place);
  std::swap(entering.basic, leaving.basic);
  leaving.value = value;
}

void Simplex::normalize(Int *cell) const {
  if (const Int common = commonDivisor({cell + Coefficients, width}, cell[Denominator]); common != 1)
    divideExactly({cell, width + Coefficients}, common);
}

} // namespace polydom::presburger
