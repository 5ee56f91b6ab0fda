#include "witnesses/Answers.h"

#include "polydom/llvm/Claims.h"
#include "polydom/sets/Abandoned.h"

#include <fmt/format.h>

namespace polydom::campaign {
namespace {

constexpr Limits limits{.work = 200'000};
/// Claims about one block each, for each prediction.
constexpr int guessesPerPrediction = 2;

/// The points with this many counters that meet the constraint, in which `last` is the innermost counter.
Set pointsWith(std::size_t dimensions, const std::string &constraint) {
  Words counters;
  for (std::size_t i = 1; i <= dimensions; ++i)
    counters.push_back(i == dimensions ? "last" : "i" + std::to_string(i));
  return orAbandon(Set::parse(fmt::format("{{ [{}] : {} }}", fmt::join(counters, ", "), constraint)));
}

/// Something near the domain that polydom built. It may be right or wrong: the native runs decide.
BlockDomain guessNear(BlockDomain built, Dice &dice) {
  const std::size_t dimensions = built.domain.dimensions();
  const std::uint64_t edge = dice.pick(std::array{1, 2, 4, 8, 8, 13});
  switch (dice.below(dimensions == 0 ? 2 : 6)) {
  case 0:
    return {built.block, pointsWith(dimensions, "false")};
  case 1:
    return {built.block, built.domain};
  case 2:
    return {built.block,
            orAbandon(built.domain.subtract(pointsWith(dimensions, fmt::format("last = {}", edge)))),
            built.exact};
  case 3:
    return {built.block,
            orAbandon(built.domain.intersect(pointsWith(dimensions, fmt::format("last < {}", edge))))};
  default:
    return {built.block, pointsWith(dimensions, fmt::format("last < {}", edge)), /*exact=*/false};
  }
}

class Asker {
public:
  Asker(Traced &traced, Dice &dice, Report &report)
      : traced(traced), program(traced.translation.program()), dice(dice), report(report) {}

  void predict(const Region &region) {
    const bool exact = dice.below(2) == 0;
    const Result<Domains> domains = buildDomains(program, {.region = region, .exact = exact});
    if (!domains) {
      ++report.counts["regions that reached the work limit"];
      return;
    }
    traced.require(program, domains->parameters);
    answers.predictions.push_back({region, exact, *domains});

    Claim own{
        .program = program, .region = region, .parameters = domains->parameters, .blocks = domains->blocks};
    Claim guess = own;
    for (const Exclusion &exclusion : domains->excluded)
      own.excluded.push_back(exclusion.set);
    verifyClaim("claim", own);
    for (int i = 0; i < guessesPerPrediction; ++i) {
      guess.blocks = {guessNear(dice.pick(domains->blocks), dice)};
      verifyClaim("claim", guess);
    }
  }

  void verifyClaim(const std::string &source, const Claim &claim) {
    const Verification result = orAbandon(verify(claim));
    ++report.counts[fmt::format("{}s {}", source, nameOf(result.verdict))];
    traced.require(claim.program, parametersOf(claim));
    answers.claims.push_back({source, claim, result});
  }

  void check(bool asksTermination) {
    const Result<LoopChecks> checks =
        checkLoops(program, {.exact = asksTermination}, {.nsw = true, .finite = !asksTermination});
    if (!checks) {
      ++report.counts["regions that reached the work limit"];
      return;
    }
    for (const LoopCheck &loop : checks->loops) {
      ++report.counts[fmt::format("loop checks {}", nameOf(loop.verdict))];
      answers.checks.push_back({asksTermination, loop});
    }
  }

  Answers answers;

private:
  Traced &traced;
  const Program &program;
  Dice &dice;
  Report &report;
};

} // namespace

Answers ask(llvm::Function &function, Traced &traced, Dice &dice, Report &report) {
  Context::ofThisThread().setLimits(limits);
  const Program &program = traced.translation.program();
  Asker asker(traced, dice, report);
  asker.predict(Region{});
  if (program.loops().empty())
    return std::move(asker.answers);
  asker.predict(Region::ofLoop(program, dice.below(program.loops().size())));
  asker.check(/*asksTermination=*/true);
  asker.check(/*asksTermination=*/false);
  for (const ScevLoop &loop : orAbandon(scevClaims(function)))
    for (const ScevCount &count : loop.counts)
      asker.verifyClaim("count", count.claim);
  return std::move(asker.answers);
}

} // namespace polydom::campaign
