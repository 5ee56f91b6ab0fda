/// What the operations on unions of sets and of relations share.
#pragma once

#include "polydom/sets/UnionSet.h"
#include "support/Budget.h"

namespace polydom {

struct UnionAccess {
  static const Set &space(const UnionSet &set) { return set.space; }
  static const std::map<Tuple, Set> &members(const UnionSet &set) { return set.members; }
};

/// The context of a call on `a` and `b`. A default-constructed union takes that of the other.
Context contextOf(const UnionSet &a, const UnionSet &b);

/// The union of the sets that `body` appends, with the parameters of `a` and `b`, as one question.
/// `body` may throw Abandoned.
template <class Body> Result<UnionSet> gather(const UnionSet &a, const UnionSet &b, const Body &body) {
  return orError([&] {
    const Budget budget(contextOf(a, b));
    std::vector<Set> sets{UnionAccess::space(a), UnionAccess::space(b)};
    body(sets);
    return orAbandon(UnionSet::of(sets));
  });
}

/// The union of what `operation` makes of each set.
template <class Operation> Result<UnionSet> forEachSet(const UnionSet &set, const Operation &operation) {
  return gather(set, {}, [&](std::vector<Set> &sets) {
    for (const auto &[tuple, member] : UnionAccess::members(set))
      sets.push_back(operation(member));
  });
}

/// UnionSet::fromIsl, where messages call the union `the <type>`.
Result<UnionSet> shareFromIsl(isl_union_set *set, const std::string &type);

} // namespace polydom
