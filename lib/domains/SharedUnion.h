/// Unions of disjuncts while a domain is being cut by formulas. A disjunct that a cut leaves whole is shared,
/// and keeps what its solver has learnt.
#pragma once

#include "presburger/coalesce/Reduce.h"
#include "presburger/solve/Solver.h"

#include <memory>

namespace polydom::domains {

struct SharedDisjunct {
  Disjunct disjunct;
  /// Its instances lie in a loop that never ends, so that only their events are of interest.
  bool endless = false;
  std::unique_ptr<presburger::Solver> solver;
};
using SharedUnion = std::vector<std::shared_ptr<SharedDisjunct>>;

inline std::shared_ptr<SharedDisjunct> makeShared(Disjunct disjunct, bool endless = false) {
  return std::make_shared<SharedDisjunct>(SharedDisjunct{std::move(disjunct), endless, nullptr});
}
SharedUnion toShared(Union set, bool endless = false);
void append(SharedUnion &disjuncts, SharedUnion more);
Union toUnion(const SharedUnion &disjuncts);
/// The same instances, in no more disjuncts.
void coalesce(Table &table, SharedUnion &disjuncts, presburger::Effort effort);

} // namespace polydom::domains
