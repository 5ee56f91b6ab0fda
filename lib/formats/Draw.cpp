/// What each picture shows.
#include "polydom/formats/Draw.h"

#include "formats/DrawPlane.h"

#include <algorithm>

namespace polydom {
namespace {

using rows::Union;

constexpr int usualParameterValue = 8;

template <class Make> Result<std::string> svgOrError(const Make &make) {
  try {
    return svgOf(make());
  } catch (const Abandoned &abandoned) {
    return abandoned.error;
  }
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
  chart.captions.insert(chart.captions.begin(), (entry.exact ? "" : "at most ") + shortText(entry.domain));
  chart.legend = {{Mark::Unspoken, "excluded: the domain promises nothing"}};
  return chart;
}

/// The parameter values at which the true domain says nothing, with the claim's names for the parameters.
Union withoutTruth(Plane &plane, const Claim &claim, const Context &context) {
  const Domains domains =
      orAbandon(buildDomains(claim.program, {.region = claim.region, .exact = true, .context = context}));
  std::vector<std::string> names;
  for (const Parameter &parameter : domains.parameters) {
    const auto named = std::ranges::find(claim.parameters, parameter.value, &Parameter::value);
    names.push_back(named != claim.parameters.end() ? named->name : parameter.name);
  }
  makeReadable(names);
  Union all;
  for (const Exclusion &exclusion : domains.excluded)
    if (exclusion.exact)
      all = joined(std::move(all), plane.read(orAbandon(exclusion.set.renameParameters(names))));
  return all;
}

Chart refutationChart(const Claim &claim, const Verification &result, const View &view) {
  if (result.verdict != Verdict::Refuted || !result.witness)
    throw Abandoned{{"the claim is not refuted, so there is no witness to draw", Error::Kind::Unsupported}};
  const Witness &witness = *result.witness;
  const auto stated = std::ranges::find(claim.blocks, witness.block, &BlockDomain::block);
  if (stated == claim.blocks.end() || !result.actual ||
      (witness.kind != Witness::Kind::Missing && witness.kind != Witness::Kind::Extra))
    throw Abandoned{
        {"the refutation (" + std::string(nameOf(witness.kind)) + ") has no claimed and true domain to draw",
         Error::Kind::Unsupported}};

  std::vector<Parameter> typed = claim.parameters;
  ParameterValues point;
  for (const Binding &binding : joined(result.values, witness.parameters)) {
    point.emplace(binding.name, binding.number);
    if (binding.value != none)
      typed.push_back({binding.name, binding.value, claim.program.value(binding.value).bits});
  }
  const Context context = stated->domain.context();
  Plane plane(context, typed);
  Union claimed = plane.read(stated->domain), runs = plane.read(*result.actual);
  Union silent = withoutTruth(plane, claim, context);
  for (const Set &set : claim.excluded)
    silent = joined(std::move(silent), plane.read(set));
  Union spoken = claim.context ? plane.read(*claim.context) : Union(1);
  for (std::size_t k = 0; k < witness.iteration.size(); ++k)
    point.emplace(plane.counter(k), witness.iteration[k]);

  const std::vector<std::string> parameters = plane.parametersIn({&claimed, &runs});
  const std::vector<std::string> counters = innermostCounters(plane, witness.iteration.size());
  plane.look(view, joined(counters, parameters), point);
  claimed = plane.flatten(std::move(claimed));
  runs = plane.flatten(std::move(runs));
  spoken = plane.flatten(std::move(spoken), std::move(silent));
  Chart chart = plane.chart({}, joined(claimed, runs), [&](const Plane::Holds &holds) {
    if (!holds(spoken))
      return Mark::Unspoken;
    if (holds(runs))
      return holds(claimed) ? Mark::Inside : Mark::Missing;
    return holds(claimed) ? Mark::Extra : Mark::Nothing;
  });
  chart.captions.insert(chart.captions.begin(),
                        {"claimed " + shortText(stated->domain), "runs    " + shortText(*result.actual)});
  chart.legend = {
      {Mark::Inside, "claimed, and runs"},
      {Mark::Missing, "runs, but is not claimed"},
      {Mark::Extra, stated->exact ? "claimed, but never runs" : "within the claimed bound, and never runs"},
      {Mark::Unspoken, "excluded, undefined or endless"}};
  std::vector<std::pair<std::string, Integer>> shown;
  for (const std::string &name : joined(parameters, {counters.rbegin(), counters.rend()}))
    if (point.contains(name))
      shown.emplace_back(name, point[name]);
  chart.witness = plane.cellOf(chart, point);
  chart.witnessLabel = "the witness" + std::string(shown.empty() ? "" : ": ") + listOf(shown);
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
      chart.witnessLabel = "the witness: " + listOf(shown);
    }
    return chart;
  });
}

} // namespace polydom
