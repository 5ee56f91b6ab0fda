/// Multiplies the conditions of a text out into the engine's unions, in room that the text's length limits.
#pragma once

#include "presburger/Audit.h"

namespace polydom {

/// Its functions throw Abandoned past a limit.
class UnionBuilder {
public:
  UnionBuilder(Budget &budget, std::size_t tokens);

  /// Counts room for this many bounds or terms against the limit.
  void spend(std::size_t size);
  /// a + factor * b. It is counted, since the table keeps each form that it has seen.
  Affine add(const Affine &a, const Affine &b, Int factor);

  static Union always() { return Union(1); }
  Union within(const Affine &value, const Interval &interval);
  Union both(Union a, const Union &b);
  static Union either(Union a, Union b);
  /// `free` is sorted. Every other variable is existential within `set`.
  Union opposite(const Union &set, std::span<const Var> free);
  /// Counts the room that isl needs for the set. `free` are its parameters and dimensions, sorted.
  void reserveForIsl(const Union &set, std::span<const Var> free);

  Table table;

private:
  /// Only negation is audited. Quotients may be nested too deeply for isl, which shows only at the end.
  std::optional<presburger::Audit> pausedAudit{table};
  std::size_t roomLeft, cells = 0;
};

} // namespace polydom
