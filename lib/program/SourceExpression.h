/// Values as the source would write them.
#pragma once

#include "polydom/program/Graph.h"

#include <span>

namespace polydom {

/// The value's name in the source, or else its operation on such names: "m->rows", "n * (m + 1)". Casts are
/// left out. Empty if a part has no name, or if it takes more than a few operations.
std::string sourceExpression(std::span<const Value> values, ValueId id);
/// Its operation, even if it has a name: "i + 1" for the new `i` of `i++`.
std::string sourceOperation(std::span<const Value> values, ValueId id);
/// Whether a blank stands outside all brackets, as in "a[i] + 1" but not in "a[i + 1]".
bool isCompound(std::string_view expression);

} // namespace polydom
