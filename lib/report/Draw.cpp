/// What each picture shows.
#include "polydom/formats/Draw.h"

#include "domains/symbolic/Symbols.h"
#include "report/DrawPlane.h"
#include "verify/PointText.h"

#include <algorithm>

namespace polydom {
namespace {

constexpr int usualParameterValue = 8;

template <class Make> Result<std::string> svgOrError(const Make &make) {
  return orError([&] { return svgOf(make()); });
}

template <class T> std::vector<T> joined(std::vector<T> a, const std::vector<T> &b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

/// The innermost counter runs across, and the one around it upwards.
std::vector<std::string> innermostCounters(const Plane &plane, std::size_t dimensions) {
  std::vector<std::string> names;
  for (std::size_t k = dimensions; k-- > 0;)
    names.push_back(plane.counter(k));
  return names;
}

Chart domainChart(const Domains &domains, const BlockDomain &entry, const View &view) {
  Plane plane(entry.domain.context(), domains.parameters);
  const bool inVariables = !domains.variables.empty();
  if (inVariables)
    plane.nameDimensions(entry.domain.dimensionNames());
  Union points = plane.read(entry.domain), excluded;
  for (const Exclusion &exclusion : domains.excluded)
    if (exclusion.exact)
      excluded = joined(std::move(excluded), plane.read(exclusion.set));
  ParameterValues defaults;
  for (const std::string &name : plane.parametersIn({&points}))
    defaults.emplace(name, usualParameterValue);
  std::vector<std::string> candidates = innermostCounters(plane, entry.domain.dimensions());
  if (candidates.size() > 2)
    std::erase_if(candidates, [&](const std::string &name) { return view.at.contains(name); });
  plane.look(view, candidates, defaults);
  points = plane.flatten(std::move(points));
  const Union promised = plane.flatten(Union(1), excluded);
  Chart chart = plane.chart(points, points, [&](const Plane::Holds &holds) {
    if (!holds(promised))
      return Mark::Unspoken;
    return holds(points) ? Mark::Inside : Mark::Nothing;
  });
  chart.captions.insert(chart.captions.begin(),
                        (entry.exact ? "" : "at most ") + shortText(entry.domain, inVariables));
  chart.legend = {{Mark::Unspoken, "excluded: the domain promises nothing"}};
  return chart;
}

/// The exact domains of a region, in the claim's names for the parameters.
class Truth {
public:
  Truth(const Claim &claim, const Region &region, const Context &context)
      : domains(orAbandon(buildDomains(
            claim.program,
            {.region = region, .exact = true, .context = context, .variables = claim.variables}))) {
    for (const Parameter &parameter : domains.parameters) {
      const auto named = std::ranges::find(claim.parameters, parameter.value, &Parameter::value);
      names.push_back(named != claim.parameters.end() ? named->name : parameter.name);
    }
    makeReadable(names);
  }

  bool isExact(BlockId block) const { return domains.find(block)->exact; }
  Set domain(BlockId block) const { return orAbandon(domains.find(block)->domain.renameParameters(names)); }
  bool hasParameter(const std::string &name) const { return std::ranges::count(names, name) > 0; }

  Union excluded(Plane &plane, bool onlyUndefined) const {
    Union all;
    for (const Exclusion &exclusion : domains.excluded)
      if (exclusion.exact && (!onlyUndefined || exclusion.reason == Reason::Undefined))
        all = joined(std::move(all), plane.read(orAbandon(exclusion.set.renameParameters(names))));
    return all;
  }

private:
  Domains domains;
  std::vector<std::string> names;
};

/// The parameter values outside the claim: those that it excludes or that never reach its region, and those
/// whose execution is undefined or endless.
Union unspoken(Plane &plane, const Claim &claim, const Truth &truth, const Context &context) {
  Union all = truth.excluded(plane, false);
  std::vector<Set> sets = claim.excluded;
  if (claim.context)
    sets.push_back(orAbandon(claim.context->complement()));
  if (claim.region != Region{}) {
    const Truth whole(claim, {}, context);
    all = joined(std::move(all), whole.excluded(plane, true));
    sets.push_back(orAbandon(orAbandon(whole.domain(claim.region.entry).parameterValues()).complement()));
  }
  for (const Set &set : sets)
    all = joined(std::move(all), plane.read(set));
  return all;
}

Chart refutationChart(const Claim &claim, const Verification &result, const View &view) {
  if (result.verdict != Verdict::Refuted || !result.witness)
    throw Abandoned{{"the claim is not refuted, so there is no witness to draw", Error::Kind::Unsupported}};
  const Witness &witness = *result.witness;
  const auto stated = std::ranges::find(claim.blocks, witness.block, &BlockDomain::block);
  const Error noDomains{"the refutation (" + std::string(nameOf(witness.kind)) +
                            ") has no claimed and true domain to draw",
                        Error::Kind::Unsupported};
  if (stated == claim.blocks.end() ||
      (witness.kind != Witness::Kind::Missing && witness.kind != Witness::Kind::Extra))
    throw Abandoned{noDomains};

  std::vector<Parameter> typed;
  ParameterValues point;
  for (const Binding &binding : joined(result.values, witness.parameters)) {
    Integer number = binding.number;
    if (binding.value != none) {
      const Value &value = claim.program.value(binding.value);
      const bool isUnsigned = claim.variables && domains::readsUnsigned(value);
      typed.push_back({binding.name, binding.value, value.bits, isUnsigned});
      if (isUnsigned && number < 0)
        number += Integer(1) << value.bits;
    }
    point.emplace(binding.name, number);
  }
  const Context context = stated->domain.context();
  Plane plane(context, typed);
  const Truth truth(claim, claim.region, context);
  Set actual = truth.domain(witness.block);
  Union claimed = plane.read(stated->domain), runs = plane.read(actual);
  // Parameters can be axes only if both sets speak of the same ones. Otherwise the picture stays at the
  // witness.
  const bool comparable =
      truth.isExact(witness.block) &&
      std::ranges::all_of(plane.parametersIn({&claimed, &runs}), [&](const std::string &name) {
        return truth.hasParameter(name) && point.contains(name);
      });
  if (!comparable && !result.actual)
    throw Abandoned{noDomains};
  if (!comparable)
    runs = plane.read(actual = *result.actual);
  Union silent = unspoken(plane, claim, truth, context);
  for (std::size_t k = 0; k < witness.iteration.size(); ++k)
    point.emplace(plane.counter(k), witness.iteration[k]);

  const std::vector<std::string> parameters = plane.parametersIn({&claimed, &runs});
  const std::vector<std::string> counters = innermostCounters(plane, witness.iteration.size());
  for (const std::string &name : parameters)
    if (!comparable && (name == view.x || name == view.y || view.at.contains(name) || !point.contains(name)))
      throw Abandoned{{"the true domain is known only at the witness's value of '" + name + "'",
                       Error::Kind::Unsupported}};
  std::vector<std::string> candidates = counters;
  if (comparable)
    candidates.insert(candidates.begin() + (counters.empty() ? 0 : 1), parameters.begin(), parameters.end());
  plane.look(view, candidates, point);
  claimed = plane.flatten(std::move(claimed));
  runs = plane.flatten(std::move(runs));
  const Union spoken = plane.flatten(Union(1), std::move(silent));
  Chart chart = plane.chart({}, joined(claimed, runs), [&](const Plane::Holds &holds) {
    if (!holds(spoken))
      return Mark::Unspoken;
    if (holds(runs))
      return holds(claimed) ? Mark::Inside : Mark::Missing;
    return holds(claimed) ? Mark::Extra : Mark::Nothing;
  });
  chart.captions.insert(chart.captions.begin(),
                        {"claimed " + shortText(stated->domain), "runs    " + shortText(actual)});
  chart.legend = {
      {Mark::Inside, "claimed, and runs"},
      {Mark::Missing, "runs, but is not claimed"},
      {Mark::Extra, stated->exact ? "claimed, but never runs" : "within the claimed bound, and never runs"},
      {Mark::Unspoken, "outside the claim"}};
  std::vector<std::pair<std::string, Integer>> shown;
  for (const std::string &name : joined(parameters, {counters.rbegin(), counters.rend()}))
    if (point.contains(name))
      shown.emplace_back(name, point[name]);
  chart.witness = plane.cellOf(chart, point);
  chart.witnessLabel = "the witness" + valuesText(": ", shown);
  return chart;
}

} // namespace

Result<std::string> drawSet(const Set &set, const View &view) {
  return svgOrError([&] { return domainChart({}, {.domain = set}, view); });
}

Result<std::string> drawDomain(const Domains &domains, BlockId block, const View &view) {
  const BlockDomain *entry = domains.find(block);
  if (entry == nullptr)
    return Error{"block " + std::to_string(block) + " is outside the region of the domains"};
  return svgOrError([&] { return domainChart(domains, *entry, view); });
}

Result<std::string> drawRefutation(const Claim &claim, const Verification &result, const View &view) {
  return svgOrError([&] { return refutationChart(claim, result, view); });
}

Result<std::string> drawGap(const LoopCheck &loop, std::span<const Parameter> parameters, const View &view) {
  return svgOrError([&] {
    Plane plane(loop.gap.context(), parameters);
    Union gap = plane.read(loop.gap), reached = plane.read(loop.projected);
    plane.look(view, joined(plane.parametersIn({&gap, &reached}), loop.gap.parameters()), {});
    gap = plane.flatten(std::move(gap));
    reached = plane.flatten(std::move(reached));
    Chart chart = plane.chart(gap, joined(gap, reached), [&](const Plane::Holds &holds) {
      if (holds(gap))
        return Mark::Missing;
      return holds(reached) ? Mark::Inside : Mark::Nothing;
    });
    chart.captions.insert(chart.captions.begin(),
                          (loop.exact ? "gap " : "gap, at most ") + shortText(loop.gap));
    chart.legend = {{Mark::Inside, "the block after the loop is reached"},
                    {Mark::Missing, loop.exact ? "the gap: the loop is entered, and never left"
                                               : "the gap: the loop may never be left"}};
    if (loop.witness) {
      ParameterValues point;
      std::vector<std::pair<std::string, Integer>> shown;
      for (const Binding &binding : loop.witness->parameters)
        if (const auto known = std::ranges::find(parameters, binding.value, &Parameter::value);
            known != parameters.end())
          point.insert(shown.emplace_back(known->name, binding.number));
      chart.witness = plane.cellOf(chart, point);
      chart.witnessLabel = "the witness" + valuesText(": ", shown);
    }
    return chart;
  });
}

} // namespace polydom
