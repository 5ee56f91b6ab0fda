/// Between rows and isl sets.
#pragma once

#include "polydom/sets/Set.h"
#include "simplify/Piece.h"

#include <string>

namespace polydom::rows {

/// Writes unions as finished isl sets over one list of parameters, in the context of the table's budget.
/// It shares the isl spaces, and equal pieces, among the sets that it writes.
class SetWriter {
public:
  SetWriter(Table &table, std::span<const Var> parameters, std::span<const std::string> names);

  /// [parameters] -> { [dimensions] : ... }, with the ranges of the dimensions and without those of the
  /// parameters. Any other free variable is existential, within its range.
  Set write(const Union &set, std::span<const Var> dimensions);
  /// [parameters] -> { : ... }, likewise.
  Set writeParameters(const Union &set);
};

/// The rows of a set, with its parameters and dimensions replaced, by position, by the given values.
Union readSet(Table &table, const Set &set, std::span<const Affine> parameters,
              std::span<const Affine> dimensions);

} // namespace polydom::rows
