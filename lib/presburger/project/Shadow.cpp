#include "presburger/project/Shadow.h"

#include <algorithm>
#include <cassert>

namespace polydom::presburger {
namespace {

Int commonFactor(const Form *form, std::span<const Var> vars) {
  Int factor;
  for (const auto &[var, coefficient] : form->terms)
    if (std::ranges::binary_search(vars, var))
      factor = gcd(factor, coefficient);
  return factor;
}

} // namespace

Bound boundOnSum(Table &table, std::span<Term> terms, const Interval &interval) {
  if (terms.empty() || std::ranges::max_element(terms, {}, &Term::var)->coefficient.sign() > 0)
    return table.bound(table.affine(terms), interval);
  for (Term &term : terms)
    term.coefficient = -term.coefficient;
  return table.bound(table.affine(terms), interval * -1);
}

Int coefficientOf(const Form *form, Var var) {
  if ((form->mask >> (var % 64) & 1U) == 0)
    return 0;
  const auto term = std::ranges::lower_bound(form->terms, var, {}, &Term::var);
  return term != form->terms.end() && term->var == var ? term->coefficient : 0;
}

Factored factorOut(Table &table, const Affine &value, std::span<const Var> vars) {
  assert(std::ranges::is_sorted(vars) && commonFactor(value.form, vars) != 0);
  const Int factor = commonFactor(value.form, vars);
  std::vector<Term> inner, outer;
  for (const Term &term : value.form->terms)
    if (std::ranges::binary_search(vars, term.var))
      inner.push_back({term.var, floorDiv(term.coefficient, factor)});
    else
      outer.push_back(term);
  return {factor, table.affine(inner), table.affine(outer, value.constant)};
}

Shadow::Shadow(Table &table, const Disjunct &disjunct, Var var, std::span<const Var> vars)
    : table(table), disjunct(disjunct), var(var), vars(vars) {
  assert(std::ranges::is_sorted(vars) && std::ranges::binary_search(vars, var));
  lowers.reserve(6);
  uppers.reserve(6);
  terms.reserve(12);
  Interval own = table.range(var);
  for (const auto &[form, interval] : disjunct.bounds()) {
    const Int coefficient = coefficientOf(form, var);
    if (coefficient != 0 && form->terms.size() == 1)
      own = meet(own, interval);
    else if (coefficient != 0)
      addSides(form, coefficient, interval);
  }
  addSides(table.variable(var).form, 1, own);
}

void Shadow::addSides(const Form *form, Int coefficient, const Interval &interval) {
  const Int step = abs(coefficient), factor = step == 1 ? 1 : commonFactor(form, vars);
  const bool rising = coefficient.sign() > 0;
  if (interval.lo.isFinite())
    (rising ? lowers : uppers).push_back({form, false, -interval.lo, step, factor});
  if (interval.hi.isFinite())
    (rising ? uppers : lowers).push_back({form, true, interval.hi, step, factor});
}

/// The two ends of one bound leave a multiple of the step if they are far enough apart.
bool Shadow::isExact(const Side &lower, const Side &upper) {
  return lower.step == lower.factor || upper.step == upper.factor ||
         (lower.form == upper.form && lower.constant + upper.constant + 1 >= lower.step);
}

std::size_t Shadow::quotientPairs() const {
  const auto strided = [](const Side &side) { return side.step != 1; };
  return std::ranges::count_if(lowers, strided) * std::ranges::count_if(uppers, strided);
}

/// With s = a k - L >= 0 and t = U - b k >= 0, a U - b L is b s + a t. Outside the dark shadow that is at
/// most a b - a - b, so s <= (a b - a - b) / b. The steps a and b are those of the reduced bounds.
Int Shadow::splintersAt(const Side &side, std::span<const Side> opposite) {
  Int b;
  for (const Side &other : opposite)
    if (!isExact(side, other))
      b = std::max(b, other.reducedStep());
  const Int a = side.reducedStep();
  return b == 0 ? 0 : floorDiv((a * b) - a - b, b) + 1;
}

Int Shadow::splintersAt(std::span<const Side> sides, std::span<const Side> opposite) {
  Int count;
  for (const Side &side : sides)
    count += splintersAt(side, opposite);
  return count;
}

Int Shadow::splinterCount() const {
  return std::min(splintersAt(lowers, uppers), splintersAt(uppers, lowers));
}

std::vector<Bound> Shadow::splinters() {
  std::span<const Side> near = lowers, opposite = uppers;
  if (splintersAt(opposite, near) < splintersAt(near, opposite))
    std::swap(near, opposite);
  std::vector<Bound> planes;
  for (const Side &side : near) {
    const Int count = splintersAt(side, opposite);
    for (Int slack = 0; slack < count; slack += 1) {
      const Side tight = reduced(side);
      const Int value = tight.negated ? tight.constant - slack : slack - tight.constant;
      planes.push_back(table.bound({tight.form, 0}, {value, value}));
    }
  }
  return planes;
}

/// g e + r >= 0 is e + floor(r / g) >= 0.
Shadow::Side Shadow::reduced(const Side &side) {
  if (side.factor == 1)
    return side;
  const Factored parts =
      factorOut(table, table.add({nullptr, side.constant}, {side.form, 0}, side.negated ? -1 : 1), vars);
  const Affine value = table.add(parts.multiple, table.floorDiv(parts.rest, parts.factor));
  return {value.form, false, value.constant, side.reducedStep(), 1};
}

Bound Shadow::combine(const Side &lower, const Side &upper, bool dark) {
  const Int left = lower.negated ? -upper.step : upper.step, right = upper.negated ? -lower.step : lower.step;
  terms.clear();
  auto next = lower.form->terms.begin();
  const auto end = lower.form->terms.end();
  for (const Term &term : upper.form->terms) {
    for (; next != end && next->var < term.var; ++next)
      terms.push_back({next->var, next->coefficient * left});
    Int sum = term.coefficient * right;
    if (next != end && next->var == term.var)
      sum += (next++)->coefficient * left;
    if (sum != 0)
      terms.push_back({term.var, sum});
  }
  for (; next != end; ++next)
    terms.push_back({next->var, next->coefficient * left});
  const Int margin = dark ? (lower.step - 1) * (upper.step - 1) : 0;
  return boundOnSum(table, terms,
                    {.lo = margin - (lower.constant * upper.step) - (upper.constant * lower.step)});
}

Bound Shadow::pairCondition(const Side &lower, const Side &upper) {
  if (lower.step == 1 || upper.step == 1)
    return combine(lower, upper, false);
  // No quotient is needed where the rational and the dark shadow are one.
  if (const Bound dark = combine(lower, upper, true); dark == combine(lower, upper, false))
    return dark;
  const bool plainLower = lower.step == lower.factor, plainUpper = upper.step == upper.factor;
  if (plainLower && (!plainUpper || lower.step <= upper.step))
    return combine(reduced(lower), upper, false);
  if (plainUpper)
    return combine(lower, reduced(upper), false);
  return isExact(lower, upper) ? Bound{} : combine(reduced(lower), reduced(upper), true);
}

/// Adds the bounds without the variable.
bool Shadow::keepOthers(Disjunct &result) const {
  return std::ranges::all_of(disjunct.bounds(), [&](const Bound &bound) {
    return coefficientOf(bound.form, var) != 0 || result.add(bound);
  });
}

bool Shadow::castReal(Disjunct &result, ShortVector<Bound> &gaps) {
  if (!keepOthers(result))
    return false;
  for (const Side &lower : lowers)
    for (const Side &upper : uppers) {
      const Bound real = combine(lower, upper, false);
      if (!result.add(real))
        return false;
      if (lower.step != 1 && upper.step != 1)
        if (const Bound dark = combine(lower, upper, true); dark != real)
          gaps.push_back(dark);
    }
  return true;
}

bool Shadow::cast(Disjunct &result) {
  if (!keepOthers(result))
    return false;
  for (const Side &lower : lowers)
    for (const Side &upper : uppers)
      if (!result.add(pairCondition(lower, upper)))
        return false;
  return true;
}

} // namespace polydom::presburger
