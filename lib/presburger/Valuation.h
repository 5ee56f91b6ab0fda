/// Numbers for the variables of a table, and the truth of rows at them.
#pragma once

#include "presburger/Disjunct.h"

#include <algorithm>
#include <optional>

namespace polydom::verification {

class Valuation {
public:
  explicit Valuation(const rows::Table &table) : table(&table) {}

  void set(rows::Var var, rows::Int number) {
    if (var >= numbers.size())
      numbers.resize(var + 1);
    numbers[var] = number;
  }
  bool has(rows::Var var) const { return var < numbers.size() && numbers[var]; }

  /// A free variable that has no number is as near to zero as its range allows.
  rows::Int of(rows::Var var) const {
    if (has(var))
      return *numbers[var];
    if (const rows::Quotient *quotient = table->quotient(var))
      return floorDiv(of(quotient->numerator), quotient->divisor);
    const rows::Interval range = table->range(var);
    return std::max(range.lo, std::min(range.hi, rows::Int(0)));
  }
  rows::Int of(const rows::Affine &value) const {
    rows::Int sum = value.constant;
    if (value.form != nullptr)
      for (const rows::Term &term : value.form->terms)
        sum += term.coefficient * of(term.var);
    return sum;
  }

  bool holds(const rows::Bound &bound) const {
    return bound.form == nullptr ? bound.isTrue() : bound.interval.holds(of(rows::Affine{bound.form}));
  }
  bool holds(const rows::Piece &piece) const {
    return std::ranges::all_of(piece.bounds(), [&](const rows::Bound &bound) { return holds(bound); });
  }
  bool holds(const rows::Union &set) const {
    return std::ranges::any_of(set, [&](const rows::Piece &piece) { return holds(piece); });
  }

  /// The points that agree with this one in the given variables.
  rows::Piece fixing(rows::Table &owner, std::span<const rows::Var> vars) const {
    rows::Piece piece;
    for (const rows::Var var : vars)
      static_cast<void>(piece.add(owner.bound(owner.variable(var), {of(var), of(var)})));
    return piece;
  }

private:
  const rows::Table *table;
  std::vector<std::optional<rows::Int>> numbers;
};

} // namespace polydom::verification
