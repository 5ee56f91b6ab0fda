// The members of Analysis that put events in order, to tell which executions really never end.
#include "domains/Analysis.h"
#include "domains/Iterations.h"
#include "presburger/Algebra.h"
#include "program/Instructions.h"

#include <utility>

namespace polydom::domains {

const Union &Analysis::symbolsOf(const Event &event) {
  auto known = projections.find(&event);
  if (known == projections.end()) {
    Union set = project(event.instances, region.loopOf(event.block), none);
    if (set.size() > 1)
      presburger::coalesce(space.table, set,
                           set.size() > 2 ? presburger::Effort::Full : presburger::Effort::Plain);
    known = projections.emplace(&event, std::move(set)).first;
  }
  return known->second;
}

bool Analysis::isUndefined(const Event &event) const {
  return event.reason == Reason::Undefined ||
         (event.reason == Reason::Infinite && mustEnd(region.loopOf(event.block)));
}

std::span<const Event> Analysis::eventsIn(LoopId id) const {
  const auto position = [&](const Event &event) { return space.program.position(event.block); };
  return {std::ranges::lower_bound(found, space.program.loop(id).begin, {}, position),
          std::ranges::lower_bound(found, space.program.loop(id).end, {}, position)};
}

Union Analysis::withoutEventInside(LoopId id, Union entries, const Event &event) {
  const Program &program = space.program;
  const Loop &loop = program.loop(id);
  const LoopId inner = region.loopOf(event.block);
  // Either only the entries into the loop are over-approximated, or the block runs in every iteration that
  // does not leave.
  const bool certain = event.approximation <= loop.begin ||
                       (event.sure && inner == id && runsInEachIteration(program, id, event.block));
  if (!certain || entries.empty())
    return entries;
  const LoopId outer = region.parentOf(id);
  if (outer == none)
    return presburger::subtract(space.table, std::move(entries), symbolsOf(event));
  const auto struck = project(presburger::intersect(space.table, event.instances, entries), inner, outer);
  return presburger::subtract(space.table, std::move(entries), struck);
}

/// "After" is in a later iteration of a loop around both, or further on in the same iteration of them all.
/// Should the event's instance not be real, an even earlier event is.
Union Analysis::withoutLater(BlockId block, LoopId level, const Union &instances, const Event &event) {
  const Program &program = space.program;
  const LoopId eventLevel = event.neverLeft ? region.levelOf(event.block) : region.loopOf(event.block),
               own = level;
  if (event.neverLeft && program.contains(program.loopOf(event.block), block) && level != eventLevel) {
    // The instances inside an endless loop do run.
    level = eventLevel;
    block = event.block;
  }
  LoopId common = level;
  while (common != none && !program.contains(common, event.block))
    common = region.parentOf(common);
  const bool sameIteration = program.position(event.block) < program.position(block);
  if (common == none)
    return sameIteration ? presburger::subtract(space.table, instances, symbolsOf(event)) : instances;
  const Union candidates = project(instances, own, none);
  Union earlier =
      project(presburger::intersect(space.table, event.instances, candidates), eventLevel, common);
  Union left = sameIteration ? presburger::subtract(space.table, instances, earlier) : instances;
  for (; common != none && !left.empty() && !earlier.empty(); common = region.parentOf(common)) {
    left = presburger::subtract(space.table, std::move(left), laterIterations(space, earlier, common));
    earlier = project(earlier, common, region.parentOf(common));
  }
  return left;
}

Union Analysis::unending(LoopId id) {
  const auto counts = [&](const Event &event) {
    return isUndefined(event) && !(event.neverLeft && event.block == space.program.loop(id).header);
  };
  Union left = loop(id).infinite;
  std::size_t tidySize = left.size();
  const auto keep = [&](Union rest) {
    left = std::move(rest);
    if (left.size() > tidySize + 1) {
      presburger::coalesce(space.table, left, presburger::Effort::Full);
      tidySize = left.size();
    }
  };
  for (const Event &event : eventsIn(id))
    if (counts(event))
      keep(withoutEventInside(id, std::exchange(left, {}), event));
  for (auto event = found.begin(); event != found.end() && !left.empty(); ++event)
    if (counts(*event) && event->exact())
      keep(withoutLater(space.program.loop(id).header, region.parentOf(id), left, *event));
  return left;
}

} // namespace polydom::domains
