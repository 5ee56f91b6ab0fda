#include "verify/witness/Replay.h"

#include "program/interpret/Floats.h"

#include <algorithm>

namespace polydom::verification {
namespace {

/// A witness lists no more choices.
constexpr std::size_t maxChoices = 100'000;
/// For pointers that are made equal.
constexpr long sharedAddress = 1 << 20;

/// The number of edges from each block to one of the goals.
std::vector<std::uint32_t> distancesTo(const Program &program, std::vector<BlockId> goals) {
  std::vector<std::uint32_t> distances(program.graph().blocks.size(), none);
  for (const BlockId goal : goals)
    distances[goal] = 0;
  for (std::size_t next = 0; next < goals.size(); ++next)
    for (const BlockId predecessor : program.predecessors(goals[next]))
      if (distances[predecessor] == none) {
        distances[predecessor] = distances[goals[next]] + 1;
        goals.push_back(predecessor);
      }
  return distances;
}

} // namespace

Replayer::Replayer(const Question &question)
    : question(question), observed(question), program(observed.program),
      slice(Slice::throughMemory(program, 0, static_cast<std::uint32_t>(program.order().size()),
                                 observed.wanted)),
      interpreter(program, slice.readsMemory), chosenIn(program.graph().blocks.size()),
      mayStop(chosenIn.size()) {
  std::vector<BlockId> ends;
  for (const BlockId block : program.order()) {
    for (const ValueId id : program.block(block).instructions) {
      if (observed.isChosen(id))
        chosenIn[block].push_back(id);
      if (program.value(id).flags.mayNotReturn)
        mayStop[block] = true;
      if (const Value &value = program.value(id);
          value.op == Op::Compare && program.value(value.operands[1]).op == Op::Constant)
        landmarks.push_back(program.value(value.operands[1]).constant);
    }
    std::ranges::copy(program.block(block).cases, std::back_inserter(landmarks));
    if (program.block(block).terminator == Terminator::Return)
      ends.push_back(block);
  }
  toEnd = distancesTo(program, std::move(ends));
}

Replayed Replayer::run(Monitor &watcher, const Trial &given) {
  monitor = &watcher;
  trial = &given;
  if (std::exchange(target, monitor->target) != monitor->target)
    toTarget = distancesTo(program, {target});
  monitor->restart();
  // Small seeds would give first numbers that are multiples of one another.
  random.seed(static_cast<std::uint32_t>(std::hash<std::string>()(std::to_string(trial->seed))));
  hadFound = mayHaveEnded = false;
  iterations.assign(program.loops().size(), 0);
  previous = none;
  result = {};
  const std::vector<Integer> arguments = pickArguments();
  const auto arrive = [&](const Instance &at) {
    monitor->arrive(at);
    hadFound = monitor->found.has_value();
    return !monitor->finished;
  };
  const auto visit = [&](const Instance &at) {
    see(at);
    return true;
  };
  Execution &execution = result.execution;
  execution = interpreter.run(
      arguments, {.maxSteps = trial->maxSteps,
                  .visit = arrive,
                  .visitEnd = visit,
                  .choose = [&](const Choice &choice, const Instance &) { return choose(choice); },
                  .guess = [&](const Guess &guess) { note(guess); },
                  .maxChoices = 0});
  if (execution.loop != none && !question.progress)
    execution.outcome = Outcome::Infinite;
  monitor->finish(execution);
  result.mayVary |= execution.choiceCount > 0;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const ValueId id = program.arguments()[index];
    const Value &value = program.value(id);
    if (isPlainInteger(value) || observed.decisive[id] || arguments[index] == sharedAddress ||
        (value.flags.floating && matters(id)))
      list(id, Instance(interpreter).value(id).value_or(arguments[index]), result.arguments);
  }
  return std::move(result);
}

std::vector<Integer> Replayer::pickArguments() {
  std::vector<Integer> arguments;
  const auto isFree = [&](ValueId id) {
    const Value &value = program.value(id);
    return value.flags.pointer && !value.flags.global && !value.flags.local && value.constant == 0 &&
           !trial->hints.contains(id);
  };
  // A part of a function may run only after a check that its arrays do not overlap.
  const bool mayOverlap =
      question.entry() == 0 && readsMemory() && std::ranges::count_if(program.arguments(), isFree) > 1;
  const bool overlaps = mayOverlap && trial->seed > 2 && random() % 4 == 0;
  result.mayVary |= mayOverlap;
  for (const ValueId id : program.arguments()) {
    const Value &value = program.value(id);
    const bool isOpen = value.flags.floating ? matters(id) : isFree(id) && observed.decisive[id];
    result.mayVary |= isOpen;
    arguments.push_back(overlaps && isFree(id) && !value.flags.noAlias ? sharedAddress
                        : isOpen                                       ? invent(value)
                        : trial->hints.contains(id)                    ? trial->hints.at(id)
                                                                       : 0);
  }
  return arguments;
}

void Replayer::list(ValueId id, const Integer &number, std::vector<Binding> &bindings) const {
  const Value &value = program.value(id);
  if (bindings.size() < maxChoices)
    bindings.push_back({value.name, id, number, value.flags.floating ? value.bits : 0});
}

