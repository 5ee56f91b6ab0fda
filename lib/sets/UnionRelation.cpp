/// A union of relations is the union of their wrapped sets. Each operation works relation by relation.
#include "polydom/sets/UnionRelation.h"

#include "sets/Unions.h"

#include <isl/union_map.h>
#include <isl/union_set.h>

#include <algorithm>

namespace polydom {
namespace {

Set setOf(const Result<Set> &set) { return orAbandon(set); }
Set setOf(const Result<Relation> &relation) { return orAbandon(relation).wrap(); }

template <class T>
Result<UnionSet> forEachRelation(const UnionRelation &all, Result<T> (Relation::*operation)() const) {
  return gather(all.wrap(), {}, [&](std::vector<Set> &sets) {
    for (const Relation &relation : all.relations())
      sets.push_back(setOf((relation.*operation)()));
  });
}

/// Joins each relation with the set that lies in the tuple at its `side`.
template <class T>
Result<UnionSet> join(const UnionRelation &all, Tuple (Relation::*side)() const,
                      Result<T> (Relation::*operation)(const Set &) const, const UnionSet &set) {
  return gather(all.wrap(), set, [&](std::vector<Set> &sets) {
    const std::map<Tuple, Set> &members = UnionAccess::members(set);
    for (const Relation &relation : all.relations())
      if (const auto match = members.find((relation.*side)()); match != members.end())
        sets.push_back(setOf((relation.*operation)(match->second)));
  });
}

} // namespace

Result<UnionRelation> UnionRelation::ofPairs(const Result<UnionSet> &pairs) {
  return pairs ? Result<UnionRelation>(UnionRelation(*pairs)) : pairs.error();
}

Result<UnionRelation> UnionRelation::of(const std::vector<Relation> &relations) {
  std::vector<Set> sets(relations.size());
  std::ranges::transform(relations, sets.begin(), &Relation::wrap);
  return ofPairs(UnionSet::of(sets));
}

Result<UnionRelation> UnionRelation::identity(const UnionSet &set) {
  return ofPairs(forEachSet(set, [](const Set &member) { return setOf(Relation::identity(member)); }));
}

Result<UnionRelation> UnionRelation::unwrap(const UnionSet &pairs) {
  return ofPairs(forEachSet(pairs, [](const Set &member) { return setOf(Relation::unwrap(member)); }));
}

Result<UnionRelation> UnionRelation::fromIsl(isl_union_map *map) {
  const std::unique_ptr<isl_union_set, decltype(&isl_union_set_free)> wrapped(
      isl_union_map_wrap(isl_union_map_copy(map)), isl_union_set_free);
  return ofPairs(shareFromIsl(wrapped.get(), "isl_union_map"));
}

isl_union_map *UnionRelation::toIsl() const { return isl_union_set_unwrap(pairs.toIsl()); }
Result<UnionRelation> UnionRelation::in(const Context &target) const { return ofPairs(pairs.in(target)); }

Result<UnionRelation> UnionRelation::fixParameters(const ParameterValues &values) const {
  return ofPairs(pairs.fixParameters(values));
}

std::vector<Relation> UnionRelation::relations() const {
  std::vector<Relation> result;
  for (const auto &[tuple, member] : UnionAccess::members(pairs))
    result.push_back(Relation(member));
  return result;
}

Relation UnionRelation::extract(const Tuple &from, const Tuple &to) const {
  return Relation(pairs.extract({"", from.dimensions + to.dimensions, {from, to}}));
}

Result<UnionSet> UnionRelation::domain() const { return forEachRelation(*this, &Relation::domain); }
Result<UnionSet> UnionRelation::range() const { return forEachRelation(*this, &Relation::range); }
Result<UnionRelation> UnionRelation::inverse() const {
  return ofPairs(forEachRelation(*this, &Relation::inverse));
}
Result<UnionRelation> UnionRelation::lexMin() const {
  return ofPairs(forEachRelation(*this, &Relation::lexMin));
}
Result<UnionRelation> UnionRelation::lexMax() const {
  return ofPairs(forEachRelation(*this, &Relation::lexMax));
}

Result<UnionSet> UnionRelation::apply(const UnionSet &set) const {
  return join(*this, &Relation::domainTuple, &Relation::apply, set);
}

Result<UnionRelation> UnionRelation::intersectDomain(const UnionSet &set) const {
  return ofPairs(join(*this, &Relation::domainTuple, &Relation::intersectDomain, set));
}

Result<UnionRelation> UnionRelation::intersectRange(const UnionSet &set) const {
  return ofPairs(join(*this, &Relation::rangeTuple, &Relation::intersectRange, set));
}

Result<UnionRelation> UnionRelation::then(const UnionRelation &next) const {
  return ofPairs(gather(pairs, next.pairs, [&](std::vector<Set> &sets) {
    std::map<Tuple, std::vector<Relation>> startingAt;
    for (const Relation &second : next.relations())
      startingAt[second.domainTuple()].push_back(second);
    for (const Relation &first : relations())
      for (const Relation &second : startingAt[first.rangeTuple()])
        sets.push_back(setOf(first.then(second)));
  }));
}

Result<UnionRelation> UnionRelation::before(const UnionRelation &other) const {
  return ofPairs(gather(pairs, other.pairs, [&](std::vector<Set> &sets) {
    const std::vector<Relation> later = other.relations();
    for (const Relation &first : relations())
      for (const Relation &second : later)
        sets.push_back(setOf(first.before(second)));
  }));
}

Result<UnionRelation> UnionRelation::intersect(const UnionRelation &other) const {
  return ofPairs(pairs.intersect(other.pairs));
}
Result<UnionRelation> UnionRelation::intersectParameters(const Set &values) const {
  return ofPairs(pairs.intersectParameters(values));
}
Result<UnionRelation> UnionRelation::unite(const UnionRelation &other) const {
  return ofPairs(pairs.unite(other.pairs));
}
Result<UnionRelation> UnionRelation::subtract(const UnionRelation &other) const {
  return ofPairs(pairs.subtract(other.pairs));
}

/// A point has two images if one relation gives it two, or if it lies in the domains of two relations.
Result<bool> UnionRelation::isSingleValued() const {
  return orError([&] {
    const Budget budget(context());
    std::map<Tuple, std::vector<Set>> domains;
    for (const Relation &relation : relations()) {
      const Set own = orAbandon(relation.domain());
      const auto isApart = [&](const Set &earlier) {
        return orAbandon(orAbandon(own.intersect(earlier)).isEmpty());
      };
      std::vector<Set> &earlier = domains[relation.domainTuple()];
      if (!orAbandon(relation.isSingleValued()) || !std::ranges::all_of(earlier, isApart))
        return false;
      earlier.push_back(own);
    }
    return true;
  });
}

Result<bool> UnionRelation::isInjective() const {
  const Budget budget(context());
  const Result<UnionRelation> back = inverse();
  return back ? back->isSingleValued() : back.error();
}

} // namespace polydom
