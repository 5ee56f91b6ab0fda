/// Turns a point of a loop's gap into a witness, with the interpreter as the judge.
#pragma once

#include "domains/Parameters.h"
#include "polydom/program/Interpreter.h"
#include "polydom/verify/Verdict.h"

namespace polydom::afterLoop {

/// The entries into a loop that no assumption excuses, or more.
struct Suspects {
  LoopId loop = none;
  rows::Union entries;
  /// Given that such an entry happens, it is not left over the integers or not on the machine.
  bool stays = false;
  /// Each of these entries happens, in an execution that is not excused.
  bool happens = false;
  bool undefinedIsExcused = false;
};

class WitnessSearch {
public:
  WitnessSearch(domains::Analysis &analysis, const domains::ParameterList &list)
      : analysis(analysis), list(list) {}

  /// Nothing if none of the smallest few suspects is confirmed.
  std::optional<Witness> find(Suspects suspects);

private:
  enum class Replay : std::uint8_t { Confirms, Agrees, Contradicts, Misses };
  Replay replay(const Suspects &suspects, unsigned strategy, Witness &witness);
  bool dependsOnArgumentsAlone(const rows::Union &set) const;

  domains::Analysis &analysis;
  const domains::ParameterList &list;
  std::optional<Interpreter> interpreter;
};

} // namespace polydom::afterLoop
