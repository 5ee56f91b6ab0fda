#include "verify/AfterLoopWitness.h"

#include "simplify/Algebra.h"
#include "simplify/Decide.h"

#include <random>

namespace polydom::afterLoop {

using rows::Int;

namespace {

constexpr unsigned mostCandidates = 4, strategies = 6;
constexpr std::uint64_t mostSteps = 1 << 17, mostChoices = 32;

/// One run of the interpreter towards the entry that a witness names.
class Run {
public:
  Run(const Program &program, const Witness &witness, LoopId loop, unsigned strategy)
      : program(program), witness(witness), loop(loop), strategy(strategy), random(strategy) {}

  Execution perform(Interpreter &interpreter) {
    std::vector<Integer> arguments;
    for (const ValueId id : program.arguments())
      arguments.push_back(given(id).value_or(0));
    const auto visit = [this](const Instance &at) { return watch(at); };
    const auto choose = [this](const Choice &choice, const Instance &) { return answer(choice); };
    return interpreter.run(
        arguments, {.maxSteps = mostSteps, .visit = visit, .choose = choose, .maxChoices = mostChoices});
  }

  bool entered = false; ///< With the witness's counters and parameters.
  bool left = false;
  std::size_t choicesMade = 0; ///< Up to the second iteration after that entry.

private:
  std::optional<Integer> given(ValueId id) const {
    const auto place = std::ranges::find(witness.parameters, id, &Binding::value);
    return place != witness.parameters.end() ? std::optional(place->number) : std::nullopt;
  }

  /// All zero, all true, all one, then at random.
  Integer answer(const Choice &choice) {
    choicesMade += entered ? 0 : 1;
    const long guess = strategy < 3 ? std::array{0, -1, 1}.at(strategy) : static_cast<long>(random() % 5) - 2;
    const Integer number = given(choice.value).value_or(guess);
    const std::optional<Range> range =
        choice.value != none ? program.value(choice.value).range : std::nullopt;
    return range ? std::clamp(number, range->least, range->greatest) : number;
  }

  bool watch(const Instance &at) {
    left |= entered && !program.contains(loop, at.block());
    if (entered || at.block() != program.loop(loop).header || at.counters().back() > 1)
      return true;
    // In the second iteration, the parameters that the loop computes itself have their values too.
    const auto outer = at.counters().last(witness.iteration.size() + 1).first(witness.iteration.size());
    entered = at.counters().back() == 1 && std::ranges::equal(outer, witness.iteration) &&
              std::ranges::all_of(witness.parameters, [&](const Binding &binding) {
                const std::optional<Integer> seen = at.value(binding.value);
                return seen ? *seen == binding.number : program.value(binding.value).op == Op::Load;
              });
    return true;
  }

  const Program &program;
  const Witness &witness;
  LoopId loop;
  unsigned strategy;
  std::minstd_rand random;
};

} // namespace

/// Other symbols may be tied to one another, as n * n is to n, in ways that the sets do not show.
bool WitnessSearch::dependsOnArgumentsAlone(const rows::Union &set) const {
  const domains::Workspace &space = analysis.workspace();
  std::vector<rows::Var> vars;
  for (const rows::Piece &piece : set)
    for (const rows::Bound &bound : piece.bounds())
      space.table.collectFree(bound.form, vars);
  return std::ranges::all_of(vars, [&](rows::Var var) {
    const ValueId id = space.symbols.valueOf(var);
    return id == none || space.program.value(id).op == Op::Argument;
  });
}

WitnessSearch::Replay WitnessSearch::replay(const Suspects &suspects, unsigned strategy, Witness &witness) {
  const Program &program = analysis.workspace().program;
  if (!interpreter)
    interpreter.emplace(program);
  Run run(program, witness, suspects.loop, strategy);
  const Execution execution = run.perform(*interpreter);
  analysis.workspace().budget.spend(execution.steps);

  const bool undefined = execution.outcome == Outcome::Undefined;
  const bool stuck = execution.loop == suspects.loop || (undefined && run.entered && !run.left);
  if (undefined && suspects.undefinedIsExcused)
    return run.entered ? Replay::Contradicts : Replay::Misses;
  if (!stuck && !(run.entered && suspects.stays))
    return Replay::Misses;
  if (!stuck && run.left && execution.wrapped == none)
    return Replay::Contradicts;
  // Later choices repeat, or come after the entry.
  for (const Choice &choice : execution.choices) {
    if (witness.choices.size() >= run.choicesMade)
      break;
    const std::string name = choice.kind == Choice::Kind::Undef ? "undef"
                             : choice.value != none             ? program.value(choice.value).name
                                                                : program.block(choice.block).name;
    witness.choices.push_back({name, choice.value, choice.number});
  }
  if (execution.loop == suspects.loop && !run.entered) {
    // Another entry into the loop came first, and it is the one that never ends.
    const auto outer = std::span(execution.counters).last(witness.iteration.size());
    witness.iteration.assign(outer.begin(), outer.end());
    std::erase_if(witness.parameters,
                  [&](const Binding &b) { return program.value(b.value).op != Op::Argument; });
  }
  return stuck ? Replay::Confirms : Replay::Agrees;
}

std::optional<Witness> WitnessSearch::find(Suspects suspects) {
  rows::Table &table = analysis.workspace().table;
  const BlockId header = analysis.workspace().program.loop(suspects.loop).header;
  std::vector<rows::Var> outer = analysis.counters(header);
  outer.pop_back();
  const bool certain = suspects.stays && suspects.happens && dependsOnArgumentsAlone(suspects.entries);
  for (unsigned candidate = 0; candidate < mostCandidates; ++candidate) {
    const std::optional<std::vector<Int>> point = smallestPoint(table, suspects.entries, list.vars, outer);
    if (!point)
      break;
    Witness witness{.kind = Witness::Kind::NeverEnds, .block = header, .smallest = candidate == 0};
    rows::Piece tried;
    for (std::size_t index = 0; index < point->size(); ++index) {
      const Int number = (*point)[index];
      if (index >= list.vars.size()) {
        witness.iteration.push_back(number.toInteger());
        continue;
      }
      witness.parameters.push_back({list.names[index], list.parameters[index].value, number.toInteger()});
      static_cast<void>(tried.add(table.bound(table.variable(list.vars[index]), {number, number})));
    }
    for (unsigned strategy = 0; strategy < (certain ? 1 : strategies); ++strategy) {
      const Replay outcome = replay(suspects, strategy, witness);
      witness.replayed = outcome == Replay::Confirms;
      // A run may miss an entry that is certain: it is long, or stopped by what comes before the region.
      if (witness.replayed || outcome == Replay::Agrees || (outcome == Replay::Misses && certain))
        return witness;
    }
    suspects.entries = rows::subtract(table, std::move(suspects.entries), {tried});
  }
  return std::nullopt;
}

} // namespace polydom::afterLoop
