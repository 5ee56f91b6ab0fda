#include "verify/check/Stuck.h"

#include "presburger/Algebra.h"
#include "presburger/project/Eliminate.h"
#include "presburger/solve/Decide.h"
#include "verify/check/Invariant.h"

namespace polydom::verification {

namespace {

/// The exit of `do ... while (1)` is none.
bool isMeantToEnd(const Program &program, LoopId id) {
  const Loop &loop = program.loop(id);
  bool hasExit = false;
  for (const BlockId block : program.order().subspan(loop.begin, loop.end - loop.begin)) {
    const BasicBlock &code = program.block(block);
    if (std::ranges::any_of(code.instructions,
                            [&](ValueId value) { return program.value(value).flags.mayNotReturn; }))
      return false;
    if (code.condition == none || program.value(code.condition).op != Op::Constant)
      hasExit |=
          std::ranges::any_of(code.successors, [&](BlockId next) { return !program.contains(id, next); });
  }
  return hasExit;
}

bool isSurelyUndefined(const domains::Event &event, BlockId header) {
  return event.reason == Reason::Undefined && (event.exact() || (event.sure && event.block == header));
}

/// The iterations that no undefined behaviour is sure to come before: before their start or, if `ended`,
/// their end.
Union withoutUndefined(domains::Analysis &machine, LoopId loop, Union iterations, bool ended) {
  Table &table = machine.workspace().table;
  const BlockId header = machine.workspace().program.loop(loop).header;
  for (const domains::Event &event : machine.events()) {
    if (iterations.empty() || !isSurelyUndefined(event, header))
      continue;
    if (ended && machine.scope().loopOf(event.block) == loop)
      iterations = presburger::subtract(table, std::move(iterations), event.instances);
    iterations = machine.withoutLater(header, loop, iterations, event);
  }
  std::erase_if(iterations, [&](const Disjunct &disjunct) { return isEmpty(table, disjunct); });
  return iterations;
}

/// A small point mostly has no undefined behaviour, and that is far quicker to see than for the whole set.
Union onePointOf(Table &table, const domains::SharedUnion &set) {
  if (set.empty())
    return {};
  Disjunct point = set.front()->disjunct;
  for (const Var var : presburger::freeVariables(table, point)) {
    const std::optional<std::vector<Int>> least = smallestPoint(table, {point}, {&var, 1});
    if (!least || !point.add(table.bound(table.variable(var), {least->front(), least->front()})))
      return {};
  }
  return {point};
}

} // namespace

/// `repeated` holds the iterations after a back edge, and `leaving` those of them that may leave. An
/// iteration that comes after undefined behaviour is in no execution. If none that leaves remains, the loop
/// is never left. Nor is it if its exits are invariant, which helps where the model cannot tell who leaves.
Union stuckEntries(domains::Analysis &machine, LoopId loop) {
  domains::Workspace &space = machine.workspace();
  const BlockId header = space.program.loop(loop).header;
  const domains::LoopDomain &domain = machine.loop(loop);
  // If each entry has an iteration that leaves, only undefined behaviour in the loop can keep it from there.
  const auto cutsShort = [&](const domains::Event &event) { return isSurelyUndefined(event, header); };
  if (domain.infinite.empty() && std::ranges::none_of(machine.eventsIn(loop), cutsShort))
    return {};
  if (!isMeantToEnd(space.program, loop))
    return {};
  const auto during = [&](const domains::SharedUnion &disjuncts, const Interval &iterations) {
    return machine.cut(disjuncts, space.inIterations(loop, iterations), loop).disjuncts;
  };
  const domains::SharedUnion repeated = during(machine.domain(header).disjuncts, {.lo = 1});
  const domains::SharedUnion leaving =
      machine.cut(repeated, machine.evaluator().leaves(loop), loop).disjuncts;
  const auto survives = [&](const Union &set) {
    return !withoutUndefined(machine, loop, set, /*ended=*/true).empty();
  };
  if ((survives(onePointOf(space.table, leaving)) || survives(toUnion(leaving))) &&
      (domain.exact || !hasInvariantExits(space.program, loop)))
    return {};
  return machine.project(withoutUndefined(machine, loop, toUnion(during(repeated, {1, 1})), /*ended=*/false),
                         loop, machine.scope().parentOf(loop));
}

} // namespace polydom::verification
