#include "verify/Replay.h"

#include "program/Slice.h"
#include "verify/Extension.h"
#include "verify/Guesses.h"

#include <set>

namespace polydom::verification {
namespace {

constexpr long pageSize = 4096;
/// A witness lists no more choices.
constexpr std::size_t maxChoices = 100'000;

/// Copies the fixed values that the region computes later, or not at all, to the end of its entry block.
Program withCopies(const Subject &subject, std::map<ValueId, ValueId> &originals,
                   std::vector<ValueId> &sources) {
  const Program &program = subject.program;
  const BlockId entry = subject.claim.region.entry;
  Extension extension(program);
  std::map<ValueId, ValueId> copies;
  const auto available = [&](ValueId id) {
    const BlockId home = program.value(id).block;
    return home == none || program.dominates(home, entry) ? id : copies.contains(id) ? copies[id] : none;
  };
  for (const Parameter &parameter : subject.parameters) {
    for (std::vector<ValueId> pending = {parameter.value}; !pending.empty();) {
      const ValueId id = pending.back();
      const std::size_t waiting = pending.size();
      Value copy = program.value(id);
      for (ValueId &operand : available(id) == none ? std::span(copy.operands) : std::span<ValueId>())
        if (const ValueId original = std::exchange(operand, available(operand)); operand == none)
          pending.push_back(original);
      if (pending.size() > waiting)
        continue;
      pending.pop_back();
      if (available(id) == none)
        originals[copies[id] = extension.speculate(std::move(copy), entry)] = id;
    }
    sources.push_back(available(parameter.value));
  }
  return extension.finish();
}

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

Observable::Observable(const Subject &subject) : program(withCopies(subject, originals, sources)) {
  std::vector<ValueId> roots = sources;
  for (const BlockId block : program.order()) {
    if (program.block(block).condition != none)
      roots.push_back(program.block(block).condition);
    for (const ValueId id : program.block(block).instructions)
      if (const Value &value = program.value(id); value.op == Op::Assume || isDivision(value.op))
        roots.push_back(value.operands.back());
  }
  decisive = sourcesOf(program, std::move(roots),
                       [](const Value &value) { return value.op != Op::Load && value.op != Op::Opaque; });
}

bool Observable::isChosen(ValueId id) const {
  const Op op = program.value(id).op;
  return decisive[id] && (op == Op::Load || op == Op::Call || op == Op::Opaque || op == Op::Freeze);
}

Replayer::Replayer(const Subject &subject, rows::Table &table)
    : observed(subject), context(subject.context), entry(subject.claim.region.entry),
      guesses(findGuesses(observed.program, observed.sources)), interpreter(observed.program),
      monitor(subject, table, observed.sources), chosenIn(observed.program.graph().blocks.size()),
      accessesIn(chosenIn.size()), addressesIn(chosenIn.size()), mayStop(chosenIn.size()),
      isError(chosenIn.size()) {
  const Program &program = observed.program;
  std::vector<BlockId> ends;
  for (const BlockId block : program.order()) {
    for (const ValueId id : program.block(block).instructions) {
      if (observed.isChosen(id))
        chosenIn[block].push_back(id);
      if (const Value &value = program.value(id); value.op == Op::Load || value.op == Op::Store)
        if (observed.decisive[value.operands[0]] || program.value(value.operands[0]).op == Op::Constant)
          accessesIn[block].push_back(id);
      if (program.value(id).flags.mayNotReturn)
        mayStop[block] = true;
    }
    if (program.block(block).terminator == Terminator::Return)
      ends.push_back(block);
  }
  for (const InBounds &address : program.graph().inBounds)
    if (observed.decisive[address.base])
      addressesIn[address.block].push_back(address);
  for (const BlockId block : subject.claim.errorBlocks)
    isError[block] = true;
  toRegion = distancesTo(program, {subject.claim.region.entry});
  toEnd = distancesTo(program, std::move(ends));
}

Replayed Replayer::run(const Trial &trial) {
  std::vector<Integer> arguments;
  for (const ValueId id : observed.program.arguments())
    arguments.push_back(trial.hints.contains(id) ? trial.hints.at(id) : 0);
  monitor.restart();
  random.seed(trial.seed + 1);
  iterations.assign(observed.program.loops().size(), 0);
  previous = none;
  Replayed result;
  const auto visit = [&](const Instance &at) {
    see(at, trial, result);
    return true;
  };
  result.guessed = std::ranges::any_of(observed.program.arguments(), [&](ValueId id) { return guesses[id]; });
  const auto answer = [&](const Choice &choice, const Instance &) {
    result.guessed |=
        choice.value != none && guesses[choice.value] && !(monitor.found() && !monitor.watching());
    return choose(choice, trial);
  };
  result.execution = interpreter.run(
      arguments, {.maxSteps = trial.maxSteps, .visitEnd = visit, .choose = answer, .maxChoices = 0});
  monitor.finish(result.execution);
  result.found = monitor.found();
  result.unjudged = monitor.sawPoison();
  result.unfinished = monitor.watching();
  result.guessed = result.guessed && !(needsNoGuess(entry) && (!result.found || result.found->block == none ||
                                                               needsNoGuess(result.found->block)));
  return result;
}

bool Replayer::needsNoGuess(BlockId block) {
  if (!whole) {
    const Budget attempt(context, context.limits().work / 16);
    whole = buildDomains(observed.program, {.context = context});
  }
  const Result<Domains> &domains = *whole;
  if (!domains || !domains->find(block)->exact)
    return false;
  std::vector<ValueId> inputs = observed.sources;
  for (const Parameter &parameter : domains->parameters)
    inputs.push_back(parameter.value);
  const std::vector<bool> used = sourcesOf(observed.program, std::move(inputs));
  for (ValueId id = 0; id < used.size(); ++id)
    if (used[id] && guesses[id])
      return false;
  return true;
}

void Replayer::see(const Instance &at, const Trial &trial, Replayed &result) {
  const Program &program = observed.program;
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
      result.choices.push_back({program.value(id).name, id, at.value(id).value_or(0)});
  for (const ValueId id : accessesIn[block]) {
    const Integer base = at.value(program.value(id).operands[0]).value_or(0);
    const Integer address = base + at.value(program.value(id).operands[1]).value_or(0);
    result.touchedNull |= abs(base) < pageSize || (base > 0 && address < pageSize);
  }
  for (const InBounds &address : addressesIn[block]) {
    const Integer base = at.value(address.base).value_or(0), offset = at.value(address.offset).value_or(0);
    result.touchedNull |= offset != 0 && sgn(base) * sgn(Integer(base + offset)) <= 0;
  }
  if (const LoopId loop = program.loopOf(block); loop != none)
    iterations[loop] = at.counters().back();

  if (monitor.see(at) && monitor.watching()) {
    result.spoken = true;
    result.earlierEntries = monitor.earlierEntries();
    result.parameterValues = monitor.parameterValues();
    result.iterations = iterations;
    result.enteredErrorBlock = false;
    result.atEntry.clear();
    for (const auto &[id, hint] : trial.hints)
      if (const BlockId home = program.value(id).block; home == none || program.dominates(home, block))
        if (const std::optional<Integer> number = at.value(id))
          result.atEntry[id] = *number;
    for (const auto &[copy, original] : observed.originals)
      if (const std::optional<Integer> number = at.value(copy))
        result.atEntry[original] = *number;
  }
  result.enteredErrorBlock |= monitor.watching() && isError[block];
  result.mayHaveStopped |= mayStop[block] && monitor.found() && !monitor.watching();
}

std::size_t Replayer::steer(BlockId block) const {
  const std::vector<BlockId> &successors = observed.program.block(block).successors;
  const bool seeking = !monitor.found() && !monitor.watching();
  const auto distance = [&](BlockId next) { return std::pair(seeking ? toRegion[next] : 0, toEnd[next]); };
  return std::ranges::min_element(successors, {}, distance) - successors.begin();
}

Integer Replayer::choose(const Choice &choice, const Trial &trial) {
  const BasicBlock &block = observed.program.block(choice.block);
  const bool leaving = monitor.found() && !monitor.watching(), rolls = trial.seed > 2 && random() % 4 != 0;
  if (choice.value == none)
    return rolls ? random() : steer(choice.block);
  const Value &value = observed.program.value(choice.value);
  const auto copied = observed.originals.find(choice.value);
  const auto hint = trial.hints.find(copied == observed.originals.end() ? choice.value : copied->second);
  const bool branches = block.condition == choice.value && block.terminator == Terminator::Branch;
  Integer number;
  if (hint != trial.hints.end() && !(leaving && (branches || rolls)))
    number = hint->second;
  else if (branches && !rolls && (trial.seed == 0 || !monitor.watching()))
    number = steer(choice.block) == 0 ? -1 : 0;
  else if (!value.flags.pointer)
    number =
        trial.seed <= 2 ? static_cast<long>(trial.seed + 1) % 3 - 1 : static_cast<long>(random() % 12) - 3;
  else if (trial.seed % 2 == 1)
    number = Integer(random()) << (value.bits < 64 ? 8 : 24);
  return value.range ? value.range->nearest(number) : number;
}

} // namespace polydom::verification
