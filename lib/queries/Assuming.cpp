#include "polydom/domains/Assuming.h"

#include "domains/Parameters.h"
#include "polydom/simplify/Simplify.h"
#include "queries/WithinBudget.h"

#include <algorithm>
#include <array>

namespace polydom {
namespace {

enum class Taken : std::uint8_t { ExactOnly, UpperBoundsToo };

Set valuesFor(const Domains &domains, Reason reason, Taken taken, const Context &context) {
  Set all = orAbandon(Set::parse("{ : false }", context));
  for (const Exclusion &exclusion : domains.excluded)
    if (exclusion.reason == reason && (exclusion.exact || taken == Taken::UpperBoundsToo))
      all = orAbandon(all.unite(exclusion.set));
  return simplify(all);
}

Set without(const Set &set, const Set &hole) { return simplify(orAbandon(set.subtract(hole))); }

/// Sets of the two speak of the same values if no name has two meanings.
bool agreeOnNames(const Domains &a, const Domains &b) {
  return std::ranges::all_of(a.parameters, [&](const Parameter &parameter) {
    const auto other = std::ranges::find(b.parameters, parameter.name, &Parameter::name);
    return other == b.parameters.end() || other->value == parameter.value;
  });
}

} // namespace

/// An exclusion proves undefined behaviour only where it is the only reason. Where reasons overlap, as in a
/// loop that is endless over the integers and overflows on the machine, exact arithmetic tells which is real.
Result<Assuming> Assuming::of(const Program &program, const Domains &domains, const DomainOptions &options) {
  const Context &context = options.context;
  return withinBudget(context, [&] {
    const auto upper = [&](const Domains &from, Reason reason) {
      return valuesFor(from, reason, Taken::UpperBoundsToo, context);
    };
    std::optional<Domains> exact;
    if (!options.exact && std::ranges::any_of(domains.excluded, [&](const Exclusion &exclusion) {
          return exclusion.reason != domains.excluded.front().reason;
        })) {
      DomainOptions wrapping = options;
      wrapping.exact = true;
      if (Domains built = orAbandon(buildDomains(program, wrapping)); agreeOnNames(built, domains))
        exact = std::move(built);
    }
    const Domains &machine = exact ? *exact : domains;
    Assuming result;
    result.types = polydom::domains::typeRanges(domains.parameters, context);
    result.mayBeUndefined = upper(machine, Reason::Undefined);
    result.mayNeverEnd = upper(machine, Reason::Infinite);
    result.undefined =
        without(without(valuesFor(machine, Reason::Undefined, Taken::ExactOnly, context), result.mayNeverEnd),
                upper(machine, Reason::Wraps));
    result.infinite = valuesFor(domains, Reason::Infinite, Taken::ExactOnly, context);
    result.wraps = valuesFor(domains, Reason::Wraps, Taken::ExactOnly, context);
    return result;
  });
}

Set Assuming::excusedBy(const Assumptions &assumptions) const {
  Set all = orAbandon(types.subtract(types));
  if (assumptions.nsw)
    all = orAbandon(all.unite(undefined));
  if (assumptions.finite)
    all = orAbandon(all.unite(infinite));
  if (assumptions.nowrap) {
    const Set defined = assumptions.nsw ? wraps : without(wraps, mayBeUndefined);
    all = orAbandon(all.unite(assumptions.finite ? defined : without(defined, mayNeverEnd)));
  }
  return polydom::simplify(all, types);
}

Result<Set> Assuming::excused(const Assumptions &assumptions) const {
  return withinBudget(types.context(), [&] { return excusedBy(assumptions); });
}

Result<Simplified> Assuming::simplify(const Set &set, const Assumptions &allowed) const {
  return withinBudget(types.context(), [&] {
    const auto size = [](const Set &of) { return std::pair(of.constraints(), of.disjuncts()); };
    constexpr std::array<Assumptions, 7> choices{{{true, false, false},
                                                  {false, true, false},
                                                  {false, false, true},
                                                  {true, true, false},
                                                  {true, false, true},
                                                  {false, true, true},
                                                  {true, true, true}}};
    Simplified best{polydom::simplify(set, types), {}};
    for (const Assumptions &choice : choices) {
      if (best.set.constraints() == 0 || choice.nsw > allowed.nsw || choice.finite > allowed.finite ||
          choice.nowrap > allowed.nowrap)
        continue;
      if (Set smaller = polydom::simplify(set, without(types, excusedBy(choice)));
          size(smaller) < size(best.set))
        best = {std::move(smaller), choice};
    }
    return best;
  });
}

} // namespace polydom
