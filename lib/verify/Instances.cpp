#include "verify/Instances.h"

#include "simplify/Algebra.h"
#include "simplify/Decide.h"
#include "verify/Guesses.h"

#include <random>

namespace polydom::verification {

using rows::Int;

namespace {

constexpr unsigned mostCandidates = 4, strategies = 6;
constexpr std::uint64_t mostSteps = 1 << 17, mostChoices = 256;

std::optional<Integer> given(const Witness &witness, ValueId id) {
  const auto place = std::ranges::find(witness.parameters, id, &Binding::value);
  return place != witness.parameters.end() ? std::optional(place->number) : std::nullopt;
}

/// Whether the running block is the instance that the witness names. A load that has not run yet will be
/// given its value when it does.
bool isNamed(const Program &program, const Witness &witness, const Instance &at) {
  if (at.block() != witness.block)
    return false;
  std::span<const std::uint64_t> counters = at.counters();
  if (witness.kind == Witness::Kind::NeverEnds) {
    // By the second iteration, the parameters that the loop computes itself have their values too.
    if (counters.back() != 1)
      return false;
    counters = counters.first(counters.size() - 1);
  }
  return std::ranges::equal(counters.last(witness.iteration.size()), witness.iteration) &&
         std::ranges::all_of(witness.parameters, [&](const Binding &binding) {
           const std::optional<Integer> seen = at.value(binding.value);
           return seen ? *seen == binding.number
                       : witness.kind != Witness::Kind::NeverEnds ||
                             program.value(binding.value).op == Op::Load;
         });
}

} // namespace

/// Other symbols may be tied to one another, as n * n is to n, in ways that the sets do not show.
bool InstanceSearch::dependsOnArgumentsAlone(const rows::Union &set) const {
  const domains::Workspace &space = analysis.workspace();
  std::vector<rows::Var> vars;
  for (const rows::Piece &piece : set)
    for (const rows::Bound &bound : piece.bounds())
      space.table.collectFree(bound.form, vars);
  return std::ranges::all_of(vars, [&](rows::Var var) {
    const ValueId id = space.symbols.valueOf(var);
    return id == none || (space.program.value(id).op == Op::Argument && !guesses[id]);
  });
}

/// Open choices are all zero, all true, all one, or at random, by the strategy.
Ruling InstanceSearch::replay(const SuspectInstances &suspects, unsigned strategy, Witness &witness) {
  const Program &program = analysis.workspace().program;
  std::vector<Integer> arguments;
  for (const ValueId id : program.arguments())
    arguments.push_back(given(witness, id).value_or(0));
  Sighting sighting;
  bool guessed = std::ranges::any_of(program.arguments(), [&](ValueId id) { return guesses[id]; });
  std::minstd_rand random(strategy);
  std::size_t choicesBefore = 0;
  const auto choose = [&](const Choice &choice, const Instance &) {
    choicesBefore += sighting.reached ? 0 : 1;
    guessed |= choice.value != none && guesses[choice.value];
    const long guess = strategy < 3 ? std::array{0, -1, 1}.at(strategy) : static_cast<long>(random() % 5) - 2;
    const Integer number = given(witness, choice.value).value_or(guess);
    const std::optional<Range> range =
        choice.value != none ? program.value(choice.value).range : std::nullopt;
    return range ? range->nearest(number) : number;
  };
  const auto visit = [&](const Instance &at) {
    const bool first = !sighting.reached && isNamed(program, witness, at);
    sighting.reached |= first;
    if (sighting.reached)
      suspects.watch(at, first);
    return true;
  };
  sighting.execution = interpreter->run(
      arguments, {.maxSteps = mostSteps, .visitEnd = visit, .choose = choose, .maxChoices = mostChoices});
  analysis.workspace().budget.spend(sighting.execution.steps);

  const Ruling ruling = guessed && !suspects.certain ? Ruling::Misses : suspects.judge(sighting, witness);
  if (ruling == Ruling::Confirms || ruling == Ruling::Agrees)
    for (const Choice &choice : sighting.execution.choices)
      if (witness.choices.size() < choicesBefore)
        witness.choices.push_back({choice.kind == Choice::Kind::Undef ? "undef"
                                   : choice.value != none             ? program.value(choice.value).name
                                                                      : program.block(choice.block).name,
                                   choice.value, choice.number});
  return ruling;
}

std::optional<Witness> InstanceSearch::find(SuspectInstances suspects) {
  rows::Table &table = analysis.workspace().table;
  std::vector<rows::Var> counters = analysis.counters(suspects.block);
  if (suspects.kind == Witness::Kind::NeverEnds)
    counters.pop_back();
  if (!interpreter) {
    interpreter.emplace(analysis.workspace().program);
    guesses = findGuesses(analysis.workspace().program, roots);
  }
  suspects.certain = suspects.certain && dependsOnArgumentsAlone(suspects.points);
  const bool certain = suspects.certain;
  for (unsigned candidate = 0; candidate < mostCandidates; ++candidate) {
    const std::optional<std::vector<Int>> point = smallestPoint(table, suspects.points, list.vars, counters);
    if (!point)
      break;
    Witness witness{.kind = suspects.kind, .block = suspects.block, .smallest = candidate == 0};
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
      const Ruling ruling = replay(suspects, strategy, witness);
      witness.replayed = ruling == Ruling::Confirms;
      // A run may miss an instance that is certain: it is long, or stopped by what comes before the region.
      if (witness.replayed || ruling == Ruling::Agrees || (ruling == Ruling::Misses && certain))
        return witness;
    }
    suspects.points = rows::subtract(table, std::move(suspects.points), {tried});
  }
  return std::nullopt;
}

} // namespace polydom::verification
