/// Watches one execution for an entry into a loop that is not left.
#pragma once

#include "verify/witness/Question.h"

namespace polydom::verification {

class LoopMonitor : public Monitor {
public:
  /// `kind` is NeverEnds, or Stuck for a loop that is known never to be left once it repeats. `overflows` are
  /// the instructions whose overflow lies in the gap. With `onlyAtPoint`, no other entry counts.
  LoopMonitor(const domains::Scope &scope, LoopId loop, Witness::Kind kind,
              std::span<const ValueId> overflows, bool onlyAtPoint);

  void arrive(const Instance &at) override;
  bool see(const Instance &at) override;
  void finish(const Execution &execution) override;

private:
  void report(bool seen);

  const Program &program;
  LoopId loop;
  Witness::Kind kind;
  std::span<const ValueId> overflows;
  bool onlyAtPoint;
  std::size_t outerDepth;           ///< Of the region's loops around this one.
  std::vector<std::uint64_t> entry; ///< Their counters.
};

} // namespace polydom::verification
