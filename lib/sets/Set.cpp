/// Ownership of sets, and what can be read off them without an integer question.
#include "polydom/sets/Set.h"

#include "sets/Isl.h"

#include <isl/version.h>

#include <cassert>
#include <set>

namespace polydom {
namespace {

std::vector<std::string> namesIn(isl_set *set, isl_dim_type type, std::size_t count) {
  std::vector<std::string> names(count);
  for (unsigned k = 0; k < count; ++k)
    if (const char *name = isl_set_get_dim_name(set, type, k))
      names[k] = name;
  return names;
}

} // namespace

Set::Set(const Set &other) : owner(other.owner), set(isl_set_copy(other.set)) {}
Set::Set(Set &&other) noexcept
    : owner(std::exchange(other.owner, std::nullopt)), set(std::exchange(other.set, nullptr)) {}

Set &Set::operator=(Set other) noexcept {
  owner.swap(other.owner);
  std::swap(set, other.set);
  return *this;
}

Set::~Set() {
  if (set != nullptr)
    isl_set_free(set);
}

Set Set::adopt(isl_set *set, const Context &context) {
  assert(set != nullptr && isl_set_get_ctx(set) == context.raw());
  Set result;
  result.owner = context.pinned();
  result.set = set;
  return result;
}

Result<Set> Set::fromIsl(isl_set *set) { return shareFromIsl(set, "isl_set"); }

Result<Set> shareFromIsl(isl_set *set, const std::string &type) {
  if (set == nullptr)
    return Error{"the " + type + " is null"};
  if (std::optional<Error> error = checkIslVersion(isl_version()))
    return *std::move(error);
  if (isRational(set))
    return Error{"the " + type + " is a set of rational points", Error::Kind::Unsupported};
  Set result = Set::adopt(isl_set_copy(set), Context::borrow(isl_set_get_ctx(set)));
  std::set<std::string> seen;
  for (const std::string &name : result.parameters()) {
    if (name.empty())
      return Error{"parameter " + std::to_string(seen.size()) + " of the " + type + " has no name"};
    if (!seen.insert(name).second)
      return Error{"the " + type + " has two parameters named '" + name + "'"};
  }
  return result;
}

isl_set *Set::toIsl() const {
  return set != nullptr ? isl_set_copy(set) : isl_set_empty(isl_space_params_alloc(context().raw(), 0));
}

Context Set::context() const { return owner ? *owner : Context::ofThisThread(); }

std::vector<std::string> Set::parameters() const { return namesIn(set, isl_dim_param, parameterCount()); }

std::string Set::tupleName() const {
  const char *name = isParameterSet() ? nullptr : isl_set_get_tuple_name(set);
  return name != nullptr ? name : "";
}

std::vector<std::string> Set::dimensionNames() const { return namesIn(set, isl_dim_set, dimensions()); }

std::size_t Set::parameterCount() const { return set != nullptr ? isl_set_dim(set, isl_dim_param) : 0; }
std::size_t Set::dimensions() const { return set != nullptr ? isl_set_dim(set, isl_dim_set) : 0; }
bool Set::isParameterSet() const { return set == nullptr || isl_set_is_params(set) == isl_bool_true; }
std::size_t Set::disjuncts() const { return set != nullptr ? isl_set_n_basic_set(set) : 0; }

std::size_t Set::constraints() const {
  std::size_t count = 0;
  const auto add = [](isl_basic_set *disjunct, void *total) {
    const Owned<isl_basic_set> owned(disjunct);
    *static_cast<std::size_t *>(total) += isl_basic_set_n_constraint(disjunct);
    return isl_stat_ok;
  };
  if (set != nullptr)
    isl_set_foreach_basic_set(set, add, &count);
  return count;
}

} // namespace polydom
