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
    callReader(id, value.operands);
    return true;
  case Kind::Length:
  case Kind::CompareStrings:
  case Kind::CompareBytes:
    return inspectStrings(id, site.kind);
  case Kind::CopyString:
    return copyString(id);
  case Kind::Overwrite:
    return overwrite(id);
  case Kind::Read:
    choose(Choice::Kind::Call, id, id);
    return true;
  case Kind::SaveStack:
    cells[id].number = std::ssize(stack);
    return true;
  case Kind::RestoreStack:
    unwindStack(placeOf(value.operands[0], 0).address);
    return true;
  case Kind::Reallocate:
    return reallocate(id);
  case Kind::Unmodelled:
    restOn(guessAt(id));
    if (step.bits != unbounded)
      choose(Choice::Kind::Call, id, id);
    return true;
  case Kind::Allocate:
  case Kind::AllocateZeroed:
    allocate(id, value.operands, site.kind == Kind::AllocateZeroed);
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
  const auto forEach = [&](std::uint64_t operands, const auto &act) {
    for (std::size_t index = 0; index < std::min<std::size_t>(value.operands.size(), 64); ++index)
      if (const Origin pointer = cells[value.operands[index]].origin;
          (operands >> index & 1) != 0 && pointer.isAddress() && !memory[pointer].readOnly)
        act(pointer);
  };
  const auto escape = [&](Origin pointer) { memory.escape(pointer); };
  // What it writes might break a `noalias` argument's promise.
  if (shared.restrictions.empty()) {
    forEach(site.captured & site.written, escape);
    forEach(site.written, [&](Origin pointer) {
      if (!site.writesOthers || !memory[pointer].escaped)
        memory.renew(pointer, {});
    });
    if (site.writesOthers)
      memory.openEscaped();
  }
  // Only later calls may write through a pointer that this one keeps but must not write through.
  forEach(site.captured, escape);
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
  const std::size_t restrictions = shared.restrictions.size();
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
    if (promised.noAlias)
      restrict(id, callee.cells[parameter]);
  }
  while (callee.runBlock()) {
  }
  shared.restrictions.resize(restrictions);
  callee.unwindStack(0);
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

void Executor::restrict(ValueId id, Cell &argument) {
  if (argument.origin.isPlain() && argument.number != 0)
    restOn(guessAt(id));
  if (!argument.origin.isAddress())
    return;
  const unsigned earlier = argument.origin.mark();
  shared.latestMark = shared.latestMark % (Origin::marks - 1) + 1;
  argument.origin = argument.origin.marked(shared.latestMark);
  shared.restrictions.push_back({argument.origin, earlier});
}

/// The allocation succeeds.
void Executor::allocate(ValueId id, std::span<const ValueId> factors, bool zeroed) {
  const Value &value = program.value(id);
  std::uint64_t size = 1;
  for (const ValueId operand : factors) {
    const Cell &factor = cells[operand];
    const std::uint64_t count = addressOf(factor.number, code.widths[operand]);
    if (factor.poison != none || !factor.origin.isPlain() || count > maxAllocation ||
        (size *= count) > maxAllocation)
      return;
  }
  const Byte fresh{zeroed ? Byte::State::Known : Byte::State::Undefined};
  point(id, memory.add({.size = size, .fresh = fresh, .onHeap = !value.flags.local}, value.bits));
  if (value.flags.local)
    stack.push_back(cells[id].origin);
}

void Executor::unwindStack(std::uint64_t kept) {
  for (; stack.size() > kept; stack.pop_back())
    memory[stack.back()].alive = false;
}

/// The object moves. Of one that came from outside, it is not known how many bytes move with it.
bool Executor::reallocate(ValueId id) {
  const std::span<const ValueId> operands = program.value(id).operands;
  allocate(id, operands.subspan(1, 1), /*zeroed=*/false);
  const Origin from = cells[operands[0]].origin, to = cells[id].origin;
  if (to.isGuess() || memory[to].size == 0) {
    restOn(guessAt(id));
    return true;
  }
  if (from.isAddress() && !memory[from].size) {
    memory.renew(to, {Byte::State::Unmodelled});
  } else if (from.isAddress()) {
    const std::uint64_t size = std::min(memory[from].size, memory[to].size).value_or(0);
    if (!moveBytes(id, Kind::Move, placeOf(id, size), placeOf(operands[0], size)))
      return false;
  }
  return changeLifetime(id, Kind::Free);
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
  if (kind != Kind::Free)
    object.alive = kind == Kind::BeginLifetime;
  else if (!memory.release(pointer.origin))
    restOn(guessAt(id));
  return true;
}

} // namespace polydom
