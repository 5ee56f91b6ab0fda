#include "queries/KeptAnalysis.h"

#include <numeric>

namespace polydom::queries {

using domains::ParameterList;

/// Budgets nest like calls, so none may stay open between questions. The workspace's budget ends here, each
/// Turn makes one in its place, and the destructor makes a last one for the workspace to end.
KeptAnalysis::KeptAnalysis(const Program &program, const DomainOptions &options, bool writes)
    : context(options.context.pinned()), region(options.region), made(program, options) {
  if (writes) {
    written = std::make_unique<domains::Construction::Output>(made);
    excluded = written->exclusions();
  }
  list = writes ? written->list : listParameters(made.analysis);
  result = made.space.table.addVariable();
  std::destroy_at(&made.space.budget);
}

KeptAnalysis::~KeptAnalysis() {
  std::construct_at(&made.space.budget, isOfThisThread() ? context : Context::ofThisThread());
  if (!isOfThisThread()) {
    // The table is about to give back a lease that it took on another thread. This one makes up for it.
    alignas(Int::Lease) std::array<std::byte, sizeof(Int::Lease)> place{};
    new (place.data()) Int::Lease();
  }
}

/// The analysis computes over the integers only what its branches test. A second evaluator does so for every
/// value, and leaves the domains alone. How a value is modelled depends only on the values that it is
/// computed from, so it makes no difference that the others are asked too.
domains::Evaluator &KeptAnalysis::evaluatorOf(ValueId value) {
  if (made.exact || made.analysis.scope().decidesControl(value))
    return made.analysis.evaluator();
  if (!allAsked) {
    domains::Settings settings{.region = region};
    settings.asked.resize(made.space.program.graph().values.size());
    std::iota(settings.asked.begin(), settings.asked.end(), 0);
    allAsked.emplace(made.space, settings);
  }
  return allAsked->values;
}

std::optional<Error> KeptAnalysis::whyUnavailable(ValueId value, BlockId block) {
  try {
    made.analysis.scope().requireAvailable(value, block);
    return std::nullopt;
  } catch (const Abandoned &abandoned) {
    return abandoned.error;
  }
}

ParameterList KeptAnalysis::parametersFor(std::initializer_list<const Union *> sets) const {
  const domains::Workspace &space = made.space;
  std::vector<Var> used;
  for (const Union *set : sets)
    for (const Disjunct &disjunct : *set)
      for (const Bound &bound : disjunct.bounds())
        space.table.collectFree(bound.form, used);
  const auto valueOf = [&](Var var) { return space.symbols.valueOf(var); };
  std::erase_if(used,
                [&](Var var) { return valueOf(var) == none || std::ranges::count(list.vars, var) > 0; });
  ParameterList all = list;
  if (used.empty())
    return all;
  std::ranges::sort(used, {}, valueOf);
  for (const Var var : used) {
    all.vars.push_back(var);
    all.names.push_back(space.program.value(valueOf(var)).name);
  }
  makeReadable(all.names);
  for (std::size_t index = list.vars.size(); index < all.vars.size(); ++index) {
    const ValueId id = valueOf(all.vars[index]);
    all.parameters.push_back({all.names[index], id, space.program.value(id).bits});
  }
  return all;
}

Result<Analyses::Slot> Analyses::takeFrom(Slot &slot) {
  if (Slot kept = std::move(slot); kept != nullptr && kept->isOfThisThread())
    return kept;
  DomainOptions chosen = options;
  chosen.exact = options.exact || &slot == &machine;
  return orError([&] { return std::make_unique<KeptAnalysis>(program, chosen, &slot == &usual); });
}

} // namespace polydom::queries
