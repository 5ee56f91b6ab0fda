// Domains, the after-loop check and claims, held against the interpreter on programs with loads, stores and
// calls.
#include "domains/Executions.h"
#include "polydom/verify/AfterLoop.h"
#include "polydom/verify/Verify.h"

#include <algorithm>

namespace polydom::tests {
namespace {

constexpr GeneratorOptions withMemory{.bits = 4, .maxLoops = 2, .memory = true};

using Choose = std::function<Integer(const Choice &, const Instance &)>;

Observed observe(const Program &program, const std::vector<Integer> &arguments, const Choose &choose,
                 const std::vector<Parameter> &parameters,
                 const std::function<void(BlockId)> &afterBlock = {}) {
  Observed seen{.arguments = arguments};
  const auto visit = [&](const Instance &at) {
    seen.instances[at.block()].emplace(at.counters().begin(), at.counters().end());
    return true;
  };
  const auto visitEnd = [&](const Instance &at) {
    for (const Parameter &parameter : parameters)
      if (const std::optional<Integer> number = at.value(parameter.value))
        seen.values.try_emplace(parameter.name, *number);
    if (afterBlock)
      afterBlock(at.block());
    return true;
  };
  seen.execution = Interpreter(program).run(
      arguments, {.maxSteps = 500, .visit = visit, .visitEnd = visitEnd, .choose = choose});
  return seen;
}

/// Runs on random arguments and memory. The array b lies apart from a, on it, or one element further on.
std::vector<Observed> someRuns(const Program &program, const std::vector<Parameter> &parameters = {}) {
  std::minstd_rand random(1);
  const auto number = [&](const auto &...) { return Integer(static_cast<int>(random() % 16) - 8); };
  std::vector<Observed> runs;
  for (int round = 0; round < 12; ++round)
    for (const int b : {1 << 20, 8192, 8193})
      runs.push_back(observe(program, {number(), number(), 8192, b}, number, parameters));
  return runs;
}

/// Runs a witness again. For each load or call that matters, it lists a value each time that runs.
Observed replay(const Program &program, const Witness &witness) {
  std::vector<Integer> arguments(program.arguments().size());
  for (const Binding &argument : witness.parameters)
    arguments.at(std::ranges::find(program.arguments(), argument.value) - program.arguments().begin()) =
        argument.number;
  std::vector<Binding> left = witness.choices;
  const auto choose = [&](const Choice &choice, const Instance &) {
    const auto next = std::ranges::find(left, choice.value, &Binding::value);
    return next != left.end() ? next->number : Integer(0);
  };
  return observe(program, arguments, choose, {}, [&](BlockId block) {
    for (const ValueId id : program.block(block).instructions)
      if (const auto used = std::ranges::find(left, id, &Binding::value); used != left.end())
        left.erase(used);
  });
}

std::string runFault(const Program &program, const Domains &domains, Observed &seen, std::size_t &compared) {
  if (seen.execution.outcome == Outcome::TooLong || seen.values.size() < domains.parameters.size())
    return "";
  if (std::ranges::any_of(domains.excluded,
                          [&](const Exclusion &one) { return *one.set.contains(seen.values); }))
    return "";
  // The domains take memory to hold no poison.
  if (seen.execution.cause != none && program.value(seen.execution.cause).op == Op::Load)
    return "";
  if (seen.execution.outcome != Outcome::Returns)
    return "is not excluded, but " + std::string(nameOf(seen.execution.outcome));
  ++compared;
  for (const BlockDomain &block : domains.blocks) {
    const std::set<Point> &ran = seen.instances[block.block];
    const auto isClaimed = [&](const Point &point) { return *block.domain.contains(seen.values, point); };
    if (block.exact ? !std::ranges::equal(*block.domain.points(seen.values), ran)
                    : !std::ranges::all_of(ran, isClaimed))
      return "runs other instances of " + program.block(block.block).name + " than " + block.domain.str();
  }
  return "";
}

TEST(MemoryProperty, DomainsAreWhatRuns) {
  std::size_t compared = 0, loadedParameters = 0;
  for (const bool exact : {false, true})
    expectNoFault(30, withMemory, [&](const Program &program) -> std::string {
      const Result<Domains> domains = buildDomains(program, {.exact = exact});
      if (!domains)
        return domains.error().message;
      loadedParameters += domains->parameters.size() - 2;
      for (Observed &seen : someRuns(program, domains->parameters))
        if (const std::string fault = runFault(program, *domains, seen, compared); !fault.empty())
          return describe(seen.values) + fault;
      return "";
    });
  EXPECT_GT(compared, 300U);
  EXPECT_GT(loadedParameters, 10U);
}

TEST(MemoryProperty, TheCheckProvesOnlyLoopsThatEnd) {
  std::map<Verdict, std::size_t> verdicts;
  expectNoFault(40, withMemory, [&](const Program &program) -> std::string {
    const Result<LoopChecks> checks = checkLoops(program, {.exact = true}, {.nsw = true});
    if (!checks)
      return checks.error().message;
    const std::vector<Observed> runs = someRuns(program);
    for (const LoopCheck &loop : checks->loops) {
      ++verdicts[loop.verdict];
      const auto isEndless = [&](const Observed &seen) {
        return seen.execution.loop == program.loopOf(loop.header);
      };
      if (loop.verdict == Verdict::Proved && std::ranges::any_of(runs, isEndless))
        return program.block(loop.header).name + " is proved, but may never end";
      if (!loop.witness || loop.witness->kind == Witness::Kind::Stuck)
        continue;
      if (const Execution run = replay(program, *loop.witness).execution;
          run.loop == none && run.outcome != Outcome::TooLong)
        return program.block(loop.header).name + " is refuted by " + toString(loop.witness->parameters) +
               ", which " + std::string(nameOf(run.outcome));
    }
    return "";
  });
  EXPECT_GT(verdicts[Verdict::Proved], 10U);
  EXPECT_GT(verdicts[Verdict::Refuted], 0U);
}

/// The domains as a claim that is no stronger than they are.
Claim claimOf(const Program &program, const Domains &domains) {
  Claim claim{.program = program, .parameters = domains.parameters, .blocks = domains.blocks};
  for (const Exclusion &exclusion : domains.excluded)
    claim.excluded.push_back(exclusion.set);
  return claim;
}

TEST(MemoryProperty, RightClaimsAreNeverRefuted) {
  std::size_t proved = 0;
  expectNoFault(40, withMemory, [&](const Program &program) -> std::string {
    const Claim claim = claimOf(program, *buildDomains(program));
    const Result<Verification> result = verify(claim);
    if (!result)
      return result.error().message;
    proved += result->verdict == Verdict::Proved ? 1 : 0;
    return result->verdict == Verdict::Refuted ? describe(claim, *result) : "";
  });
  EXPECT_GT(proved, 10U);
}

/// Claims of some blocks that they never run. Loops that do not end are excused, and so are
/// those that end only by wrapping.
TEST(MemoryProperty, BlocksAreProvedDeadOnlyIfTheyNeverRun) {
  std::map<Verdict, std::size_t> verdicts;
  expectNoFault(25, withMemory, [&](const Program &program) -> std::string {
    const Domains domains = *buildDomains(program);
    const std::vector<Observed> runs = someRuns(program);
    for (std::size_t index = 2; index < domains.blocks.size(); index += 3) {
      const auto &[block, domain, exact] = domains.blocks[index];
      const Claim claim{.program = program,
                        .parameters = domains.parameters,
                        .blocks = {{block, *domain.subtract(domain)}}};
      const Result<Verification> result = verify(claim, {.assumed = {.finite = true}});
      if (!result)
        return result.error().message;
      ++verdicts[result->verdict];
      const auto runsIt = [&](const Observed &seen) {
        return seen.execution.outcome == Outcome::Returns && seen.execution.anyWrapped == none &&
               seen.instances.contains(block);
      };
      if (result->verdict == Verdict::Proved && std::ranges::any_of(runs, runsIt))
        return program.block(block).name + " is proved dead, but runs";
      if (!result->witness)
        continue;
      if (Observed seen = replay(program, *result->witness);
          seen.execution.outcome == Outcome::Undefined ||
          !seen.instances[block].contains(result->witness->iteration))
        return "the witness does not run: " + describe(claim, *result);
    }
    return "";
  });
  EXPECT_GT(verdicts[Verdict::Proved], 5U);
  EXPECT_GT(verdicts[Verdict::Refuted], 20U);
}

} // namespace
} // namespace polydom::tests
