/// Presburger sets: a Disjunct is a conjunction of bounds, and a Union is a disjunction of disjuncts.
#pragma once

#include "presburger/Table.h"
#include "support/Recycler.h"

#include <vector>

namespace polydom::presburger {

/// Without bounds, it holds every point of its table.
class Disjunct {
public:
  Disjunct() = default;
  /// Leaves room for a few more bounds, since that is what most copies are made for.
  Disjunct(const Disjunct &other);
  Disjunct(Disjunct &&) = default;
  Disjunct &operator=(const Disjunct &) = default;
  Disjunct &operator=(Disjunct &&) = default;
  ~Disjunct() = default;

  /// At most one for each form, sorted by the forms' ids.
  std::span<const Bound> bounds() const { return rows; }
  /// Null if the form is not bounded here.
  const Bound *find(const Form *form) const {
    if (rows.size() > 16)
      return search(form);
    for (const Bound &bound : rows)
      if (bound.form == form)
        return &bound;
    return nullptr;
  }
  /// Intersects. False if parallel bounds show the result to be empty; the disjunct is then of no use.
  [[nodiscard]] bool add(const Bound &bound);
  [[nodiscard]] bool add(const Disjunct &other);
  void remove(const Form *form);
  /// Replaces the bound on a primitive form. The interval holds some value of the form's range.
  void set(const Form *form, const Interval &interval);
  /// Whether a parallel bound here is at least as tight as the bound, or as each bound of `other`.
  bool plainlyImplies(const Bound &bound) const;
  bool plainlyImplies(const Disjunct &other) const;
  bool operator==(const Disjunct &) const = default;
  /// Whether two parallel bounds, one here and one there, have no common point.
  bool plainlyExcludes(const Disjunct &other) const;

private:
  const Bound *search(const Form *form) const;
  ShortVector<Bound> rows;
};

/// Disjuncts may overlap. Without disjuncts, it is empty.
using Union = std::vector<Disjunct>;

} // namespace polydom::presburger

namespace polydom {
using presburger::Disjunct;
using presburger::Union;
} // namespace polydom
