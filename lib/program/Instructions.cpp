#include "program/Instructions.h"

#include <unordered_set>

namespace polydom {

std::optional<unsigned> constantShift(const Value &value, std::span<const Value> values) {
  if (!isShift(value.op) || value.operands[1] >= values.size())
    return std::nullopt;
  const Value &amount = values[value.operands[1]];
  const bool fits = amount.op == Op::Constant && amount.constant >= 0 && amount.constant < value.bits;
  return fits ? std::optional<unsigned>(amount.constant.get_ui()) : std::nullopt;
}

bool makesPoison(const Value &value, std::span<const Value> values) {
  const Flags flags = value.flags;
  return flags.nsw || flags.nuw || flags.exact || flags.disjoint || flags.nneg || flags.sameSign ||
         flags.signedStep || flags.unsignedStep || value.range || value.op == Op::Poison ||
         (value.op == Op::Float && isOneOf(value.floatOp, FloatOp::ToSigned, FloatOp::ToUnsigned)) ||
         (isShift(value.op) && !constantShift(value, values));
}

bool mayBePoison(const Program &program, ValueId root, const std::function<bool(ValueId)> &trusts,
                 std::size_t most) {
  std::unordered_set<ValueId> seen;
  for (std::vector<ValueId> pending{root}; !pending.empty();) {
    const ValueId id = pending.back();
    const Value &value = program.value(id);
    pending.pop_back();
    if (!seen.insert(id).second || value.op == Op::Freeze || trusts(id))
      continue;
    if (seen.size() > most || !isComputed(value) || makesPoison(value, program.graph().values))
      return true;
    pending.insert(pending.end(), value.operands.begin(), value.operands.end());
  }
  return false;
}

} // namespace polydom
