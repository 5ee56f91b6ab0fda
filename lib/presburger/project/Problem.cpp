#include "presburger/project/Problem.h"

#include "presburger/project/Shadow.h"

#include <algorithm>
#include <cassert>

namespace polydom::presburger {
namespace {

Int roundDiv(Int a, Int b) { return floorDiv((a * 2 * b.sign()) + abs(b), abs(b) * 2); }

} // namespace

void Problem::forget(Var var) {
  std::erase(vars, var);
  tidy = basisReduced = false;
}

/// A variable without a range that the problem does not use yet. It joins those to be eliminated.
Var Problem::freshVariable() {
  for (std::size_t index = 0;; ++index) {
    const Var var = table->scratchVariable(index);
    const auto place = std::ranges::lower_bound(vars, var);
    const auto usesIt = [&](const Bound &bound) { return table->dependsOn(bound.form, var); };
    if ((place == vars.end() || *place != var) && std::ranges::none_of(disjunct.bounds(), usesIt)) {
      vars.insert(place, var);
      return var;
    }
  }
}

/// The value takes over the variable's range.
bool Problem::replace(Var var, const Affine &value) {
  Disjunct next;
  for (const Bound &bound : disjunct.bounds())
    if (!next.add(table->dependsOn(bound.form, var)
                      ? table->bound(table->substitute({bound.form, 0}, var, value), bound.interval)
                      : bound))
      return false;
  disjunct = std::move(next);
  tidy = false;
  return disjunct.add(table->bound(value, table->range(var)));
}

/// `zero` has the variable as a term, with coefficient 1 or -1, and nowhere else.
bool Problem::solveFor(Var var, const Affine &zero) {
  assert(abs(coefficientOf(zero.form, var)) == 1);
  forget(var);
  return replace(var, table->add(table->variable(var), zero, -coefficientOf(zero.form, var)));
}

bool Problem::solve(Var var, Bound equality) {
  assert(equality.interval.isPoint());
  disjunct.remove(equality.form);
  return solveFor(var, {equality.form, -equality.interval.lo});
}

void Problem::dropBoundsOn(Var var) {
  for (std::size_t i = disjunct.bounds().size(); i-- > 0;)
    if (const Form *form = disjunct.bounds()[i].form; coefficientOf(form, var) != 0)
      disjunct.remove(form);
  forget(var);
}

bool Problem::castShadow(Var var) {
  Disjunct next;
  const bool inhabited = Shadow(*table, disjunct, var, vars).cast(next);
  disjunct = std::move(next);
  forget(var);
  return inhabited;
}

/// Say that the bound is lo <= d k + r <= hi, with d > 0 and hi - lo < d. Its upper end gives
/// k <= floor((hi - r) / d), and any lesser k breaks its lower end.
bool Problem::pin(Var var, Bound frame) {
  const Int coefficient = coefficientOf(frame.form, var), sign = coefficient.sign();
  assert(frame.interval.hi - frame.interval.lo < abs(coefficient));
  const Affine rest = table->add({frame.form, 0}, table->variable(var), -coefficient);
  const Affine room = table->add({nullptr, (frame.interval * sign).hi}, rest, -sign);
  forget(var);
  return replace(var, table->floorDiv(room, abs(coefficient)));
}

/// g e + r = 0 holds if g divides r and e + r / g = 0. Euclid's algorithm then brings a coefficient of e
/// down to 1.
bool Problem::reduceEquality(Bound equality) {
  assert(equality.interval.isPoint());
  disjunct.remove(equality.form);
  const Factored parts = factorOut(*table, {equality.form, -equality.interval.lo}, vars);
  const Affine share = table->floorDiv(parts.rest, parts.factor);
  if (!disjunct.add(table->bound(table->add(parts.rest, share, -parts.factor), {0, 0})))
    return false;
  for (Affine multiple = parts.multiple;;) {
    const std::span<const Term> terms = multiple.form->terms;
    const auto [pivot, least] =
        std::ranges::min(terms, {}, [](const Term &term) { return abs(term.coefficient); });
    if (abs(least) == 1)
      return solveFor(pivot, table->add(multiple, share));
    std::vector<Term> shift;
    for (const auto &[var, coefficient] : terms)
      if (var != pivot)
        shift.push_back({var, -roundDiv(coefficient, least)});
    const std::optional<Affine> value = transformUnimodularly(pivot, shift);
    if (!value)
      return false;
    multiple = table->substitute(multiple, pivot, *value);
  }
}

/// Replaces the variable by a new one plus multiples of others. Such a unimodular transformation maps integer
/// points to integer points both ways. Returns that sum, or nothing if the disjunct turns out empty.
std::optional<Affine> Problem::transformUnimodularly(Var var, std::span<const Term> shift) {
  const Var renamed = table->range(var) == Interval{} ? var : freshVariable();
  const Affine value = table->add(table->variable(renamed), table->affine(shift));
  if (renamed != var)
    std::erase(vars, var);
  return replace(var, value) ? std::optional(value) : std::nullopt;
}

/// Large steps often only mean that the variables are a skewed basis of the lattice. This is pairwise
/// (Lagrange-Gauss) basis reduction: it takes from each column of coefficients the nearest multiple of
/// another, for as long as that shortens it.
bool Problem::reduceBasis() {
  const auto product = [&](Var a, Var b) {
    table->budget().spend(disjunct.bounds().size());
    Int sum = a == b && table->range(a) != Interval{} ? 1 : 0;
    for (const Bound &bound : disjunct.bounds())
      sum += coefficientOf(bound.form, a) * coefficientOf(bound.form, b);
    return sum;
  };
  constexpr int mostRounds = 50;
  bool changed = true;
  for (int round = 0; changed && round < mostRounds; ++round) {
    changed = false;
    for (const Var var : std::vector(vars)) {
      const Int length = product(var, var);
      std::vector<Term> shift;
      for (const Var other : vars)
        if (const Int overlap = product(var, other); other != var && abs(overlap) * 2 > length)
          shift.push_back({other, -roundDiv(overlap, length)});
      if (!shift.empty() && !transformUnimodularly(var, shift))
        return false;
      changed |= !shift.empty();
    }
  }
  basisReduced = true;
  return true;
}

/// Each quotient floor(e / d) of the variables becomes one more of them, q, with 0 <= e - d q < d.
bool Problem::openQuotients() {
  std::vector<std::pair<Var, Var>> opened;
  std::vector<Term> terms;
  const auto rename = [&](const Form *form) {
    terms.assign(form->terms.begin(), form->terms.end());
    for (Term &term : terms)
      if (const auto known = std::ranges::find(opened, term.var, &std::pair<Var, Var>::first);
          known != opened.end())
        term.var = known->second;
  };
  Disjunct next;
  for (const Var var : quotientsOf(*table, disjunct)) {
    const Quotient &quotient = *table->quotient(var);
    rename(quotient.numerator.form);
    if (std::ranges::none_of(terms, [&](const Term &term) { return has(term.var); }))
      continue;
    opened.emplace_back(var, freshVariable());
    terms.push_back({opened.back().second, -quotient.divisor});
    const Int least = -quotient.numerator.constant;
    if (!next.add(boundOnSum(*table, terms, {least, least + quotient.divisor - 1})))
      return false;
  }
  for (const Bound &bound : disjunct.bounds()) {
    if (bound.form->hasQuotients)
      rename(bound.form);
    if (!next.add(bound.form->hasQuotients ? boundOnSum(*table, terms, bound.interval) : bound))
      return false;
  }
  disjunct = std::move(next);
  tidy = false;
  return true;
}

} // namespace polydom::presburger
