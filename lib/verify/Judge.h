/// Decides whether an execution refutes a claim.
#pragma once

#include "verify/Replay.h"
#include "verify/Search.h"

namespace polydom::verification {

/// Why the run is no witness, or nothing if it is one.
std::optional<std::string> objectionTo(const Subject &subject, const Replayed &run);
/// The verdict for a run that has a contradiction.
Verification refutation(const Subject &subject, const Numbers &arguments, const Replayed &run);

/// Turns the points of a search into executions.
class Judge {
public:
  explicit Judge(Model &model) : subject(model.subject), model(model), replayer(subject, model.space.table) {}

  /// Refuted, or unknown with what stands against the candidate.
  Verification examine(const Candidate &candidate);
  /// Whether a run has had undefined behaviour, or has not ended.
  bool sawTrouble() const { return troubled; }
  /// The domains and exclusions of the whole program; null if they are past the limits.
  const Domains *wholeProgram(bool exact);

private:
  Numbers hintsFor(const Candidate &candidate, unsigned seed) const;
  /// Whether the model alone shows that the unfinished run contradicts the claim, and is not excused.
  bool isCertain(const Candidate &candidate, const Replayed &run, const Numbers &arguments);

  Subject &subject;
  Model &model;
  Replayer replayer;
  std::map<bool, std::optional<Domains>> wholes;
  std::uint64_t stepsLeft = 5'000'000;
  bool troubled = false;
};

} // namespace polydom::verification
