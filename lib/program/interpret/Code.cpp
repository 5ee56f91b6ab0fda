#include "program/interpret/Code.h"

#include <algorithm>
#include <map>

namespace polydom {

Code::Code(const Program &program) : blocks(program.graph().blocks.size()) {
  for (const Value &value : program.graph().values)
    widths.push_back(value.bits);
  std::map<std::pair<BlockId, BlockId>, std::uint32_t> known;
  const auto edgeBetween = [&](BlockId from, BlockId to) {
    const auto [entry, isNew] = known.try_emplace({from, to}, edges.size());
    if (const LoopId loop = program.loopOf(to); isNew)
      edges.push_back({.target = to,
                       .depth = loop == none ? 0 : program.loop(loop).depth,
                       .toHeader = loop != none && program.loop(loop).header == to,
                       .back = program.position(to) <= program.position(from)});
    return entry->second;
  };
  for (const BlockId id : program.order()) {
    const BasicBlock &source = program.block(id);
    Block &block = blocks[id];
    for (const ValueId instruction : source.instructions) {
      const Value &value = program.value(instruction);
      if (value.op == Op::Counter)
        block.counters.push_back(instruction);
      else if (value.op != Op::Phi)
        layOut(program, instruction, block.steps);
      for (std::size_t i = 0; value.op == Op::Phi && i < value.incoming.size(); ++i) {
        Edge &edge = edges[edgeBetween(value.incoming[i], id)];
        edge.moves.push_back({instruction, slotOf(program, value.operands[i], edge.choices)});
      }
    }
    block.terminator = source.terminator;
    if (source.terminator == Terminator::Branch || source.terminator == Terminator::Switch)
      block.condition = slotOf(program, source.condition, block.steps);
    for (const BlockId successor : source.successors)
      block.edges.push_back(edgeBetween(id, successor));
    for (std::uint32_t i = 0; i < source.cases.size(); ++i)
      block.cases.emplace_back(source.cases[i].get_si(), i + 1);
    std::sort(block.cases.begin(), block.cases.end());
  }
}

Code::Slot Code::slotOf(const Program &program, ValueId id, std::vector<Step> &steps) {
  if (program.value(id).op != Op::Undef)
    return id;
  const auto slot = static_cast<Slot>(widths.size());
  widths.push_back(program.value(id).bits);
  steps.push_back({{.op = Op::Undef, .bits = widths.back()}, false, id, slot});
  return slot;
}

void Code::layOut(const Program &program, ValueId id, std::vector<Step> &steps) {
  const Value &value = program.value(id);
  Step step{{value.op, value.predicate, value.flags, value.bits}, false, id, id};
  // These take any number of operands.
  if (value.op != Op::Opaque && value.op != Op::Use && value.op != Op::Call && !value.operands.empty()) {
    for (std::size_t i = 0; i < step.operands.size(); ++i)
      step.operands[i] =
          i < value.operands.size() ? slotOf(program, value.operands[i], steps) : step.operands[0];
    step.operandBits = widths[step.operands[0]];
    step.quick =
        value.op <= Op::Compare && value.op != Op::Freeze && !isWide(step.bits) && !isWide(step.operandBits);
  }
  steps.push_back(step);
}

} // namespace polydom