void Replayer::see(const Instance &at) {
  const BlockId block = at.block();
  if (previous != none && program.block(previous).terminator == Terminator::Choice &&
      result.choices.size() < maxChoices) {
    const std::vector<BlockId> &successors = program.block(previous).successors;
    result.choices.push_back({"successor of " + program.block(previous).name, none,
                              std::ranges::find(successors, block) - successors.begin()});
  }
  previous = block;
  for (const ValueId id : chosenIn[block])
    if (result.choices.size() < maxChoices)
      list(id, at.value(id).value_or(0), result.choices);
  if (const LoopId loop = program.loopOf(block); loop != none)
    iterations[loop] = at.counters().back();
  if (monitor->see(at)) {
    monitor->atPoint = trial->lead != nullptr && isAtPoint(at);
    monitor->foreseen = monitor->atPoint && trial->lead->exact;
    result.choicesToStretch = result.choices.size();
  }
  result.mayHaveStopped |= mayStop[block] && isLeaving();
  // In the first block of a stretch, the call may come before the values that the fault rests on.
  mayHaveEnded |= mayStop[block] && monitor->found && block != target;
}

bool Replayer::isAtPoint(const Instance &at) const {
  const auto hasValue = [&](const auto &input) {
    ValueId id = input.first;
    for (const auto &[copy, original] : observed.originals)
      id = original == input.first ? copy : id;
    const BlockId home = program.value(id).block;
    const bool isCurrent =
        home == none || program.dominates(home, at.block()) ||
        (question.scope.contains(home) && at.block() != question.entry()) ||
        (question.scope.contains(home) && !at.counters().empty() && at.counters().back() > 0);
    return isCurrent && !at.isGuess(id) && at.value(id) == input.second;
  };
  const auto hasCount = [&](const auto &counter) { return counter.second == iterations[counter.first]; };
  return std::ranges::all_of(trial->lead->counters, hasCount) &&
         std::ranges::all_of(trial->lead->inputs, hasValue);
}

void Replayer::note(const Guess &guess) {
  const Value *source = guess.value < program.graph().values.size() ? &program.value(guess.value) : nullptr;
  result.mayHaveStopped |=
      isLeaving() && source != nullptr && source->block == guess.block && source->flags.mayNotReturn;
  // A fault that has been seen stands if the program may end at or before a call that is not modelled.
  result.mayHaveStopped |= hadFound && monitor->found->seen && !monitor->needsWholeRun() &&
                           source != nullptr && source->op == Op::Call &&
                           kindOfCall(program, *source) == CallSite::Kind::Unmodelled &&
                           (mayHaveEnded || source->flags.mayNotReturn);
  if (std::optional<Guess> &first = guess.branches ? result.guessedBranch : result.guess;
      !first && !result.mayHaveStopped)
    first = guess;
}

std::size_t Replayer::steer(BlockId block) const {
  const std::vector<BlockId> &successors = program.block(block).successors;
  const bool seeking = !monitor->found && !monitor->watching;
  const auto distance = [&](BlockId next) { return std::pair(seeking ? toTarget[next] : 0, toEnd[next]); };
  return std::ranges::min_element(successors, {}, distance) - successors.begin();
}

/// A call throws only on the way to the region, or where the region catches it.
Integer Replayer::chooseSuccessor(BlockId block, bool rolls) {
  const BasicBlock &code = program.block(block);
  if (code.chooser >= Chooser::Caught &&
      (question.scope.contains(block) ? !question.scope.catches(block)
                                      : toTarget[code.successors[0]] != none || monitor->found))
    return 0;
  return rolls ? random() : steer(block);
}

Integer Replayer::invent(const Value &value) {
  const unsigned seed = trial->seed;
  if (value.flags.pointer)
    return (seed <= 2 ? seed == 1 : random() % 3 != 0) ? Integer(random()) << (value.bits < 64 ? 8 : 24)
                                                       : Integer();
  if (seed > 2 && !value.flags.floating && !landmarks.empty() && random() % 4 == 0) {
    const Integer &landmark = landmarks[random() % landmarks.size()];
    return arithmetic::wrap(landmark + std::array{0, 0, 1, -1}[random() % 4], value.bits);
  }
  const long small = seed <= 2 ? static_cast<long>(seed + 1) % 3 - 1 : static_cast<long>(random() % 12) - 3;
  if (!value.flags.floating)
    return small;
  const double scale = seed <= 2 ? 1 : std::array{0.25, 1.0, 1.5, 40.0}[random() % 4];
  return static_cast<long>(arithmetic::bitsOfFloat(static_cast<double>(small) * scale, value.bits));
}

/// An input that cannot matter is zero, and is not listed. A pointer that is only followed gets memory of its
/// own in that way.
Integer Replayer::choose(const Choice &choice) {
  const BasicBlock &block = program.block(choice.block);
  const bool rolls = trial->seed > 2 && random() % 4 != 0;
  if (choice.value == none)
    return chooseSuccessor(choice.block, rolls);
  const Value &value = program.value(choice.value);
  const auto copied = observed.originals.find(choice.value);
  const auto hint = trial->hints.find(copied == observed.originals.end() ? choice.value : copied->second);
  const bool branches = block.condition == choice.value && block.terminator == Terminator::Branch;
  const bool isDecisive = observed.decisive[choice.value];
  Integer number;
  if (hint != trial->hints.end() && !(isLeaving() && (branches || rolls)))
    number = hint->second;
  else if (branches && !rolls && (trial->seed == 0 || !monitor->watching))
    number = steer(choice.block) == 0 ? -1 : 0;
  else if (isDecisive || (matters(choice.value) && !value.flags.pointer))
    number = invent(value);
  if (value.range)
    number = value.range->nearest(number);
  if (!isDecisive && number != 0 && !value.flags.unmodelled)
    list(choice.value, number, result.choices);
  return number;
}

} // namespace polydom::verification
