// Gaps, verdicts and needs of random programs, held against the interpreter on all arguments.
#include "domains/Executions.h"
#include "polydom/verify/AfterLoop.h"

#include <algorithm>

namespace polydom::tests {
namespace {

/// The runs in the gap of a loop, by what becomes of them.
struct Tally {
  std::size_t defined = 0, returningPlainly = 0, endlessHere = 0, missed = 0;
};

Tally tally(const Program &program, const LoopCheck &loop, const std::vector<Observed> &runs, bool machine) {
  const Set values = *loop.gap.parameterValues();
  Tally counted;
  for (const Observed &seen : runs) {
    const Execution &run = seen.execution;
    const bool here = run.loop == program.loopOf(loop.header);
    counted.endlessHere += here && run.outcome == Outcome::Infinite ? 1 : 0;
    if (here && !*loop.gap.contains(seen.values, {run.counters.begin(), run.counters.end()}))
      ++counted.missed;
    if (run.outcome == Outcome::Returns && *values.contains(seen.values)) {
      ++counted.defined;
      counted.returningPlainly += machine || run.anyWrapped == none ? 1 : 0;
    }
  }
  return counted;
}

bool isStuck(const LoopCheck &loop) { return loop.witness && loop.witness->kind == Witness::Kind::Stuck; }

bool isEverLeft(const LoopCheck &loop, const std::vector<Observed> &runs) {
  return std::ranges::any_of(runs, [&](const Observed &seen) {
    return seen.execution.outcome == Outcome::Returns && seen.instances.contains(loop.header) &&
           std::ranges::any_of(seen.instances.at(loop.header), [](const Point &at) { return at.back() > 0; });
  });
}

std::string loopFault(const Program &program, const LoopCheck &loop, const std::vector<Observed> &runs,
                      bool machine) {
  const Tally counted = tally(program, loop, runs, machine);
  if (counted.missed > 0)
    return "an endless run is not in the gap";
  if (isStuck(loop))
    return isEverLeft(loop, runs) ? "a loop is called stuck, but is left after it has repeated" : "";
  if (loop.exact && counted.returningPlainly > 0)
    return "a run in the gap returns";
  if (loop.verdict == Verdict::Proved && (counted.endlessHere > 0 || (loop.exact && counted.defined > 0)))
    return "nsw is said to close a gap with defined runs";
  if (loop.verdict == Verdict::Proved && loop.needs.nsw == *loop.gap.isEmpty())
    return "needs do not match the gap";
  if (!loop.witness || !loop.exact)
    return "";
  const auto run = std::ranges::find_if(runs, [&](const Observed &seen) {
    return seen.arguments ==
           std::vector{loop.witness->parameters[0].number, loop.witness->parameters[1].number};
  });
  const bool excused = run != runs.end() && run->execution.choiceCount == 0 &&
                       run->execution.outcome == Outcome::Undefined && run->execution.loop == none;
  return excused ? "the witness " + describe(run->values) + "is undefined" : "";
}

void expectRight(std::uint64_t seeds, const GeneratorOptions &options, bool machine) {
  std::map<Verdict, std::size_t> verdicts;
  std::size_t closedByNsw = 0;
  expectNoFault(seeds, options, [&](const Program &program) -> std::string {
    const Result<LoopChecks> checks = checkLoops(program, {.exact = machine}, {.nsw = true});
    const Result<LoopChecks> lenient = checkLoops(program, {.exact = machine});
    if (!checks || !lenient)
      return (checks ? lenient : checks).error().message;
    const std::vector<Observed> runs = observeAll(program, checks->parameters);
    for (std::size_t index = 0; index < checks->loops.size(); ++index) {
      const LoopCheck &loop = checks->loops[index];
      ++verdicts[loop.verdict];
      closedByNsw += loop.needs.nsw ? 1 : 0;
      if (const std::string fault = loopFault(program, loop, runs, machine); !fault.empty())
        return program.block(loop.header).name + ": " + fault + "; the gap is " + loop.gap.str();
      if (isStuck(loop) != isStuck(lenient->loops[index]))
        return program.block(loop.header).name + ": the assumptions decide whether it is stuck";
      if (isStuck(loop) || lenient->loops[index].reason.starts_with("the loop is never left"))
        continue;
      if (const LoopCheck &usual = lenient->loops[index];
          usual.verdict != Verdict::Proved ||
          (loop.verdict == Verdict::Proved ? usual.needs != loop.needs : !usual.needs.finite))
        return program.block(loop.header).name + ": finite is not needed just where nsw falls short";
    }
    return "";
  });
  EXPECT_GT(closedByNsw, 0U);
  EXPECT_GT(verdicts[Verdict::Refuted], 0U);
  if (!options.opaque && !options.recurrences) {
    EXPECT_LE(verdicts[Verdict::Unknown], verdicts[Verdict::Proved] / 25);
  }
}

TEST(AfterLoopProperty, HoldsOverTheIntegers) { expectRight(60, {.bits = 4}, false); }
TEST(AfterLoopProperty, HoldsOnTheMachine) { expectRight(40, {.bits = 4}, true); }
TEST(AfterLoopProperty, HoldsWithData) { expectRight(30, {.bits = 4, .opaque = true}, false); }
TEST(AfterLoopProperty, HoldsForOtherRecurrences) {
  expectRight(40, {.bits = 4, .recurrences = true}, false);
}

} // namespace
} // namespace polydom::tests
