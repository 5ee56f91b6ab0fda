/// The same set, smaller.
///
///   polydom::simplify(*Set::parse("[n] -> { : n <= 0 or n > 0 }"));  // [n] -> { : }
///   polydom::simplify(*Set::parse("[n] -> { [i] : 0 <= i < n and n < 100 }"),
///                     *Set::parse("[n] -> { : n <= 8 }"));           // [n] -> { [i] : 0 <= i < n }
///
/// Redundant constraints and empty or covered disjuncts are dropped, hidden equalities are found, and
/// adjacent disjuncts are merged. An existential variable goes, or becomes a quotient, where that takes no
/// more constraints. The result never has more disjuncts or more constraints than the input. It has the
/// space of the input, with its names.
#pragma once

#include "polydom/sets/Set.h"

#include <optional>

namespace polydom {

struct SimplifyOptions {
  /// The result has the same points within this set: result * context = set * context.
  /// It is a set of parameter values, or has the set's number of dimensions; any other is ignored.
  /// Parameters match by name, and those that only the context has do not appear in the result.
  std::optional<Set> context;
};

/// Past a limit of the set's Context, an error of kind Limit that names it.
Result<Set> simplify(const Set &set, const SimplifyOptions &options);

/// For callers to whom any equal set will do: past a limit, these give the input back.
Set simplify(const Set &set);
Set simplify(const Set &set, const Set &context);

} // namespace polydom
