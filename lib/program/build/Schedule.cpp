#include "program/build/Schedule.h"

#include "program/Instructions.h"

#include <algorithm>
#include <utility>

namespace polydom {
namespace {

bool floats(const Value &value) { return !belongsToNoBlock(value.op) && value.block == none; }

/// For each value, the last of its operands' blocks.
std::vector<BlockId> earliestBlocks(const Graph &graph, const ControlFlow &flow) {
  std::vector<BlockId> earliest;
  for (const Value &value : graph.values) {
    BlockId block = value.block == none ? 0 : value.block;
    if (floats(value))
      for (const ValueId operand : value.operands)
        if (flow.places[earliest[operand]].position > flow.places[block].position)
          block = earliest[operand];
    earliest.push_back(block);
  }
  return earliest;
}

void assignBlocks(Graph &graph, const ControlFlow &flow) {
  std::vector<BlockId> latest(graph.values.size(), none);
  const auto useIn = [&](ValueId id, BlockId user) {
    if (id == none || user >= graph.blocks.size() || !flow.reachable(user) || !floats(graph.values[id]))
      return;
    BlockId &block = latest[id];
    while (block != none && !flow.dominates(block, user))
      block = flow.places[block].dominator;
    block = block == none ? user : block;
  };
  const auto useOperands = [&](const Value &value) {
    for (std::size_t i = 0; i < value.operands.size(); ++i)
      useIn(value.operands[i], i < value.incoming.size() ? value.incoming[i] : value.block);
  };
  for (const BlockId block : flow.order)
    useIn(graph.blocks[block].condition, block);
  for (const Value &value : graph.values)
    if (value.block != none)
      useOperands(value);
  const std::vector<BlockId> earliest = earliestBlocks(graph, flow);
  for (auto id = static_cast<ValueId>(graph.values.size()); id-- > 0;)
    if (Value &value = graph.values[id]; floats(value)) {
      value.block = latest[id] == none ? earliest[id] : latest[id];
      useOperands(value);
    }
}

} // namespace

void schedule(Graph &graph, const ControlFlow &flow) {
  std::vector<ValueId> floating;
  std::vector<bool> waiting(graph.values.size());
  for (ValueId id = 0; id < graph.values.size(); ++id)
    if (floats(graph.values[id])) {
      floating.push_back(id);
      waiting[id] = true;
    }
  assignBlocks(graph, flow);

  std::vector<ValueId> needed;
  const auto listWithOperands = [&](ValueId user, std::vector<ValueId> &list) {
    needed = {user};
    for (std::size_t i = 0; i < needed.size() && graph.values[user].op != Op::Phi; ++i)
      for (const ValueId operand : graph.values[needed[i]].operands)
        if (waiting[operand] && graph.values[operand].block == graph.values[user].block) {
          waiting[operand] = false;
          needed.push_back(operand);
        }
    std::sort(needed.begin(), needed.end());
    list.insert(list.end(), needed.begin(), needed.end());
  };
  for (BasicBlock &block : graph.blocks) {
    const std::vector<ValueId> pinned = std::exchange(block.instructions, {});
    for (const bool phis : {true, false})
      for (const ValueId id : pinned)
        if ((graph.values[id].op == Op::Phi) == phis)
          listWithOperands(id, block.instructions);
  }
  for (const ValueId id : floating)
    if (waiting[id])
      graph.blocks[graph.values[id].block].instructions.push_back(id);
}

} // namespace polydom
