#include "polydom/domains/Values.h"

#include "presburger/Algebra.h"
#include "queries/KeptAnalysis.h"
#include "queries/WithinBudget.h"

namespace polydom {

using domains::Analysis;
using domains::Formula;
using queries::KeptAnalysis;

namespace {

Union tidied(Table &table, const domains::SharedUnion &disjuncts) {
  Union set = domains::Domain{disjuncts}.instances();
  if (set.size() > 1)
    coalesce(table, set, presburger::Effort::Full);
  return set;
}

/// The points [instance, result] at which `difference`, the value minus the result, is zero. Nothing if that
/// is not known everywhere.
std::optional<Union> graphOf(Analysis &analysis, BlockId block, const domains::Piecewise &difference) {
  domains::Workspace &space = analysis.workspace();
  const domains::Domain &domain = analysis.domain(block);
  bool plain = difference.tree == nullptr;
  space.symbols.forEachCounter(difference.leaf.form,
                               [&](LoopId loop) { plain = plain && space.program.contains(loop, block); });
  if (plain) {
    // One affine expression, without the last iteration of any loop, gives each instance a value.
    const Bound equality = space.table.bound(difference.leaf, {0, 0});
    Union graph = domain.instances();
    std::erase_if(graph, [&](Disjunct &disjunct) { return !disjunct.add(equality); });
    return graph;
  }
  const domains::Cutter::Cut equal = analysis.cut(
      domain.disjuncts, space.arithmetic.within(difference, {0, 0}), analysis.scope().loopOf(block));
  return equal.exact ? std::optional(tidied(space.table, equal.disjuncts)) : std::nullopt;
}

Result<ValueGraph> describeValue(KeptAnalysis &kept, BlockId block, ValueId id) {
  if (const std::optional<Error> error = kept.whyUnavailable(id, block))
    return *error;
  Analysis &analysis = kept.analysis();
  domains::Workspace &space = analysis.workspace();
  domains::Evaluator &values = kept.evaluatorOf(id);
  const std::optional<Union> graph = graphOf(
      analysis, block,
      space.arithmetic.add(values.signedValue(id), {space.table.variable(kept.resultVariable())}, -1));
  if (!graph)
    return Error{"the value '" + space.program.value(id).name +
                     "' is no affine function of counters and parameters",
                 Error::Kind::Unsupported};

  const domains::Domain &domain = analysis.domain(block);
  const LoopId level = analysis.scope().loopOf(block);
  const auto where = [&](Formula formula) { return analysis.cut(domain.disjuncts, formula, level); };
  const Union poison = tidied(space.table, where(values.value(id).poison).disjuncts);
  const domains::Cutter::Cut wrapped = where(values.value(id).wraps);
  const Union wraps = wrapped.disjuncts.empty()
                          ? Union()
                          : analysis.project(tidied(space.table, wrapped.disjuncts), level, none);

  domains::ParameterList list = kept.parametersFor({&*graph, &poison, &wraps});
  std::unique_ptr<presburger::SetWriter> wider;
  if (list.vars != kept.parameters().vars)
    wider = std::make_unique<presburger::SetWriter>(space.table, list.vars, list.names);
  presburger::SetWriter &writer = wider != nullptr ? *wider : kept.output().writer;
  std::vector<Var> dimensions = analysis.counters(block);
  ValueGraph answer{.parameters = std::move(list.parameters),
                    .poison = writer.write(poison, dimensions),
                    .excluded = kept.exclusions()};
  dimensions.push_back(kept.resultVariable());
  answer.graph = writer.write(*graph, dimensions);
  if (!wraps.empty())
    answer.excluded.push_back(
        {Reason::Wraps, block, id, writer.writeParameters(wraps), wrapped.exact && domain.exact()});
  return answer;
}

/// The count is the first counter value that does not start.
Result<TripCounts> countTrips(KeptAnalysis &kept) {
  Analysis &analysis = kept.analysis();
  domains::Workspace &space = analysis.workspace();
  TripCounts result{.parameters = kept.parameters().parameters, .excluded = kept.exclusions()};
  const Set types = domains::typeRanges(result.parameters, space.budget.context());
  const Var count = kept.resultVariable();
  for (const BlockId header : analysis.scope().blocks()) {
    if (!analysis.scope().isHeader(header))
      continue;
    const LoopId loop = space.program.loopOf(header);
    const Union started =
        subtract(space.table, analysis.domain(header).instances(), analysis.loop(loop).infinite);
    const Affine last{space.table.variable(count).form, -1}, next = space.table.variable(count);
    Union graph = subtract(space.table, substitute(space.table, started, space.symbols.counter(loop), last),
                           substitute(space.table, started, space.symbols.counter(loop), next));
    std::erase_if(graph,
                  [&](Disjunct &disjunct) { return !disjunct.add(space.table.bound(next, {.lo = 1})); });
    coalesce(space.table, graph, presburger::Effort::Full);
    std::vector<Var> dimensions = analysis.counters(header);
    dimensions.back() = count;
    result.loops.push_back(
        {header, orAbandon(PiecewiseAffine::ofGraph(kept.output().writer.write(graph, dimensions), types)),
         analysis.domain(header).approximation <= space.program.position(header)});
  }
  return result;
}

} // namespace

Result<PiecewiseAffine> ValueGraph::function() const {
  return withinBudget(graph.context(), [&] {
    return orAbandon(PiecewiseAffine::ofGraph(graph, domains::typeRanges(parameters, graph.context())));
  });
}

Result<ValueGraph> RegionAnalysis::valueAt(BlockId block, ValueId value) {
  return analyses->ask([&](KeptAnalysis &kept) { return describeValue(kept, block, value); });
}

Result<TripCounts> RegionAnalysis::tripCounts() { return analyses->ask(countTrips); }

Result<ValueFunction> valueAt(const Program &program, BlockId block, ValueId value,
                              const DomainOptions &options) {
  return withinBudget(options.context, [&] {
    const ValueGraph found = orAbandon(RegionAnalysis(program, options).valueAt(block, value));
    return ValueFunction{found.parameters, orAbandon(found.function()), found.poison, found.excluded};
  });
}

Result<TripCounts> tripCounts(const Program &program, const DomainOptions &options) {
  return withinBudget(options.context,
                      [&] { return orAbandon(RegionAnalysis(program, options).tripCounts()); });
}

} // namespace polydom
