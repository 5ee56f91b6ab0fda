#include "program/Machine.h"

#include <algorithm>

namespace polydom {

Machine::Machine(const Program &program)
    : program(program), code(program),
      decisive(
          Slice::of(program, 0, static_cast<std::uint32_t>(program.order().size()), /*throughMemory=*/false)),
      watches(program.loops().size()), counters(maxLoopDepth), frames(maxLoopDepth) {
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
}

Execution Machine::run(const std::vector<Integer> &arguments, const RunOptions &given) {
  options = &given;
  start(arguments);
  while (runBlock()) {
  }
  return std::move(execution);
}

void Machine::start(const std::vector<Integer> &arguments) {
  execution = {};
  block = depth = 0;
  observations = addresses = 0;
  cells = initial;
  for (std::size_t i = 0; i < program.arguments().size(); ++i) {
    const ValueId id = program.arguments()[i];
    setWithin(id, placeAddress(id, i < arguments.size() ? arguments[i] : Integer()));
  }
  memory.forget();
  memory.constants.clear();
  for (const auto &[id, contents] : program.graph().constantMemory)
    memory.constants.emplace_back(arithmetic::asUnsigned(get(id), code.widths[id]).get_ui(), contents);
}

bool Machine::runBlock() {
  if (execution.steps == options->maxSteps)
    return end(Outcome::TooLong);
  ++execution.steps;
  const Code::Block &current = code.blocks[block];
  if (options->visit && !options->visit(Instance(*this)))
    return end(Outcome::Stopped);
  if (!runSteps(current.steps))
    return false;
  if (options->visitEnd && !options->visitEnd(Instance(*this)))
    return end(Outcome::Stopped);
  std::size_t index = 0;
  return pickSuccessor(current, index) && follow(code.edges[current.edges[index]]);
}

bool Machine::pickSuccessor(const Code::Block &from, std::size_t &index) {
  if (from.condition != none && cells[from.condition].poison != none)
    return fail(cells[from.condition].poison, "a branch on poison");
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
    index = mpz_fdiv_ui(ask(Choice::Kind::Successor, none).get_mpz_t(), from.edges.size());
    record(Choice::Kind::Successor, none, index);
    return true;
  case Terminator::Return:
    return end(Outcome::Returns);
  default:
    return fail(none, "unreachable code runs");
  }
}

bool Machine::follow(const Code::Edge &edge) {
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

const Machine::Watch &Machine::watchOf(LoopId id) {
  if (watches[id])
    return *watches[id];
  const Loop &loop = program.loop(id);
  Watch &watch = watches[id].emplace(Watch{Slice::of(program, loop.begin, loop.end, /*throughMemory=*/true)});
  for (const ValueId instruction : program.block(loop.header).instructions)
    if (const Op op = program.value(instruction).op; op == Op::Phi || op == Op::Counter)
      if (const Slice::Need need = watch.slice.need(instruction); need != Slice::Need::Nothing)
        watch.state.emplace_back(instruction, need);
  for (LoopId around = id; around != none; around = program.loop(around).parent)
    watch.mustProgress |= program.block(program.loop(around).header).mustProgress;
  return watch;
}

bool Machine::checkCycle() {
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
  }
  if (recurs) {
    execution.loop = frame.loop;
    --depth;
    if (program.graph().mustReturn || (watch.mustProgress && frame.observations == observations))
      return fail(none, "a loop that must make progress never ends");
    return end(Outcome::Infinite);
  }
  if (frame.saved && counters[depth - 1] < frame.nextSave)
    return true;
  frame.interval = frame.saved ? 2 * frame.interval : 1;
  frame.nextSave = counters[depth - 1] + frame.interval;
  frame.saved = true;
  frame.memoryVersion = memory.version;
  frame.observations = observations;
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

bool Machine::end(Outcome outcome) {
  execution.outcome = outcome;
  execution.block = block;
  execution.counters.assign(counters.begin(), counters.begin() + depth);
  return false;
}

bool Machine::fail(ValueId cause, std::string_view reason) {
  execution.cause = cause;
  execution.reason = reason;
  return end(Outcome::Undefined);
}

BlockId Instance::block() const { return machine.block; }
std::span<const std::uint64_t> Instance::counters() const { return {machine.counters.data(), machine.depth}; }
bool Instance::wrapped() const { return machine.execution.wrapped != none; }

std::optional<Integer> Instance::value(ValueId id) const {
  return machine.cells[id].poison == none ? std::optional(machine.get(id)) : std::nullopt;
}

std::string_view nameOf(Outcome outcome) {
  constexpr std::string_view names[] = {"returns", "undefined", "infinite", "too-long", "stopped"};
  return names[static_cast<std::size_t>(outcome)];
}

Interpreter::Interpreter(const Program &program) : machine(std::make_unique<Machine>(program)) {}
Interpreter::Interpreter(Interpreter &&) noexcept = default;
Interpreter &Interpreter::operator=(Interpreter &&) noexcept = default;
Interpreter::~Interpreter() = default;

Execution Interpreter::run(const std::vector<Integer> &arguments, const RunOptions &options) {
  return machine->run(arguments, options);
}

} // namespace polydom
