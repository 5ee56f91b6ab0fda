#include "sets/Isl.h"

#include <ostream>

namespace polydom {

std::string Set::str() const {
  const Owned<isl_set> raw(toIsl());
  const std::unique_ptr<char, decltype(&std::free)> text(isl_set_to_str(raw.get()), std::free);
  return text ? text.get() : "";
}

std::ostream &operator<<(std::ostream &out, const Set &set) { return out << set.str(); }

Result<Set> Set::in(const Context &target) const {
  if (set != nullptr && context().raw() == target.raw())
    return adopt(toIsl(), target);
  const Result<Set> copy = parse(str(), target);
  return copy ? copy->renameParameters(parameters()) : copy;
}

} // namespace polydom
