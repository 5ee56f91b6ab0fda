/// The tuple of a set: its name, its number of dimensions and its nesting. Each statement has its own.
///
///   const Tuple tuple = tupleOf(*Set::parse("{ S[i, j] : i < j }"));
///   std::cout << tuple.name << ' ' << tuple.dimensions; // S 2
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
  /// By name first.
  bool operator<(const Tuple &other) const;
  /// `S[_, _]`, for messages.
  std::string str() const;
};

/// That of a set of parameter values is plain, without dimensions.
Tuple tupleOf(const Set &set);

} // namespace polydom
