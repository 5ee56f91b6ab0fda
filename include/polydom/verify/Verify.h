/// Proves or refutes a claim, for all parameter values and on the machine's wrapping arithmetic.
///
///   const Result<Verification> result = verify(claim);
///   if (result->verdict == Verdict::Refuted) std::cout << describe(claim, *result);
///
/// A claim is proved when every execution of the whole program without undefined behaviour, at each entry
/// into the region with parameter values that the claim speaks of, leaves the region again and runs just the
/// claimed instances. It is refuted only by an execution.
#pragma once

#include "polydom/verify/Claim.h"
#include "polydom/verify/Verdict.h"

namespace polydom {

struct VerifyOptions {
  /// The executions to excuse. Undefined ones always are.
  Assumptions assumed{};
  /// The context of the claim's sets, and the limits.
  Context context = Context::ofThisThread();
};

struct Verification {
  Verdict verdict = Verdict::Unknown;
  Assumptions needs{};       ///< The assumptions that the proof used.
  std::string reason{};      ///< Why the verdict is unknown.
  bool reachedLimit = false; ///< The reason is the work budget or the clock.

  std::optional<Witness> witness{};
  /// The witness's values for the claim's parameters, which need not be arguments.
  std::vector<Binding> values{};
  /// How often the witness has entered the region before the entry that contradicts the claim.
  std::uint64_t earlierEntries = 0;
  /// The true domain of the witness's block, if it is known.
  std::optional<Set> actual{};
  Why why = Why::Decided; ///< The kind of `reason`.
};

/// A claim that does not fit its program is an Invalid error: a block outside the region, a wrong number of
/// dimensions, or a parameter that names no value. Running out of budget is an unknown verdict.
Result<Verification> verify(const Claim &claim, const VerifyOptions &options = {});

/// Those of "nsw", "finite" and "nowrap" that are assumed.
std::vector<std::string> namesOf(const Assumptions &assumptions);

/// The verdict for people. A refutation shows the arguments, the instance, what was claimed and what ran.
std::string describe(const Claim &claim, const Verification &result);

} // namespace polydom
