/// What is known at an entry into a region, from the way there: guards, assumptions, the absence of undefined
/// behaviour, phis, and the loops around and before it.
///
/// The way is the execution without its cycles: each loop on it counts with its last iteration only. Every
/// value on it is then the latest of its name, so one symbol for each value and one counter for each loop
/// describe it.
#pragma once

#include "domains/Cutter.h"
#include "domains/symbolic/Evaluator.h"
#include "verify/lemmas/Lemmas.h"
#include "verify/lemmas/Ranges.h"
#include "verify/prove/Subject.h"

#include <map>

namespace polydom::verification {

class PathCondition {
public:
  /// `values` is exact, and follows outer counters.
  PathCondition(Subject &subject, domains::Workspace &space, domains::Evaluator &values,
                domains::Cutter &cutter, Lemmas &lemmas);

  /// Adds the lemmas about the blocks that dominate the region.
  void describeDominators();
  /// Adds the range of the value as that of `term`, where `defined` shows that the value is not poison.
  void describeRange(ValueId id, const Affine &term, domains::Formula defined);
  /// Adds the lemmas about the variable, if it is a phi, a counter, or one of its own.
  void describe(Var var);

private:
  using Formula = domains::Formula;
  /// Whether the block lies on the way. For all but dominators, this is a new variable of 0 or 1.
  Formula ran(BlockId block);
  /// The conditions for going from `from` to one of the `ends`, without a back edge, and on to `target`.
  Formula passes(BlockId from, std::span<const BlockId> ends, BlockId target);
  /// Likewise from the block's dominator to the block, by forward edges.
  Formula arrives(BlockId block);
  /// The block has no undefined behaviour.
  Formula defined(BlockId block);
  Formula takes(ValueId phi, std::size_t index);
  domains::Formula testedOnTheWay(ValueId phi, std::size_t index);
  void describePhi(ValueId id);
  void describeCounter(LoopId loop);
  bool variesIn(LoopId loop, Var var);
  Formula previously(LoopId loop, Formula formula);
  void holdsInEarlierIterations(LoopId loop, Formula formula);

  Subject &subject;
  const Program &program;
  domains::Workspace &space;
  domains::Logic &logic;
  domains::Evaluator &values;
  domains::Cutter &cutter;
  Lemmas &lemmas;
  /// The values whose poison would make a count or a guard poison, and those from which a freeze is
  /// computed.
  std::vector<bool> neverPoison, frozen;
  std::vector<Known> known;
  std::map<std::pair<LoopId, Var>, Var> previous;
  std::unordered_map<BlockId, Var> flags;
  std::unordered_map<Var, BlockId> flagged;
};

} // namespace polydom::verification
