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

void loosenAround(Disjunct &around, const Disjunct &other) {
  for (std::size_t i = around.bounds().size(); i-- > 0;) {
    const Bound bound = around.bounds()[i];
    const Bound *parallel = other.find(bound.form);
    around.set(bound.form, parallel != nullptr ? hull(bound.interval, parallel->interval) : Interval{});
  }
}

} // namespace polydom::presburger
