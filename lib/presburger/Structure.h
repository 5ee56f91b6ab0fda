/// What can be read off bounds and disjuncts without solving anything.
#pragma once

#include "presburger/Disjunct.h"

#include <algorithm>

namespace polydom::presburger {

inline bool isEquality(const Bound &bound) { return bound.interval.isPoint(); }

/// Whether it bounds one free variable, as `0 <= i <= 9` does.
inline bool isOnOneVariable(const Bound &bound) {
  return bound.form->terms.size() == 1 && !bound.form->hasQuotients;
}

inline bool hasEquality(const Disjunct &disjunct) {
  return std::ranges::any_of(disjunct.bounds(), isEquality);
}

inline bool hasQuotients(const Disjunct &disjunct) {
  return std::ranges::any_of(disjunct.bounds(), [](const Bound &bound) { return bound.form->hasQuotients; });
}

/// The interval must not be empty.
inline Int nearestToZero(const Interval &values) {
  return values.lo.sign() > 0 ? values.lo : values.hi.sign() < 0 ? values.hi : 0;
}

void sortUnique(std::vector<Var> &vars);

/// The quotients of the disjunct, those inside others too, in rising order.
std::vector<Var> quotientsOf(const Table &table, const Disjunct &disjunct);

/// How many constraints isl takes for the disjunct: one for each equality or end, and two to define each
/// quotient whose remainder has no bound.
std::size_t constraintCount(const Table &table, const Disjunct &disjunct);

/// Loosens `around` until it holds `other` too. It keeps the forms that both bound:
/// `0 <= i <= 3 and j >= 0` around `5 <= i <= 7` becomes `0 <= i <= 7`.
void loosenAround(Disjunct &around, const Disjunct &other);

} // namespace polydom::presburger
