#include "domains/SharedUnion.h"

#include <algorithm>

namespace polydom::domains {

SharedUnion toShared(Union set, bool endless) {
  SharedUnion disjuncts;
  disjuncts.reserve(set.size());
  for (Disjunct &disjunct : set)
    disjuncts.push_back(makeShared(std::move(disjunct), endless));
  return disjuncts;
}

void append(SharedUnion &disjuncts, SharedUnion more) {
  if (disjuncts.empty())
    disjuncts = std::move(more);
  else
    disjuncts.insert(disjuncts.end(), std::make_move_iterator(more.begin()),
                     std::make_move_iterator(more.end()));
}

Union toUnion(const SharedUnion &disjuncts) {
  Union set;
  set.reserve(disjuncts.size());
  for (const std::shared_ptr<SharedDisjunct> &part : disjuncts)
    set.push_back(part->disjunct);
  return set;
}

void coalesce(Table &table, SharedUnion &disjuncts, presburger::Effort effort) {
  if (disjuncts.size() < 2 || (disjuncts.size() == 2 && disjuncts[0]->endless != disjuncts[1]->endless))
    return;
  SharedUnion merged;
  for (const bool endless : {false, true}) {
    SharedUnion group;
    std::ranges::copy_if(
        disjuncts, std::back_inserter(group),
        [&](const std::shared_ptr<SharedDisjunct> &part) { return part->endless == endless; });
    if (group.size() > 1) {
      Union set = toUnion(group);
      presburger::coalesce(table, set, effort);
      if (set.size() < group.size() || effort == presburger::Effort::Full)
        group = toShared(std::move(set), endless);
    }
    append(merged, std::move(group));
  }
  disjuncts = std::move(merged);
}

} // namespace polydom::domains
