#include "program/Slice.h"

#include <utility>

namespace polydom {

bool makesPoison(const Value &value) {
  const Flags flags = value.flags;
  return flags.nsw || flags.nuw || flags.exact || flags.disjoint || flags.nneg || flags.sameSign ||
         value.op == Op::Poison || (value.op >= Op::Shl && value.op <= Op::AShr) || value.range;
}

Slice Slice::of(const Program &program, std::uint32_t begin, std::uint32_t end, bool throughMemory) {
  Slice slice;
  std::vector<ValueId> work, stores;
  const auto require = [&](ValueId id, Need need) {
    if (Need &known = slice.needs[id]; known < need) {
      known = need;
      work.push_back(id);
    }
  };
  for (const BlockId block : program.order().subspan(begin, end - begin)) {
    const BasicBlock &code = program.block(block);
    if (code.terminator == Terminator::Branch || code.terminator == Terminator::Switch)
      require(code.condition, Need::Number);
    for (const ValueId id : code.instructions) {
      const Value &value = program.value(id);
      const std::span<const ValueId> operands = value.operands;
      if (value.op == Op::Assume || value.op == Op::Use || value.op == Op::Load || value.op == Op::Store)
        for (const ValueId operand : value.op == Op::Store ? operands.first(2) : operands)
          require(operand, value.op == Op::Assume ? Need::Number : Need::Poison);
      if (value.op == Op::Store)
        stores.push_back(id);
      if (!isDivision(value.op))
        continue;
      require(operands[1], Need::Number);
      const Value &divisor = program.value(operands[1]);
      if ((value.op == Op::SDiv || value.op == Op::SRem) &&
          (divisor.op != Op::Constant || divisor.constant == -1))
        require(operands[0], Need::Number);
    }
  }
  while (!work.empty()) {
    const Value &value = program.value(work.back());
    const Need need = slice.needs[work.back()];
    work.pop_back();
    if (value.block == none || program.position(value.block) < begin ||
        program.position(value.block) >= end || (value.op == Op::Load && !throughMemory) ||
        (value.op == Op::Freeze && need == Need::Poison))
      continue;
    if (value.op == Op::Load && !std::exchange(slice.readsMemory, true))
      for (const ValueId store : stores)
        require(store, Need::Number);
    for (const ValueId operand : value.operands)
      require(operand, value.op == Op::Load || makesPoison(value) ? Need::Number : need);
    if (value.op == Op::Select)
      require(value.operands[0], Need::Number);
  }
  return slice;
}

} // namespace polydom
