#include "verify/check/Stuck.h"

#include "presburger/Algebra.h"
#include "presburger/solve/Decide.h"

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

/// The iterations that no undefined behaviour is sure to come before: before their start or, if `ended`,
/// their end.
Union withoutUndefined(domains::Analysis &machine, LoopId loop, Union iterations, bool ended) {
  Table &table = machine.workspace().table;
  const BlockId header = machine.workspace().program.loop(loop).header;
  for (const domains::Event &event : machine.events()) {
    const bool isCertain = event.exact() || (event.sure && event.block == header);
    if (iterations.empty() || event.reason != Reason::Undefined || !isCertain)
      continue;
    if (ended && machine.scope().loopOf(event.block) == loop)
      iterations = presburger::subtract(table, std::move(iterations), event.instances);
    iterations = machine.withoutLater(header, loop, iterations, event);
  }
  std::erase_if(iterations, [&](const Disjunct &disjunct) { return isEmpty(table, disjunct); });
  return iterations;
}

} // namespace

/// `repeated` holds the iterations after a back edge, and `leaving` those of them that may leave. An
/// iteration that comes after undefined behaviour is in no execution. If none that leaves remains, the loop
/// is never left.
Union stuckEntries(domains::Analysis &machine, LoopId loop) {
  domains::Workspace &space = machine.workspace();
  if (!isMeantToEnd(space.program, loop))
    return {};
  const auto during = [&](const domains::SharedUnion &disjuncts, const Interval &iterations) {
    return machine.cut(disjuncts, space.logic.within(space.counter(loop), iterations), loop).disjuncts;
  };
  const domains::SharedUnion repeated =
      during(machine.domain(space.program.loop(loop).header).disjuncts, {.lo = 1});
  const domains::SharedUnion leaving =
      machine.cut(repeated, machine.evaluator().leaves(loop), loop).disjuncts;
  if (!withoutUndefined(machine, loop, toUnion(leaving), /*ended=*/true).empty())
    return {};
  return machine.project(withoutUndefined(machine, loop, toUnion(during(repeated, {1, 1})), /*ended=*/false),
                         loop, machine.scope().parentOf(loop));
}

} // namespace polydom::verification
