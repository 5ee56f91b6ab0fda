#include "presburger/project/Quotients.h"

#include "presburger/Algebra.h"
#include "presburger/Structure.h"
#include "presburger/solve/Solver.h"

#include <algorithm>

namespace polydom::presburger {
namespace {

/// The values whose quotient by the divisor lies in the interval.
Interval dividends(const Interval &quotients, Int divisor) {
  return (quotients * divisor) + Interval{0, divisor - 1};
}

/// f + floor(e / d) is floor((d f + e) / d), so a bound on it is one on d f + e. That is done only where it
/// makes no other quotient steeper.
Bound unfold(Table &table, Bound bound) {
  while (bound.form != nullptr && bound.form->hasQuotients) {
    const auto isQuotient = [&](const Term &term) { return table.quotient(term.var) != nullptr; };
    const auto [var, sign] = *std::ranges::find_if(bound.form->terms, isQuotient);
    if (abs(sign) != 1 || std::ranges::count_if(bound.form->terms, isQuotient) != 1)
      break;
    const Quotient &quotient = *table.quotient(var);
    const Affine rest = table.add(table.scale({bound.form, 0}, sign), table.variable(var), -1);
    bound = table.bound(table.add(quotient.numerator, rest, quotient.divisor),
                        dividends(bound.interval * sign, quotient.divisor));
  }
  return bound;
}

/// A bound on (e + c) mod d as one on e mod d, if the residues that it allows stay one interval and no
/// other bound of the disjunct needs its quotient.
Bound unshift(Table &table, const Disjunct &disjunct, const Bound &bound) {
  const Quotient *quotient = bound.form != nullptr ? table.quotient(bound.form->terms.back().var) : nullptr;
  if (quotient == nullptr || quotient->remainder != bound.form || quotient->numerator.constant == 0)
    return bound;
  const Int divisor = quotient->divisor;
  const Interval shifted = meet(bound.interval, bound.form->range) * -1; // Congruent to e.
  const Int least = mod(shifted.lo, divisor), greatest = least + (shifted.hi - shifted.lo);
  const auto sharesIt = [&](const Bound &other) {
    return other.form != bound.form && table.dependsOn(other.form, bound.form->terms.back().var);
  };
  if (greatest >= divisor || std::ranges::any_of(disjunct.bounds(), sharesIt))
    return bound;
  const Affine plain{quotient->numerator.form, 0};
  return table.bound(table.add(plain, table.floorDiv(plain, divisor), -divisor), {least, greatest});
}

/// The quotients that have one value on the disjunct, latest first.
ShortVector<std::pair<Var, Int>> fixedQuotients(Table &table, const Disjunct &disjunct,
                                                const Disjunct &within) {
  std::vector<Var> quotients = quotientsOf(table, disjunct);
  std::ranges::reverse(quotients);
  ShortVector<std::pair<Var, Int>> fixed;
  Solver solver(table, within);
  // Remainders repeat, so they do not keep a numerator from running off.
  RecessionCone cone;
  for (const Bound &bound : within.bounds())
    if (const Quotient *last = table.quotient(bound.form->terms.back().var);
        last == nullptr || last->remainder != bound.form)
      cone.add(bound);
  for (const Var var : quotients) {
    const Quotient &quotient = *table.quotient(var);
    const Form *numerator = quotient.numerator.form->primitive;
    if ((cone.escapes(numerator, 1, quotient.divisor) | cone.escapes(numerator, -1, quotient.divisor)) == 0)
      if (const std::optional<Int> value = solver.fixedValue(table.variable(var).form))
        fixed.emplace_back(var, *value);
  }
  return fixed;
}

} // namespace

bool normalizeQuotients(Table &table, Disjunct &disjunct) {
  Disjunct result;
  for (const Bound &bound : disjunct.bounds())
    if (!result.add(bound.form->hasQuotients ? unshift(table, disjunct, unfold(table, bound)) : bound))
      return false;
  disjunct = std::move(result);
  return true;
}

bool tidyQuotients(Table &table, Disjunct &disjunct, const Disjunct &context) {
  if (!hasQuotients(disjunct))
    return true;
  if (!normalizeQuotients(table, disjunct))
    return false;
  if (!hasQuotients(disjunct))
    return true;
  Disjunct within = disjunct;
  if (!within.add(context))
    return false;
  const auto fixed = fixedQuotients(table, disjunct, within);
  // Where the numerator gives the quotient this value, the two are interchangeable; and the disjunct lies
  // there.
  for (const auto &[var, value] : fixed) {
    const Quotient &quotient = *table.quotient(var);
    if (!substitute(table, disjunct, var, {nullptr, value}) ||
        !disjunct.add(table.bound(quotient.numerator, dividends({value, value}, quotient.divisor))))
      return false;
  }
  return fixed.empty() || normalizeQuotients(table, disjunct);
}

} // namespace polydom::presburger
