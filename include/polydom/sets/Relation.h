/// A set of pairs of integer points, such as a schedule, which gives each instance of a statement its time.
///
///   const Relation schedule = *Relation::parse("{ S[i, j] -> [i, 0, j] }");
///   const Set instances = *Set::parse("[n] -> { S[i, j] : 0 <= i < n and j = 5 }");
///   std::cout << *schedule.apply(instances); // [n] -> { [i0, i1, i2] : 0 <= i0 < n and i1 = 0 and i2 = 5 }
///
/// Parameters, contexts and limits are as for a Set. Tuples that are matched up must fit: they are equal, or
/// one is flat and unnamed, and has as many dimensions. So `S[i]` fits `[i]`, but with `T[i]` it gives an
/// error. A result has the names of the relation that the call was made on. For several tuples, see
/// UnionRelation.
#pragma once

#include "polydom/sets/Tuple.h"

struct isl_map;

namespace polydom {

class Relation {
public:
  /// Reads one relation in isl's notation, within the limits of Set::parse.
  static Result<Relation> parse(std::string_view text, const Context &context = Context::ofThisThread());
  /// Each point of `domain` with each point of `range`. Both need a tuple.
  static Result<Relation> between(const Set &domain, const Set &range);
  /// Each point of the set with itself.
  static Result<Relation> identity(const Set &set);
  /// `{ A[i] -> B[j] }` for `{ [A[i] -> B[j]] }`. It is an error if the tuple holds no arrow.
  static Result<Relation> unwrap(const Set &pairs);
  /// The other way round. The dimensions of the domain come first, so a point of this set is a pair.
  const Set &wrap() const { return pairs; }

  /// As for a Set.
  static Result<Relation> fromIsl(isl_map *map);
  isl_map *toIsl() const;
  Context context() const { return pairs.context(); }
  Result<Relation> in(const Context &target) const;
  std::vector<std::string> parameters() const { return pairs.parameters(); }
  Result<Relation> fixParameters(const ParameterValues &values) const;

  Tuple domainTuple() const { return tupleOf(pairs).nested[0]; }
  Tuple rangeTuple() const { return tupleOf(pairs).nested[1]; }
  /// The points that have an image.
  Result<Set> domain() const;
  /// All images.
  Result<Set> range() const;
  /// The images of the points of `set`.
  Result<Set> apply(const Set &set) const;
  Result<Relation> inverse() const;
  /// Composition: `x -> z`, where this relation has some `x -> y` and `next` has `y -> z`.
  Result<Relation> then(const Relation &next) const;

  Result<Relation> intersect(const Relation &other) const;
  /// These two also take a set of parameter values.
  Result<Relation> intersectDomain(const Set &set) const;
  Result<Relation> intersectRange(const Set &set) const;
  Result<Relation> unite(const Relation &other) const;
  Result<Relation> subtract(const Relation &other) const;

  /// Each point with only its lexicographically first image. It is an error if its images have no first.
  Result<Relation> lexMin() const;
  Result<Relation> lexMax() const;
  /// `x -> y`, where an image of x is lexicographically less than an image of y under `other`. For two
  /// schedules, x runs before y. `{ S[i] -> [i] }` before `{ T[j] -> [j] }` is `{ S[i] -> T[j] : i < j }`.
  Result<Relation> before(const Relation &other) const;

  Result<bool> isEmpty() const { return pairs.isEmpty(); }
  Result<bool> isSubset(const Relation &other) const;
  Result<bool> isEqual(const Relation &other) const;
  /// Whether `isEqual` answers yes.
  bool operator==(const Relation &other) const;
  /// Whether no point has two images.
  Result<bool> isSingleValued() const;
  /// Whether no two points share an image.
  Result<bool> isInjective() const;

  /// In isl's notation. `parse` and isl read it back.
  std::string str() const;

private:
  friend class UnionRelation;
  explicit Relation(Set pairs) : pairs(std::move(pairs)) {}
  static Result<Relation> of(const Result<Set> &pairs);

  Set pairs; ///< Its tuple is unnamed, and holds an arrow.
};

std::ostream &operator<<(std::ostream &out, const Relation &relation);

} // namespace polydom
