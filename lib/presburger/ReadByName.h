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

} // namespace polydom::presburger
