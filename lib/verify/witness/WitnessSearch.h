/// The one search for witnesses. It follows the points of a model, the smallest first, and accepts an
/// execution only if that rests on inputs alone and nothing excuses it.
#pragma once

#include "verify/witness/PointSearch.h"
#include "verify/witness/Replay.h"

namespace polydom::verification {

struct Finding {
  std::optional<Witness> witness{};
  std::optional<Candidate> point{}; ///< The one that led to the witness.
  bool seen = false;                ///< The monitor found the fault, and still has that run's state.
  bool exhausted = false;           ///< There was no point at all.
  Objection objection{};            ///< Otherwise, why the smallest point gave no witness.
};

class WitnessSearch {
public:
  explicit WitnessSearch(const Question &question) : question(question) {}

  Finding find(PointSearch &points, Monitor &monitor);
  /// It is made when it is first needed.
  Replayer &replayer() { return runs ? *runs : runs.emplace(question); }
  /// Why the run that has just been made is no witness, or nothing if it is one.
  std::optional<Objection> objectionTo(const Replayed &run, const Monitor &monitor, const Lead *lead);

private:
  Finding follow(const Lead &lead, bool isLong, Monitor &monitor, Budget &budget);
  std::optional<Objection> objectionToPrefix(const Replayed &run, const Monitor &monitor, const Lead *lead);
  template <class Ask> bool forecasts(const Ask &ask);

  const Question &question;
  std::optional<Replayer> runs;
  std::uint64_t stepsLeft = 0;
  bool troubled = false; ///< A run has been undefined, or has not ended.
};

Witness witnessOf(const Replayed &run, const Fault &fault);

} // namespace polydom::verification
