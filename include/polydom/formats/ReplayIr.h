/// Writes a refutation as a small program that `lli` runs, so that nobody has to take polydom's word for it.
///
///   std::ofstream("replay.ll") << *replayIr(claim, *verify(claim));
#pragma once

#include "polydom/verify/Verify.h"

namespace polydom {

/// LLVM IR with the control flow of the claim's program, in which loads and calls give the witness's choices.
/// It prints what was claimed and what happened, and exits with 0 if the two differ and with 1 if they do
/// not. It is an error if there is no witness, or if the program has unbounded integers.
Result<std::string> replayIr(const Claim &claim, const Verification &result);

} // namespace polydom
