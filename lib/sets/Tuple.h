/// The tuple of a set. For isl, two sets with the same parameters lie in one space if their tuples are equal.
#pragma once

#include "polydom/sets/Set.h"

namespace polydom {

/// `S[i, j]` is {"S", 2}, and `[A[i] -> [j]]` is {"", 2, {{"A", 1}, {"", 1}}}.
struct Tuple {
  std::string name;
  std::size_t dimensions = 0;
  std::vector<Tuple> nested{}; ///< None, or the two sides of the arrow.

  bool isPlain() const { return name.empty() && nested.empty(); }
  bool operator==(const Tuple &) const = default;
};

/// That of a set of parameter values is plain, without dimensions.
Tuple tupleOf(const Set &set);

/// The same points in a tuple of as many dimensions. There is a name for each of them, which may be empty.
/// The set must not be one of parameter values. Throws Abandoned if isl fails.
Set withTuple(Set set, const Tuple &tuple, std::span<const std::string> names);

} // namespace polydom
