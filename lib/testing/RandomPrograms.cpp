#include "polydom/testing/RandomPrograms.h"

namespace polydom::testing {

::testing::AssertionResult holdsForRandomPrograms(const std::function<Claim(const Program &)> &builder,
                                                  const Campaign &campaign) {
  const VerifyOptions options{.assumed = campaign.assumed};
  const auto isRefuted = [&](const Program &program) {
    const Result<Verification> result = verify(builder(program), options);
    return result && result->verdict == Verdict::Refuted;
  };
  std::uint64_t proved = 0;
  std::string reason;
  for (std::uint64_t seed = campaign.firstSeed; seed - campaign.firstSeed < campaign.count; ++seed) {
    const Program program = generateProgram(seed, campaign.programs);
    const Result<Verification> result = verify(builder(program), options);
    if (!result)
      return ::testing::AssertionFailure() << "seed " << seed << ": " << result.error() << '\n' << program;
    if (result->verdict == Verdict::Refuted) {
      const Program smallest = shrinkProgram(program, isRefuted);
      const Claim claim = builder(smallest);
      return ::testing::AssertionFailure() << "seed " << seed << ", shrunk to\n"
                                           << smallest << describe(claim, *verify(claim, options));
    }
    proved += result->verdict == Verdict::Proved;
    reason = result->reason;
  }
  if (proved == 0)
    return ::testing::AssertionFailure() << "no claim was proved: " << reason;
  return ::testing::AssertionSuccess()
         << proved << " of " << campaign.count << " claims were proved, and none refuted";
}

} // namespace polydom::testing
