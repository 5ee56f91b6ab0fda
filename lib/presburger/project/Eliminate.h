/// Exact integer projection.
#pragma once

#include "presburger/Disjunct.h"

#include <optional>

namespace polydom::presburger {

/// The points for which some integer values of the free variables `vars`, within their ranges, lie in the
/// disjunct. The result does not depend on them, and may use new quotients of the other variables:
///   { 2k = n and k >= 0 } without k is { n - 2 floor(n / 2) = 0 and n >= 0 }.
Union eliminate(Table &table, const Disjunct &disjunct, std::span<const Var> vars);
Union eliminate(Table &table, const Union &set, std::span<const Var> vars);

/// Whether the disjunct has an integer point, if eliminating all its variables shows that without isl.
std::optional<bool> hasPointByElimination(Table &table, const Disjunct &disjunct);

/// The free variables of the disjunct, those inside quotients too, in rising order.
std::vector<Var> freeVariables(const Table &table, const Disjunct &disjunct);

} // namespace polydom::presburger
