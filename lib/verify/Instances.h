/// Turns a set of suspect instances of a block into a witness, with the interpreter as the judge.
#pragma once

#include "domains/Parameters.h"
#include "polydom/program/Interpreter.h"
#include "polydom/verify/Verdict.h"

#include <functional>

namespace polydom::verification {

enum class Ruling : std::uint8_t {
  Confirms,    ///< The run shows the fault.
  Agrees,      ///< It reaches the instance, and the rest is too long to run.
  Misses,      ///< It does not get there.
  Contradicts, ///< It gets there, and shows no fault.
};

/// What a run does at, and after, the instance that a witness names.
struct Sighting {
  Execution execution;
  bool reached = false; ///< With the witness's counters and parameters.
};

struct SuspectInstances {
  Witness::Kind kind = Witness::Kind::Missing;
  BlockId block = none;
  /// Instances of the block; for NeverEnds, entries into its loop, which count as reached in their second
  /// iteration.
  rows::Union points;
  /// Each point is a real fault, if the symbols can have those values.
  bool certain = false;
  /// Sees the end of each block, from the one reached on. The flag is set for that first one.
  std::function<void(const Instance &, bool)> watch;
  std::function<Ruling(const Sighting &, Witness &)> judge;
};

class InstanceSearch {
public:
  /// `roots` are the values that the suspects depend on, besides the branches.
  InstanceSearch(domains::Analysis &analysis, const domains::ParameterList &list,
                 std::vector<ValueId> roots = {})
      : analysis(analysis), list(list), roots(std::move(roots)) {}

  /// Nothing if none of the smallest few points is borne out.
  std::optional<Witness> find(SuspectInstances suspects);

private:
  Ruling replay(const SuspectInstances &suspects, unsigned strategy, Witness &witness);
  bool dependsOnArgumentsAlone(const rows::Union &set) const;

  domains::Analysis &analysis;
  const domains::ParameterList &list;
  std::vector<ValueId> roots;
  std::optional<Interpreter> interpreter;
  std::vector<bool> guesses;
};

} // namespace polydom::verification
