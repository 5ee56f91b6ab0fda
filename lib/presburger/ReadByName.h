/// Reads a set whose parameters are found by their names.
#pragma once

#include "presburger/Convert.h"

namespace polydom::presburger {

/// As readSet. `valueOf` gives the Affine for the name of a parameter, and throws if there is none.
template <class ValueOf>
Union readByName(Table &table, const Set &set, const ValueOf &valueOf,
                 std::span<const Affine> dimensions = {}) {
  std::vector<Affine> parameters;
  for (const std::string &name : set.parameters())
    parameters.push_back(valueOf(name));
  return readSet(table, set, parameters, dimensions);
}

/// The first `count` of `vars`, to which it adds new variables if there are too few.
inline std::vector<Affine> firstVariables(Table &table, std::vector<Var> &vars, std::size_t count) {
  std::vector<Affine> values;
  for (std::size_t k = 0; k < count; ++k)
    values.push_back(table.variable(k < vars.size() ? vars[k] : vars.emplace_back(table.addVariable())));
  return values;
}

} // namespace polydom::presburger
