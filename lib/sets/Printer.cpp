/// Prints sets in isl's notation.
#include "sets/Conditions.h"

#include <algorithm>
#include <functional>
#include <ostream>

namespace polydom {
namespace {

template <class Range, class Text>
void appendAll(std::string &out, const Range &items, std::string_view separator, const Text &textOf) {
  for (bool first = true; const auto &item : items)
    out.append(std::exchange(first, false) ? "" : separator).append(std::invoke(textOf, item));
}

/// Adds `prefix`0, `prefix`1... until there are `total` names, where `first` is the place of number 0.
void extendNames(std::vector<std::string> &names, char prefix, std::size_t first, std::size_t total) {
  while (names.size() < total)
    names.push_back(prefix + std::to_string(names.size() - first));
}

} // namespace

std::string Set::str() const {
  std::vector<std::string> names = parameters();
  const std::size_t firstDimension = names.size(), firstLocal = firstDimension + dimensions();
  extendNames(names, 'i', firstDimension, firstLocal);
  makeReadable(names);

  std::vector<Conjunction> parts;
  DisjunctReader reader(*this);
  for (std::size_t index = 0; index < reader.size(); ++index) {
    const Disjunct &disjunct = reader.read(index);
    if (names.size() < firstLocal + disjunct.locals) {
      extendNames(names, 'e', firstLocal, firstLocal + disjunct.locals);
      makeReadable(names);
    }
    if (std::optional<Conjunction> part = conditionsOf(disjunct, names, 1 + firstLocal))
      parts.push_back(std::move(*part));
  }
  std::sort(parts.begin(), parts.end());
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());

  std::string out;
  const auto appendNames = [&](std::size_t first, std::size_t count) {
    appendAll(out, std::span(names).subspan(first, count), ", ", std::identity());
  };
  if (firstDimension > 0) {
    out += '[';
    appendNames(0, firstDimension);
    out += "] -> ";
  }
  out += '{';
  if (!isParameterSet()) {
    out += " [";
    appendNames(firstDimension, dimensions());
    out += ']';
  }
  if (parts.empty())
    return out + " : false }";
  if (parts.front().conditions.empty())
    return out + (isParameterSet() ? " : true }" : " }");
  for (const Conjunction &part : parts) {
    out += &part == parts.data() ? " : " : " or ";
    const bool enclosed = parts.size() > 1 && (part.conditions.size() > 1 || !part.locals.empty());
    out += enclosed ? "(" : "";
    if (!part.locals.empty()) {
      out += "exists (";
      appendAll(out, part.locals, ", ", std::identity());
      out += " : ";
    }
    appendAll(out, part.conditions, " and ", &Condition::text);
    out.append(!part.locals.empty() ? ")" : "").append(enclosed ? ")" : "");
  }
  return out + " }";
}

std::ostream &operator<<(std::ostream &out, const Set &set) { return out << set.str(); }

Result<Set> Set::in(const Context &target) const {
  if (set != nullptr && context().raw() == target.raw())
    return adopt(toIsl(), target);
  const Result<Set> copy = parse(str(), target);
  return copy ? copy->renameParameters(parameters()) : copy;
}

} // namespace polydom
