/// Sets over named variables, cut down to two of them and to a window.
#pragma once

#include "polydom/formats/Draw.h"
#include "presburger/Disjunct.h"
#include "report/DrawChart.h"

#include <functional>

namespace polydom {

/// Its functions throw Abandoned on a view that does not fit the sets.
class Plane {
public:
  /// `parameters` gives the ranges of those that it names.
  Plane(const Context &context, std::span<const Parameter> parameters);

  /// Calls the dimensions so, instead of i0, i1... It comes before `read`.
  void nameDimensions(std::vector<std::string> names) { counters = std::move(names); }
  Union read(const Set &set);
  /// The name that printed sets give to a counter.
  const std::string &counter(std::size_t index) const { return counters[index]; }
  /// The parameters on which the sets depend, in the order of the sets.
  std::vector<std::string> parametersIn(std::initializer_list<const Union *> sets) const;

  /// Takes the axes that the view leaves open from `candidates`, and fixes the other variables that have a
  /// value in the view, or else in `defaults`.
  void look(const View &view, std::span<const std::string> candidates, const ParameterValues &defaults);
  /// The set less `without`, over the axes alone. The variables that are not fixed take any value.
  Union flatten(Union set, Union without = {});

  /// The chart of a window around the smallest point of `focus`, less the margins where `shown` has no point.
  /// `markAt` gets a test of whether a flat set holds the point.
  using Holds = std::function<bool(const Union &)>;
  Chart chart(const Union &focus, const Union &shown, const std::function<Mark(const Holds &)> &markAt);
  /// The place in the chart of these values, if they lie in its window and agree with the fixed ones.
  std::optional<Chart::Cell> cellOf(const Chart &chart, const ParameterValues &values) const;

private:
  struct Variable {
    std::string name;
    Var var;
    bool isCounter;
    std::optional<Integer> value{};
  };
  const Variable *find(const std::string &name) const;
  Affine declare(const std::string &name, bool isCounter);
  bool meets(const Union &set, const Disjunct &part);
  Disjunct slab(std::size_t axis, const Interval &values);
  Chart::Axis window(std::size_t axis, Int centre, const Union &shown);

  Budget budget;
  Table table{budget};
  std::span<const Parameter> typed;
  std::vector<Variable> variables;
  std::vector<std::string> counters;
  std::vector<Variable> axes; ///< At most two.
  View view;
};

} // namespace polydom
