#include "polydom/simplify/Simplify.h"

#include "simplify/Convert.h"
#include "simplify/Minimize.h"

#include <algorithm>

namespace polydom {
namespace {

using namespace rows;

std::size_t constraintCount(const Union &set) {
  std::size_t count = 0;
  for (const Piece &piece : set)
    for (const auto &[form, interval] : piece.bounds())
      count += interval.isPoint() || !interval.lo.isFinite() || !interval.hi.isFinite() ? 1 : 2;
  return count;
}

/// The rows of the context, over the values of the set's parameters and dimensions.
Union readContext(Table &table, const Set &set, const Set &context, std::span<const Affine> values) {
  const std::size_t parameterCount = set.parameterCount();
  const bool onParameters = context.dimensions() == 0;
  if (onParameters ? parameterCount == 0 : context.dimensions() != set.dimensions())
    return Union(1);
  const std::vector<std::string> names = set.parameters();
  std::vector<Affine> parameters;
  parameters.reserve(context.parameterCount());
  for (const std::string &name : context.parameters()) {
    const std::size_t at = std::ranges::find(names, name) - names.begin();
    parameters.push_back(at < names.size() ? values[at] : table.variable(table.addVariable()));
  }
  return readSet(table, context, parameters, values.subspan(parameterCount, context.dimensions()));
}

Set simplifyWithin(const Set &set, const Set *context) {
  if (set.disjuncts() == 0)
    return set;
  try {
    Budget budget(set.context());
    Table table(budget);
    const std::size_t parameterCount = set.parameterCount();
    std::vector<Var> vars(parameterCount + set.dimensions());
    std::vector<Affine> values(vars.size());
    for (std::size_t i = 0; i < vars.size(); ++i)
      values[i] = table.variable(vars[i] = table.addVariable());
    Union rows = readSet(table, set, std::span(values).first(parameterCount),
                         std::span(values).subspan(parameterCount));
    const bool plain = rows.size() == 1 && table.variableCount() == vars.size();
    minimize(table, rows, context != nullptr ? readContext(table, set, *context, values) : Union(1));
    if (plain && rows.size() == 1 && set.disjuncts() == 1 && constraintCount(rows) >= set.constraints())
      return set;
    SetWriter writer(set, table, std::span(vars).first(parameterCount));
    return set.isParameterSet() ? writer.writeParameters(rows)
                                : writer.write(rows, std::span(vars).subspan(parameterCount));
  } catch (const Abandoned &) {
    return set;
  }
}

} // namespace

[[gnu::noinline]] Set simplify(const Set &set) { return simplifyWithin(set, nullptr); }

[[gnu::noinline]] Set simplify(const Set &set, const Set &context) { return simplifyWithin(set, &context); }

} // namespace polydom
