#include "verify/check/LoopMonitor.h"

#include <algorithm>

namespace polydom::verification {

LoopMonitor::LoopMonitor(const domains::Scope &scope, LoopId loop, Witness::Kind kind,
                         std::span<const ValueId> overflows, bool onlyAtPoint)
    : Monitor(scope.program().loop(loop).header), program(scope.program()), loop(loop), kind(kind),
      overflows(overflows), onlyAtPoint(onlyAtPoint), outerDepth(scope.loopsAround(target).size() - 1) {}

void LoopMonitor::report(bool seen) {
  if (!found && (atPoint || !onlyAtPoint))
    found = {kind, target, {entry.begin(), entry.end()}, seen};
}

void LoopMonitor::arrive(const Instance &at) {
  if (watching && !program.contains(loop, at.block())) {
    if (foreseen && at.wrapped())
      report(/*seen=*/false);
    watching = false;
  }
  if (at.block() != target || found)
    return;
  if (at.counters().back() == 0) {
    const std::span<const std::uint64_t> around = at.counters().last(outerDepth + 1).first(outerDepth);
    entry.assign(around.begin(), around.end());
    watching = true;
    atPoint = foreseen = false;
  } else if (kind == Witness::Kind::Stuck) {
    report(/*seen=*/true);
    finished = found.has_value();
  }
}

/// By the second iteration, the parameters that the loop computes itself have their values too.
bool LoopMonitor::see(const Instance &at) {
  return watching && at.block() == target && at.counters().back() <= 1;
}

void LoopMonitor::finish(const Execution &execution) {
  const bool fails = execution.outcome == Outcome::Undefined &&
                     (foreseen || std::ranges::count(overflows, execution.cause) > 0);
  if (watching && kind == Witness::Kind::NeverEnds && (execution.loop == loop || fails))
    report(/*seen=*/true);
}

} // namespace polydom::verification
