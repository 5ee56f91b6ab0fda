#include "report/DrawPlane.h"

#include "domains/Parameters.h"
#include "presburger/Algebra.h"
#include "presburger/Convert.h"
#include "presburger/project/Eliminate.h"
#include "presburger/solve/Decide.h"
#include "verify/PointText.h"

#include <algorithm>

namespace polydom {

using namespace presburger;

Plane::Plane(const Context &context, std::span<const Parameter> parameters)
    : budget(context), typed(parameters) {}

const Plane::Variable *Plane::find(const std::string &name) const {
  const auto known = std::ranges::find(variables, name, &Variable::name);
  return known != variables.end() ? &*known : nullptr;
}

Affine Plane::declare(const std::string &name, bool isCounter) {
  if (const Variable *known = find(name))
    return table.variable(known->var);
  const auto parameter = std::ranges::find(typed, name, &Parameter::name);
  const Interval range = parameter != typed.end() ? domains::rangeOf(*parameter) : Interval();
  variables.push_back({name, table.addVariable(range), isCounter});
  return table.variable(variables.back().var);
}

Union Plane::read(const Set &set) {
  std::vector<Affine> parameters, dimensions;
  for (const std::string &name : set.parameters())
    parameters.push_back(declare(name, false));
  for (std::size_t k = 0; k < set.dimensions(); ++k) {
    if (k == counters.size()) {
      const std::string plain = 'i' + std::to_string(k);
      counters.push_back(find(plain) == nullptr ? plain : plain + "_1");
    }
    dimensions.push_back(declare(counters[k], true));
  }
  return readSet(table, set, parameters, dimensions);
}

std::vector<std::string> Plane::parametersIn(std::initializer_list<const Union *> sets) const {
  std::vector<std::string> names;
  for (const Union *set : sets) {
    std::vector<Var> used;
    for (const Disjunct &disjunct : *set)
      std::ranges::copy(freeVariables(table, disjunct), std::back_inserter(used));
    for (const Variable &variable : variables)
      if (!variable.isCounter && std::ranges::count(used, variable.var) > 0 &&
          std::ranges::count(names, variable.name) == 0)
        names.push_back(variable.name);
  }
  return names;
}

void Plane::look(const View &given, std::span<const std::string> candidates,
                 const ParameterValues &defaults) {
  view = given;
  const auto require = [&](const std::string &name) -> const Variable & {
    if (const Variable *known = find(name))
      return *known;
    throw Abandoned{{"there is no parameter or counter '" + name + "'" +
                     (variables.empty() ? "" : "; there are ") + listed(variables, &Variable::name)}};
  };
  constexpr unsigned most = 1000;
  if (std::min(view.columns, view.rows) == 0 || std::max(view.columns, view.rows) > most)
    throw Abandoned{{"a picture has from 1 to " + std::to_string(most) + " points along each axis"}};
  if (!view.x.empty() && view.x == view.y)
    throw Abandoned{{"both axes are '" + view.x + "'"}};
  for (std::string *axis : {&view.x, &view.y}) {
    for (const std::string &name : candidates)
      if (axis->empty() && name != view.x && name != view.y)
        *axis = name;
    if (!axis->empty())
      axes.push_back(require(*axis));
  }
  for (const auto &[name, value] : view.at)
    if (!table.range(require(name).var).holds(Int(value)))
      throw Abandoned{{value.get_str() + " is outside the type of '" + name +
                       (table.range(require(name).var).holds(Int(-1)) ? "', whose values are read as signed"
                                                                      : "', which is unsigned")}};
  view.at.insert(defaults.begin(), defaults.end());
  for (Variable &variable : variables)
    if (const auto [lo, hi] = table.range(variable.var); view.at.contains(variable.name)) {
      Integer &value = view.at[variable.name];
      value = std::clamp(Int(value), lo, hi).toInteger(); // A default may not fit a narrow type.
      if (variable.name != view.x && variable.name != view.y)
        variable.value = value;
    }
}

Union Plane::flatten(Union set, Union without) {
  std::vector<Var> open;
  for (const Variable &variable : variables)
    if (variable.value)
      for (Union *part : {&set, &without})
        *part = substitute(table, *part, variable.var, {nullptr, Int(*variable.value)});
    else if (variable.name != view.x && variable.name != view.y)
      open.push_back(variable.var);
  return eliminate(table, subtract(table, std::move(set), without), open);
}

bool Plane::meets(const Union &set, const Disjunct &part) {
  return std::ranges::any_of(
      set, [&](Disjunct disjunct) { return disjunct.add(part) && !isEmpty(table, disjunct); });
}

/// The values must meet the axis's range.
Disjunct Plane::slab(std::size_t axis, const Interval &values) {
  Disjunct disjunct;
  if (axis < axes.size())
    disjunct.set(table.variable(axes[axis].var).form, values);
  return disjunct;
}

Chart::Axis Plane::window(std::size_t axis, Int centre, const Union &shown) {
  if (axis >= axes.size())
    return {};
  const Interval range = table.range(axes[axis].var);
  const auto anyIn = [&](const Interval &values) {
    return !meet(values, range).empty() && meets(shown, slab(axis, values));
  };
  // It grows from the centre, on each side for as long as there are points, and by one empty line at least.
  Interval values{centre, centre};
  const Int size = axis == 0 ? view.columns : view.rows;
  for (bool grew = true; grew;) {
    const Interval before = values;
    if (values.hi - values.lo + 1 < size && values.hi < range.hi &&
        (values.hi == centre || anyIn({.lo = values.hi})))
      values.hi += 1;
    const bool atStart = axes[axis].isCounter && values.lo == 0 && !anyIn({.hi = -1});
    if (values.hi - values.lo + 1 < size && values.lo > range.lo && !atStart &&
        (values.lo == centre || anyIn({.hi = values.lo}) || (values.lo > 0 && values.lo < 4)))
      values.lo -= 1;
    grew = values != before;
  }
  return {axes[axis].name, values.lo.toInteger(),
          static_cast<unsigned>((values.hi - values.lo + 1).toInt64()), anyIn({.hi = values.lo - 1}),
          anyIn({.lo = values.hi + 1})};
}

Chart Plane::chart(const Union &focus, const Union &shown, const std::function<Mark(const Holds &)> &markAt) {
  std::vector<Var> vars;
  for (const Variable &axis : axes)
    vars.push_back(axis.var);
  std::vector<Int> centre = smallestPoint(table, focus, vars).value_or(std::vector<Int>());
  centre.resize(2);
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    if (view.at.contains(axes[axis].name))
      centre[axis] = Int(view.at[axes[axis].name]);

  // Each axis need only reach the points within the window of the other.
  const auto within = [&](std::size_t axis, const Chart::Axis &window) {
    return intersect(table, shown, {slab(axis, {Int(window.first), Int(window.first) + window.count - 1})});
  };
  Chart result{.title = view.title, .x = window(0, centre[0], shown)};
  result.y = window(1, centre[1], within(0, result.x));
  result.x = window(0, centre[0], within(1, result.y));
  const Int left(result.x.first);
  for (unsigned row = 0; row < result.y.count; ++row)
    for (unsigned column = 0; column < result.x.count; ++column) {
      const Int x = left + column, y = Int(result.y.first) + row;
      Disjunct point = slab(0, {x, x});
      result.marks.push_back(point.add(slab(1, {y, y}))
                                 ? markAt([&](const Union &set) { return meets(set, point); })
                                 : Mark::Nothing);
    }

  std::vector<std::pair<std::string, Integer>> fixed;
  for (const Variable &variable : variables)
    if (variable.value)
      fixed.emplace_back(variable.name, *variable.value);
  if (!fixed.empty())
    result.captions.push_back(valuesText("at ", fixed));
  return result;
}

std::optional<Chart::Cell> Plane::cellOf(const Chart &chart, const ParameterValues &values) const {
  for (const Variable &variable : variables)
    if (variable.value && values.contains(variable.name) && values.at(variable.name) != *variable.value)
      return std::nullopt;
  const auto indexOn = [&](const Chart::Axis &axis) -> Integer {
    if (axis.name.empty())
      return 0;
    return values.contains(axis.name) ? Integer(values.at(axis.name) - axis.first) : Integer(-1);
  };
  const Integer column = indexOn(chart.x), row = indexOn(chart.y);
  if (column < 0 || column >= chart.x.count || row < 0 || row >= chart.y.count)
    return std::nullopt;
  return Chart::Cell{static_cast<unsigned>(column.get_ui()), static_cast<unsigned>(row.get_ui())};
}

} // namespace polydom
