/// Points for people, as every report writes them.
#pragma once

#include "polydom/sets/Set.h"
#include "polydom/verify/Verdict.h"
#include "support/Text.h"

namespace polydom {

/// "[2, 0]".
inline std::string tupleText(const Point &point) {
  return '[' + listed(point, [](const Integer &number) { return number.get_str(); }) + ']';
}

/// `prefix` and "m = 4, n = 3", for pairs of a name and a number; nothing if there are none.
template <class Values> std::string valuesText(const std::string &prefix, const Values &values) {
  std::vector<Binding> bindings;
  for (const auto &[name, number] : values)
    bindings.push_back({.name = name, .number = number});
  return bindings.empty() ? "" : prefix + toString(bindings, bindings.size());
}

} // namespace polydom
