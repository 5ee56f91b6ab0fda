/// The same set, smaller.
///
///   polydom::simplify(*Set::parse("[n] -> { : n <= 0 or n > 0 }"));  // [n] -> { : }
///   polydom::simplify(*Set::parse("[n] -> { [i] : 0 <= i < n and n < 100 }"),
///                     *Set::parse("[n] -> { : n <= 8 }"));           // [n] -> { [i] : 0 <= i < n }
///
/// Redundant constraints and empty or covered disjuncts are dropped, hidden equalities are found, adjacent
/// disjuncts are merged, and existential variables become quotients or go. The result has the space of the
/// input, with its names. If a limit of the set's Context is reached, the result is the input.
#pragma once

#include "polydom/sets/Set.h"

namespace polydom {

Set simplify(const Set &set);

/// A set that has the same points within `context`: result * context = set * context.
/// The context is a set of parameter values, or has the set's number of dimensions; any other is ignored.
/// Parameters match by name, and those that only the context has do not appear in the result.
Set simplify(const Set &set, const Set &context);

} // namespace polydom
