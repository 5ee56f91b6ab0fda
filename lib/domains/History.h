/// Statements about the earlier iterations of a loop that need no projection.
#pragma once

#include "domains/symbolic/Workspace.h"

namespace polydom::domains {

/// For an iteration of the loop other than its first: that the formula held in no earlier one. Nothing if the
/// formula is not of a shape that allows this by substitution.
std::optional<Formula> neverBefore(Workspace &space, Formula formula, LoopId loop);

/// The place on the loop's axis of the first iteration in which the formula holds, if that is a term. For
/// `i >= n` from `i = m` on, it is max(m, n). Where the formula never holds, it means nothing.
/// The search begins `early` places before the loop's first one.
std::optional<Piecewise> firstWhere(Workspace &space, Formula formula, LoopId loop, Int early = 0);

/// Whether the counter occurs inside a quotient of the form.
bool occursInQuotient(const Table &table, const Form *form, Var counter);

} // namespace polydom::domains
