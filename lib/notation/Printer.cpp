/// Prints sets, relations and their unions in isl's notation.
#include "notation/Conditions.h"
#include "notation/Names.h"
#include "polydom/sets/UnionRelation.h"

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

/// The parameters and then the dimensions. The name made up for a dimension gives way to the given ones,
/// and no dimension changes the name of a parameter, which the sets of a union share.
std::vector<std::string> variablesOf(const Set &set) {
  std::vector<std::string> names = set.parameters();
  makeReadable(names);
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

/// Sorted, and without repeats. `names` gains those of the local variables.
std::vector<PrintedDisjunct> printedDisjuncts(const Set &set, std::vector<std::string> &names) {
  const std::size_t firstLocal = names.size();
  std::vector<PrintedDisjunct> parts;
  DisjunctReader reader(set);
  for (std::size_t index = 0; index < reader.size(); ++index) {
    const Matrix &disjunct = reader.read(index);
    if (names.size() < firstLocal + disjunct.locals) {
      while (names.size() < firstLocal + disjunct.locals)
        names.push_back('e' + std::to_string(names.size() - firstLocal));
      makeReadable(names);
    }
    if (std::optional<PrintedDisjunct> part = conditionsOf(disjunct, names, 1 + firstLocal))
      parts.push_back(std::move(*part));
  }
  std::sort(parts.begin(), parts.end());
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
  return parts;
}

/// Writes `[i] -> [i1] : i1 = i + 1` as `[i] -> [i + 1]`. That keeps the meaning if the name occurs nowhere
/// else. The value can stand in the tuple, since a condition's subject is its last variable.
void writeValueForName(std::string &name, std::vector<Condition> &conditions) {
  const std::string start = name + " = ";
  const auto mentions = [&](const Condition &condition) { return condition.text.find(name) != name.npos; };
  const auto found = std::ranges::find_if(conditions, mentions);
  if (found == conditions.end() || !found->text.starts_with(start) || found->text.rfind(name) != 0 ||
      std::any_of(found + 1, conditions.end(), mentions))
    return;
  name = found->text.substr(start.size());
  conditions.erase(found);
}

void appendConditions(std::string &out, std::span<const PrintedDisjunct> parts) {
  if (parts.empty())
    out += " : false";
  if (parts.empty() || parts.front().conditions.empty())
    return;
  for (const PrintedDisjunct &part : parts) {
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
}

/// What stands between the braces, after a blank.
std::string bodyOfSet(const Set &set) {
  std::vector<std::string> names = variablesOf(set);
  const std::vector<PrintedDisjunct> parts = printedDisjuncts(set, names);
  std::string out;
  if (!set.isParameterSet())
    appendTuple(out += ' ', tupleOf(set), std::span(names).subspan(set.parameterCount(), set.dimensions()));
  else if (!parts.empty() && parts.front().conditions.empty())
    return " : true";
  appendConditions(out, parts);
  return out;
}

/// Likewise for a wrapped relation. An output that has no name of its own is written as its value.
std::string bodyOfRelation(const Set &pairs) {
  std::vector<std::string> names = variablesOf(pairs);
  std::vector<PrintedDisjunct> parts = printedDisjuncts(pairs, names);
  const std::span dimensions = std::span(names).subspan(pairs.parameterCount(), pairs.dimensions());
  const std::vector<std::string> given = pairs.dimensionNames();
  const std::vector<Tuple> sides = tupleOf(pairs).nested;
  if (parts.size() == 1 && parts[0].locals.empty())
    for (std::size_t k = sides[0].dimensions; k < dimensions.size(); ++k)
      if (dimensions[k] != given[k])
        writeValueForName(dimensions[k], parts[0].conditions);
  std::string out;
  appendTuple(out += ' ', sides[0], dimensions.first(sides[0].dimensions));
  appendTuple(out += " -> ", sides[1], dimensions.last(sides[1].dimensions));
  appendConditions(out, parts);
  return out;
}

/// The sets all have these parameters.
std::string print(std::vector<std::string> parameters, std::span<const Set> sets,
                  std::string (*bodyOf)(const Set &)) {
  std::string out;
  if (!parameters.empty()) {
    makeReadable(parameters);
    appendAll(out += '[', parameters, ", ", std::identity());
    out += "] -> ";
  }
  appendAll(out += '{', sets, ";", bodyOf);
  return out + " }";
}

} // namespace

std::string Set::str() const { return print(parameters(), {this, 1}, bodyOfSet); }
std::string Relation::str() const { return print(parameters(), {&pairs, 1}, bodyOfRelation); }
std::string UnionSet::str() const { return print(parameters(), sets(), bodyOfSet); }
std::string UnionRelation::str() const { return print(parameters(), pairs.sets(), bodyOfRelation); }

std::ostream &operator<<(std::ostream &out, const Set &set) { return out << set.str(); }
std::ostream &operator<<(std::ostream &out, const Relation &relation) { return out << relation.str(); }
std::ostream &operator<<(std::ostream &out, const UnionSet &set) { return out << set.str(); }
std::ostream &operator<<(std::ostream &out, const UnionRelation &relation) { return out << relation.str(); }

} // namespace polydom
