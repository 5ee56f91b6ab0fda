#include "polydom/verify/Partition.h"

#include "presburger/Algebra.h"
#include "presburger/ReadByName.h"
#include "presburger/project/Eliminate.h"
#include "presburger/solve/Decide.h"
#include "verify/PointText.h"

#include <algorithm>
#include <ostream>
#include <utility>

namespace polydom {
namespace {

using namespace presburger;
using Kind = TilingFault::Kind;

/// The sets of one check, over shared variables.
class Tiler {
public:
  Tiler(const Set &domain, const std::optional<Set> &given) : budget(domain.context()), table(budget) {
    for (std::size_t k = 0; k < domain.dimensions(); ++k)
      coordinates.push_back(table.addVariable());
    if (given && given->dimensions() != 0)
      throw Abandoned{{"the known values must be a set of parameter values, without dimensions"}};
    known = given ? read(*given) : Union(1);
    whole = intersect(table, read(domain), known);
  }

  /// The parameter called `index` becomes the variable `as`.
  Union readPart(const Set &part, const std::string &what, const std::string *index = nullptr, Var as = 0) {
    if (part.dimensions() != coordinates.size())
      throw Abandoned{{what + " has " + std::to_string(part.dimensions()) +
                       " dimensions, and the domain has " + std::to_string(coordinates.size())}};
    return intersect(table, read(part, index, as), known);
  }

  /// The smallest point of the set. The values of `indices` become the fault's parts.
  std::optional<TilingFault> smallest(Kind kind, const Union &set, std::span<const Var> indices = {}) {
    std::vector<Var> vars;
    for (const auto &[name, var] : parameters)
      vars.push_back(var);
    vars.insert(vars.end(), coordinates.begin(), coordinates.end());
    const std::optional<std::vector<Int>> values = smallestPoint(table, set, vars);
    if (!values)
      return std::nullopt;
    TilingFault fault{.kind = kind};
    auto value = values->begin();
    for (const auto &[name, var] : parameters)
      fault.parameters[name] = (value++)->toInteger();
    for (; value != values->end(); ++value)
      fault.point.push_back(value->toInteger());
    at = {Disjunct()};
    for (std::size_t k = 0; k < vars.size(); ++k)
      at[0].set(table.variable(vars[k]).form, {(*values)[k], (*values)[k]});
    if (!indices.empty()) {
      const std::vector<Int> found = smallestPoint(table, intersect(table, set, at), indices).value();
      for (const Int index : found)
        fault.parts.push_back(index.toInteger());
    }
    return fault;
  }

  Budget budget;
  Table table;
  std::map<std::string, Var> parameters;
  Union whole;
  Union at; ///< The point of the last fault.

private:
  Union read(const Set &set, const std::string *index = nullptr, Var as = 0) {
    const auto valueOf = [&](const std::string &name) {
      const bool isIndex = index != nullptr && name == *index;
      if (!isIndex && !parameters.contains(name))
        parameters[name] = table.addVariable();
      return table.variable(isIndex ? as : parameters[name]);
    };
    return readByName(table, set, valueOf, firstVariables(table, coordinates, set.dimensions()));
  }

  std::vector<Var> coordinates;
  Union known;
};

std::optional<TilingFault> faultOfList(Tiler &tiler, std::span<const Set> sets) {
  Table &table = tiler.table;
  std::vector<Union> parts;
  Union covered, doubled;
  for (const Set &set : sets) {
    const Union &part = parts.emplace_back(tiler.readPart(set, "part " + std::to_string(parts.size())));
    std::ranges::move(intersect(table, part, covered), std::back_inserter(doubled));
    covered.insert(covered.end(), part.begin(), part.end());
  }
  std::optional<TilingFault> fault = tiler.smallest(Kind::Missed, subtract(table, tiler.whole, covered));
  if (!fault)
    fault = tiler.smallest(Kind::Doubled, doubled);
  if (!fault)
    fault = tiler.smallest(Kind::Outside, subtract(table, covered, tiler.whole));
  for (std::size_t k = 0; fault && k < parts.size() && fault->parts.size() < 2; ++k)
    if (!isEmpty(table, intersect(table, parts[k], tiler.at)))
      fault->parts.emplace_back(k);
  return fault;
}

std::optional<TilingFault> faultOfFamily(Tiler &tiler, const Set &set, const std::string &index) {
  Table &table = tiler.table;
  if (std::ranges::count(set.parameters(), index) == 0 || tiler.parameters.contains(index))
    throw Abandoned{{"the index '" + index + "' must be a parameter of the part, and of no other set"}};
  const std::array<Var, 2> indices{table.addVariable(), table.addVariable()};
  const std::span first = std::span(indices).first(1);
  const Union part = tiler.readPart(set, "the part", &index, indices[0]);
  if (auto missed = tiler.smallest(Kind::Missed, subtract(table, tiler.whole, eliminate(table, part, first))))
    return missed;
  Union ordered(1);
  ordered[0].set(table.add(table.variable(indices[1]), table.variable(indices[0]), -1).form, {.lo = 1});
  const Union later = intersect(table, tiler.readPart(set, "the part", &index, indices[1]), ordered);
  if (auto doubled = tiler.smallest(Kind::Doubled, intersect(table, part, later), indices))
    return doubled;
  return tiler.smallest(Kind::Outside, subtract(table, part, tiler.whole), first);
}

template <class Find>
Result<Tiling> check(const Set &domain, const std::optional<Set> &known, const Find &find) {
  try {
    Tiler tiler(domain, known);
    std::optional<TilingFault> fault = find(tiler);
    return Tiling{fault ? Verdict::Refuted : Verdict::Proved, std::move(fault), ""};
  } catch (const Abandoned &abandoned) {
    if (abandoned.error.kind == Error::Kind::Invalid)
      return abandoned.error;
    return Tiling{.reason = abandoned.error.message};
  }
}

} // namespace

Result<Tiling> checkPartition(const Set &domain, std::span<const Set> parts,
                              const std::optional<Set> &known) {
  return check(domain, known, [&](Tiler &tiler) { return faultOfList(tiler, parts); });
}

Result<Tiling> checkPartition(const Set &domain, const Set &part, const std::string &index,
                              const std::optional<Set> &known) {
  return check(domain, known, [&](Tiler &tiler) { return faultOfFamily(tiler, part, index); });
}

std::ostream &operator<<(std::ostream &out, const Tiling &tiling) {
  out << nameOf(tiling.verdict);
  if (!tiling.fault)
    return tiling.reason.empty() ? out : out << ": " << tiling.reason;
  const auto &[kind, parameters, point, parts] = *tiling.fault;
  out << ": " << tupleText(point);
  if (kind == Kind::Missed)
    out << " is missed";
  else if (kind == Kind::Doubled)
    out << " is in parts " << parts[0] << " and " << parts[1];
  else
    out << " is in part " << parts[0] << " and not in the domain";
  return out << valuesText(", with ", parameters);
}

} // namespace polydom
