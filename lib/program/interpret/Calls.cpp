// The members of Executor that make calls.
#include "program/interpret/Executor.h"

#include <algorithm>

namespace polydom {
namespace {

using Kind = CallSite::Kind;

/// A deeper call is not followed.
constexpr unsigned maxCalls = 48;
/// A larger allocation may well fail.
constexpr std::uint64_t maxAllocation = std::uint64_t{1} << 30;

} // namespace

bool Executor::call(const Step &step) {
  const ValueId id = step.id;
  const Value &value = program.value(id);
  const CallSite plain{.writesOthers = value.flags.writes};
  const CallSite &site = value.site == none ? plain : program.graph().callSites[value.site];
  mayThrow = site.kind == Kind::External;
  if (site.kind != Kind::Body)
    shared.observations += step.flags.observable;
  cells[id] = {.origin = guessAt(id)};
  switch (site.kind) {
  case Kind::External:
    if (const Cell *function = site.indirect ? &cells[value.operands.back()] : nullptr) {
      if (function->poison != none || (function->number == 0 && !function->origin.isGuess()))
        return fail(id, "poison or null is called");
      if (!function->origin.isAddress() || memory[function->origin].address == Object::Address::Hidden)
        restOn(guessAt(id));
    }
    callExternal(id, site);
    return true;
  case Kind::Body:
    return callBody(id, site);
  case Kind::Library:
    for (const ValueId operand : value.operands)
      if (const Cell &pointer = cells[operand];
          !pointer.origin.isGuess() &&
          memory.faultOf(pointer.origin, addressOf(pointer.number, code.widths[operand]), 1, false))
        restOn(guessAt(id));
    if (step.bits != unbounded)
      choose(Choice::Kind::Call, id, id);
    return true;
  case Kind::Unmodelled:
    restOn(guessAt(id));
    if (step.bits != unbounded)
      choose(Choice::Kind::Call, id, id);
    return true;
  case Kind::Allocate:
  case Kind::AllocateZeroed:
    allocate(id, site.kind == Kind::AllocateZeroed);
    return true;
  case Kind::Fill:
  case Kind::Copy:
  case Kind::Move:
    if (step.bits != unbounded)
      copy(id, value.operands[0]);
    return transfer(id, site.kind);
  case Kind::Guard:
    if (const ValueId poison = cells[value.operands[0]].poison; poison != none)
      return fail(poison, "a guard on poison");
    restOn(cells[value.operands[0]].origin);
    return cells[value.operands[0]].number != 0 || end(Outcome::EndsInACall);
  default:
    return changeLifetime(id, site.kind);
  }
}

/// It is always right for the callee to leave memory as it is, and to give the same result again. So where
/// it is in doubt what the callee can reach, or whether it sees a difference, it does just that.
void Executor::callExternal(ValueId id, const CallSite &site) {
  const Value &value = program.value(id);
  for (std::size_t index = 0; index < std::min<std::size_t>(value.operands.size(), 64); ++index) {
    const Origin pointer = cells[value.operands[index]].origin;
    if (!pointer.isAddress() || memory[pointer].readOnly)
      continue;
    memory[pointer].escaped |= (site.captured >> index & 1) != 0;
    if ((site.written >> index & 1) != 0 && !(site.writesOthers && memory[pointer].escaped))
      memory.renew(pointer, {});
  }
  if (site.writesOthers)
    memory.openEscaped();
  if (value.bits == unbounded)
    return;
  if (!site.repeats || Code::isWide(value.bits))
    return choose(Choice::Kind::Call, id, id);
  std::vector<std::int64_t> operands;
  for (const ValueId operand : value.operands)
    operands.push_back(cells[operand].number);
  const auto [known, isNew] = shared.results.try_emplace({site.callee, std::move(operands)});
  if (isNew) {
    choose(Choice::Kind::Call, id, id);
    known->second = {.number = cells[id].number, .origin = cells[id].origin};
  }
  cells[id] = known->second;
  // Whether two calls agree is then a guess too.
  for (const ValueId operand : value.operands)
    if (cells[operand].origin.isGuess())
      cells[id].origin = cells[operand].origin;
  checkRange(id);
}

bool Executor::callBody(ValueId id, const CallSite &site) {
  const Module *module = shared.outermost.program.graph().module.get();
  const Program *body =
      module != nullptr && shared.calls < maxCalls ? module->function(site.callee) : nullptr;
  const std::vector<ValueId> &operands = program.value(id).operands;
  const auto fits = [&](ValueId operand, ValueId parameter) {
    return program.value(operand).bits == body->value(parameter).bits;
  };
  if (body == nullptr || body->arguments().size() < operands.size() ||
      !std::ranges::equal(operands, body->arguments().first(operands.size()), fits)) {
    restOn(guessAt(id));
    return true;
  }
  auto callee = shared.idle.extract(body);
  if (!callee)
    callee = shared.idle.extract(shared.idle.emplace(body, new Executor(&shared, *body)));
  const std::uint64_t choices = execution.choiceCount;
  const bool catches = program.block(block).chooser >= Chooser::Caught;
  if (shared.calls++ == 0)
    shared.call = id;
  shared.handlers += catches;
  const bool returns = runCallee(id, *callee.mapped());
  shared.handlers -= catches;
  --shared.calls;
  shared.idle.insert(std::move(callee));

  // A choice in there may be what lets the call return, so no loop around it has repeated itself.
  if (execution.choiceCount != choices)
    for (Frame &frame : std::span(frames).first(depth))
      frame.saved = false;
  if (returns)
    return true;
  execution.cause = id;
  execution.loop = none;
  return end(execution.outcome == Outcome::Undefined || execution.outcome == Outcome::TooLong
                 ? execution.outcome
                 : Outcome::EndsInACall);
}

bool Executor::runCallee(ValueId id, Executor &callee) {
  const Value &value = program.value(id);
  callee.enter();
  for (std::size_t index = 0; index < value.operands.size(); ++index) {
    const ValueId operand = value.operands[index], parameter = callee.program.arguments()[index];
    const Flags promised = callee.program.value(parameter).flags;
    callee.cells[parameter] = cells[operand];
    callee.wide[parameter] = wide[operand];
    if (program.value(operand).op == Op::Undef)
      callee.cells[parameter] = {.origin = guessAt(id)};
    else if (cells[operand].poison != none)
      callee.cells[parameter].poison = parameter;
    callee.checkRange(parameter);
    const auto isAlias = [&](ValueId other) {
      return other != operand && cells[other].origin.isAddress() &&
             cells[other].origin == cells[operand].origin;
    };
    if (promised.noAlias &&
        (std::ranges::any_of(value.operands, isAlias) || std::ranges::count(value.operands, operand) > 1))
      restOn(guessAt(id));
  }
  while (callee.runBlock()) {
  }
  if (execution.outcome != Outcome::Returns)
    return false;
  const BasicBlock &last = callee.program.block(callee.block);
  if (last.abrupt) {
    if (shared.handlers > 0)
      restOn(guessAt(id));
    return false;
  }
  for (const ValueId local : callee.program.arguments())
    if (callee.program.value(local).flags.local)
      memory[callee.cells[local].origin].alive = false;
  if (value.bits != unbounded && last.returned != none &&
      callee.program.value(last.returned).op != Op::Undef) {
    cells[id] = callee.cells[last.returned];
    wide[id] = callee.wide[last.returned];
    if (cells[id].poison != none)
      cells[id].poison = id;
    checkRange(id);
  }
  return !memory.isFull() || end(Outcome::TooLong);
}

/// The allocation succeeds.
void Executor::allocate(ValueId id, bool zeroed) {
  const Value &value = program.value(id);
  std::uint64_t size = 1;
  for (const ValueId operand : value.operands) {
    const Cell &factor = cells[operand];
    const std::uint64_t count = addressOf(factor.number, code.widths[operand]);
    if (factor.poison != none || !factor.origin.isPlain() || count > maxAllocation ||
        (size *= count) > maxAllocation)
      return;
  }
  const Byte fresh{zeroed ? Byte::State::Known : Byte::State::Undefined};
  point(id, memory.add({.size = size, .fresh = fresh, .onHeap = !value.flags.local}, value.bits));
}

bool Executor::changeLifetime(ValueId id, CallSite::Kind kind) {
  const ValueId operand = program.value(id).operands[0];
  const Cell &pointer = cells[operand];
  if (kind == Kind::Free && pointer.poison != none)
    return fail(pointer.poison, "poison is freed");
  if (pointer.poison != none || (pointer.number == 0 && !pointer.origin.isGuess()))
    return true;
  if (!pointer.origin.isAddress()) {
    restOn(pointer.origin.isGuess() ? pointer.origin : guessAt(id));
    return true;
  }
  Object &object = memory[pointer.origin];
  if (kind == Kind::Free && (!object.alive || (object.address == Object::Address::Hidden && !object.onHeap) ||
                             object.start != addressOf(pointer.number, code.widths[operand])))
    return fail(id, "what is freed is no allocation");
  object.alive = kind == Kind::BeginLifetime;
  return true;
}

} // namespace polydom
