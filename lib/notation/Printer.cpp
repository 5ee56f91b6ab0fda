/// Prints sets in isl's notation.
#include "notation/Conditions.h"
#include "notation/Names.h"
#include "sets/Tuple.h"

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

/// The parameters and then the dimensions. The name made up for a dimension gives way to the given ones.
std::vector<std::string> variablesOf(const Set &set) {
  std::vector<std::string> names = set.parameters();
  const std::vector<std::string> given = set.dimensionNames();
  for (std::size_t k = 0; k < given.size(); ++k) {
    names.push_back(given[k].empty() ? 'i' + std::to_string(k) : given[k]);
    if (given[k].empty() && std::ranges::find(given, names.back()) != given.end())
      names.back() += '_';
  }
  makeReadable(names);
  return names;
}

void appendTuple(std::string &out, const Tuple &tuple, std::span<const std::string> names) {
  out.append(readableTupleName(tuple.name)).append("[");
  if (tuple.nested.empty()) {
    appendAll(out, names, ", ", std::identity());
  } else {
    appendTuple(out, tuple.nested[0], names.first(tuple.nested[0].dimensions));
    out += " -> ";
    appendTuple(out, tuple.nested[1], names.last(tuple.nested[1].dimensions));
  }
  out += ']';
}

} // namespace

std::string Set::str() const {
  std::vector<std::string> names = variablesOf(*this);
  const std::size_t firstDimension = parameterCount(), firstLocal = names.size();

  std::vector<Conjunction> parts;
  DisjunctReader reader(*this);
  for (std::size_t index = 0; index < reader.size(); ++index) {
    const Matrix &disjunct = reader.read(index);
    if (names.size() < firstLocal + disjunct.locals) {
      while (names.size() < firstLocal + disjunct.locals)
        names.push_back('e' + std::to_string(names.size() - firstLocal));
      makeReadable(names);
    }
    if (std::optional<Conjunction> part = conditionsOf(disjunct, names, 1 + firstLocal))
      parts.push_back(std::move(*part));
  }
  std::sort(parts.begin(), parts.end());
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());

  std::string out;
  if (firstDimension > 0) {
    out += '[';
    appendAll(out, std::span(names).first(firstDimension), ", ", std::identity());
    out += "] -> ";
  }
  out += '{';
  if (!isParameterSet()) {
    out += ' ';
    appendTuple(out, tupleOf(*this), std::span(names).subspan(firstDimension, dimensions()));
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

} // namespace polydom
