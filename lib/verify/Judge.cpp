#include "verify/Judge.h"

#include "simplify/Eliminate.h"

namespace polydom::verification {
namespace {

constexpr std::uint64_t glance = 200, shortRun = 20'000, longRun = 4'000'000;
constexpr unsigned seeds = 8;

bool excusesWraps(const Subject &subject) {
  return subject.assumed.nowrap || subject.claim.lacksRunTimeCheck;
}
bool excusesEndless(const Subject &subject) {
  return subject.assumed.finite || subject.claim.lacksRunTimeCheck;
}

} // namespace

std::optional<std::string> objectionTo(const Subject &subject, const Replayed &run) {
  const Execution &execution = run.execution;
  const std::string unchecked =
      "jscop lacks Polly's run-time check, and the mismatch is in an execution that ";
  if (execution.outcome == Outcome::Undefined)
    return "each execution that was tried has undefined behaviour, which the model does not show to be "
           "certain";
  if (execution.outcome == Outcome::TooLong && !(run.mayHaveStopped && !subject.claim.countsOnly))
    return "the execution is too long to replay, and the model of the whole function is not exact";
  if (!run.found)
    return "no execution was found for a point that the model cannot rule out";
  if (run.guessed)
    return "the mismatch depends on a value that the program fixes in a way that is not modelled";
  if (run.touchedNull)
    return "the mismatch needs an object at or across address zero";
  if (execution.outcome == Outcome::Infinite && excusesEndless(subject))
    return subject.assumed.finite ? "the mismatch is in an execution that never ends"
                                  : unchecked + "never ends";
  if (execution.wrapped != none && excusesWraps(subject))
    return subject.assumed.nowrap ? "the mismatch is in an execution that wraps" : unchecked + "wraps";
  if (run.enteredErrorBlock && subject.claim.lacksRunTimeCheck)
    return unchecked + "enters what may be an error block";
  return std::nullopt;
}

Verification refutation(const Subject &subject, const Numbers &arguments, const Replayed &run) {
  const Program &program = subject.program;
  Verification result{.verdict = Verdict::Refuted, .earlierEntries = run.earlierEntries};
  result.witness = {.kind = run.found->kind,
                    .choices = run.choices,
                    .block = run.found->block,
                    .iteration = run.found->iteration,
                    .replayed = true};
  std::vector<ValueId> roots;
  for (const BlockId block : program.order())
    if (program.block(block).condition != none)
      roots.push_back(program.block(block).condition);
  for (std::size_t index = 0; index < run.parameterValues.size(); ++index) {
    const Parameter &parameter = subject.parameters[index];
    result.values.push_back({parameter.name, parameter.value, run.parameterValues[index]});
    roots.push_back(parameter.value);
  }
  const std::vector<bool> matters = sourcesOf(program, roots);
  for (const ValueId id : program.arguments())
    if (!program.value(id).flags.pointer || matters[id])
      result.witness->parameters.push_back(
          {program.value(id).name, id, arguments.contains(id) ? arguments.at(id) : 0});
  return result;
}

/// The first seeds follow the point throughout. Later ones leave to the replay what the piece leaves open,
/// but every other one repeats a load's value in the loads from the same array, in case they read it first.
Numbers Judge::hintsFor(const Candidate &candidate, unsigned seed) const {
  const Program &program = subject.program;
  const bool all = seed <= 2;
  Numbers hints;
  for (const ValueId id : model.space.symbols.values())
    if (const rows::Var var = model.space.symbols.of(id);
        all || candidate.point.has(var) || subject.program.value(id).op == Op::Argument)
      hints[id] = candidate.point.of(var).toInteger();
  if (all || seed % 2 == 0)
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

const Domains *Judge::wholeProgram(bool exact) {
  const auto [entry, isNew] = wholes.try_emplace(exact);
  if (isNew) {
    const Budget attempt(subject.context, subject.context.limits().work / 16);
    if (Result<Domains> domains = buildDomains(subject.program, {.exact = exact, .context = subject.context}))
      entry->second = *std::move(domains);
  }
  return entry->second ? &*entry->second : nullptr;
}

bool Judge::isCertain(const Candidate &candidate, const Replayed &run, const Numbers &arguments) {
  const Suspect &suspect = *candidate.suspect;
  const Program &program = subject.program;
  const bool neverEnds = suspect.kind == Witness::Kind::NeverEnds, seen = run.found.has_value();
  if (run.touchedNull || run.guessed || (!seen && !suspect.doubt.empty()) ||
      (!seen && neverEnds && excusesEndless(subject)) ||
      (subject.claim.lacksRunTimeCheck && !subject.claim.errorBlocks.empty()))
    return false;

  // Unless the contradiction itself was seen, the region must be entered with the values of the point.
  const BlockId entry = subject.claim.region.entry;
  bool observed = run.unfinished, predictable = true;
  for (const rows::Var var : seen ? std::vector<rows::Var>() : model.inputsOf(suspect)) {
    const Integer number = candidate.point.of(var).toInteger();
    if (const LoopId loop = model.space.symbols.loopOf(var); loop != none) {
      observed = observed && number == run.iterations[loop];
      predictable = predictable && program.contains(loop, entry);
    } else {
      const ValueId id = model.space.symbols.valueOf(var);
      observed = observed && run.atEntry.contains(id) && run.atEntry.at(id) == number;
      predictable = predictable && program.value(id).op == Op::Argument;
    }
  }
  observed |= seen;
  const Domains *whole = observed || predictable ? wholeProgram(!excusesWraps(subject)) : nullptr;
  if (whole == nullptr)
    return false;
  ParameterValues values;
  for (const Parameter &parameter : whole->parameters)
    if (program.value(parameter.value).op == Op::Argument)
      values[parameter.name] = arguments.contains(parameter.value) ? arguments.at(parameter.value) : 0;
    else if (observed && run.atEntry.contains(parameter.value))
      values[parameter.name] = run.atEntry.at(parameter.value);

  // Nothing in the whole execution may be undefined, or excused.
  for (const Exclusion &exclusion : whole->excluded) {
    const bool inside = subject.scope.contains(exclusion.block);
    const bool harmless =
        exclusion.reason == Reason::Infinite && !excusesEndless(subject) &&
        (inside ? seen || (neverEnds && (observed || exclusion.block == suspect.block)) : observed);
    if (!harmless && !orAbandon(orAbandon(exclusion.set.fixParameters(values)).isEmpty()))
      return false;
  }
  if (observed)
    return true;
  const BlockDomain &entries = *whole->find(entry);
  Point counters;
  for (LoopId loop = program.loopOf(entry); loop != none; loop = program.loop(loop).parent)
    counters.insert(counters.begin(),
                    subject.scope.containsLoop(loop)
                        ? 0
                        : candidate.point.of(model.space.symbols.counter(loop)).toInteger());
  const Result<bool> reached = entries.domain.contains(values, counters);
  return entries.exact && reached.ok() && *reached;
}

Verification Judge::examine(const Candidate &candidate) {
  const Suspect &suspect = *candidate.suspect;
  Verification result{.reason = suspect.doubt};
  for (unsigned seed = 0; seed < seeds && stepsLeft > shortRun; ++seed) {
    // A glance shows how the region is entered, which is all that a run that is far too long can show.
    const bool hopeless = seed == 0 && suspect.kind != Witness::Kind::NeverEnds &&
                          model.lengthAt(candidate.point) > static_cast<std::int64_t>(longRun);
    Trial trial{hintsFor(candidate, seed), seed, hopeless ? glance : shortRun};
    const auto replay = [&] {
      Replayed run = replayer.run(trial);
      stepsLeft -= run.execution.steps;
      model.space.budget.spend(run.execution.steps);
      return run;
    };
    Replayed run = replay();
    if (run.execution.outcome == Outcome::TooLong && seed == 0) {
      bool certain = isCertain(candidate, run, trial.hints);
      // A loop that never ends shows it by coming back to an earlier state, which a narrow counter soon does.
      trial.maxSteps =
          std::min(stepsLeft, hopeless || suspect.kind == Witness::Kind::NeverEnds ? longRun / 8 : longRun);
      if (!hopeless || !certain)
        if (Replayed longer = replay(); longer.execution.outcome != Outcome::TooLong || !certain) {
          run = std::move(longer);
          certain = run.execution.outcome == Outcome::TooLong && isCertain(candidate, run, trial.hints);
        }
      if (run.execution.outcome == Outcome::TooLong && certain) {
        if (!run.found) {
          run.found = {suspect.kind, suspect.block, candidate.iteration()};
          run.parameterValues.clear();
          for (const rows::Affine &term : model.terms)
            run.parameterValues.push_back(candidate.point.of(term).toInteger());
        }
        result = refutation(subject, trial.hints, run);
        result.witness->replayed = false;
        return result;
      }
    }
    troubled |= run.execution.outcome == Outcome::Undefined || run.execution.outcome == Outcome::TooLong;
    std::optional<std::string> objection = objectionTo(subject, run);
    // Over the integers, a loop that wraps may never end; the model has taken those away only where it is
    // exact.
    if (!objection && subject.assumed.finite && run.execution.wrapped != none &&
        (!suspect.doubt.empty() || subject.hasOtherLoops()))
      objection = "the mismatch is in an execution that wraps, and that may never end over the integers";
    if (!objection)
      return refutation(subject, trial.hints, run);
    if (result.reason.empty() || (run.found && seed == 0))
      result.reason = *objection;
    if (run.execution.choiceCount == 0)
      break;
  }
  if (result.reason.empty())
    result.reason = "the executions are too long to replay";
  return result;
}

} // namespace polydom::verification
