/// Sets in several tuples as one value, such as the instances of all statements of a program.
///
///   const UnionSet all = *UnionSet::parse("[n] -> { S[i] : 0 <= i < n; T[] }");
///   std::cout << *all.subtract(*UnionSet::parse("{ S[0] }")); // [n] -> { S[i] : 0 < i < n; T[] }
///
/// Here the tuple is part of a point: `S[0]`, `T[0]` and `[0]` are three points. Parameters, contexts and
/// limits are as for a Set. One call spends one budget, however many tuples there are.
#pragma once

#include "polydom/sets/Tuple.h"

struct isl_union_set;

namespace polydom {

class UnionSet {
public:
  /// The empty union, `{ }`, in the context of whichever thread uses it.
  UnionSet() = default;
  /// Reads a union in isl's notation, within the limits of Set::parse. Each part needs a tuple.
  static Result<UnionSet> parse(std::string_view text, const Context &context = Context::ofThisThread());
  /// The union of the sets, whose tuples may repeat. A set of parameter values is an error unless it is
  /// plainly empty.
  static Result<UnionSet> of(const std::vector<Set> &sets);

  /// As for a Set.
  static Result<UnionSet> fromIsl(isl_union_set *set);
  isl_union_set *toIsl() const;
  Context context() const { return space.context(); }
  Result<UnionSet> in(const Context &target) const;
  std::vector<std::string> parameters() const { return space.parameters(); }
  Result<UnionSet> fixParameters(const ParameterValues &values) const;

  /// One for each tuple, in the tuples' order, each with all of `parameters()`. An empty one may be left out.
  std::vector<Set> sets() const;
  /// The one of `sets()` in this tuple, or else an empty set in it.
  Set extract(const Tuple &tuple) const;

  Result<UnionSet> intersect(const UnionSet &other) const;
  /// The points at the parameter values in `values`, which has no tuple.
  Result<UnionSet> intersectParameters(const Set &values) const;
  Result<UnionSet> unite(const UnionSet &other) const;
  Result<UnionSet> subtract(const UnionSet &other) const;

  Result<bool> isEmpty() const;
  Result<bool> isSubset(const UnionSet &other) const;
  Result<bool> isEqual(const UnionSet &other) const;
  /// Whether `isEqual` answers yes.
  bool operator==(const UnionSet &other) const;

  /// In isl's notation. `parse` and isl read it back.
  std::string str() const;

private:
  friend struct UnionAccess;

  Set space; ///< An empty set of parameter values. It keeps the context and the parameters.
  std::map<Tuple, Set> members;
};

std::ostream &operator<<(std::ostream &out, const UnionSet &set);

} // namespace polydom
