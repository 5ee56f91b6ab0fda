/// Exact integer projection.
#pragma once

#include "presburger/Disjunct.h"

#include <optional>

namespace polydom::rows {

/// The points for which some integer values of the free variables `vars`, within their ranges, lie in the
/// piece. The result does not depend on them, and may use new quotients of the other variables:
///   { 2k = n and k >= 0 } without k is { n - 2 floor(n / 2) = 0 and n >= 0 }.
Union eliminate(Table &table, const Piece &piece, std::span<const Var> vars);
Union eliminate(Table &table, const Union &set, std::span<const Var> vars);

/// Whether the piece has an integer point, if eliminating all its variables shows that without isl.
std::optional<bool> hasPointByElimination(Table &table, const Piece &piece);

/// The free variables of the piece, those inside quotients too, in rising order.
std::vector<Var> freeVariables(const Table &table, const Piece &piece);

} // namespace polydom::rows
