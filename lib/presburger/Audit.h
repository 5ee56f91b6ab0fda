/// A second opinion on the engine. Under Limits::audit, isl checks each answer that could lose a point or
/// invent one, and a disagreement is a std::logic_error with the question and both answers.
///
/// While an Audit lives, its table is not audited. So an operation runs itself once more inside one, and its
/// result is checked in the place of its steps:
///
///   if (table.isAudited())
///     return Audit(table).meets(a, b, meets(table, a, b));
///
/// A check adds nothing to the table and spends nothing of its budget, so it changes no result.
#pragma once

#include "polydom/sets/AuditCounts.h"
#include "polydom/sets/Set.h"
#include "presburger/Disjunct.h"

#include <optional>

namespace polydom {

/// Checks that the result of `simplify` equals the set within the context, which may be null.
void auditSimplified(const Set &set, const Set *context, const Set &result);

namespace presburger {

/// Each check takes the operands of the engine's function of its name, and last the answer, which it returns.
class Audit {
public:
  explicit Audit(Table &table);
  Audit(const Audit &) = delete;
  Audit &operator=(const Audit &) = delete;
  ~Audit();

  // Single bounds.
  Bound bound(const Affine &value, const Interval &interval, const Bound &answer) const;
  Affine floorDiv(const Affine &a, Int divisor, const Affine &answer) const;
  Affine substitute(const Affine &a, Var var, const Affine &replacement, const Affine &answer) const;
  /// Disjunct::add, where the disjunct had the bound `held` on the same form and now has `answer`.
  void add(const Bound &held, const Bound &added, const Bound &answer) const;

  // One-sided answers. Only the side that the engine vouches for is checked.
  bool feasible(const Disjunct &disjunct, bool answer) const;
  bool inhabited(const Disjunct &disjunct, bool answer) const;
  bool admits(const Disjunct &disjunct, const Bound &bound, bool answer) const;
  bool meets(const Disjunct &a, const Disjunct &b, bool answer) const;
  bool implies(std::span<const Bound> bounds, const Bound &bound, bool answer) const;
  Interval range(const Disjunct &disjunct, const Form *form, const Interval &answer) const;

  // Exact answers.
  bool isEmpty(const Disjunct &disjunct, bool answer) const;
  bool isSubset(const Union &a, const Union &b, bool answer) const;
  Union intersect(const Union &a, const Union &b, Union answer) const;
  Union subtract(const Union &a, const Union &b, Union answer) const;
  Union substitute(std::span<const Disjunct> set, Var var, const Affine &replacement, Union answer) const;
  Union eliminate(std::span<const Disjunct> set, std::span<const Var> vars, Union answer) const;
  std::optional<std::vector<Int>> smallestPoint(const Union &set, std::span<const Var> small,
                                                std::span<const Var> early,
                                                std::optional<std::vector<Int>> answer) const;
  /// For an operation that rewrites a set, and must keep its projection. The variables have no ranges.
  void keepsProjection(std::span<const Disjunct> before, std::span<const Disjunct> after,
                       std::span<const Var> vars) const;
  /// For an operation that rewrites a set, and must keep its points within the context.
  void keepsPoints(const char *operation, std::span<const Disjunct> before, std::span<const Disjunct> after,
                   std::span<const Disjunct> context) const;

private:
  /// False if the table has had this question about these bounds before, as it has most of those of a search.
  bool isNew(char question, std::span<const Bound> bounds, std::span<const Bound> others) const;

  Table &table;
  bool wasAudited;
};

} // namespace presburger
} // namespace polydom
