// Domains and exclusions of random programs, held against the interpreter.
#include "domains/Executions.h"

#include <algorithm>

namespace polydom::tests {
namespace {

std::string exclusionFault(const Domains &domains, const Observed &seen, bool machine, bool &excluded) {
  std::set<Reason> exact, loose;
  for (const Exclusion &exclusion : domains.excluded)
    if (*exclusion.set.contains(seen.values))
      (exclusion.exact ? exact : loose).insert(exclusion.reason);
  const Outcome outcome = seen.execution.outcome;
  const bool wrapped = !machine && seen.execution.anyWrapped != none;
  excluded = !exact.empty() || outcome != Outcome::Returns || (!loose.empty() && wrapped);
  if (outcome != Outcome::Returns && exact.empty() && loose.empty())
    return "is not excluded";
  if (outcome == Outcome::Returns && !wrapped && !exact.empty())
    return "is excluded without cause";
  if (machine && (exact.contains(Reason::Wraps) || loose.contains(Reason::Wraps)))
    return "is excluded for a wrap";
  if (!loose.empty())
    return "";
  if (exact == std::set{Reason::Undefined} && outcome != Outcome::Undefined)
    return "is called undefined";
  if (machine && exact.contains(Reason::Infinite) != (outcome == Outcome::Infinite))
    return "has the wrong reason";
  if (exact == std::set{Reason::Wraps} && !wrapped)
    return "is said to wrap";
  return "";
}

std::string domainFault(const Program &program, const Domains &domains, Observed &seen) {
  for (const BlockDomain &block : domains.blocks) {
    const std::set<Point> &ran = seen.instances[block.block];
    const Set domain = *block.domain.fixParameters(seen.values);
    const auto agrees = [&] {
      if (!block.exact)
        return std::ranges::all_of(ran, [&](const Point &point) { return *domain.contains({}, point); });
      const Result<std::vector<Point>> points = domain.points({}, ran.size() + 1);
      return points && std::ranges::equal(*points, ran);
    };
    if (!agrees())
      return "differs in " + program.block(block.block).name + ": " + block.domain.str();
  }
  return "";
}

void expectRight(std::uint64_t seeds, const GeneratorOptions &options, bool machine) {
  std::size_t compared = 0, loose = 0, blocks = 0;
  expectNoFault(seeds, options, [&](const Program &program) -> std::string {
    const Result<Domains> domains = buildDomains(program, {.exact = machine});
    if (!domains)
      return domains.error().message;
    blocks += domains->blocks.size();
    loose += std::ranges::count(domains->blocks, false, &BlockDomain::exact);
    std::size_t turn = program.graph().values.size();
    for (Observed &seen : observeAll(program, domains->parameters)) {
      bool excluded = false;
      std::string fault = exclusionFault(*domains, seen, machine, excluded);
      // Enumerating sets is slow, so the domains see every fifth run.
      if (fault.empty() && !excluded && ++turn % 5 == 0) {
        fault = domainFault(program, *domains, seen);
        ++compared;
      }
      if (!fault.empty())
        return describe(seen.values) + std::string(nameOf(seen.execution.outcome)) + ", but " + fault;
    }
    return "";
  });
  EXPECT_GT(compared, seeds);
  if (!options.opaque && !options.recurrences) {
    EXPECT_LE(loose, blocks / 50);
  }
}

TEST(Analysis, AgreesWithExecutionOverTheIntegers) { expectRight(60, {.bits = 4}, false); }
TEST(Analysis, AgreesWithExecutionOnTheMachine) { expectRight(40, {.bits = 4}, true); }
TEST(Analysis, BoundsWhatDependsOnData) { expectRight(30, {.bits = 4, .opaque = true}, false); }
TEST(Analysis, BoundsWhatDependsOnDataOnTheMachine) { expectRight(20, {.bits = 4, .opaque = true}, true); }
TEST(Analysis, FollowsOtherRecurrences) { expectRight(60, {.bits = 4, .recurrences = true}, false); }
TEST(Analysis, FollowsOtherRecurrencesOnTheMachine) {
  expectRight(40, {.bits = 4, .recurrences = true}, true);
}
TEST(Analysis, BoundsOtherRecurrencesOnData) {
  for (const bool machine : {false, true})
    expectRight(30, {.bits = 4, .maxLoops = 4, .opaque = true, .recurrences = true}, machine);
}

} // namespace
} // namespace polydom::tests
