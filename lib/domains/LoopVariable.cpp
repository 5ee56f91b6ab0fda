#include "domains/LoopVariable.h"

#include "domains/symbolic/Recurrence.h"
#include "program/Instructions.h"

#include <algorithm>

namespace polydom::domains {
namespace {

/// The phis of the loop's header that the value is computed from within one iteration. `alone` is cleared if
/// anything else that varies in the loop goes into it.
std::vector<ValueId> phisBehind(const Program &program, LoopId loop, ValueId root, bool &alone) {
  std::vector<ValueId> phis, seen{root};
  for (std::size_t next = 0; next < seen.size(); ++next) {
    const Value &value = program.value(seen[next]);
    if (value.block == none || !program.contains(loop, value.block))
      continue;
    if (value.op == Op::Phi && value.block == program.loop(loop).header) {
      phis.push_back(seen[next]);
    } else if (!isComputed(value)) {
      alone &= value.op == Op::Load && !value.flags.observable &&
               (value.lastWrite == none || !program.contains(loop, value.lastWrite));
    } else {
      for (const ValueId operand : value.operands)
        if (std::ranges::find(seen, operand) == seen.end())
          seen.push_back(operand);
      // `i < n && j < m` joins in a phi, whose branches are part of the condition.
      for (const BlockId from : value.incoming)
        if (const ValueId test = program.block(from).condition;
            test != none && std::ranges::count(seen, test) == 0)
          seen.push_back(test);
    }
  }
  return phis;
}

/// A step that is written as a constant of another type.
std::optional<Int> closedValue(const Program &program, ValueId id) {
  const Value *value = &program.value(id);
  if (value->op == Op::SExt)
    value = &program.value(value->operands[0]);
  return value->op == Op::Constant ? std::optional(Int(value->constant)) : std::nullopt;
}

} // namespace

/// A variable tells the iterations apart if it cannot wrap. One that can does so too if an exit that each
/// iteration passes depends on nothing else: once it came back to a value, that exit would never be taken.
/// Among several, one with a name in the source goes first, and then the one in the earliest test.
ValueId variableOf(const Program &program, LoopId id) {
  const Loop &loop = program.loop(id);
  ValueId best = none;
  for (const BlockId block : program.order().subspan(loop.begin, loop.end - loop.begin)) {
    const BasicBlock &code = program.block(block);
    if (code.condition == none ||
        std::ranges::all_of(code.successors, [&](BlockId next) { return program.contains(id, next); }))
      continue;
    bool alone = runsInEachIteration(program, id, block);
    const std::vector<ValueId> phis = phisBehind(program, id, code.condition, alone);
    for (const ValueId phi : phis) {
      const Value &value = program.value(phi);
      const std::optional<Recurrence> found =
          value.flags.pointer || value.flags.synthetic || value.flags.floating || value.bits == 1
              ? std::nullopt
              : findRecurrence(program, phi, [&](ValueId step) { return closedValue(program, step); });
      if (found && found->step != 0 &&
          (found->neverWraps || found->unsignedStep || (alone && phis.size() == 1)) &&
          (best == none || (program.value(best).sourceName.empty() && !value.sourceName.empty())))
        best = phi;
    }
  }
  return best;
}

} // namespace polydom::domains
