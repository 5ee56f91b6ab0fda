/// The algebra and the predicates of sets, as questions to isl.
#include "polydom/sets/Sample.h"
#include "sets/Isl.h"
#include "sets/Tuple.h"

#include <isl/id.h>
#include <isl/point.h>

#include <algorithm>
#include <set>

namespace polydom {
namespace {

/// Whether a set of parameter values may stand for the points of any dimension at those values.
enum class Widen : std::uint8_t { No, Yes };

/// Brings two sets into one space, and calls `body` on them.
template <class Body> auto withOperands(const Set &a, const Set &b, Widen widen, const Body &body) {
  return askIsl((SetAccess::raw(a) != nullptr ? a : b).context(), [&](const IslQuestion &question) {
    const auto inSpaceOf = [&](const Set &set, const Set &other) {
      Owned<isl_set> raw = operand(question, set);
      if (set.isParameterSet() && !other.isParameterSet())
        raw.reset(isl_set_add_dims(isl_set_from_params(raw.release()), isl_dim_set, other.dimensions()));
      return raw;
    };
    if (a.dimensions() != b.dimensions() &&
        (widen == Widen::No || (!a.isParameterSet() && !b.isParameterSet())))
      throw Abandoned{{"the sets have " + std::to_string(a.dimensions()) + " and " +
                       std::to_string(b.dimensions()) + " dimensions"}};
    const Owned<isl_set> left = inSpaceOf(a, b), right = inSpaceOf(b, a);
    return body(question, left.get(), right.get());
  });
}

/// Moves a result that was computed on operands back into the tuple of `like`, which has as many dimensions.
/// Each parameter becomes that of `like`, or else that of `other`.
isl_set *inSpaceLike(isl_set *result, const Set &like, const Set &other = {}) {
  isl_space *space = isl_space_params(isl_set_get_space(result));
  if (!like.isParameterSet()) {
    isl_space *tuple = isl_space_drop_all_params(isl_set_get_space(SetAccess::raw(like)));
    space = isl_space_align_params(tuple, space);
  }
  return isl_set_reset_space(result, withIdsOf(like, withIdsOf(other, space)));
}

/// The result has the tuple of `like`.
Result<Set> combine(const Set &a, const Set &b, Widen widen, isl_set *(*operation)(isl_set *, isl_set *),
                    const Set &like) {
  return withOperands(a, b, widen, [&](const IslQuestion &question, isl_set *left, isl_set *right) {
    isl_set *result = operation(isl_set_copy(left), isl_set_copy(right));
    return question.set(inSpaceLike(result, like, &like == &a ? b : a));
  });
}

const Set &firstWithTuple(const Set &a, const Set &b) {
  return a.isParameterSet() && !b.isParameterSet() ? b : a;
}

Result<bool> compare(const Set &a, const Set &b, isl_bool (*relation)(isl_set *, isl_set *)) {
  return withOperands(a, b, Widen::No, [&](const IslQuestion &question, isl_set *left, isl_set *right) {
    return question.answer(relation(left, right));
  });
}

/// For an operation that keeps the dimensions.
template <class Operation> Result<Set> transform(const Set &set, const Operation &operation) {
  return askIsl(set.context(), [&](const IslQuestion &question) {
    return question.set(inSpaceLike(operation(operand(question, set).release()), set));
  });
}

/// For one that takes dimensions away, where isl gives the space.
template <class Operation> Result<Set> project(const Set &set, const Operation &operation) {
  return askIsl(set.context(),
                [&](const IslQuestion &question) { return question.set(operation(set.toIsl())); });
}

/// The set without parameters. It is an error if one has no value.
Result<Set> instance(const Set &set, const ParameterValues &values) {
  for (const std::string &name : set.parameters())
    if (!values.contains(name))
      return Error{"the parameter '" + name + "' has no value"};
  return set.fixParameters(values);
}

Point coordinatesOf(isl_point *point, isl_dim_type type, std::size_t count) {
  Point coordinates;
  for (int k = 0; std::cmp_less(k, count); ++k)
    coordinates.push_back(toInteger(Owned<isl_val>(isl_point_get_coordinate_val(point, type, k)).get()));
  return coordinates;
}

struct PointList {
  std::size_t dimensions, most;
  std::vector<Point> points;

