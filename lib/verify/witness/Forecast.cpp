#include "verify/witness/Forecast.h"

#include "presburger/Algebra.h"
#include "presburger/project/Eliminate.h"
#include "presburger/solve/Decide.h"

namespace polydom::verification {
namespace {

using Kind = CallSite::Kind;

/// Whether a callee that has returned once does so whatever it is given: it is straight-line code in which
/// nothing can be poison or undefined, but for accesses at fixed places.
bool alwaysReturns(const Program &callee) {
  const auto isHarmless = [&](ValueId id) {
    const Value &value = callee.value(id);
    const auto isFixedPlace = [&] {
      const Flags base = callee.value(value.operands[0]).flags;
      return (base.global || base.local) && callee.value(value.operands[1]).op == Op::Constant;
    };
    if (value.op == Op::Load || value.op == Op::Store || value.op == Op::Promise)
      return !value.operands.empty() && isFixedPlace();
    if (value.op == Op::Call)
      return kindOfCall(callee, value) == Kind::External || kindOfCall(callee, value) == Kind::Library;
    return value.op != Op::Assume && !isDivision(value.op) && !makesPoison(value);
  };
  const BasicBlock &only = callee.block(0);
  return only.terminator == Terminator::Return && !only.abrupt &&
         std::ranges::all_of(only.instructions, isHarmless);
}

void markReachable(const Program &program, BlockId from, bool backwards, std::vector<bool> &marks) {
  marks[from] = true;
  for (std::vector<BlockId> work{from}; !work.empty();) {
    const BlockId block = work.back();
    work.pop_back();
    for (const BlockId next :
         backwards ? program.predecessors(block) : std::span(program.block(block).successors))
      if (!marks[next]) {
        marks[next] = true;
        work.push_back(next);
      }
  }
}

} // namespace

/// Each symbol of the whole function is fixed for the whole run, so it is pinned to the value that it has
/// had.
Forecast::Forecast(const Question &question, const Replayer &replayer)
    : question(question), program(replayer.observable().program), machine(replayer.machine()),
      space(program, question.context),
      analysis(space, {.exact = !question.excused.nowrap, .addresses = true, .progress = question.progress}) {
  for (const ValueId id : program.arguments())
    if (isPlainInteger(program.value(id)))
      space.symbols.of(id);
  const Instance state(machine);
  Disjunct point;
  for (const ValueId id : space.symbols.values())
    if (const std::optional<Integer> number = state.value(id); number && !state.isGuess(id)) {
      const Var var = pinned.emplace_back(space.symbols.of(id));
      static_cast<void>(
          point.add(space.table.bound(space.table.variable(var), {Int(*number), Int(*number)})));
    }
  analysis.run({point});
}

/// Whether it is known just which instances of the block run.
bool Forecast::isSettled(BlockId block) {
  const auto isKnown = [&](Var var) {
    return space.symbols.loopOf(var) != none || std::ranges::count(pinned, var) > 0;
  };
  return analysis.domain(block).exact() &&
         std::ranges::all_of(analysis.domain(block).allInstances(), [&](const Disjunct &disjunct) {
           return std::ranges::all_of(freeVariables(space.table, disjunct), isKnown);
         });
}

/// The model takes for granted what it does not know of an object, so it has an event for an access only if
/// the object is one of known size. An object that comes from outside is as large as it needs to be.
bool Forecast::isModelled(const Value &access) const {
  const Value &base = program.value(access.operands[0]), &offset = program.value(access.operands[1]);
  const Object *object = machine.objectOf(access.operands[0]);
  if (object == nullptr)
    return base.op == Op::Argument ? !base.flags.pointer
                                   : (base.op == Op::Load && base.lastWrite == none &&
                                      !program.value(base.operands[0]).flags.global) ||
                                         (base.op == Op::Call && kindOfCall(program, base) == Kind::External);
  if (object->unmodelled || (object->readOnly && access.op == Op::Store))
    return false;
  return !object->size || (base.op == Op::Argument && base.constant != 0) ||
         (base.op != Op::Phi && offset.op == Op::Constant && offset.constant >= 0 &&
          offset.constant + access.constant <= *object->size &&
          access.operands.size() < (access.op == Op::Promise ? 3U : 4U));
}

/// Whether the model has an event for each way in which the block can be undefined or end the execution.
bool Forecast::showsAllUndefinedBehaviour(BlockId block) const {
  return std::ranges::all_of(program.block(block).instructions, [&](ValueId id) {
    const Value &value = program.value(id);
    if (value.op == Op::Load || value.op == Op::Store || value.op == Op::Promise)
      return !value.operands.empty() && isModelled(value);
    if (value.op != Op::Call)
      return true;
    switch (kindOfCall(program, value)) {
    case Kind::Body: {
      const Program *callee = program.graph().module->function(program.graph().callSites[value.site].callee);
      return callee != nullptr && alwaysReturns(*callee);
    }
    case Kind::Free:
      return program.loopOf(block) == none;
    case Kind::Reallocate:
    case Kind::CompareBytes:
    case Kind::CopyString:
    case Kind::Overwrite:
    case Kind::Guard:
    case Kind::Unmodelled:
      return false;
    default:
      return true;
    }
  });
}

/// A guessed branch is one that the model cannot follow either. So it changes nothing that is exact: the
/// entries into the region, the parameters if they are fixed for the whole function, and the instances of the
/// fault's block. It does change which inexact blocks run, so those must be unable to do harm.
bool Forecast::makesGuessesIrrelevant(const Fault &fault) {
  if (!question.watched.empty() || !isSettled(question.entry()) || !isSettled(fault.block) ||
      !std::ranges::all_of(question.parameters, [&](ValueId id) { return analysis.scope().isFixed(id); }))
    return false;
  const auto isUnsure = [&](BlockId block) {
    return !analysis.domain(block).disjuncts.empty() && !isSettled(block);
  };
  return std::ranges::none_of(analysis.events(), isUnsure, &domains::Event::block) &&
         std::ranges::all_of(program.order(), [&](BlockId block) {
           return !isUnsure(block) || showsAllUndefinedBehaviour(block);
         });
}

/// Whether the region is sure to be entered with the lead's values, and the fault's block to run as modelled.
bool Forecast::reaches(const Lead &lead) {
  const BlockId entry = question.entry();
  const auto isArgument = [&](const auto &input) { return program.value(input.first).op == Op::Argument; };
  const auto isAround = [&](const auto &counter) {
    return program.contains(counter.first, entry) || question.scope.containsLoop(counter.first);
  };
  if (!std::ranges::all_of(lead.inputs, isArgument) || !std::ranges::all_of(lead.counters, isAround) ||
      !isSettled(entry) || (lead.fault.kind == Witness::Kind::NeverEnds && !isSettled(lead.fault.block)))
    return false;
  Disjunct first;
  for (LoopId loop = program.loopOf(entry); loop != none; loop = program.loop(loop).parent) {
    const auto given = lead.counters.find(loop);
    const Int count(given == lead.counters.end() || question.scope.containsLoop(loop) ? Integer()
                                                                                      : given->second);
    static_cast<void>(first.add(space.table.bound(space.counter(loop), {count, count})));
  }
  return !isEmpty(space.table,
                  presburger::intersect(space.table, analysis.domain(entry).allInstances(), {first}));
}

/// The blocks that may still run. Nothing runs after a loop that never ends.
std::vector<bool> Forecast::blocksAhead(BlockId block, const Fault &fault, bool isThere) const {
  const std::size_t count = program.graph().blocks.size();
  std::vector<bool> ahead(count), before(count);
  markReachable(program, block, /*backwards=*/false, ahead);
  if (fault.kind != Witness::Kind::NeverEnds)
    return ahead;
  markReachable(program, fault.block, /*backwards=*/true, before);
  for (BlockId other = 0; other < count; ++other)
    ahead[other] =
        ahead[other] && (isThere ? program.contains(program.loopOf(fault.block), other) : before[other]);
  return ahead;
}

bool Forecast::isHarmless(const domains::Event &event, const Fault &fault, bool seen, bool isThere) const {
  const bool neverEnds = fault.kind == Witness::Kind::NeverEnds;
  if (event.reason == Reason::Wraps)
    return false;
  // Undefined behaviour is one more way not to leave a loop.
  if (analysis.isUndefined(event))
    return !question.excused.nsw && neverEnds && program.contains(program.loopOf(fault.block), event.block);
  // An endless loop does no harm if it cannot come before the fault, or is just as good a fault.
  return !question.excused.finite && (seen || (neverEnds && (isThere || event.block == fault.block)) ||
                                      (isThere && !question.scope.contains(event.block)));
}

/// The run so far is real and not excused. So the claim holds if the execution gets to the fault, and if the
/// blocks ahead have no event that would excuse it, nor anything for which the model has no events.
bool Forecast::vouchesForRest(BlockId block, const Monitor &monitor, const Lead &lead) {
  const bool seen = monitor.found.has_value(), isThere = seen || (monitor.watching && monitor.foreseen);
  const Fault &fault = seen ? *monitor.found : lead.fault;
  if (!isThere && !(lead.exact && reaches(lead)))
    return false;
  if (!seen && fault.kind == Witness::Kind::NeverEnds && question.excused.finite && question.excused.nsw)
    return false;
  const std::vector<bool> ahead = blocksAhead(block, seen ? Fault{} : fault, isThere);
  for (const domains::Event &event : analysis.events())
    if (ahead[event.block] && !isHarmless(event, fault, seen, isThere))
      return false;
  return std::ranges::all_of(program.order(), [&](BlockId next) {
    return !ahead[next] || analysis.domain(next).disjuncts.empty() || showsAllUndefinedBehaviour(next);
  });
}

} // namespace polydom::verification
