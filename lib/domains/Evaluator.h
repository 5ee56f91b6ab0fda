/// Gives each SSA value of a region, and each branch, in terms of symbols and counters.
///
/// Values defined before the region are followed through supported operations too. What is fixed for one
/// entry but cannot be followed is a symbol; what varies and cannot be followed is unknown. A value that is
/// used after its loop keeps that loop's counter, which then stands for the last iteration.
#pragma once

#include "domains/Machine.h"
#include "domains/Scope.h"

#include <deque>

namespace polydom::domains {

struct Settings {
  Region region;
  /// Machine arithmetic throughout. Otherwise values that decide control flow are computed over the
  /// integers, and their wraps are events.
  bool exact = false;
  /// Find the events inside loops that are nested in an endless one, too.
  bool complete = true;
  /// Follow the induction variables and Op::Counter of loops outside the region to those loops' counters,
  /// which then occur in the sets like symbols. Otherwise such values are symbols themselves.
  bool outerCounters = false;
  /// Values of the region to take as defined before it: loads, calls and phis among them become symbols.
  std::vector<ValueId> assumedFixed;
};

class Evaluator {
public:
  Evaluator(Workspace &space, Scope &scope, const Settings &settings);

  /// Any value that dominates a block of the region, or is defined in one.
  const Symbolic &value(ValueId id);
  /// Its signed reading.
  Piecewise signedValue(ValueId id) { return operations.asSigned(value(id), program.value(id).bits).value; }
  /// Whether an i1 is true.
  Formula truth(ValueId id) { return operations.truth(value(id)); }
  Machine &machine() { return operations; }

  struct Edge {
    BlockId target;
    Formula taken;
  };
  /// The different successors of a block, in or before the region, by their ids, each with the condition for
  /// going there.
  std::span<const Edge> edges(BlockId block);
  Formula edge(BlockId from, BlockId to);
  /// Whether an iteration of the loop, once started, leaves it. Inner loops are taken to end.
  Formula leaves(LoopId loop);

  /// With exact arithmetic, if a wrapping variable of the loop decides control flow: a number of iterations
  /// after which all such variables repeat, or are poison. Otherwise infinite.
  rows::Int exitPeriod(LoopId loop) const;
  /// Likewise for all the variables of the loop.
  rows::Int statePeriod(LoopId loop) const;

private:
  const Symbolic *known(ValueId id) const { return slots[id] == none ? nullptr : &values[slots[id]]; }
  void remember(ValueId id, const Symbolic &symbolic);
  bool isExact(ValueId id) const;
  bool followsPhi(const Value &phi) const;
  void pushOperands(ValueId id);
  Symbolic compute(ValueId id);
  Symbolic opaque(ValueId id, Symbolic symbolic);
  Symbolic merge(ValueId phi);
  Symbolic induction(ValueId phi);
  void addChainHazards(ValueId phi, const Recurrence &recurrence, Symbolic &symbolic);
  rows::Int period(LoopId loop, bool controlOnly) const;
  std::vector<Edge> switchEdges(const BasicBlock &block);

  Workspace &space;
  const Program &program;
  Scope &scope;
  bool exact, outerCounters;
  Machine operations;
  std::vector<std::uint32_t> slots;
  std::pmr::deque<Symbolic> values;
  std::vector<ValueId> pending;
  std::vector<std::span<const Edge>> edgesOf;
};

} // namespace polydom::domains
