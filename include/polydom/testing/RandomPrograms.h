/// Holds a domain builder against random loop programs.
///
///   TEST(MyBuilder, IsRight) {
///     EXPECT_TRUE(polydom::testing::holdsForRandomPrograms([](const Program &program) {
///       Claim claim{.program = program};
///       for (const BlockId block : program.order())
///         claim.blocks.push_back({block, myDomainOf(program, block)});
///       return claim;
///     }));
///   }
#pragma once

#include "polydom/program/Generator.h"
#include "polydom/verify/Verify.h"

#include <gtest/gtest.h>

namespace polydom::testing {

struct Campaign {
  std::uint64_t firstSeed = 0, count = 100;
  GeneratorOptions programs{};
  Assumptions assumed{};
};

/// Verifies the builder's claim for each program. At the first refutation it fails with the seed, the program
/// shrunk as far as it stays refuted, and the witness. It also fails if a claim is malformed, or if none is
/// proved.
::testing::AssertionResult holdsForRandomPrograms(const std::function<Claim(const Program &)> &builder,
                                                  const Campaign &campaign = {});

} // namespace polydom::testing
