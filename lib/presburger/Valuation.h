/// Numbers for the variables of a table, and the truth of bounds at them.
#pragma once

#include "presburger/Disjunct.h"

#include <algorithm>
#include <optional>

namespace polydom::verification {

class Valuation {
public:
  explicit Valuation(const Table &table) : table(&table) {}

  void set(Var var, Int number) {
    if (var >= numbers.size())
      numbers.resize(var + 1);
    numbers[var] = number;
  }
  bool has(Var var) const { return var < numbers.size() && numbers[var]; }

  /// A free variable that has no number is as near to zero as its range allows.
  Int of(Var var) const {
    if (has(var))
      return *numbers[var];
    if (const presburger::Quotient *quotient = table->quotient(var))
      return floorDiv(of(quotient->numerator), quotient->divisor);
    const Interval range = table->range(var);
    return std::max(range.lo, std::min(range.hi, Int(0)));
  }
  Int of(const Affine &value) const {
    Int sum = value.constant;
    if (value.form != nullptr)
      for (const presburger::Term &term : value.form->terms)
        sum += term.coefficient * of(term.var);
    return sum;
  }

  bool holds(const Bound &bound) const {
    return bound.form == nullptr ? bound.isTrue() : bound.interval.holds(of(Affine{bound.form}));
  }
  bool holds(const Disjunct &disjunct) const {
    return std::ranges::all_of(disjunct.bounds(), [&](const Bound &bound) { return holds(bound); });
  }
  bool holds(const Union &set) const {
    return std::ranges::any_of(set, [&](const Disjunct &disjunct) { return holds(disjunct); });
  }

  /// The points that agree with this one in the given variables.
  Disjunct fixing(Table &owner, std::span<const Var> vars) const {
    Disjunct disjunct;
    for (const Var var : vars)
      static_cast<void>(disjunct.add(owner.bound(owner.variable(var), {of(var), of(var)})));
    return disjunct;
  }

private:
  const Table *table;
  std::vector<std::optional<Int>> numbers;
};

} // namespace polydom::verification
