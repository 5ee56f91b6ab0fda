#include "claims/polly/Order.h"

#include "program/Instructions.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace polydom::formats {

PollyOrder::PollyOrder(const Program &program, const Region &region, std::span<const BlockId> blocks)
    : program(program), region(region), exits(program.graph().blocks.size()) {
  for (const BlockId block : blocks)
    if (program.block(block).successors.size() > 1 || headsLoop(program, block))
      exits[block] = exitsFrom(block);

  // An exit is held back until the walk has finished every part that it ends.
  std::vector<unsigned> held(exits.size());
  std::vector<bool> seen(exits.size());
  std::vector<std::pair<BlockId, bool>> stack = {{region.entry, false}};
  while (!stack.empty()) {
    const auto [block, releases] = stack.back();
    stack.pop_back();
    held[block] -= releases;
    if (block == region.exit || seen[block] || held[block] > 0)
      continue;
    seen[block] = true;
    walked.push_back(block);
    for (auto exit = exits[block].rbegin(); exit != exits[block].rend(); ++exit) {
      ++held[*exit];
      stack.emplace_back(*exit, true);
    }
    // LLVM lists the default of a switch first, as the model does.
    const std::vector<BlockId> &successors = program.block(block).successors;
    for (auto successor = successors.rbegin(); successor != successors.rend(); ++successor)
      stack.emplace_back(*successor, false);
  }
}

/// Grows the part in the program's order. It is complete when all its edges go to one block, and no edge
/// comes into it from outside except to the entry.
std::vector<BlockId> PollyOrder::exitsFrom(BlockId entry) const {
  std::vector<BlockId> found;
  std::set<std::uint32_t> frontier;
  std::unordered_map<BlockId, bool> inside;
  std::size_t openEdges = 0;
  for (BlockId block = entry;;) {
    inside[block] = true;
    const std::vector<BlockId> &successors = program.block(block).successors;
    if (successors.empty())
      break;
    if (block != entry)
      for (const BlockId predecessor : program.predecessors(block))
        openEdges += predecessor == block || !inside[predecessor];
    for (const BlockId successor : std::set(successors.begin(), successors.end())) {
      if (!inside[successor])
        frontier.insert(program.position(successor));
      else if (successor != entry)
        --openEdges;
    }
    if (frontier.size() == 1 && openEdges == 0)
      found.push_back(program.order()[*frontier.begin()]);
    const auto next = std::ranges::find_if(frontier, [&](std::uint32_t position) {
      return program.order()[position] != region.exit && program.dominates(entry, program.order()[position]);
    });
    if (next == frontier.end())
      break;
    block = program.order()[*next];
    frontier.erase(next);
  }
  return found;
}

Region PollyOrder::partAround(BlockId block) const {
  for (BlockId entry = block; entry != none && program.dominates(region.entry, entry);
       entry = program.dominator(entry))
    for (const BlockId exit : exits[entry])
      if (!program.dominates(exit, block) || program.dominates(exit, entry))
        return {entry, exit};
  return region;
}

std::vector<Affinity> affinities(const Program &program, std::span<const BlockId> blocks,
                                 std::span<const ValueId> parameters) {
  std::vector<Affinity> ofValue(program.graph().values.size()), ofBlock(program.graph().blocks.size());
  const auto isConstant = [&](ValueId id) { return program.value(id).op == Op::Constant; };
  const auto own = [&](const Value &value) {
    const auto isIncrement = [&](ValueId id) {
      const Value &next = program.value(id);
      return next.op == Op::Add && &program.value(next.operands[0]) == &value && isConstant(next.operands[1]);
    };
    // A load may be hoisted, if any is.
    if (isOneOf(value.op, Op::Call, Op::Opaque, Op::Float) || (value.op == Op::Load && parameters.empty()))
      return Affinity::NonAffine;
    const bool affine = isOneOf(value.op, Op::Add, Op::Sub, Op::SMin, Op::SMax, Op::Compare) ||
                        isCast(value.op) ||
                        (value.op == Op::Mul && std::ranges::any_of(value.operands, isConstant)) ||
                        (isOneOf(value.op, Op::Shl, Op::SDiv, Op::SRem) && isConstant(value.operands[1])) ||
                        (value.op == Op::Phi && headsLoop(program, value.block) &&
                         std::ranges::any_of(value.operands, isIncrement));
    return affine ? Affinity::Affine : Affinity::Unsure;
  };
  for (const BlockId block : blocks) {
    const BasicBlock &code = program.block(block);
    for (const ValueId id : code.instructions) {
      const Value &value = program.value(id);
      if (std::ranges::find(parameters, id) != parameters.end())
        continue;
      ofValue[id] = own(value);
      if (value.op != Op::Load)
        for (const ValueId operand : value.operands)
          ofValue[id] = std::max(ofValue[id], ofValue[operand]);
    }
    if (code.condition == none)
      continue;
    const Op op = program.value(code.condition).op;
    const bool plain = code.terminator == Terminator::Switch || op == Op::Compare || op == Op::Constant;
    ofBlock[block] = std::max(ofValue[code.condition], plain ? Affinity::Affine : Affinity::Unsure);
  }
  return ofBlock;
}

} // namespace polydom::formats
