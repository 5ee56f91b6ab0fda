#include "sets/Isl.h"
#include "sets/Tuple.h"
#include "sets/Unions.h"

#include <isl/union_set.h>

#include <algorithm>

namespace polydom {
namespace {

isl_space *parametersOf(const Set &set) { return isl_space_params(isl_set_get_space(SetAccess::raw(set))); }

/// The set with the parameters of `model`, by name, and after them its others.
Set aligned(const Set &set, const Set &model) {
  isl_ctx *ctx = model.context().raw();
  requireContext(set, ctx);
  isl_set *raw = isl_set_reset_space(set.toIsl(), withIdsOf(model, isl_set_get_space(SetAccess::raw(set))));
  raw = isl_set_align_params(raw, parametersOf(model));
  if (raw == nullptr)
    abandonOnIslError(ctx);
  return Set::adopt(raw, model.context());
}

/// An empty set of parameter values, with the parameters of all the sets.
Set spaceOf(const std::vector<Set> &sets) {
  Set space;
  for (const Set &set : sets)
    if (SetAccess::raw(set) != nullptr) {
      const Set own = Set::adopt(isl_set_empty(parametersOf(set)), set.context());
      space = SetAccess::raw(space) != nullptr ? aligned(own, space) : own;
    }
  return space;
}

/// The union of what `operation` makes of the space and of each set, which may take parameters away.
template <class Operation> Result<UnionSet> rewrite(const UnionSet &set, const Operation &operation) {
  return orError([&] {
    const Budget budget(set.context());
    std::vector<Set> sets{orAbandon(operation(UnionAccess::space(set)))};
    for (const Set &member : set.sets())
      sets.push_back(orAbandon(operation(member)));
    return orAbandon(UnionSet::of(sets));
  });
}

} // namespace

Context contextOf(const UnionSet &a, const UnionSet &b) {
  return (SetAccess::raw(UnionAccess::space(a)) != nullptr ? a : b).context();
}

Result<UnionSet> UnionSet::of(const std::vector<Set> &sets) {
  return orError([&] {
    UnionSet result;
    result.space = spaceOf(sets);
    const Budget budget(result.context());
    for (const Set &set : sets) {
      if (set.disjuncts() == 0)
        continue;
      if (set.isParameterSet())
        throw Abandoned{{"a set of parameter values has no tuple, so it cannot be part of a union"}};
      Set &member = result.members[tupleOf(set)];
      member = aligned(member.disjuncts() == 0 ? set : orAbandon(member.unite(set)), result.space);
    }
    return result;
  });
}

Result<UnionSet> UnionSet::fromIsl(isl_union_set *set) { return shareFromIsl(set, "isl_union_set"); }

Result<UnionSet> shareFromIsl(isl_union_set *set, const std::string &type) {
  return orError([&] {
    const Owned<isl_set> space(isl_set_empty(isl_union_set_get_space(set)));
    std::vector<Set> sets{orAbandon(shareFromIsl(space.get(), type))};
    const Owned<isl_set_list> members(isl_union_set_get_set_list(set));
    if (!members)
      abandonOnIslError(isl_union_set_get_ctx(set));
    for (int k = 0; k < isl_set_list_size(members.get()); ++k)
      sets.push_back(
          orAbandon(shareFromIsl(Owned<isl_set>(isl_set_list_get_at(members.get(), k)).get(), type)));
    return orAbandon(UnionSet::of(sets));
  });
}

isl_union_set *UnionSet::toIsl() const {
  isl_union_set *result = isl_union_set_empty(isl_set_get_space(Owned<isl_set>(space.toIsl()).get()));
  for (const auto &[tuple, member] : members)
    result = isl_union_set_add_set(result, member.toIsl());
  return result;
}

Result<UnionSet> UnionSet::in(const Context &target) const {
  return rewrite(*this, [&](const Set &set) { return set.in(target); });
}

Result<UnionSet> UnionSet::fixParameters(const ParameterValues &values) const {
  return rewrite(*this, [&](const Set &set) { return set.fixParameters(values); });
}

Result<UnionSet> UnionSet::intersectParameters(const Set &values) const {
  if (!values.isParameterSet())
    return Error{"expected a set of parameter values, not one in " + tupleOf(values).str()};
  return rewrite(*this, [&](const Set &set) { return set.intersect(values); });
}

std::vector<Set> UnionSet::sets() const {
  std::vector<Set> result;
  result.reserve(members.size());
  for (const auto &[tuple, member] : members)
    result.push_back(member);
  return result;
}

Set UnionSet::extract(const Tuple &tuple) const {
  if (const auto member = members.find(tuple); member != members.end())
    return member->second;
  isl_set *empty = isl_set_add_dims(isl_set_from_params(space.toIsl()), isl_dim_set, tuple.dimensions);
  return *orError([&] {
    return withTuple(Set::adopt(empty, context()), tuple, std::vector<std::string>(tuple.dimensions));
  });
}

Result<UnionSet> UnionSet::intersect(const UnionSet &other) const {
  return gather(*this, other, [&](std::vector<Set> &sets) {
    for (const auto &[tuple, member] : members)
      if (const auto match = other.members.find(tuple); match != other.members.end())
        sets.push_back(orAbandon(member.intersect(match->second)));
  });
}

Result<UnionSet> UnionSet::unite(const UnionSet &other) const {
  return gather(*this, other, [&](std::vector<Set> &all) {
    std::ranges::move(sets(), std::back_inserter(all));
    std::ranges::move(other.sets(), std::back_inserter(all));
  });
}

Result<UnionSet> UnionSet::subtract(const UnionSet &other) const {
  return gather(*this, other, [&](std::vector<Set> &sets) {
    for (const auto &[tuple, member] : members) {
      const auto match = other.members.find(tuple);
      sets.push_back(match != other.members.end() ? orAbandon(member.subtract(match->second)) : member);
    }
  });
}

Result<bool> UnionSet::isEmpty() const { return isSubset({}); }

Result<bool> UnionSet::isSubset(const UnionSet &other) const {
  return orError([&] {
    const Budget budget(contextOf(*this, other));
    requireContext(other.space, budget.context().raw());
    return std::ranges::all_of(members, [&](const auto &member) {
      const auto match = other.members.find(member.first);
      return orAbandon(match != other.members.end() ? member.second.isSubset(match->second)
                                                    : member.second.isEmpty());
    });
  });
}

Result<bool> UnionSet::isEqual(const UnionSet &other) const {
  const Budget budget(contextOf(*this, other));
  const Result<bool> within = isSubset(other);
  return within.ok() && *within ? other.isSubset(*this) : within;
}

bool UnionSet::operator==(const UnionSet &other) const {
  const Result<bool> equal = isEqual(other);
  return equal.ok() && *equal;
}

} // namespace polydom
