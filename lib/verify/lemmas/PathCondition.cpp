#include "verify/lemmas/PathCondition.h"

#include "domains/Iterations.h"
#include "presburger/Algebra.h"
#include "presburger/project/Eliminate.h"
#include "program/Slice.h"

#include <map>

namespace polydom::verification {
namespace {

/// Larger conditions are not worth a projection.
constexpr std::size_t maxLoopConditionNodes = 60;

} // namespace

using domains::Formula;

PathCondition::PathCondition(Subject &subject, domains::Workspace &space, domains::Evaluator &values,
                             domains::Cutter &cutter, Lemmas &lemmas)
    : subject(subject), program(subject.program), space(space), logic(space.logic), values(values),
      cutter(cutter), lemmas(lemmas) {
  std::vector<ValueId> parameters, freezes;
  for (const Parameter &parameter : subject.parameters)
    parameters.push_back(parameter.value);
  for (BlockId block = subject.claim.region.entry; (block = program.dominator(block)) != none;)
    if (program.block(block).condition != none)
      parameters.push_back(program.block(block).condition);
  for (ValueId id = 0; id < program.graph().values.size(); ++id)
    if (program.value(id).op == Op::Freeze)
      freezes.push_back(id);
  const auto firstSure =
      parameters.begin() +
      static_cast<long>(subject.premises.parametersAreNotPoison ? 0 : subject.parameters.size());
  neverPoison = sourcesOf(program, {firstSure, parameters.end()}, [](const Value &value) {
    return value.op != Op::Phi && value.op != Op::Select && value.op != Op::Freeze && isComputed(value);
  });
  frozen = sourcesOf(program, freezes);
  known = findRanges(space, sourcesOf(program, parameters));
}

Formula PathCondition::ran(BlockId block) {
  if (program.dominates(block, subject.claim.region.entry))
    return Formula::constant(true);
  const auto [entry, isNew] = flags.try_emplace(block);
  if (isNew)
    flagged[entry->second = space.table.addVariable({0, 1})] = block;
  return logic.within(space.table.variable(entry->second), {.lo = 1});
}

Formula PathCondition::passes(BlockId from, std::span<const BlockId> ends, BlockId target) {
  // The blocks on the way, latest first, each with the condition for getting from there to the target.
  std::map<std::uint32_t, Formula, std::greater<>> onward;
  for (const BlockId end : ends)
    onward[program.position(end)] = {};
  for (auto &[position, condition] : onward) {
    const BlockId block = program.order()[position];
    const auto beyond = [&, position = position](BlockId next) {
      if (next == target)
        return Formula::constant(std::ranges::count(ends, block) > 0);
      const auto found = onward.find(program.position(next));
      return found != onward.end() && found->first > position ? found->second : Formula();
    };
    const auto edges = values.edges(block);
    if (std::ranges::all_of(edges,
                            [&](const auto &edge) { return beyond(edge.target) == beyond(edges[0].target); }))
      condition = beyond(edges[0].target);
    else
      for (const auto &[next, taken] : edges)
        condition = logic.either(condition, logic.both(taken, beyond(next)));
    if (block == from)
      return condition;
    for (const BlockId predecessor : program.predecessors(block))
      if (program.position(predecessor) < position)
        onward.try_emplace(program.position(predecessor));
  }
  return Formula::constant(true);
}

Formula PathCondition::arrives(BlockId block) {
  std::vector<BlockId> ends;
  for (const BlockId predecessor : program.predecessors(block))
    if (program.position(predecessor) < program.position(block))
      ends.push_back(predecessor);
  return passes(program.dominator(block), ends, block);
}

Formula PathCondition::defined(BlockId block) {
  const BasicBlock &code = program.block(block);
  Formula all = Formula::constant(true);
  const auto require = [&](Formula formula) { all = logic.both(all, formula); };
  const auto requireNumber = [&](ValueId id) { require(!values.value(id).poison); };
  for (const ValueId id : code.instructions) {
    const Value &value = program.value(id);
    const Precondition precondition = preconditionOf(value);
    std::ranges::for_each(precondition.notPoison, requireNumber);
    // A guard returns only if its operand is true.
    if (value.op == Op::Assume ||
        (value.op == Op::Call && kindOfCall(program, value) == CallSite::Kind::Guard))
      require(values.truth(value.operands[0]));
    else if (precondition.notZero != none)
      require(!space.arithmetic.within(values.signedValue(precondition.notZero), {0, 0}));
  }
  if (code.condition != none)
    requireNumber(code.condition);
  return all;
}

void PathCondition::describeDominators() {
  for (BlockId block = subject.claim.region.entry; program.dominator(block) != none;
       block = program.dominator(block)) {
    lemmas.add(arrives(block));
    lemmas.add(defined(program.dominator(block)), {.nsw = true});
  }
}

void PathCondition::describeRange(ValueId id, const Affine &term, Formula defined) {
  if (!known[id].range.empty())
    lemmas.add(logic.either(!defined, logic.within(term, known[id].range)));
}

void PathCondition::describe(Var var) {
  if (const ValueId id = space.symbols.valueOf(var); id != none && neverPoison[id])
    describeRange(id, space.table.variable(var), Formula::constant(true));
  if (const auto found = flagged.find(var); found != flagged.end()) {
    const BlockId block = found->second;
    const Formula skipped = !ran(block);
    for (const Formula formula : {ran(program.dominator(block)), arrives(block), defined(block)})
      for (const Formula part : logic.conjuncts(formula))
        lemmas.add(logic.either(skipped, part));
  } else if (const LoopId loop = space.symbols.loopOf(var); loop != none) {
    describeCounter(loop);
  } else if (const ValueId id = space.symbols.valueOf(var); id != none && program.value(id).op == Op::Phi) {
    describePhi(id);
  }
}

/// The symbol of a phi that takes poison may be given any value, unless a freeze passes that on.
Formula PathCondition::takes(ValueId phi, std::size_t index) {
  const ValueId incoming = program.value(phi).operands[index];
  const domains::Piecewise own{space.table.variable(space.symbols.of(phi))};
  const Formula equal = space.arithmetic.equal(values.signedValue(incoming), own);
  const Formula poison = values.value(incoming).poison;
  if (neverPoison[phi])
    return logic.both(!poison, equal);
  const Formula fits =
      space.arithmetic.within(values.signedValue(incoming), domains::typeRange(program.value(phi).bits));
  return logic.either(frozen[phi] || poison.isFalse() ? poison : !fits, equal);
}

/// What the last branch before a back edge has found of the value that it brings, as a formula of the phi.
/// After `if (next < n) continue;` the phi is below n, where n does not change in the loop.
Formula PathCondition::testedOnTheWay(ValueId id, std::size_t index) {
  const Value &phi = program.value(id);
  BlockId from = phi.incoming[index], to = phi.block;
  while (program.block(from).terminator == Terminator::Jump && program.predecessors(from).size() == 1)
    to = std::exchange(from, program.predecessors(from)[0]);
  const BasicBlock &code = program.block(from);
  if (code.terminator != Terminator::Branch || code.successors[0] == code.successors[1])
    return Formula::constant(true);
  const Value &test = program.value(code.condition);
  if (test.op != Op::Compare || std::ranges::count(test.operands, phi.operands[index]) != 1)
    return Formula::constant(true);
  const bool isLeft = test.operands[0] == phi.operands[index];
  const ValueId bound = test.operands[isLeft ? 1 : 0];
  const BlockId home = program.value(bound).block;
  if (home != none && program.contains(program.loopOf(phi.block), home))
    return Formula::constant(true);
  const Formula holds = values.machine().compare(isLeft ? test.predicate : mirrored(test.predicate),
                                                 values.value(id), values.value(bound), phi.bits);
  return code.successors[0] == to ? holds : !holds;
}

void PathCondition::describePhi(ValueId id) {
  const Value &phi = program.value(id);
  Formula any = !ran(phi.block);
  for (std::size_t index = 0; index < phi.incoming.size(); ++index) {
    const BlockId from = phi.incoming[index];
    if (program.position(from) < program.position(phi.block))
      any = logic.either(any,
                         logic.both(logic.both(ran(from), values.edge(from, phi.block)), takes(id, index)));
    // In a loop of the region, the symbol is the value with which the loop is entered.
    else if (const LoopId loop = program.loopOf(phi.block); !subject.scope.containsLoop(loop))
      any = logic.either(any,
                         logic.both(logic.within(space.counter(loop), {.lo = 1}), testedOnTheWay(id, index)));
  }
  lemmas.add(any);
}

/// Each iteration before the current one went through the blocks that dominate all latches, and round again.
void PathCondition::describeCounter(LoopId id) {
  const Loop &loop = program.loop(id);
  BlockId last = loop.latches.front();
  while (!runsInEachIteration(program, id, last))
    last = program.dominator(last);
  Formula completed = passes(last, loop.latches, loop.header);
  for (BlockId block = last;; block = program.dominator(block)) {
    completed = logic.both(completed, defined(block));
    if (block == loop.header)
      break;
    completed = logic.both(completed, arrives(block));
  }
  for (const Formula part : logic.conjuncts(completed))
    holdsInEarlierIterations(id, part);
}

bool PathCondition::variesIn(LoopId loop, Var var) {
  const ValueId value = space.symbols.valueOf(var);
  if (const LoopId other = space.symbols.loopOf(var); other != none)
    return other != loop && program.contains(loop, program.loop(other).header);
  const BlockId home = value == none ? none : program.value(value).block;
  return home != none && program.contains(loop, home) &&
         !(subject.scope.containsLoop(loop) && subject.scope.isFixed(value));
}

/// The formula of the iteration before the current one. What varies in the loop gets a variable for its value
/// then.
Formula PathCondition::previously(LoopId loop, Formula formula) {
  Table &table = space.table;
  const Lemma shape = lemmas.inspect(formula);
  if (shape.nodes.size() > maxLoopConditionNodes)
    return Formula::constant(true);
  Union set = domains::toUnion(cutter.cut(domains::toShared({Disjunct()}), formula, none).disjuncts);
  for (const Var var : shape.variables) {
    if (!variesIn(loop, var))
      continue;
    const auto [entry, isNew] = previous.try_emplace({loop, var});
    if (isNew)
      entry->second = table.addVariable(table.range(var));
    set = substitute(table, set, var, table.variable(entry->second));
  }
  return logic.of(
      substitute(table, set, space.symbols.counter(loop), table.add(space.counter(loop), {.constant = -1})));
}

/// With k for the counter, it adds: there is no j < k at which the formula is false. Cases that depend on
/// other values of the loop are left out, and for them it adds that the formula held at k - 1.
void PathCondition::holdsInEarlierIterations(LoopId loop, Formula formula) {
  const Reach reach = subject.scope.containsLoop(loop) ? Reach::Running : Reach::All;
  const auto varies = [&](Var var) { return variesIn(loop, var); };
  const Lemma shape = lemmas.inspect(formula);
  if (shape.nodes.size() > maxLoopConditionNodes)
    return;
  if (std::ranges::any_of(shape.variables, varies)) {
    if (std::ranges::count(shape.variables, space.symbols.counter(loop)) == 0)
      return;
    lemmas.add(logic.either(logic.within(space.counter(loop), {.hi = 0}), previously(loop, formula)), {},
               reach);
  }
  Union failing = domains::toUnion(
      cutter.cut(domains::toShared({Disjunct()}), !formula, none, domains::Unknowns::Drop).disjuncts);
  std::erase_if(failing, [&](const Disjunct &disjunct) {
    return std::ranges::any_of(freeVariables(space.table, disjunct), varies);
  });
  lemmas.add(!logic.of(domains::laterIterations(space, failing, loop)), {}, reach);
}

} // namespace polydom::verification
