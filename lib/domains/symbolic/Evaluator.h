/// Gives each SSA value of a region, and each branch, in terms of symbols and counters.
///
/// Values defined before the region are followed through supported operations too. What is fixed for one
/// entry but cannot be followed is a symbol; what varies and cannot be followed is unknown. A value that is
/// used after its loop keeps that loop's counter, which then stands for the last iteration.
#pragma once

#include "domains/symbolic/MachineIntegers.h"
#include "domains/symbolic/Paths.h"
#include "program/Polynomial.h"

namespace polydom::domains {

struct Settings {
  Region region;
  /// Machine arithmetic throughout. Otherwise values that decide control flow are computed over the
  /// integers, and their wraps are events.
  bool exact = false;
  /// Find all the events inside an endless loop, and not only those of the blocks that each iteration runs.
  bool complete = true;
  /// Follow the induction variables and Op::Counter of loops outside the region to those loops' counters,
  /// which then occur in the sets like symbols. Otherwise such values are symbols themselves.
  bool outerCounters = false;
  /// Follow LLVM's rules for addresses too: an access is not null and lies within an object of known size,
  /// and an address does not wrap around where its flags say so. Otherwise all that is taken for granted.
  bool addresses = false;
  /// It is undefined for a loop that must progress not to end. Otherwise it is just endless.
  bool progress = true;
  /// Shift the axis of each loop whose start is a minimum, a maximum or the end of another loop. If one is,
  /// this must be the only analysis in its Workspace, and Dimensions turns its sets into counters.
  bool shifts = false;
  /// Values to model like those that decide control flow.
  std::vector<ValueId> asked;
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
  MachineIntegers &machine() { return operations; }

  /// The different successors of a block, in or before the region, by their ids, each with the condition for
  /// going there.
  std::span<const Edge> edges(BlockId block);
  Formula edge(BlockId from, BlockId to);
  /// Whether an iteration of the loop, once started, leaves it. Inner loops are taken to end.
  Formula leaves(LoopId loop);
  /// The place of the loop's last iteration, if that is a term.
  std::optional<Piecewise> lastPlace(LoopId loop);

  /// With exact arithmetic, if a wrapping variable of the loop decides control flow: a number of iterations
  /// after which all such variables repeat, or are poison. Otherwise infinite.
  Int exitPeriod(LoopId loop) { return period(loop, true); }
  /// Likewise for all the variables of the loop.
  Int statePeriod(LoopId loop) { return period(loop, false); }

  /// The comparisons whose outcome rests on the flags of a variable whose overflow is not known.
  std::span<const ValueId> testsOnTrust() const { return trusting; }

private:
  void remember(ValueId id, const Symbolic &symbolic);
  bool isExact(ValueId id) const {
    return exact || !trials.empty() || !scope.decidesControl(id) || program.value(id).flags.expanded;
  }
  bool isFollowed(ValueId id) const;
  bool mayBePoison(ValueId id) const;
  Symbolic argument(ValueId id);
  void pushOperands(ValueId id);
  Symbolic compute(ValueId id);
  bool testsBits(const Value &value);
  Symbolic bitTest(const Value &comparison);
  Symbolic address(ValueId id, Symbolic sum);
  Symbolic opaque(ValueId id, Symbolic symbolic);
  Symbolic merge(ValueId phi);
  std::optional<Symbolic> afterRotated(ValueId phi, const Symbolic &merged);
  Symbolic induction(ValueId phi);
  void shiftAxis(LoopId loop);
  std::optional<Symbolic> lagging(ValueId phi);
  void addChainHazards(ValueId phi, const Recurrence &recurrence, Symbolic &symbolic);
  std::optional<Recurrence> recurrence(ValueId phi);
  Int period(LoopId loop, bool controlOnly);
  Formula beforeNow(LoopId loop, Formula hazard);

  // Scaling.cpp
  std::vector<ValueId> scalingChain(ValueId phi) const;
  bool hasScaledVariable(LoopId loop) const;
  bool isScaled(ValueId phi) const;
  std::optional<Symbolic> scaled(ValueId phi, const Symbolic &entering);

  // Trials.cpp
  struct Trial {
    Var variable;
    /// What has been evaluated since it began.
    std::vector<ValueId> values{};
    std::vector<BlockId> blocks{};
  };
  bool isWorthTrial(ValueId phi);
  std::optional<Symbolic> trial(ValueId phi, Var x);
  std::optional<Symbolic> solved(ValueId phi, const Symbolic &entering);

  // Differences.cpp
  struct Difference {
    Symbolic known;
    Interval rest;        ///< Holds the part that is not known.
    bool counts = false;  ///< The known part depends on a counter.
    bool cancels = false; ///< It knows more than one of the operands does.
  };
  Symbolic closerComparison(ValueId id, Symbolic plain);
  std::optional<Difference> differenceOf(const Value &test, Reading reading);
  Symbolic stridedComparison(const Stride &stride, Symbolic plain);
  void trustFlags(ValueId test);

  Workspace &space;
  const Program &program;
  Scope &scope;
  bool exact, outerCounters, addresses;
  MachineIntegers operations;
  std::pmr::vector<const Symbolic *> values;
  std::pmr::vector<ValueId> pending;
  std::pmr::vector<std::span<const Edge>> edgesOf;
  std::pmr::vector<std::optional<Formula>> leaving;
  std::pmr::map<LoopId, std::optional<Piecewise>> lastPlaces;
  std::vector<Trial> trials; ///< Those that are open.
  unsigned trialsMade = 0;   ///< Within the outermost one.
  std::vector<ValueId> trusting;
};

} // namespace polydom::domains
