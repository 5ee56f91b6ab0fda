/// The constraints of a disjunct as a person would write them: `0 <= i0 < n`, `i0 mod 2 = 1`.
#pragma once

#include "sets/Matrices.h"

#include <tuple>

namespace polydom {

/// Conditions sort by the last variable that they speak of, and then from low values to high ones.
struct Condition {
  std::uint32_t column; ///< Of the last parameter, dimension or existential in it.
  bool hasQuotients;
  std::string subject;
  bool boundedBelow;
  Integer constant;
  std::string text;

  auto key() const { return std::tie(column, hasQuotients, subject, boundedBelow, constant, text); }
  bool operator<(const Condition &other) const { return key() < other.key(); }
  bool operator==(const Condition &other) const { return text == other.text; }
};

struct PrintedDisjunct {
  std::vector<Condition> conditions; ///< Sorted.
  std::vector<std::string> locals;   ///< To be declared by `exists`: "e0", or "e0 = floor(...)".

  bool operator<(const PrintedDisjunct &other) const {
    return std::lexicographical_compare(conditions.begin(), conditions.end(), other.conditions.begin(),
                                        other.conditions.end());
  }
  bool operator==(const PrintedDisjunct &) const = default;
};

/// `names` has one name for each column from 1 on, with those of the locals from `firstLocal`. Nothing if a
/// constraint is plainly false.
std::optional<PrintedDisjunct> conditionsOf(const Matrix &disjunct, std::span<const std::string> names,
                                            std::uint32_t firstLocal);

} // namespace polydom