  static isl_stat add(isl_point *raw, void *user) {
    const Owned<isl_point> point(raw);
    auto &list = *static_cast<PointList *>(user);
    list.points.push_back(coordinatesOf(raw, isl_dim_set, list.dimensions));
    return list.points.size() <= list.most ? isl_stat_ok : isl_stat_error;
  }
};

} // namespace

Result<Set> Set::intersect(const Set &other) const {
  return combine(*this, other, Widen::Yes, isl_set_intersect, firstWithTuple(*this, other));
}

Result<Set> Set::subtract(const Set &other) const {
  return combine(*this, other, Widen::Yes, isl_set_subtract, firstWithTuple(*this, other));
}

Result<Set> Set::unite(const Set &other) const {
  const Tuple mine = tupleOf(*this), theirs = tupleOf(other);
  const Set &like = mine.isPlain() && !theirs.isPlain() ? other : firstWithTuple(*this, other);
  const Result<Set> both = combine(*this, other, Widen::No, isl_set_union, like);
  const bool disagree = !mine.isPlain() && !theirs.isPlain() && mine != theirs;
  return both && disagree ? both->withoutNames() : both;
}

Result<Set> Set::complement() const { return transform(*this, isl_set_complement); }
Result<Set> Set::parameterValues() const { return project(*this, isl_set_params); }

Result<Set> Set::projectOut(std::size_t first, std::size_t count) const {
  if (first > dimensions() || count > dimensions() - first)
    return Error{"cannot project out " + std::to_string(count) + " dimensions from position " +
                 std::to_string(first) + " of a set that has " + std::to_string(dimensions())};
  if (count == 0)
    return *this;
  return project(*this, [&](isl_set *raw) { return isl_set_project_out(raw, isl_dim_set, first, count); });
}

/// isl's coalesce can add points: to { [a] : 0 <= a <= 1 or (0 <= a <= 5 and a mod 4 = 0) } it adds 5.
Result<Set> Set::coalesce() const {
  return askIsl(context(), [&](const IslQuestion &question) {
    const Set merged = question.set(isl_set_coalesce(toIsl()));
    const Owned<isl_set> original(toIsl());
    return question.answer(isl_set_is_equal(merged.set, original.get())) ? merged : *this;
  });
}

Result<bool> Set::isEmpty() const {
  if (disjuncts() == 0)
    return true;
  return askIsl(context(),
                [&](const IslQuestion &question) { return question.answer(isl_set_is_empty(set)); });
}

Result<bool> Set::isUniverse() const {
  const Result<Set> rest = complement();
  return rest ? rest->isEmpty() : rest.error();
}

Result<bool> Set::isSubset(const Set &other) const { return compare(*this, other, isl_set_is_subset); }
Result<bool> Set::isEqual(const Set &other) const { return compare(*this, other, isl_set_is_equal); }

bool Set::operator==(const Set &other) const {
  const Result<bool> equal = isEqual(other);
  return equal.ok() && *equal;
}

Result<bool> Set::contains(const ParameterValues &values, const Point &point) const {
  if (point.size() != dimensions())
    return Error{"the point has " + std::to_string(point.size()) + " coordinates, and the set " +
                 std::to_string(dimensions()) + " dimensions"};
  const Result<Set> fixed = instance(*this, values);
  if (!fixed)
    return fixed.error();
  return askIsl(context(), [&](const IslQuestion &question) {
    Owned<isl_set> raw = operand(question, *fixed);
    for (unsigned k = 0; k < point.size(); ++k)
      raw.reset(isl_set_fix_val(raw.release(), isl_dim_set, k, toVal(question.ctx(), point[k])));
    return !question.answer(isl_set_is_empty(raw.get()));
  });
}

Result<Set> Set::renameParameters(std::span<const std::string> names) const {
  if (names.size() != parameterCount())
    return Error{"the set has " + std::to_string(parameterCount()) + " parameters, not " +
                 std::to_string(names.size())};
  std::set<std::string_view> seen;
  for (const std::string &name : names)
    if (name.empty() || !seen.insert(name).second)
      return Error{"the parameter name '" + name + "' is empty or repeated"};
  return transform(*this, [&](isl_set *raw) {
    for (unsigned k = 0; k < names.size(); ++k)
      raw =
          isl_set_set_dim_id(raw, isl_dim_param, k, isl_id_alloc(context().raw(), names[k].c_str(), nullptr));
    return raw;
  });
}

Result<Set> Set::fixParameters(const ParameterValues &values) const {
  const std::vector<std::string> names = parameters();
  return transform(*this, [&](isl_set *raw) {
    for (unsigned k = names.size(); k-- > 0;)
      if (const auto value = values.find(names[k]); value != values.end()) {
        raw = isl_set_fix_val(raw, isl_dim_param, k, toVal(context().raw(), value->second));
        raw = isl_set_project_out(raw, isl_dim_param, k, 1);
      }
    return raw;
  });
}

Result<std::vector<Point>> Set::points(const ParameterValues &values, std::size_t most) const {
  const Result<Set> fixed = instance(*this, values);
  if (!fixed)
    return fixed.error();
  return askIsl(context(), [&](const IslQuestion &question) {
    PointList list{dimensions(), most, {}};
    // A disjunct without integer points may still be unbounded over the rationals.
    const Owned<isl_basic_set_list> parts(isl_set_get_basic_set_list(fixed->set));
    Owned<isl_set> inhabited(isl_set_empty(isl_set_get_space(fixed->set)));
    for (int k = 0; k < isl_basic_set_list_size(parts.get()); ++k) {
      Owned<isl_set> part(isl_set_from_basic_set(isl_basic_set_list_get_at(parts.get(), k)));
      if (!question.answer(isl_set_is_empty(part.get())))
        inhabited.reset(isl_set_union(inhabited.release(), part.release()));
    }
    if (!question.answer(isl_set_is_bounded(inhabited.get())))
      throw Abandoned{{"the set has infinitely many points", Error::Kind::Limit}};
    const isl_stat status = isl_set_foreach_point(inhabited.get(), PointList::add, &list);
    if (list.points.size() > most)
      throw Abandoned{{"the set has more than " + std::to_string(most) + " points", Error::Kind::Limit}};
    question.answer(status == isl_stat_ok ? isl_bool_true : isl_bool_error);
    std::ranges::sort(list.points, std::ranges::lexicographical_compare);
    return std::move(list.points);
  });
}

Result<std::optional<Sample>> sampleOf(const Set &set) {
  return askIsl(set.context(), [&](const IslQuestion &question) -> std::optional<Sample> {
    const Owned<isl_point> point(isl_set_sample_point(set.toIsl()));
    if (question.answer(isl_point_is_void(point.get())))
      return std::nullopt;
    Sample sample{{}, coordinatesOf(point.get(), isl_dim_set, set.dimensions())};
    const std::vector<std::string> names = set.parameters();
    const Point values = coordinatesOf(point.get(), isl_dim_param, names.size());
    question.answer(isl_bool_true); // A limit may have kept isl from giving a coordinate.
    for (std::size_t k = 0; k < names.size(); ++k)
      sample.parameters.emplace(names[k], values[k]);
    return sample;
  });
}

} // namespace polydom
