/// All that polydom says of one function, before any of it runs.
#pragma once

#include "Grammar.h"
#include "native/Instrument.h"
#include "polydom/verify/AfterLoop.h"
#include "polydom/verify/Verify.h"

namespace polydom::campaign {

struct Verified {
  std::string source; ///< "claim" or "count".
  Claim claim;
  Verification result;
};

struct Checked {
  /// Only undefined executions were excused, so a proof says that the loop ends.
  bool asksTermination;
  LoopCheck loop;
};

struct Answers {
  std::vector<Prediction> predictions;
  std::vector<Verified> claims;
  std::vector<Checked> checks;
};

/// Builds domains, checks the loops, and verifies ScalarEvolution's counts and some right and wrong claims.
/// Adds their parameters to `traced`.
Answers ask(llvm::Function &function, Traced &traced, Dice &dice, Report &report);

} // namespace polydom::campaign
