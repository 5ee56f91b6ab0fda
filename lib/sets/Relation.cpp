/// A relation is its wrapped set. Where two operands meet, Set's operations match up their parameters.
#include "polydom/sets/Relation.h"

#include "sets/Isl.h"
#include "sets/Tuple.h"

namespace polydom {
namespace {

isl_map *mapOf(const Set &pairs) { return isl_set_unwrap(pairs.toIsl()); }

void requireFit(const Tuple &a, const Tuple &b) {
  if (a != b && (a.dimensions != b.dimensions || (!a.isPlain() && !b.isPlain())))
    throw Abandoned{{"the tuples " + a.str() + " and " + b.str() + " do not fit"}};
}

void requireTuple(const Set &set) {
  if (set.isParameterSet())
    throw Abandoned{{"a set of parameter values has no tuple to relate"}};
}

/// The pairs of `other`, in the tuples of `like`.
Set pairsLike(const Relation &like, const Relation &other) {
  requireFit(like.domainTuple(), other.domainTuple());
  requireFit(like.rangeTuple(), other.rangeTuple());
  const Tuple tuple = tupleOf(like.wrap());
  return tuple == tupleOf(other.wrap()) ? other.wrap()
                                        : withTuple(other.wrap(), tuple, like.wrap().dimensionNames());
}

/// The set, flat, between `before` and `after` new dimensions that take any value.
Set padded(const IslQuestion &question, const Set &set, std::size_t before, std::size_t after) {
  requireContext(set, question.ctx());
  isl_set *flat = isl_set_flatten(set.toIsl());
  return question.set(
      isl_set_add_dims(isl_set_insert_dims(flat, isl_dim_set, 0, before), isl_dim_set, after));
}

/// The points of `flat` as pairs in the tuples of two spaces, whose references this takes over.
Set asPairs(const IslQuestion &question, const Set &flat, isl_space *from, isl_space *to) {
  isl_space *space = isl_space_product(isl_space_drop_all_params(from), isl_space_drop_all_params(to));
  space = isl_space_align_params(space, isl_space_params(isl_set_get_space(SetAccess::raw(flat))));
  return question.set(isl_set_reset_space(flat.toIsl(), space));
}

isl_space *sideOf(const Set &pairs, isl_space *(*side)(isl_space *)) {
  return side(isl_space_unwrap(isl_set_get_space(SetAccess::raw(pairs))));
}

Result<Set> transform(const Set &pairs, isl_map *(*operation)(isl_map *)) {
  return askIsl(pairs.context(), [&](const IslQuestion &question) {
    return question.set(isl_map_wrap(operation(mapOf(pairs))));
  });
}

Result<Set> project(const Set &pairs, isl_set *(*side)(isl_map *)) {
  return askIsl(pairs.context(),
                [&](const IslQuestion &question) { return question.set(side(mapOf(pairs))); });
}

Result<bool> ask(const Set &pairs, isl_bool (*property)(isl_map *)) {
  return askIsl(pairs.context(), [&](const IslQuestion &question) {
    return question.answer(property(Owned<isl_map>(mapOf(pairs)).get()));
  });
}

/// `side` is the tuple of `pairs` that starts at dimension `first`.
Result<Set> intersectSide(const Set &pairs, const Tuple &side, std::size_t first, const Set &set) {
  if (set.isParameterSet())
    return pairs.intersect(set);
  return askIsl(pairs.context(), [&](const IslQuestion &question) {
    requireFit(side, tupleOf(set));
    return orAbandon(
        pairs.intersect(padded(question, set, first, pairs.dimensions() - first - side.dimensions)));
  });
}

template <class T>
Result<T> onPairs(const Relation &a, Result<T> (Set::*operation)(const Set &) const, const Relation &b) {
  return orError([&] { return orAbandon((a.wrap().*operation)(pairsLike(a, b))); });
}

} // namespace

Result<Relation> Relation::of(const Result<Set> &pairs) {
  return pairs ? Result<Relation>(Relation(*pairs)) : pairs.error();
}

Result<Relation> Relation::between(const Set &domain, const Set &range) {
  return of(askIsl(domain.context(), [&](const IslQuestion &question) {
    requireTuple(domain);
    requireTuple(range);
    const Set from = padded(question, domain, 0, range.dimensions());
    const Set flat = orAbandon(from.intersect(padded(question, range, domain.dimensions(), 0)));
    return asPairs(question, flat, isl_set_get_space(SetAccess::raw(domain)),
                   isl_set_get_space(SetAccess::raw(range)));
  }));
}

Result<Relation> Relation::identity(const Set &set) {
  return of(askIsl(set.context(), [&](const IslQuestion &question) {
    requireTuple(set);
    return question.set(isl_map_wrap(isl_set_identity(set.toIsl())));
  }));
}

Result<Relation> Relation::unwrap(const Set &pairs) {
  if (tupleOf(pairs).nested.empty())
    return Error{"the tuple " + tupleOf(pairs).str() + " holds no relation"};
  return of(transform(pairs, [](isl_map *map) { return map; }));
}

Result<Relation> Relation::fromIsl(isl_map *map) {
  return of(shareFromIsl(Owned<isl_set>(isl_map_wrap(isl_map_copy(map))).get(), "isl_map"));
}

isl_map *Relation::toIsl() const { return mapOf(pairs); }
Result<Relation> Relation::in(const Context &target) const { return of(pairs.in(target)); }
Result<Relation> Relation::fixParameters(const ParameterValues &values) const {
  return of(pairs.fixParameters(values));
}

Result<Set> Relation::domain() const { return project(pairs, isl_map_domain); }
Result<Set> Relation::range() const { return project(pairs, isl_map_range); }
Result<Relation> Relation::inverse() const { return of(transform(pairs, isl_map_reverse)); }
Result<Relation> Relation::lexMin() const { return of(transform(pairs, isl_map_lexmin)); }
Result<Relation> Relation::lexMax() const { return of(transform(pairs, isl_map_lexmax)); }

Result<Set> Relation::apply(const Set &set) const {
  const Budget budget(context());
  const Result<Relation> part = intersectDomain(set);
  return part ? part->range() : part.error();
}

/// The triples [x, y, z] with x -> y here and y -> z in `next`, without y.
Result<Relation> Relation::then(const Relation &next) const {
  return of(askIsl(context(), [&](const IslQuestion &question) {
    requireFit(rangeTuple(), next.domainTuple());
    const std::size_t first = domainTuple().dimensions;
    const Set mine = padded(question, pairs, 0, next.rangeTuple().dimensions);
    const Set triples = orAbandon(mine.intersect(padded(question, next.pairs, first, 0)));
    const Set flat = orAbandon(triples.projectOut(first, rangeTuple().dimensions));
    return asPairs(question, flat, sideOf(pairs, isl_space_domain), sideOf(next.pairs, isl_space_range));
  }));
}

Result<Relation> Relation::before(const Relation &other) const {
  return askIsl(context(), [&](const IslQuestion &question) {
    requireFit(rangeTuple(), other.rangeTuple());
    const Relation less(question.set(isl_map_wrap(isl_map_lex_lt(sideOf(pairs, isl_space_range)))));
    return orAbandon(orAbandon(then(less)).then(orAbandon(other.inverse())));
  });
}

Result<Relation> Relation::intersectDomain(const Set &set) const {
  return of(intersectSide(pairs, domainTuple(), 0, set));
}

Result<Relation> Relation::intersectRange(const Set &set) const {
  return of(intersectSide(pairs, rangeTuple(), domainTuple().dimensions, set));
}

Result<Relation> Relation::intersect(const Relation &other) const {
  return of(onPairs(*this, &Set::intersect, other));
}
Result<Relation> Relation::unite(const Relation &other) const {
  return of(onPairs(*this, &Set::unite, other));
}
Result<Relation> Relation::subtract(const Relation &other) const {
  return of(onPairs(*this, &Set::subtract, other));
}

Result<bool> Relation::isSubset(const Relation &other) const { return onPairs(*this, &Set::isSubset, other); }
Result<bool> Relation::isEqual(const Relation &other) const { return onPairs(*this, &Set::isEqual, other); }
Result<bool> Relation::isSingleValued() const { return ask(pairs, isl_map_is_single_valued); }
Result<bool> Relation::isInjective() const { return ask(pairs, isl_map_is_injective); }

bool Relation::operator==(const Relation &other) const {
  const Result<bool> equal = isEqual(other);
  return equal.ok() && *equal;
}

} // namespace polydom
