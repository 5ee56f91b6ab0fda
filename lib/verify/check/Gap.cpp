#include "verify/check/Gap.h"

#include "domains/History.h"
#include "presburger/Algebra.h"
#include "presburger/solve/Decide.h"

namespace polydom::verification {

using domains::Analysis;
using domains::Event;

namespace {

void note(std::vector<ValueId> &causes, ValueId cause) {
  if (cause != none && std::ranges::find(causes, cause) == causes.end())
    causes.push_back(cause);
}

/// Whether the value is a phi of the loop's header, or the next value of one.
bool isInduction(const Program &program, LoopId loop, ValueId id) {
  const auto carries = [&](ValueId phi) {
    const Value &value = program.value(phi);
    return value.op == Op::Phi &&
           (phi == id || std::ranges::find(value.operands, id) != value.operands.end());
  };
  const BlockId home = program.value(id).block;
  return home != none && program.contains(loop, home) &&
         std::ranges::any_of(program.block(program.loop(loop).header).instructions, carries);
}

} // namespace

Union joined(Union a, const Union &b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Union less(Table &table, Union set, const Union &other) {
  const std::size_t before = set.size();
  set = presburger::subtract(table, std::move(set), other);
  if (set.size() > before + 1)
    coalesce(table, set, presburger::Effort::Full);
  return set;
}

Union withoutExit(Analysis &analysis, LoopId loop) {
  domains::Workspace &space = analysis.workspace();
  Table &table = space.table;
  const LoopId outer = analysis.scope().parentOf(loop);
  const domains::Formula leaves = analysis.evaluator().leaves(loop);
  // Wrapping counters repeat, so an exit that needs projection is looked for in the first periods only.
  const domains::Formula early =
      space.logic.within(space.counter(loop), {.hi = analysis.evaluator().exitPeriod(loop) * 2});
  Union staying = analysis.loop(loop).entry.allInstances();
  for (const domains::Formula stays : space.logic.conjuncts(!leaves)) {
    const domains::Formula taken =
        early.isTrue() || neverBefore(space, !stays, loop) ? !stays : space.logic.both(early, !stays);
    const domains::SharedUnion exits =
        analysis
            .cut(domains::toShared(staying), space.logic.both(space.inIterations(loop, {.lo = 0}), taken),
                 loop, domains::Unknowns::Drop)
            .disjuncts;
    // Taking many cases away, such as those of `i == min(a, b, ...)`, would take exponential time.
    if (constexpr std::size_t manyExits = 8; exits.size() > manyExits && analysis.loop(loop).exact) {
      staying = presburger::intersect(table, staying, analysis.loop(loop).infinite);
      break;
    }
    for (const auto &exit : exits) {
      const auto leaving =
          analysis.project(presburger::intersect(table, staying, {exit->disjunct}), loop, outer);
      staying = less(table, std::move(staying), leaving);
    }
  }
  // An exit that waits for the result of an endless inner loop is that loop's gap.
  if (space.logic.node(leaves).loops > loop + 1)
    for (const Event &event : analysis.eventsIn(loop))
      if (event.neverLeft && event.block != space.program.loop(loop).header)
        staying = analysis.withoutEventInside(loop, std::move(staying), event);
  std::erase_if(staying, [&](const Disjunct &disjunct) { return isEmpty(table, disjunct); });
  return staying;
}

Union neverLeft(Analysis &machine, LoopId loop) {
  const BlockId header = machine.workspace().program.loop(loop).header;
  Union entries = machine.loop(loop).infinite;
  for (const Event &event : machine.events())
    if (!entries.empty() && machine.isUndefined(event) && event.exact())
      entries = machine.withoutLater(header, machine.scope().parentOf(loop), entries, event);
  return entries;
}

Overflows findOverflows(Analysis &analysis, LoopId loop) {
  domains::Workspace &space = analysis.workspace();
  const domains::Scope &scope = analysis.scope();
  Overflows found;
  for (const Event &event : analysis.eventsIn(loop))
    if (event.reason == Reason::Undefined && event.cause != none && scope.decidesControl(event.cause) &&
        isInduction(space.program, loop, event.cause) && !isEmpty(space.table, event.instances)) {
      found.entries =
          joined(std::move(found.entries),
                 analysis.project(event.instances, scope.loopOf(event.block), scope.parentOf(loop)));
      found.exact &= event.approximation <= space.program.loop(loop).begin;
      note(found.causes, event.cause);
    }
  // Where a test rests on the flags of a variable that is not known, any entry may overflow.
  for (const ValueId test : analysis.evaluator().testsOnTrust())
    for (const ValueId id : space.program.block(space.program.loop(loop).header).instructions)
      if (const Value &phi = space.program.value(id);
          phi.op == Op::Phi && scope.decidesControl(id) &&
          space.program.contains(loop, space.program.value(test).block) &&
          analysis.evaluator().value(id).value.hasUnknown() &&
          !analysis.evaluator().value(id).poison.isFalse()) {
        found.entries = joined(std::move(found.entries), analysis.loop(loop).entry.allInstances());
        found.exact = false;
        const ValueId carried = domains::carriedValue(space.program, id);
        note(found.causes, carried != none ? carried : id);
      }
  coalesce(space.table, found.entries, presburger::Effort::Plain);
  return found;
}

Union excuse(Analysis &analysis, LoopId loop, Union entries, Reason reason, std::vector<ValueId> &causes) {
  domains::Workspace &space = analysis.workspace();
  const auto matches = [&](const Event &event) {
    return reason == Reason::Undefined ? analysis.isUndefined(event) : event.reason == reason;
  };
  const auto take = [&](const Event &event, Union rest) {
    if (rest != entries)
      note(causes, event.cause);
    entries = std::move(rest);
  };
  for (const bool steering : {true, false})
    for (const Event &event : analysis.eventsIn(loop))
      if (!entries.empty() && matches(event) &&
          steering == (event.cause != none && analysis.scope().decidesControl(event.cause)))
        take(event, analysis.withoutEventInside(loop, entries, event));
  for (const Event &event : analysis.events()) {
    if (entries.empty())
      break;
    if (matches(event) && event.exact())
      take(event, less(space.table, entries, analysis.symbolsOf(event)));
  }
  return entries;
}

} // namespace polydom::verification
