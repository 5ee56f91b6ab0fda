/// Runs a program under a monitor, and makes its choices: as hinted where there is a hint, and otherwise so
/// as to reach the monitor's target and, once it has found a fault, the end of the program.
#pragma once

#include "program/interpret/Executor.h"
#include "verify/witness/Observable.h"

#include <random>

namespace polydom::verification {

struct Trial {
  Numbers hints{}; ///< For arguments and choices.
  /// 0 answers open choices with zero, 1 and 2 with one and minus one, and others at random.
  unsigned seed = 0;
  std::uint64_t maxSteps = 0;
  const Lead *lead = nullptr;
};

struct Replayed {
  Execution execution;
  std::vector<Binding> arguments, choices;
  std::size_t choicesToStretch = 0; ///< Those up to the last stretch that was watched.
  bool mayVary = false;             ///< Another seed may give another run.
  /// The first guess that only decided a branch, and the first of the others. Neither counts after
  /// `mayHaveStopped`.
  std::optional<Guess> guessedBranch, guess;
  /// After the stretch with the fault came a call that LLVM cannot take to return. So whatever is undefined
  /// later does not reach back.
  bool mayHaveStopped = false;
};

class Replayer {
public:
  explicit Replayer(const Question &question);

  /// The monitor and the machine keep their last state.
  Replayed run(Monitor &monitor, const Trial &trial);
  const Observable &observable() const { return observed; }
  const Executor &machine() const { return interpreter; }
  /// Whether the value can make a difference, through memory and calls too.
  bool matters(ValueId id) const { return slice.need(id) == Slice::Need::Number; }
  /// Whether the contents of memory can.
  bool readsMemory() const { return slice.readsMemory; }

private:
  std::vector<Integer> pickArguments();
  void see(const Instance &at);
  bool isAtPoint(const Instance &at) const;
  void note(const Guess &guess);
  void list(ValueId id, const Integer &number, std::vector<Binding> &bindings) const;
  Integer choose(const Choice &choice);
  Integer chooseSuccessor(BlockId block, bool rolls);
  Integer invent(const Value &value);
  /// The index of the successor that is nearest to where the run should go.
  std::size_t steer(BlockId block) const;
  bool isLeaving() const { return monitor->found && !monitor->watching; }

  const Question &question;
  const Observable observed;
  const Program &program;
  const Slice slice;
  Executor interpreter;
  std::vector<std::vector<ValueId>> chosenIn; ///< By block.
  std::vector<bool> mayStop;                  ///< By block.
  std::vector<std::uint32_t> toTarget, toEnd; ///< Distances, by block.
  std::vector<Integer> landmarks;             ///< The constants that the program compares with.
  BlockId target = none;

  // Of the present run.
  Monitor *monitor = nullptr;
  const Trial *trial = nullptr;
  Replayed result;
  std::vector<std::uint64_t> iterations; ///< For each loop, its latest counter.
  BlockId previous = none;
  bool hadFound = false;     ///< When the present block began.
  bool mayHaveEnded = false; ///< Since then came a call that LLVM cannot take to return.
  std::minstd_rand random;
};

} // namespace polydom::verification
