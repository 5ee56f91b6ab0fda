#include "domains/VariableRuns.h"

namespace polydom::tests {
namespace {

TEST(Variables, DomainsHoldTheValuesThatTheInterpreterSees) {
  std::size_t compared = 0;
  for (const bool exact : {false, true})
    expectNoFaultInVariables(32, [&](const Program &program) -> std::string {
      const Result<Domains> domains = buildDomains(program, {.exact = exact, .variables = true});
      if (!domains)
        return domains.error().kind == Error::Kind::Limit ? "" : domains.error().message;
      std::vector<Observed> runs = observeVariables(program, *domains);
      // Listing a set's points costs more than a run, so only some runs are compared.
      for (std::size_t index = 0; index < runs.size(); index += 1 + runs.size() / 40) {
        Observed &run = runs[index];
        if (isExcluded(*domains, run.values))
          continue;
        for (const auto &[block, domain, isExact] : domains->blocks) {
          if (!isExact)
            continue;
          const Result<std::vector<Point>> points = domain.points(run.values, 10'000);
          if (!points || !std::ranges::equal(*points, run.instances[block]))
            return program.block(block).name + " does not run " + domain.str() + " at " +
                   describe(run.values);
          compared += domain.dimensions() > 0 ? points->size() : 0;
        }
      }
      return "";
    });
  EXPECT_GT(compared, 5000U);
}

} // namespace
} // namespace polydom::tests
