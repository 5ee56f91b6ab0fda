/// Integer sets as rows: a Piece is a conjunction of bounds, and a Union is a disjunction of pieces.
#pragma once

#include "presburger/Table.h"
#include "support/Recycler.h"

#include <vector>

namespace polydom::rows {

/// Without bounds, it holds every point of its table.
class Piece {
public:
  Piece() = default;
  /// Leaves room for a few more bounds, since that is what most copies are made for.
  Piece(const Piece &other);
  Piece(Piece &&) = default;
  Piece &operator=(const Piece &) = default;
  Piece &operator=(Piece &&) = default;
  ~Piece() = default;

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
  /// Intersects. False if the rows alone show the result to be empty; the piece is then of no further use.
  [[nodiscard]] bool add(const Bound &bound);
  [[nodiscard]] bool add(const Piece &other);
  void remove(const Form *form);
  /// Replaces the bound on a primitive form. The interval holds some value of the form's range.
  void set(const Form *form, const Interval &interval);
  /// Whether a parallel bound here is at least as tight as the bound, or as each bound of `other`.
  bool plainlyImplies(const Bound &bound) const;
  bool plainlyImplies(const Piece &other) const;
  bool operator==(const Piece &) const = default;
  /// Whether two parallel bounds, one here and one there, have no common point.
  bool plainlyExcludes(const Piece &other) const;

private:
  const Bound *search(const Form *form) const;
  ShortVector<Bound> rows;
};

/// Pieces may overlap. Without pieces, it is empty.
using Union = std::vector<Piece>;

} // namespace polydom::rows
