/// Ownership and errors for isl's C interface. Only the sources of lib/sets include this.
#pragma once

#include "polydom/sets/Set.h"
#include "sets/QuietErrors.h"
#include "support/Budget.h"

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/map.h>
#include <isl/mat.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

namespace polydom {

struct IslFree {
  void operator()(isl_set *object) const { isl_set_free(object); }
  void operator()(isl_map *object) const { isl_map_free(object); }
  void operator()(isl_set_list *object) const { isl_set_list_free(object); }
  void operator()(isl_basic_set *object) const { isl_basic_set_free(object); }
  void operator()(isl_basic_set_list *object) const { isl_basic_set_list_free(object); }
  void operator()(isl_constraint *object) const { isl_constraint_free(object); }
  void operator()(isl_mat *object) const { isl_mat_free(object); }
  void operator()(isl_space *object) const { isl_space_free(object); }
  void operator()(isl_aff *object) const { isl_aff_free(object); }
  void operator()(isl_val *object) const { isl_val_free(object); }
  void operator()(isl_point *object) const { isl_point_free(object); }
};
template <class T> using Owned = std::unique_ptr<T, IslFree>;

struct SetAccess {
  /// Null for a default-constructed set.
  static isl_set *raw(const Set &set) { return set.set; }
  /// Takes over the reference of the set, which goes on keeping the context alive.
  static isl_set *release(Set &set) { return std::exchange(set.set, nullptr); }
};

/// An error unless polydom can work with the isl that gives this `isl_version()`.
std::optional<Error> checkIslVersion(std::string_view version);

isl_val *toVal(isl_ctx *ctx, const Integer &value);
/// The numerator.
Integer toInteger(isl_val *value);

/// Throws Abandoned with the cause of isl's last failure.
[[noreturn]] void abandonOnIslError(isl_ctx *ctx);

/// Surrounds calls of isl that may take long: while it lives, the budget's limits interrupt them.
class IslQuestion {
public:
  /// Each of isl's operations counts as `weight` steps.
  explicit IslQuestion(Budget &budget, unsigned weight = 1);
  IslQuestion(const IslQuestion &) = delete;
  IslQuestion &operator=(const IslQuestion &) = delete;
  ~IslQuestion();

  isl_ctx *ctx() const { return budget.context().raw(); }
  /// These take a result of isl, and throw Abandoned if it failed.
  bool answer(isl_bool result) const;
  Set set(isl_set *result) const;
  /// Throws Abandoned if a limit stopped isl.
  void checkLimits() const;
  [[noreturn]] void fail() const;

private:
  Budget &budget;
  QuietErrors quiet;
  bool outermost = false, counting = false;
};

/// Runs `body` on a question with a budget of its own, and turns its failure into a value.
template <class Body>
auto askIsl(const Context &context, const Body &body)
    -> Result<decltype(body(std::declval<const IslQuestion &>()))> {
  try {
    Budget budget(context);
    const IslQuestion question(budget);
    return body(question);
  } catch (const Abandoned &abandoned) {
    return abandoned.error;
  }
}

/// A new reference to the set as an operand: with a flat, unnamed tuple, and parameters known by name alone.
/// Throws Abandoned if it belongs to another isl_ctx.
Owned<isl_set> operand(const IslQuestion &question, const Set &set);

/// isl tells parameters of one name apart by their pointers, which `operand` takes off. This gives those of
/// `space` the pointers that they have in `source`.
isl_space *withIdsOf(const Set &source, isl_space *space);

/// Set::fromIsl, where messages call the set `the <type>`, as in "the isl_map is null".
Result<Set> shareFromIsl(isl_set *set, const std::string &type);

/// Throws Abandoned if the set belongs to another isl_ctx.
void requireContext(const Set &set, isl_ctx *ctx);

/// Whether any disjunct is a set of rational points.
bool isRational(isl_set *set);

} // namespace polydom
