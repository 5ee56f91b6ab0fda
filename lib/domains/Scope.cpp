#include "domains/Scope.h"

#include "program/Instructions.h"
#include "support/Budget.h"

#include <algorithm>
#include <ranges>

namespace polydom::domains {

namespace {
/// Stands for a join before any path has been seen.
constexpr BlockId noPath = none - 2;
} // namespace

Scope::Scope(const Program &program, const Region &region, std::span<const ValueId> asked,
             std::pmr::memory_resource *memory)
    : whole(program), facts(program.graph().blocks.size(), memory),
      marks(program.graph().values.size(), memory), pending(memory) {
  members = orAbandon(region.blocks(program));
  for (std::uint32_t index = 0; index < members.size(); ++index)
    facts[members[index]].index = index;
  bool throws = false;
  for (const BlockId block : members) {
    throws |= program.block(block).chooser == Chooser::Escaping;
    const LoopId loop = program.loopOf(block);
    // A region holds all the back edges of a loop, or none. An edge to its exit is no back edge of its own.
    if (loop != none && program.loop(loop).header == block && block != region.exit &&
        contains(program.loop(loop).latches.front())) {
      facts[block].isHeader = true;
      facts[block].loopJoin = noPath;
    }
  }
  findJoins();
  if (throws)
    findCleanups();
  markControl(asked);
}

std::vector<LoopId> Scope::loopsAround(BlockId block) const {
  std::vector<LoopId> loops;
  loops.reserve(loopOf(block) != none ? whole.loop(loopOf(block)).depth : 0);
  for (LoopId loop = loopOf(block); loop != none; loop = parentOf(loop))
    loops.push_back(loop);
  std::ranges::reverse(loops);
  return loops;
}

BlockId Scope::targetOn(LoopId level, BlockId successor) const {
  if (level == none)
    return contains(successor) && successor != members.front() ? successor : none;
  if (successor == whole.loop(level).header)
    return nextIteration;
  return whole.contains(level, successor) ? successor : none;
}

BlockId Scope::commonJoin(BlockId a, BlockId b) const {
  if (a == noPath)
    return b;
  while (a != b) {
    if (rank(a) > rank(b))
      std::swap(a, b);
    if (b == none)
      return none;
    a = joinOnLevel(a);
  }
  return a;
}

/// Post-dominators, level by level. With its inner loops collapsed a loop's body is acyclic, so one backward
/// pass finds them.
void Scope::findJoins() {
  for (const BlockId block : members | std::views::reverse) {
    const LoopId own = loopOf(block);
    BlockId join = noPath;
    for (const BlockId successor : whole.block(block).successors) {
      join = commonJoin(join, targetOn(own, successor));
      for (LoopId left = own; left != none && !whole.contains(left, successor); left = parentOf(left)) {
        BlockId &after = facts[whole.loop(left).header].loopJoin;
        after = commonJoin(after, targetOn(parentOf(left), successor));
      }
    }
    facts[block].join = join == noPath ? none : join;
    if (facts[block].loopJoin == noPath)
      facts[block].loopJoin = none;
  }
}

void Scope::findCleanups() {
  const auto mark = [&](BlockId block) {
    if (contains(block) && block != members.front())
      facts[block].cleansUp = true;
  };
  for (const BlockId block : members)
    if (const BasicBlock &code = whole.block(block); cleansUp(block))
      std::ranges::for_each(code.successors, mark);
    else if (code.chooser == Chooser::Escaping)
      mark(code.successors[1]);
}

void Scope::requireAvailable(ValueId id, BlockId block) const {
  if (block >= facts.size() || !contains(block))
    throw Abandoned{{"the block is not in the region"}};
  if (cleansUp(block))
    throw Abandoned{
        {"block '" + whole.block(block).name + "' cleans up after an exception that leaves the region",
         Error::Kind::Unsupported}};
  if (id >= marks.size())
    throw Abandoned{{"the program has no such value"}};
  const Value &value = whole.value(id);
  if (!hasResult(value) || (value.block != none && !whole.dominates(value.block, block)))
    throw Abandoned{
        {"the value '" + value.name + "' is not available in block '" + whole.block(block).name + "'"}};
}

void Scope::markControl(std::span<const ValueId> asked) {
  pending.reserve(16);
  const auto mark = [&](ValueId value) {
    if (!marks[value].control)
      pending.push_back(value);
    marks[value].control = true;
  };
  for (const ValueId value : asked)
    if (value < marks.size())
      mark(value);
  for (const BlockId block : members)
    if (const ValueId condition = whole.block(block).condition; condition != none)
      mark(condition);
  while (!pending.empty()) {
    const Value &value = whole.value(pending.back());
    pending.pop_back();
    const bool followed = value.op == Op::Phi ? contains(value.block) : isComputed(value);
    if (followed)
      std::ranges::for_each(value.operands, mark);
  }
}

bool Scope::isFixed(ValueId root) {
  const auto fixedIfOperandsAre = [&](const Value &value) {
    switch (value.op) {
    case Op::Load:
      return !value.flags.observable && !contains(value.lastWrite);
    case Op::Freeze: // Each freeze of poison may give another value.
      return whole.value(value.operands[0]).op == Op::Argument && !whole.value(value.operands[0]).range;
    case Op::Phi:
    case Op::Counter: // Those of the entry are set before the region runs, unless it heads a loop of its own.
      return value.block == members.front() && !isHeader(value.block);
    default:
      return !isOneOf(value.op, Op::Opaque, Op::Float, Op::Call);
    }
  };
  pending.assign(1, root);
  while (!pending.empty()) {
    const ValueId id = pending.back();
    const Value &value = whole.value(id);
    const std::size_t waiting = pending.size();
    bool fixed = marks[id].fixed;
    if (!marks[id].judged) {
      fixed = defines(id) ? fixedIfOperandsAre(value) : value.op != Op::Undef && value.op != Op::Poison;
      if (fixed && defines(id) && value.op != Op::Phi)
        for (const ValueId operand : value.operands) {
          if (!marks[operand].judged)
            pending.push_back(operand);
          fixed &= marks[operand].fixed;
        }
    }
    if (pending.size() == waiting) {
      marks[id].judged = true;
      marks[id].fixed = fixed;
      pending.pop_back();
    }
  }
  return marks[root].fixed;
}

} // namespace polydom::domains
