/// Relations between several tuples as one value, such as the schedule of all statements of a program.
///
///   const UnionRelation schedule = *UnionRelation::parse("{ S[i] -> [i, 0]; T[i] -> [i, 1] }");
///   const UnionRelation flow = *UnionRelation::parse("{ S[i] -> T[i] }");
///   std::cout << *flow.isSubset(*schedule.before(schedule)); // 1
///
/// Each call means what it does for a Relation. But as in a UnionSet, tuples match only if they are equal,
/// and those that match nothing are no error.
#pragma once

#include "polydom/sets/Relation.h"
#include "polydom/sets/UnionSet.h"

struct isl_union_map;

namespace polydom {

class UnionRelation {
public:
  /// The empty union, `{ }`, in the context of whichever thread uses it.
  UnionRelation() = default;
  static Result<UnionRelation> parse(std::string_view text, const Context &context = Context::ofThisThread());
  /// The union of the relations, whose tuples may repeat.
  static Result<UnionRelation> of(const std::vector<Relation> &relations);
  static Result<UnionRelation> identity(const UnionSet &set);
  static Result<UnionRelation> unwrap(const UnionSet &pairs);
  const UnionSet &wrap() const { return pairs; }

  static Result<UnionRelation> fromIsl(isl_union_map *map);
  isl_union_map *toIsl() const;
  Context context() const { return pairs.context(); }
  Result<UnionRelation> in(const Context &target) const;
  std::vector<std::string> parameters() const { return pairs.parameters(); }
  Result<UnionRelation> fixParameters(const ParameterValues &values) const;

  /// One for each pair of tuples, as in UnionSet::sets.
  std::vector<Relation> relations() const;
  /// The one of `relations()` between these tuples, or else an empty relation between them.
  Relation extract(const Tuple &from, const Tuple &to) const;

  Result<UnionSet> domain() const;
  Result<UnionSet> range() const;
  Result<UnionSet> apply(const UnionSet &set) const;
  Result<UnionRelation> inverse() const;
  Result<UnionRelation> then(const UnionRelation &next) const;

  Result<UnionRelation> intersect(const UnionRelation &other) const;
  Result<UnionRelation> intersectDomain(const UnionSet &set) const;
  Result<UnionRelation> intersectRange(const UnionSet &set) const;
  Result<UnionRelation> intersectParameters(const Set &values) const;
  Result<UnionRelation> unite(const UnionRelation &other) const;
  Result<UnionRelation> subtract(const UnionRelation &other) const;

  /// As in isl, a point keeps one image in each tuple.
  Result<UnionRelation> lexMin() const;
  Result<UnionRelation> lexMax() const;
  /// It is an error if the tuples of two images do not fit, as those of `[i]` and `[i, 0]` do not. isl would
  /// leave such instances unordered.
  Result<UnionRelation> before(const UnionRelation &other) const;

  Result<bool> isEmpty() const { return pairs.isEmpty(); }
  Result<bool> isSubset(const UnionRelation &other) const { return pairs.isSubset(other.pairs); }
  Result<bool> isEqual(const UnionRelation &other) const { return pairs.isEqual(other.pairs); }
  bool operator==(const UnionRelation &other) const { return pairs == other.pairs; }
  /// Images in two tuples are two images.
  Result<bool> isSingleValued() const;
  Result<bool> isInjective() const;

  std::string str() const;

private:
  explicit UnionRelation(UnionSet pairs) : pairs(std::move(pairs)) {}
  static Result<UnionRelation> ofPairs(const Result<UnionSet> &pairs);

  UnionSet pairs;
};

std::ostream &operator<<(std::ostream &out, const UnionRelation &relation);

} // namespace polydom
