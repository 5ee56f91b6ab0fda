#include "sets/Tuple.h"

#include "sets/Isl.h"

#include <cassert>
#include <tuple>

namespace polydom {
namespace {

Tuple tupleIn(const Owned<isl_space> &space) {
  const char *name = isl_space_get_tuple_name(space.get(), isl_dim_set);
  Tuple tuple{name != nullptr ? name : "", static_cast<std::size_t>(isl_space_dim(space.get(), isl_dim_set))};
  if (isl_space_is_wrapping(space.get()) == isl_bool_true)
    for (const auto side : {isl_space_domain, isl_space_range})
      tuple.nested.push_back(tupleIn(Owned<isl_space>(side(isl_space_unwrap(isl_space_copy(space.get()))))));
  return tuple;
}

/// A new reference.
isl_space *spaceOf(isl_space *parameters, const Tuple &tuple, std::span<const std::string> names) {
  assert(names.size() == tuple.dimensions);
  isl_space *space = nullptr;
  if (tuple.nested.empty()) {
    space = isl_space_add_unnamed_tuple_ui(isl_space_copy(parameters), names.size());
    for (unsigned k = 0; k < names.size(); ++k)
      if (!names[k].empty())
        space = isl_space_set_dim_name(space, isl_dim_set, k, names[k].c_str());
  } else {
    const std::size_t first = tuple.nested[0].dimensions;
    space = isl_space_product(spaceOf(parameters, tuple.nested[0], names.first(first)),
                              spaceOf(parameters, tuple.nested[1], names.subspan(first)));
  }
  return tuple.name.empty() ? space : isl_space_set_tuple_name(space, isl_dim_set, tuple.name.c_str());
}

} // namespace

bool Tuple::operator<(const Tuple &other) const {
  return std::tie(name, nested, dimensions) < std::tie(other.name, other.nested, other.dimensions);
}

std::string Tuple::str() const {
  if (!nested.empty())
    return name + '[' + nested[0].str() + " -> " + nested[1].str() + ']';
  std::string text = name + '[';
  for (std::size_t k = 0; k < dimensions; ++k)
    text += k == 0 ? "_" : ", _";
  return text + ']';
}

Tuple tupleOf(const Set &set) {
  return set.isParameterSet() ? Tuple() : tupleIn(Owned<isl_space>(isl_set_get_space(SetAccess::raw(set))));
}

Set withTuple(Set set, const Tuple &tuple, std::span<const std::string> names) {
  assert(!set.isParameterSet() && set.dimensions() == tuple.dimensions);
  const Context context = set.context();
  const Owned<isl_space> parameters(isl_space_params(isl_set_get_space(SetAccess::raw(set))));
  isl_set *named = isl_set_reset_space(SetAccess::release(set), spaceOf(parameters.get(), tuple, names));
  if (named == nullptr)
    abandonOnIslError(context.raw());
  return Set::adopt(named, context);
}

Set Set::withoutNames() const {
  if (isParameterSet())
    return *this;
  return *orError(
      [&] { return withTuple(*this, {"", dimensions()}, std::vector<std::string>(dimensions())); });
}

} // namespace polydom
