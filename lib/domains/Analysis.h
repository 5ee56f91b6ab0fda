/// The domains of a region as unions of disjuncts, and the events that make an execution unfit for them.
///
///   Workspace space(program, context);
///   Analysis analysis(space, {.region = region, .exact = true});
///   analysis.run();
///   const Union body = analysis.domain(block).instances();
///
/// Sets of instances are over the symbols and the counters of the region's loops around their block. The
/// model goes on past an event as if nothing had happened. So in each execution the first event is real and
/// later ones need not be, and domains are right for the executions without any event.
#pragma once

#include "domains/Cutter.h"
#include "domains/symbolic/Evaluator.h"
#include "polydom/domains/Domains.h"

#include <map>

namespace polydom::domains {

/// Zero for a set that is exact. For an upper bound, one more than the position of the last block with a
/// branch that the set depends on and that may go either way.
using Approximation = std::uint32_t;

struct Domain {
  SharedUnion disjuncts;
  Approximation approximation = 0;

  bool exact() const { return approximation == 0; }
  /// Leaves out iterations of loops that are seen never to end.
  Union instances() const;
  /// With those iterations; with exact arithmetic, only as many as can bring a new event.
  Union allInstances() const { return toUnion(disjuncts); }
};

struct Event {
  Reason reason = Reason::Undefined;
  BlockId block = none;
  ValueId cause = none;
  /// Instances of `block`; if that is a header and the event is that its loop never ends, entries into it.
  Union instances;
  Approximation approximation = 0;
  /// It happens in each of these instances that runs; only which of them run may be over-approximated.
  bool sure = true;
  /// A call that may not return can come first.
  bool afterCall = false;
  /// The event is that the loop of this header is never left.
  bool neverLeft = false;
  Formula hazard{}; ///< Otherwise, where it happens in the block.

  /// Given that calls return.
  bool exact() const { return approximation == 0; }
};

struct LoopDomain {
  Domain entry;      ///< The entries into the loop, over the counters around it.
  bool exact = true; ///< Which iteration leaves is known for each entry.
  Union infinite;    ///< The entries from which no iteration is sure to leave, whatever events there are.
};

class Analysis {
public:
  /// Evaluates the branches. Throws Abandoned, like the other members.
  Analysis(Workspace &space, const Settings &settings);
  /// Builds the domains and finds the events, for the values of the symbols in `context`.
  void run(const Union &context = {Disjunct()});

  Workspace &workspace() const { return space; }
  Scope &scope() { return region; }
  Evaluator &evaluator() { return values; }
  /// Whether it is undefined for the loop to run forever.
  bool mustEnd(LoopId id) const { return progress && space.program.loop(id).mustEnd; }
  /// The counters of the region's loops around the block, outermost first.
  std::vector<Var> counters(BlockId block) const;

  const Domain &domain(BlockId block) const { return *domains[region.indexOf(block)]; }
  const LoopDomain &loop(LoopId id) const { return loops.at(id); }
  /// In the order of their blocks. With exact arithmetic, a loop that must end and does not is Undefined.
  std::span<const Event> events() const { return found; }
  /// The values of the symbols for which the event has an instance.
  const Union &symbolsOf(const Event &event);
  /// The entries into the loop that may never leave it, with no undefined behaviour that is sure to come
  /// first. Over all loops, and if all is exact, these are just the executions that never end.
  Union endless(LoopId loop) { return mustEnd(loop) ? Union() : unending(loop); }
  /// Likewise, even if it is undefined for this loop not to end.
  Union unending(LoopId loop);
  /// `entries` of the loop, less those for which `event` is sure to happen inside it unless it is left first.
  Union withoutEventInside(LoopId loop, Union entries, const Event &event);
  /// Takes from the instances of `block` in the loop `level` those that come after an instance of the event.
  Union withoutLater(BlockId block, LoopId level, const Union &instances, const Event &event);
  /// Whether the event is undefined behaviour, given that nothing wraps unseen.
  bool isUndefined(const Event &event) const;
  /// The events in the blocks of a loop.
  std::span<const Event> eventsIn(LoopId loop) const;

  /// The points of `set`, which are instances in the loop `level` (or `none`), where the formula holds.
  Cutter::Cut cut(const SharedUnion &set, Formula formula, LoopId level, Unknowns unknowns = Unknowns::Keep) {
    return cutter.cut(set, formula, level, unknowns);
  }
  /// Projects out the counters of `inner` and the loops around it, up to but not including `outer`.
  Union project(const Union &set, LoopId inner, LoopId outer);

private:
  using Shared = std::shared_ptr<const Domain>;
  Shared share(Domain domain) const {
    return std::allocate_shared<Domain>(std::pmr::polymorphic_allocator<>(&space.memory), std::move(domain));
  }
  Shared arrivals(BlockId block);
  Shared arrivalsFrom(BlockId source, LoopId level) const;
  Shared arrivalsOver(BlockId from, BlockId to);
  BlockId liftTo(LoopId level, BlockId block) const;
  bool alwaysReaches(BlockId from, BlockId via, BlockId block) const;
  Shared enterLoop(LoopId loop, const Shared &entry);
  const Union *lastIteration(LoopId loop);
  std::optional<Union> findLastIteration(LoopId loop);
  void tidy(Domain &domain, BlockId block, presburger::Effort effort);

  Workspace &space;
  bool exact, complete, addresses, progress;
  Scope region;
  Evaluator values;
  Cutter cutter;
  std::pmr::vector<Shared> domains, entries;
  std::pmr::map<LoopId, LoopDomain> loops;
  std::map<LoopId, std::optional<Union>> lastIterations;
  unsigned nesting = 0; ///< Of calls of lastIteration.
  std::vector<Event> found;
  std::pmr::map<const Event *, Union> projections;
};

} // namespace polydom::domains
