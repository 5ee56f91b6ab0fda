#include "domains/Variables.h"

#include "presburger/project/Eliminate.h"
#include "sets/Tuple.h"

namespace polydom::domains {

bool needsMachineArithmetic(const Program &program, const DomainOptions &options) {
  if (options.exact || !options.variables)
    return options.exact;
  const Scope scope(program, options.region);
  const std::vector<Value> &values = program.graph().values;
  for (ValueId id = 0; id < values.size(); ++id)
    if (readsUnsigned(values[id]) && scope.decidesControl(id))
      return true;
  return false;
}

Var Dimensions::dimensionOf(LoopId loop) {
  Workspace &space = analysis.workspace();
  const bool isCounter = variable(loop) == none;
  if (isCounter && !space.isShifted(loop))
    return space.symbols.counter(loop);
  const auto [entry, isNew] = made.try_emplace(loop);
  if (isNew)
    entry->second = space.table.addVariable(isCounter ? Interval{.lo = 0} : Interval());
  return entry->second;
}

std::vector<Var> Dimensions::of(LoopId level) {
  std::vector<Var> vars;
  for (; level != none; level = analysis.scope().parentOf(level))
    vars.insert(vars.begin(), dimensionOf(level));
  return vars;
}

Piecewise Dimensions::valueOf(LoopId loop) {
  Evaluator &values = analysis.evaluator();
  const ValueId id = variable(loop);
  if (id == none)
    return analysis.workspace().iteration(loop);
  const Value &value = analysis.workspace().program.value(id);
  return readsUnsigned(value) ? values.machine().asUnsigned(values.value(id), value.bits).value
                              : values.signedValue(id);
}

/// From the inside out, since a dimension may depend on the loops around its own. Mostly it is the loop's
/// axis plus something that is fixed in that loop, and then one substitution does it.
Union Dimensions::rewrite(Union instances, LoopId level, bool &exact) {
  Workspace &space = analysis.workspace();
  Table &table = space.table;
  for (LoopId loop = level; loop != none; loop = analysis.scope().parentOf(loop)) {
    const Var axis = space.symbols.counter(loop), dimension = dimensionOf(loop);
    if (dimension == axis || instances.empty())
      continue;
    const Piecewise difference = space.arithmetic.add(valueOf(loop), {table.variable(dimension)}, -1);
    const Cutter::Cut tied =
        analysis.cut(toShared(std::move(instances)), space.arithmetic.within(difference, {0, 0}), loop);
    exact &= tied.exact;
    instances = presburger::eliminate(table, toUnion(tied.disjuncts), {&axis, 1});
    presburger::coalesce(table, instances, presburger::Effort::Plain);
  }
  return instances;
}

/// Loops in a row may share a name, but those of one nest may not.
std::vector<LoopVariable> Dimensions::name(std::span<const std::string> parameters) {
  const Scope &scope = analysis.scope();
  std::vector<LoopVariable> listed;
  for (const BlockId header : scope.blocks()) {
    if (!variables || !scope.isHeader(header))
      continue;
    const std::vector<LoopId> nest = scope.loopsAround(header);
    const ValueId id = variable(nest.back());
    const Value *value = id != none ? &scope.program().value(id) : nullptr;
    std::vector<std::string> taken(parameters.begin(), parameters.end());
    for (const LoopId outer : std::span(nest).first(nest.size() - 1))
      taken.push_back(names.at(outer));
    taken.push_back(value == nullptr            ? "i" + std::to_string(nest.size() - 1)
                    : value->sourceName.empty() ? value->name
                                                : value->sourceName);
    makeReadable(taken);
    listed.push_back(
        {header, id, names[nest.back()] = taken.back(), value != nullptr && readsUnsigned(*value)});
  }
  return listed;
}

Set Dimensions::write(presburger::SetWriter &writer, const Union &instances, LoopId level) {
  Set set = writer.write(instances, of(level));
  if (!variables || level == none)
    return set;
  std::vector<std::string> own;
  for (; level != none; level = analysis.scope().parentOf(level))
    own.insert(own.begin(), names.at(level));
  return withTuple(std::move(set), {"", own.size()}, own);
}

} // namespace polydom::domains
