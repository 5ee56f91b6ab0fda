#include "presburger/project/Survey.h"

#include <algorithm>

namespace polydom::presburger {
namespace {

/// `hidden` says that the variable is also inside a quotient of the bound.
void noteTerm(Use &use, const Bound &bound, Int coefficient, bool hidden) {
  use.occurs = true;
  const auto &[lo, hi] = bound.interval;
  const bool unit = coefficient == 1 || coefficient == -1, falling = coefficient.sign() < 0;
  if (isEquality(bound)) {
    use.equality = &bound;
    if (unit && !hidden &&
        (use.unitEquality == nullptr || bound.form->terms.size() < use.unitEquality->form->terms.size()))
      use.unitEquality = &bound;
  }
  if (!unit && lo.isFinite() && hi.isFinite())
    use.framed |= hi - lo + 1 >= abs(coefficient);
  for (const bool high : {false, true})
    if ((high ? hi : lo).isFinite()) {
      ++use.sides[high != falling];
      use.strided[high != falling] += unit ? 0 : 1;
    }
}

void noteBound(const Problem &problem, const Bound &bound, std::span<Use> uses) {
  const Table &table = *problem.table;
  const auto useOf = [&](Var var) {
    const auto place = std::ranges::lower_bound(problem.vars, var);
    return place != problem.vars.end() && *place == var ? &uses[place - problem.vars.begin()] : nullptr;
  };
  table.budget().spend(bound.form->terms.size());
  std::vector<Var> hidden;
  if (bound.form->hasQuotients)
    for (const Term &term : bound.form->terms)
      if (const Quotient *quotient = table.quotient(term.var))
        table.collectFree(quotient->numerator.form, hidden);
  for (const Var var : hidden)
    if (Use *use = useOf(var))
      use->occurs = use->inQuotient = true;
  for (const auto &[var, coefficient] : bound.form->terms)
    if (Use *use = useOf(var))
      noteTerm(*use, bound, coefficient, std::ranges::find(hidden, var) != hidden.end());
}

} // namespace

ShortVector<Use> survey(Problem &problem) {
  std::vector<Var> &vars = problem.vars;
  ShortVector<Use> uses(vars.size());
  std::uint64_t mask = 0;
  for (std::size_t k = 0; k < uses.size(); ++k) {
    mask |= std::uint64_t{1} << (vars[k] % 64);
    const Interval range = problem.table->range(vars[k]);
    uses[k].sides = {range.lo.isFinite(), range.hi.isFinite()};
  }
  for (const Bound &bound : problem.disjunct.bounds())
    if ((bound.form->mask & mask) != 0)
      noteBound(problem, bound, uses);
  std::size_t kept = 0;
  for (std::size_t k = 0; k < uses.size(); ++k)
    if (uses[k].occurs) {
      vars[kept] = vars[k];
      uses[kept++] = uses[k];
    }
  vars.resize(kept);
  uses.resize(kept);
  return uses;
}

} // namespace polydom::presburger
