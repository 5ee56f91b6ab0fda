// The domains of programs that the builder made with loads and floor division.
#include "polydom/domains/Domains.h"
#include "polydom/program/ArrayGenerator.h"

#include <gtest/gtest.h>

namespace polydom {
namespace {

TEST(BuiltDomains, OfATiledLoopAreOneConvexSet) {
  ProgramBuilder b;
  const Expr lower = b.parameter("l"), upper = b.parameter("u");
  const CountedLoop t =
      b.countedLoop(b.block("entry"), "t",
                    {.start = b.ceilDiv(lower, 3), .bound = b.floorDiv(upper, 10), .test = Predicate::Sle});
  const Domains domains = *buildDomains(b.finish());
  EXPECT_EQ(domains.find(t.body)->domain,
            *Set::parse("[l, u] -> { [k] : 0 <= k <= floor(u/10) - ceil(l/3) }"));
  EXPECT_EQ(domains.find(t.body)->domain.disjuncts(), 1U);
  EXPECT_TRUE(domains.excluded.empty());
}

TEST(BuiltDomains, HaveALoadedBoundAsAParameterUnlessItMayChange) {
  for (const bool apart : {false, true}) {
    ProgramBuilder b;
    const Array size = b.array("size", {.apart = apart}), out = b.array("out");
    const Block entry = b.block("entry"), header = b.block("header"), body = b.block("body");
    const Induction i = b.induction(header, "i");
    b.jump(entry, header);
    b.branch(header, i < b.load(header, size, 0, "n"), body, b.block("after"));
    b.store(body, out, i, 0);
    b.jump(body, header);
    const BlockDomain found = *buildDomains(b.finish())->find(body);
    EXPECT_EQ(found.exact, apart);
    EXPECT_EQ(found.domain == *Set::parse("[n] -> { [i] : 0 <= i < n }"), apart);
  }
}

TEST(GeneratorSet, LeavesItsDimensionsWithoutNames) {
  EXPECT_EQ(generatorSet({"n"}, {{.upper = "n"}, {.upper = "4"}})->dimensionNames(),
            std::vector<std::string>(2));
}

} // namespace
} // namespace polydom
