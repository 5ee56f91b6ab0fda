#include "program/interpret/Executor.h"

#include <algorithm>

namespace polydom {

Executor::Executor(Run *caller, const Program &program)
    : program(program), code(program), decisive(Slice::ofControl(program)), watches(program.loops().size()),
      own(caller != nullptr ? nullptr : new Run{*this}), shared(caller != nullptr ? *caller : *own),
      execution(shared.execution), memory(shared.memory), counters(maxLoopDepth), frames(maxLoopDepth) {
  std::size_t moves = 0;
  for (const Code::Edge &edge : code.edges)
    moves = std::max(moves, edge.moves.size());
  cells.resize(code.widths.size() + moves);
  wide.resize(cells.size());
  for (ValueId id = 0; id < program.graph().values.size(); ++id)
    if (program.value(id).op == Op::Constant)
      set(id, program.value(id).constant);
    else
      cells[id].poison = id;
  initial = cells;
  startsDead.resize(cells.size());
  for (const Value &value : program.graph().values)
    if (value.op == Op::Call && kindOfCall(program, value) == CallSite::Kind::BeginLifetime)
      startsDead[value.operands[0]] = true;
}

Executor::Executor(const Program &program, bool keepsMemory) : Executor(nullptr, program) {
  shared.keepsMemory = keepsMemory;
}

Executor::~Executor() = default;

Execution Executor::run(const std::vector<Integer> &arguments, const RunOptions &options) {
  shared.options = &options;
  shared.observations = shared.calls = shared.handlers = 0;
  shared.results.clear();
  shared.restrictions.clear();
  execution = {};
  memory.restart(program.graph(), shared.keepsMemory);
  enter();
  for (std::size_t i = 0; i < program.arguments().size(); ++i)
    if (const ValueId id = program.arguments()[i]; cells[id].origin.isPlain())
      setInput(id, id, i < arguments.size() ? arguments[i] : Integer());
  while (runBlock()) {
  }
  return std::move(execution);
}

/// All but the function's own arguments is ready afterwards.
void Executor::enter() {
  block = depth = 0;
  cells = initial;
  stack.clear();
  for (const ValueId id : program.arguments())
    if (const Value &value = program.value(id); value.flags.global)
      point(id, memory.addGlobal(value.name, value.bits));
    else if (value.flags.local)
      point(id, memory.add({.size = value.constant.get_ui(),
                            .fresh = {Byte::State::Undefined},
                            .alive = !startsDead[id]},
                           value.bits));
}

const Object *Executor::objectOf(ValueId id) const {
  return cells[id].poison == none && cells[id].origin.isAddress() ? &memory[cells[id].origin] : nullptr;
}

bool Executor::spend(std::uint64_t steps) {
  const bool enough = steps <= shared.options->maxSteps - execution.steps;
  execution.steps = enough ? execution.steps + steps : shared.options->maxSteps;
  return enough || end(Outcome::TooLong);
}

bool Executor::runBlock() {
  if (!spend(1))
    return false;
  const Code::Block &current = code.blocks[block];
  const RunOptions &options = *shared.options;
  if (own && options.visit && !options.visit(Instance(*this)))
    return end(Outcome::Stopped);
  if (!runSteps(current.steps))
    return false;
  if (own && options.visitEnd && !options.visitEnd(Instance(*this)))
    return end(Outcome::Stopped);
  std::size_t index = 0;
  return pickSuccessor(current, index) && follow(code.edges[current.edges[index]]);
}

bool Executor::pickSuccessor(const Code::Block &from, std::size_t &index) {
  if (from.condition != none && cells[from.condition].poison != none)
    return fail(cells[from.condition].poison, "a branch on poison");
  if (from.condition != none && !cells[from.condition].origin.isPlain())
    restOn(originOfNumber(from.condition), /*branches=*/true);
  switch (from.terminator) {
  case Terminator::Jump:
    return true;
  case Terminator::Branch:
    index = cells[from.condition].number == 0;
    return true;
  case Terminator::Switch:
    if (Code::isWide(code.widths[from.condition])) {
      const std::vector<Integer> &cases = program.block(block).cases;
      index = (std::find(cases.begin(), cases.end(), wide[from.condition]) - cases.begin() + 1) %
              from.edges.size();
    } else {
      const std::int64_t number = cells[from.condition].number;
      const auto found = std::lower_bound(from.cases.begin(), from.cases.end(), std::pair(number, 0U));
      index = found != from.cases.end() && found->first == number ? found->second : 0;
    }
    return true;
  case Terminator::Choice:
    index = chooseSuccessor();
    return true;
  case Terminator::Return:
    return end(Outcome::Returns);
  default:
    return fail(none, "unreachable code runs");
  }
}

std::size_t Executor::chooseSuccessor() {
  const BasicBlock &source = program.block(block);
  if (source.chooser >= Chooser::Caught && (!mayThrow || !own))
    return 0;
  if (source.chooser == Chooser::Unmodelled)
    report({none, block, true});
  const std::size_t index =
      mpz_fdiv_ui(ask(Choice::Kind::Successor, none).get_mpz_t(), source.successors.size());
  record(Choice::Kind::Successor, none, index);
  return index;
}

bool Executor::follow(const Code::Edge &edge) {
  if (!edge.choices.empty())
    runSteps(edge.choices);
  // Phis take their values all at once.
  auto spare = static_cast<Slot>(code.widths.size());
  for (const Code::Move &move : edge.moves) {
    if (Code::isWide(code.widths[move.to]))
      wide[spare] = wide[move.from];
    cells[spare++] = cells[move.from];
  }
  spare = static_cast<Slot>(code.widths.size());
  for (const Code::Move &move : edge.moves)
    copy(move.to, spare++);
  block = edge.target;
  depth = edge.depth;
  if (!edge.toHeader)
    return true;
  std::uint64_t &counter = counters[depth - 1];
  counter = edge.back ? counter + 1 : 0;
  for (const ValueId id : code.blocks[block].counters)
    set(id, counter);
  if (edge.back)
    return checkCycle();
  frames[depth - 1].loop = program.loopOf(block);
  frames[depth - 1].saved = false;
  return true;
}

const Executor::Watch &Executor::watchOf(LoopId id) {
  if (watches[id])
    return *watches[id];
  const Loop &loop = program.loop(id);
  Watch &watch = watches[id].emplace(Watch{Slice::throughMemory(program, loop.begin, loop.end)});
  for (const ValueId instruction : program.block(loop.header).instructions)
    if (const Op op = program.value(instruction).op; op == Op::Phi || op == Op::Counter)
      if (const Slice::Need need = watch.slice.need(instruction); need != Slice::Need::Nothing)
        watch.state.emplace_back(instruction, need);
  return watch;
}

bool Executor::checkCycle() {
  Frame &frame = frames[depth - 1];
  const Watch &watch = watchOf(frame.loop);
  frame.saved &= !watch.slice.readsMemory || frame.memoryVersion == memory.version;
  bool recurs = frame.saved;
  for (std::size_t i = 0; recurs && i < watch.state.size(); ++i) {
    const auto [slot, need] = watch.state[i];
    const Cell &now = cells[slot], &then = frame.cells[i];
    if (now.poison != none || then.poison != none)
      recurs = now.poison != none && then.poison != none;
    else if (need == Slice::Need::Number)
      recurs = Code::isWide(code.widths[slot]) ? wide[slot] == frame.wide[i] : now.number == then.number;
    recurs &= need != Slice::Need::Number || now.origin == then.origin;
  }
  if (recurs) {
    execution.loop = frame.loop;
    --depth;
    if (program.graph().mustReturn ||
        (program.block(block).mustProgress && frame.observations == shared.observations))
      return fail(none, "a loop that must make progress never ends");
    return end(Outcome::Infinite);
  }
  if (frame.saved && counters[depth - 1] < frame.nextSave)
    return true;
  frame.interval = frame.saved ? 2 * frame.interval : 1;
  frame.nextSave = counters[depth - 1] + frame.interval;
  frame.saved = true;
  frame.memoryVersion = memory.version;
  frame.observations = shared.observations;
  frame.cells.resize(watch.state.size());
  frame.wide.resize(watch.state.size());
  for (std::size_t i = 0; i < watch.state.size(); ++i) {
    const Slot slot = watch.state[i].first;
    frame.cells[i] = cells[slot];
    if (Code::isWide(code.widths[slot]))
      frame.wide[i] = wide[slot];
  }
  return true;
}

bool Executor::end(Outcome outcome) {
  execution.outcome = outcome;
  execution.block = block;
  execution.counters.assign(counters.begin(), counters.begin() + depth);
  return false;
}

bool Executor::fail(ValueId cause, std::string_view reason) {
  execution.cause = cause;
  execution.reason = reason;
  return end(Outcome::Undefined);
}

BlockId Instance::block() const { return executor.block; }
std::span<const std::uint64_t> Instance::counters() const {
  return {executor.counters.data(), executor.depth};
}
bool Instance::wrapped() const { return executor.execution.wrapped != none; }

bool Instance::isGuess(ValueId id) const {
  const Object *object = executor.objectOf(id);
  return object != nullptr ? object->address == Object::Address::Hidden : executor.cells[id].origin.isGuess();
}

std::optional<Integer> Instance::value(ValueId id) const {
  return executor.cells[id].poison == none ? std::optional(executor.get(id)) : std::nullopt;
}

std::string_view nameOf(Outcome outcome) {
  constexpr std::string_view names[] = {"returns",  "undefined", "infinite",
                                        "too-long", "stopped",   "ends-in-a-call"};
  return names[static_cast<std::size_t>(outcome)];
}

Interpreter::Interpreter(const Program &program) : executor(std::make_unique<Executor>(program)) {}
Interpreter::Interpreter(Interpreter &&) noexcept = default;
Interpreter &Interpreter::operator=(Interpreter &&) noexcept = default;
Interpreter::~Interpreter() = default;

Execution Interpreter::run(const std::vector<Integer> &arguments, const RunOptions &options) {
  return executor->run(arguments, options);
}

} // namespace polydom
