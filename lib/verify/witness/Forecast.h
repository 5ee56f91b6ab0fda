/// What the model of the whole function says of the run that has just been made, for that run's arguments.
/// It vouches for the parts of a run that the interpreter could not.
#pragma once

#include "domains/Analysis.h"
#include "verify/witness/Replay.h"

namespace polydom::verification {

class Forecast {
public:
  /// Throws Abandoned past the limits.
  Forecast(const Question &question, const Replayer &replayer);

  /// Whether the fault is there whichever way the run's guessed branches really go.
  bool makesGuessesIrrelevant(const Fault &fault);
  /// For a run that was cut short at `block`: whether the execution goes on to hold the fault, and nothing
  /// excuses it. The monitor has found the fault, or else the lead foretells it.
  bool vouchesForRest(BlockId block, const Monitor &monitor, const Lead &lead);

private:
  bool isSettled(BlockId block);
  bool reaches(const Lead &lead);
  std::vector<bool> blocksAhead(BlockId block, const Fault &fault, bool isThere) const;
  bool isHarmless(const domains::Event &event, const Fault &fault, bool seen, bool isThere) const;
  bool showsAllUndefinedBehaviour(BlockId block) const;
  bool isModelled(const Value &access) const;

  const Question &question;
  const Program &program;
  const Executor &machine;
  domains::Workspace space;
  domains::Analysis analysis;
  std::vector<Var> pinned;
};

} // namespace polydom::verification
