#include "polydom/domains/Values.h"

#include "domains/Construction.h"
#include "presburger/Algebra.h"

namespace polydom {

using domains::Construction;
using domains::Formula;

namespace {

Union tidied(Table &table, const domains::SharedUnion &disjuncts) {
  Union set = domains::Domain{disjuncts}.instances();
  coalesce(table, set, presburger::Effort::Full);
  return set;
}

ValueFunction describeValue(const Program &program, BlockId block, ValueId id, const DomainOptions &options) {
  Construction made(program, options, {id});
  domains::Workspace &space = made.space;
  made.analysis.scope().requireAvailable(id, block);
  const domains::Domain &domain = made.analysis.domain(block);
  const LoopId level = made.analysis.scope().loopOf(block);
  const auto where = [&](Formula formula) { return made.analysis.cut(domain.disjuncts, formula, level); };

  const domains::Symbolic &symbolic = made.analysis.evaluator().value(id);
  const Var result = space.table.addVariable();
  const domains::Piecewise difference =
      space.arithmetic.add(made.analysis.evaluator().signedValue(id), {space.table.variable(result)}, -1);
  const domains::Cutter::Cut equal = where(space.arithmetic.within(difference, {0, 0}));
  if (!equal.exact)
    throw Abandoned{
        {"the value '" + program.value(id).name + "' is no affine function of counters and parameters",
         Error::Kind::Unsupported}};
  const Union graph = tidied(space.table, equal.disjuncts),
              poison = tidied(space.table, where(symbolic.poison).disjuncts);

  const domains::Cutter::Cut wrapped = where(symbolic.wraps);
  const domains::Event wraps{Reason::Wraps, block, id};
  if (Union symbols = made.analysis.project(tidied(space.table, wrapped.disjuncts), level, none);
      !symbols.empty())
    made.excluded.push_back({&wraps, wrapped.exact && domain.exact(), std::move(symbols)});

  Construction::Output output(made, {&graph, &poison});
  std::vector<Var> dimensions = made.analysis.counters(block);
  Set poisoned = output.writer.write(poison, dimensions);
  dimensions.push_back(result);
  const Set types = domains::typeRanges(output.list.parameters, options.context);
  return {output.list.parameters,
          orAbandon(PiecewiseAffine::ofGraph(output.writer.write(graph, dimensions), types)),
          std::move(poisoned), output.exclusions()};
}

/// The count is the first counter value that does not start.
TripCounts countTrips(const Program &program, const DomainOptions &options) {
  Construction made(program, options);
  domains::Workspace &space = made.space;
  Construction::Output output(made);
  const Set types = domains::typeRanges(output.list.parameters, options.context);
  const Var count = space.table.addVariable();
  TripCounts result{.parameters = output.list.parameters, .excluded = output.exclusions()};
  for (const BlockId header : made.analysis.scope().blocks()) {
    if (!made.analysis.scope().isHeader(header))
      continue;
    const LoopId loop = program.loopOf(header);
    const Union started =
        subtract(space.table, made.analysis.domain(header).instances(), made.analysis.loop(loop).infinite);
    const Affine last{space.table.variable(count).form, -1}, next = space.table.variable(count);
    Union graph = subtract(space.table, substitute(space.table, started, space.symbols.counter(loop), last),
                           substitute(space.table, started, space.symbols.counter(loop), next));
    std::erase_if(graph,
                  [&](Disjunct &disjunct) { return !disjunct.add(space.table.bound(next, {.lo = 1})); });
    coalesce(space.table, graph, presburger::Effort::Full);
    std::vector<Var> dimensions = made.analysis.counters(header);
    dimensions.back() = count;
    result.loops.push_back(
        {header, orAbandon(PiecewiseAffine::ofGraph(output.writer.write(graph, dimensions), types)),
         made.analysis.domain(header).approximation <= program.position(header)});
  }
  return result;
}

} // namespace

Result<ValueFunction> valueAt(const Program &program, BlockId block, ValueId value,
                              const DomainOptions &options) {
  return orError([&] { return describeValue(program, block, value, options); });
}

Result<TripCounts> tripCounts(const Program &program, const DomainOptions &options) {
  return orError([&] { return countTrips(program, options); });
}

} // namespace polydom
