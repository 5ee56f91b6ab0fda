/// A right claim with one instance added or taken away, for one pair of arguments, is refuted by just that.
#include "domains/Executions.h"
#include "polydom/verify/Verify.h"

namespace polydom {
namespace {

/// The set that holds only this point, and only for these arguments.
Set needle(const tests::Observed &run, const Point &point) {
  std::string tuple;
  for (const Integer &counter : point)
    tuple += (tuple.empty() ? "" : ", ") + counter.get_str();
  return *Set::parse("[n, m] -> { [" + tuple + "] : n = " + run.arguments[0].get_str() +
                     " and m = " + run.arguments[1].get_str() + " }");
}

TEST(Verify, FindsOneToggledInstanceOfARightClaim) {
  std::map<Witness::Kind, int> found;
  for (std::uint64_t seed = 0; seed < tests::seedCount(120); ++seed) {
    const Program program = generateProgram(seed, {.bits = 4});
    const Domains domains = *buildDomains(program, {.exact = true});
    std::minstd_rand random(seed + 1);
    const BlockDomain &right = domains.blocks[random() % domains.blocks.size()];
    if (domains.parameters.size() != 2 || !right.exact ||
        !std::ranges::all_of(domains.excluded, &Exclusion::exact))
      continue;
    std::vector<tests::Observed> runs = tests::observeAll(program, domains.parameters);
    std::erase_if(runs, [](const tests::Observed &run) { return run.execution.outcome != Outcome::Returns; });
    if (runs.empty())
      continue;
    tests::Observed &run = runs[random() % runs.size()];
    Claim claim{.program = program, .parameters = domains.parameters, .blocks = {right}};
    for (const Exclusion &exclusion : domains.excluded)
      claim.excluded.push_back(exclusion.set);
    SCOPED_TRACE(::testing::Message() << "seed " << seed << '\n' << program);
    ASSERT_EQ(verify(claim)->verdict, Verdict::Proved);

    // An instance that runs, or a neighbour of one.
    const std::set<Point> &ran = run.instances[right.block];
    Point point = ran.empty() ? Point(right.domain.dimensions())
                              : *std::next(ran.begin(), static_cast<long>(random() % ran.size()));
    if (!point.empty())
      point[random() % point.size()] += static_cast<long>(random() % 3) - 1;
    const bool runsThere = ran.contains(point);
    claim.blocks[0].domain =
        *(runsThere ? right.domain.subtract(needle(run, point)) : right.domain.unite(needle(run, point)));

    const Verification result = *verify(claim);
    ASSERT_EQ(result.verdict, Verdict::Refuted)
        << program.block(right.block).name << ": " << claim.blocks[0].domain << " is "
        << describe(claim, result);
    EXPECT_EQ(result.witness->kind, runsThere ? Witness::Kind::Missing : Witness::Kind::Extra);
    EXPECT_EQ(result.witness->iteration, point);
    EXPECT_EQ((Point{result.witness->parameters[0].number, result.witness->parameters[1].number}),
              run.arguments);
    ++found[result.witness->kind];
  }
  EXPECT_GT(found[Witness::Kind::Missing], 15);
  EXPECT_GT(found[Witness::Kind::Extra], 15);
}

} // namespace
} // namespace polydom
