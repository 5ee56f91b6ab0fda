/// Statements about the earlier iterations of a loop that need no projection.
#pragma once

#include "domains/symbolic/Workspace.h"

namespace polydom::domains {

/// For a counter k >= 1 of the loop: that the formula held for no j with 0 <= j < k. Nothing if the formula
/// is not of a shape that allows this by substitution.
std::optional<Formula> neverBefore(Workspace &space, Formula formula, LoopId loop);

/// Whether the counter occurs inside a quotient of the form.
bool occursInQuotient(const Table &table, const Form *form, Var counter);

} // namespace polydom::domains
