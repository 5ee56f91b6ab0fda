#include "domains/Caps.h"

#include "domains/History.h"
#include "domains/Iterations.h"
#include "program/Instructions.h"

namespace polydom::domains {

Union withinCaps(Analysis &analysis, Union instances, LoopId level) {
  Workspace &space = analysis.workspace();
  const Scope &scope = analysis.scope();
  for (LoopId loop = level; loop != none; loop = scope.parentOf(loop)) {
    const auto isOpen = [&](const Disjunct &disjunct) {
      return isUnbounded(space.table, disjunct, space.symbols.counter(loop));
    };
    if (analysis.loop(loop).exact || analysis.loop(loop).infinite.empty())
      continue;
    for (const Event &event : analysis.eventsIn(loop)) {
      if (event.reason != Reason::Undefined || scope.loopOf(event.block) != loop ||
          space.logic.asBound(event.hazard).form == nullptr ||
          space.logic.node(event.hazard).loops != loop + 1 ||
          !runsInEachIteration(space.program, loop, event.block))
        continue;
      if (std::ranges::none_of(instances, isOpen))
        break;
      if (const std::optional<Formula> never = neverBefore(space, event.hazard, loop)) {
        const Formula reached = space.logic.either(*never, space.inIterations(loop, {.hi = 0}));
        instances = toUnion(analysis.cut(toShared(std::move(instances)), reached, level).disjuncts);
      }
    }
  }
  return instances;
}

} // namespace polydom::domains
