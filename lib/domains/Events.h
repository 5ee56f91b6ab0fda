/// Finds where the instructions of a region have undefined behaviour or wrap.
#pragma once

#include "domains/Analysis.h"

namespace polydom::domains {

class EventFinder {
public:
  /// See Settings for `addresses`.
  EventFinder(Analysis &analysis, std::vector<Event> &found, bool addresses);

  /// Blocks must come in order, each after its domain is known.
  void scan(BlockId block);
  /// Whether a call that may not return can run before the block, or in its loop if it is a header.
  bool followsCall(BlockId block) const { return !callBefore.empty() && callBefore[scope.indexOf(block)]; }

private:
  void findCalls();
  void instruction(ValueId id);
  void address(ValueId id);
  void use(ValueId id, ValueId user, bool decides);
  Formula unchecked(Formula hazard, Reason reason, unsigned depth);
  BlockId &checkerOf(Formula hazard, Reason reason);
  void check(Formula hazard, Reason reason, ValueId cause);
  void record(Formula hazard, Reason reason, ValueId cause);

  Analysis &analysis;
  const Program &program;
  const Scope &scope;
  Evaluator &values;
  Logic &logic;
  std::vector<Event> &found;
  std::vector<bool> callBefore; ///< Empty if the region has no such call.
  /// For each hazard, as undefined behaviour and as a wrap: the last block in which it was checked.
  std::pmr::vector<BlockId> checkedIn;
  std::pmr::vector<Formula> pending;
  BlockId current = none;
  bool addresses, afterCall = false;
};

} // namespace polydom::domains
