#include "presburger/Structure.h"

namespace polydom::presburger {

void sortUnique(std::vector<Var> &vars) {
  std::ranges::sort(vars);
  vars.erase(std::unique(vars.begin(), vars.end()), vars.end());
}

std::vector<Var> quotientsOf(const Table &table, const Disjunct &disjunct) {
  std::vector<Var> quotients;
  for (const Bound &bound : disjunct.bounds())
    if (bound.form->hasQuotients)
      std::ranges::copy(table.quotientsOf(bound.form), std::back_inserter(quotients));
  sortUnique(quotients);
  return quotients;
}

std::size_t constraintCount(const Table &table, const Disjunct &disjunct) {
  std::size_t count = 0;
  bool quotients = false;
  for (const auto &[form, interval] : disjunct.bounds()) {
    count += interval.isPoint() || !interval.lo.isFinite() || !interval.hi.isFinite() ? 1 : 2;
    quotients |= form->hasQuotients;
  }
  if (!quotients)
    return count;
  for (const Var var : quotientsOf(table, disjunct)) {
    const Bound *bound = disjunct.find(table.quotient(var)->remainder);
    count += bound == nullptr ? 2 : bound->interval.lo.isFinite() != bound->interval.hi.isFinite() ? 1 : 0;
  }
  return count;
}

void loosenAround(Disjunct &around, const Disjunct &other) {
  for (std::size_t i = around.bounds().size(); i-- > 0;) {
    const Bound bound = around.bounds()[i];
    const Bound *parallel = other.find(bound.form);
    around.set(bound.form, parallel != nullptr ? hull(bound.interval, parallel->interval) : Interval{});
  }
}

} // namespace polydom::presburger
