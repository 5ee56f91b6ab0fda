#include "verify/witness/WitnessSearch.h"

#include "verify/witness/Forecast.h"

namespace polydom::verification {
namespace {

constexpr std::uint64_t glance = 200, shortRun = 20'000, longRun = 4'000'000, allRuns = 5'000'000;
constexpr unsigned seeds = 8, maxCandidates = 16;

/// The first seeds follow the point throughout. Later ones leave to the replay what the model leaves open,
/// but every other one repeats a load's value in the loads from the same array, in case they read it first.
Numbers hintsFor(const Program &program, const Lead &lead, unsigned seed) {
  Numbers hints = seed <= 2 ? lead.hints : lead.bounded;
  if (seed <= 2 || seed % 2 == 0)
    return hints;
  std::map<std::pair<ValueId, unsigned>, Integer> arrays;
  for (const auto &[id, number] : hints)
    if (const Value &load = program.value(id); load.op == Op::Load)
      arrays[{load.operands[0], load.bits}] = number;
  for (ValueId id = 0; id < program.graph().values.size(); ++id)
    if (const Value &load = program.value(id);
        load.op == Op::Load && arrays.contains({load.operands[0], load.bits}))
      hints.try_emplace(id, arrays.at({load.operands[0], load.bits}));
  return hints;
}

std::string describe(const Program &program, const Guess &guess) {
  if (guess.value == none || guess.value >= program.graph().values.size())
    return "the jump at the end of %" + program.block(guess.block).name + ", which is not modelled";
  const Value &value = program.value(guess.value);
  const std::string name = !value.name.empty()   ? '%' + value.name
                           : value.block == none ? "a constant"
                                                 : "an instruction in %" + program.block(value.block).name;
  if (value.op == Op::Promise && !value.operands.empty())
    return "an address that may break what " + name + " promises";
  const std::string what = value.op == Op::Promise ? value.sourceName
                           : value.site != none && !program.graph().callSites[value.site].callee.empty()
                               ? "a call of " + program.graph().callSites[value.site].callee
                               : name;
  return what + ", which is not modelled";
}

Objection objectionOf(const Program &program, const Guess &guess) {
  return {Why::NotModelled, "the execution that would show it rests on " + describe(program, guess)};
}

/// Whether the witness has the arguments of the lead.
bool agrees(const Program &program, const Witness &witness, const Lead &lead) {
  return std::ranges::all_of(witness.parameters, [&](const Binding &argument) {
    const auto hint = lead.hints.find(argument.value);
    return !isPlainInteger(program.value(argument.value)) ||
           argument.number == (hint == lead.hints.end() ? Integer() : hint->second);
  });
}

} // namespace

Witness witnessOf(const Replayed &run, const Fault &fault) {
  Witness witness{
      fault.kind,      run.arguments,
      run.choices,     fault.block,
      fault.iteration, fault.seen && (run.execution.outcome != Outcome::TooLong || run.mayHaveStopped)};
  if (!fault.seen && fault.kind == Witness::Kind::NeverEnds)
    witness.choices.resize(run.choicesToStretch);
  return witness;
}

template <class Ask> bool WitnessSearch::forecasts(const Ask &ask) {
  const Budget share(question.context, question.context.limits().work / 16);
  const Result<bool> answer = orError([&] {
    Forecast forecast(question, *runs);
    return ask(forecast);
  });
  return answer.ok() && *answer;
}

/// Why the run, as far as it went, may be no real execution or one that is excused.
std::optional<Objection> WitnessSearch::objectionToPrefix(const Replayed &run, const Monitor &monitor,
                                                          const Lead *lead) {
  const Program &program = runs->observable().program;
  if (run.guess)
    return objectionOf(program, *run.guess);
  if (std::optional<Objection> own = monitor.objection(run.execution, lead != nullptr && lead->exact))
    return own;
  if (run.execution.outcome == Outcome::Infinite && question.excused.finite)
    return Objection{.reason = "the fault is in an execution that never ends"};
  if (run.execution.wrapped != none && question.excused.nowrap)
    return Objection{.reason = "the fault is in an execution that wraps"};
  const auto isIrrelevant = [&](Forecast &forecast) {
    return forecast.makesGuessesIrrelevant(monitor.found ? *monitor.found : lead->fault);
  };
  if (run.guessedBranch && !forecasts(isIrrelevant))
    return objectionOf(program, *run.guessedBranch);
  return std::nullopt;
}

/// This is where a witness is accepted. The monitor has found a fault in a whole run, or the model of the
/// whole function vouches for the rest of one that is too long. Either way, no part of the run is in doubt.
std::optional<Objection> WitnessSearch::objectionTo(const Replayed &run, const Monitor &monitor,
                                                    const Lead *lead) {
  const Execution &execution = run.execution;
  const bool isCutShort = execution.outcome == Outcome::TooLong && !run.mayHaveStopped;
  if (execution.outcome == Outcome::Undefined && (question.excused.nsw || !monitor.found))
    return run.guess ? objectionOf(runs->observable().program, *run.guess)
                     : Objection{.reason = "each execution that was tried has undefined behaviour, which the "
                                           "model does not show to be certain"};
  if (!monitor.found && !(isCutShort && lead != nullptr && lead->exact))
    return isCutShort
               ? Objection{Why::TooLong, "the executions are too long to replay"}
               : monitor.objection(execution, true)
                     .value_or(Objection{
                         .reason = "no execution was found for a point that the model cannot rule out"});
  if (std::optional<Objection> objection = objectionToPrefix(run, monitor, lead))
    return objection;
  const auto vouches = [&](Forecast &forecast) {
    return forecast.vouchesForRest(execution.block, monitor, *lead);
  };
  if (isCutShort && (lead == nullptr || monitor.needsWholeRun() || !forecasts(vouches)))
    return Objection{Why::TooLong,
                     "the execution is too long to replay, and the model of the whole function is not exact"};
  return std::nullopt;
}

/// A glance shows how the region is entered, which is all that a run that is far too long can show. Otherwise
/// a whole replay is preferred to the model's word, so a short run is followed by a long one.
Finding WitnessSearch::follow(const Lead &lead, bool isLong, Monitor &monitor, Budget &budget) {
  const bool neverEnds = lead.fault.kind == Witness::Kind::NeverEnds;
  Finding finding;
  // Makes one run, and keeps it if it is a witness.
  const auto attempt = [&](unsigned seed, std::uint64_t steps) {
    Replayed run = runs->run(
        monitor, {hintsFor(question.program(), lead, seed), seed, std::min(steps, stepsLeft), &lead});
    stepsLeft -= run.execution.steps;
    budget.spend(run.execution.steps);
    const std::optional<Objection> objection =
        objectionTo(run, monitor, seed == 0 || monitor.found ? &lead : nullptr);
    if (!objection) {
      finding.seen = monitor.found.has_value();
      finding.witness = witnessOf(run, monitor.found.value_or(lead.fault));
    } else if (finding.objection.reason.empty() || seed == 0) {
      finding.objection = *objection;
      finding.seen = monitor.found.has_value();
    }
    troubled |= run.execution.outcome == Outcome::Undefined || run.execution.outcome == Outcome::TooLong;
    return std::pair(std::move(run), !objection);
  };
  for (unsigned seed = 0; seed < seeds && stepsLeft > shortRun && !finding.witness; ++seed) {
    const bool hopeless = seed == 0 && isLong && !neverEnds;
    const std::uint64_t first = hopeless ? glance : shortRun;
    const auto [run, accepted] = attempt(seed, first);
    const bool isCutShort = run.execution.outcome == Outcome::TooLong && !(accepted && run.mayHaveStopped);
    if (seed == 0 && isCutShort && !(hopeless && accepted)) {
      // A loop that never ends shows it by coming back to an earlier state, which a narrow counter soon does.
      finding.witness.reset();
      const auto [longer, stands] = attempt(seed, hopeless || neverEnds ? longRun / 8 : longRun);
      if (!stands && accepted && longer.execution.outcome == Outcome::TooLong && !longer.guess) {
        stepsLeft += first;
        attempt(seed, first);
      }
    }
    if (!run.mayVary)
      break;
  }
  return finding;
}

Finding WitnessSearch::find(PointSearch &points, Monitor &monitor) {
  stepsLeft = allRuns;
  troubled = false;
  Finding failure{.exhausted = true};
  std::optional<Lead> smallest; // The first that gave no witness.
  bool ordered = true;
  for (unsigned count = 0; count < maxCandidates; ++count) {
    std::optional<Candidate> candidate = points.next();
    if (!candidate)
      return failure;
    replayer();
    const Lead lead = points.leadOf(*candidate);
    Finding finding = follow(lead, points.guide().lengthAt(candidate->point) > std::int64_t{longRun}, monitor,
                             points.budget());
    ordered = smallest ? ordered : points.inOrder();
    if (finding.witness) {
      finding.witness->smallest =
          ordered && (!smallest || agrees(question.program(), *finding.witness, *smallest));
      finding.point = std::move(candidate);
      return finding;
    }
    if (troubled && points.guide().learnFromWholeProgram()) {
      points.retry(*candidate);
      continue;
    }
    if (!smallest) {
      const Objection &doubt = candidate->obligation->doubt;
      failure = {.objection = finding.seen || doubt.reason.empty() ? finding.objection : doubt};
      smallest = lead;
    }
    points.setAside(*candidate);
  }
  failure.exhausted = false;
  return failure;
}

} // namespace polydom::verification
