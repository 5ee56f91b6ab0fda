#include "polydom/program/Generator.h"

#include "program/ControlFlow.h"
#include "program/Instructions.h"

#include <algorithm>

namespace polydom {
namespace {

using Edit = std::function<void(Graph &)>;

/// Calls `visit` on each place where the graph uses a value.
template <class Visit> void forEachUse(Graph &graph, const Visit &visit) {
  for (Value &value : graph.values)
    std::ranges::for_each(value.operands, visit);
  for (BasicBlock &block : graph.blocks)
    for (ValueId *use : {&block.condition, &block.returned})
      if (*use != none)
        visit(*use);
}

void remove(Graph &graph, ValueId id) {
  if (graph.values[id].block != none)
    std::erase(graph.blocks[graph.values[id].block].instructions, id);
}

void replace(Graph &graph, ValueId old, ValueId by) {
  remove(graph, old);
  forEachUse(graph, [&](ValueId &use) { use = use == old ? by : use; });
}

void dropUnreachableBlocks(Graph &graph) {
  const std::vector<BlockId> order = reversePostorder(
      graph.blocks.size(), [&](BlockId block) -> const auto & { return graph.blocks[block].successors; });
  std::vector<BlockId> renamed(graph.blocks.size(), none);
  std::vector<BasicBlock> blocks;
  for (const BlockId block : order) {
    renamed[block] = static_cast<BlockId>(blocks.size());
    blocks.push_back(graph.blocks[block]);
  }
  for (BasicBlock &block : blocks) {
    block.partOf = none;
    for (BlockId &successor : block.successors)
      successor = renamed[successor];
  }
  for (Value &value : graph.values) {
    for (std::size_t i = value.incoming.size(); i-- > 0;) {
      BlockId &from = value.incoming[i];
      if (renamed[from] != none && std::ranges::count(graph.blocks[from].successors, value.block) > 0) {
        from = renamed[from];
      } else {
        value.incoming.erase(value.incoming.begin() + static_cast<std::ptrdiff_t>(i));
        value.operands.erase(value.operands.begin() + static_cast<std::ptrdiff_t>(i));
      }
    }
    for (BlockId *block : {&value.block, &value.lastWrite})
      *block = *block == none ? none : renamed[*block];
  }
  graph.blocks = std::move(blocks);
}

void dropUnusedValues(Graph &graph) {
  std::vector<ValueId> renamed(graph.values.size(), none), kept;
  const auto keep = [&](ValueId id) {
    if (id != none && renamed[id] == none) {
      renamed[id] = static_cast<ValueId>(kept.size());
      kept.push_back(id);
    }
  };
  for (ValueId id = 0; id < graph.values.size(); ++id)
    if (graph.values[id].op == Op::Argument)
      keep(id);
  for (const BasicBlock &block : graph.blocks) {
    keep(block.condition);
    keep(block.returned);
    for (const ValueId id : block.instructions)
      if (const Value &value = graph.values[id];
          !preconditionOf(value).notPoison.empty() || isOneOf(value.op, Op::Call, Op::Use, Op::Promise))
        keep(id);
  }
  std::vector<Value> values;
  while (values.size() < kept.size())
    std::ranges::for_each(values.emplace_back(std::move(graph.values[kept[values.size()]])).operands, keep);
  graph.values = std::move(values);
  forEachUse(graph, [&](ValueId &use) { use = renamed[use]; });
  for (BasicBlock &block : graph.blocks) {
    for (ValueId &id : block.instructions)
      id = renamed[id];
    std::erase(block.instructions, none);
  }
  graph.aliases.clear();
  graph.splitPointers.clear();
}

/// Appends a block to its only predecessor, which jumps to it.
void merge(Graph &graph, BlockId first, BlockId second) {
  BasicBlock &head = graph.blocks[first], tail = graph.blocks[second];
  for (Value &value : graph.values) {
    for (BlockId *block : {&value.block, &value.lastWrite})
      *block = *block == second ? first : *block;
    std::ranges::replace(value.incoming, second, first);
  }
  tail.instructions.insert(tail.instructions.begin(), head.instructions.begin(), head.instructions.end());
  tail.name = head.name;
  tail.mustProgress = head.mustProgress;
  head = std::move(tail);
}

void addBlockEdits(const Program &program, BlockId id, std::vector<Edit> &edits) {
  const BasicBlock &block = program.block(id);
  const auto endWith = [&](Terminator terminator, const std::vector<BlockId> &successors) {
    edits.emplace_back([=](Graph &graph) {
      BasicBlock &changed = graph.blocks[id];
      changed.terminator = terminator;
      changed.successors = successors;
      changed.condition = none;
      changed.cases.clear();
    });
  };
  if (block.terminator != Terminator::Return)
    endWith(Terminator::Return, {});
  if (block.terminator != Terminator::Jump)
    for (const BlockId successor : block.successors)
      endWith(Terminator::Jump, {successor});
  else if (const BlockId next = block.successors[0]; program.predecessors(next).size() == 1)
    edits.emplace_back([=](Graph &graph) { merge(graph, id, next); });
  for (std::ptrdiff_t i = 0; i < std::ssize(block.cases); ++i)
    edits.emplace_back([=](Graph &graph) {
      graph.blocks[id].cases.erase(graph.blocks[id].cases.begin() + i);
      graph.blocks[id].successors.erase(graph.blocks[id].successors.begin() + i + 1);
    });
  if (block.mustProgress)
    edits.emplace_back([=](Graph &graph) { graph.blocks[id].mustProgress = false; });
}

void addValueEdits(const Program &program, ValueId id, std::vector<Edit> &edits) {
  const Value &value = program.value(id);
  const auto becomes = [&](const Integer &number) {
    edits.emplace_back([=](Graph &graph) {
      remove(graph, id);
      graph.values[id] = {.op = Op::Constant, .bits = graph.values[id].bits, .constant = number};
    });
  };
  if (value.op == Op::Constant && value.constant != 0) {
    becomes(value.constant / 2);
    becomes(value.constant - sgn(value.constant));
  }
  if (value.block == none)
    return;
  becomes(0);
  becomes(value.bits == 1 ? -1 : 1);
  for (const ValueId operand : value.operands)
    if (operand != id && program.value(operand).bits == value.bits &&
        program.value(operand).flags.pointer == value.flags.pointer)
      edits.emplace_back([=](Graph &graph) { replace(graph, id, operand); });
  if (const Flags flags = value.flags;
      flags.nsw || flags.nuw || flags.exact || flags.disjoint || flags.nneg || flags.sameSign)
    edits.emplace_back([=](Graph &graph) { graph.values[id].flags = {}; });
  if (value.flags.nsw && value.flags.nuw)
    edits.emplace_back([=](Graph &graph) { graph.values[id].flags.nuw = false; });
}

/// Drops one operand of a Use, or of a call whose site gives its operands no meaning.
void addOperandEdits(const Program &program, ValueId id, std::vector<Edit> &edits) {
  const Value &value = program.value(id);
  const auto isFree = [](const CallSite &site) {
    return site.kind == CallSite::Kind::External && !site.indirect && site.written == 0 && site.captured == 0;
  };
  if (value.op == Op::Use || (value.site != none && isFree(program.graph().callSites[value.site])))
    for (std::ptrdiff_t i = 0; i < std::ssize(value.operands); ++i)
      edits.emplace_back(
          [=](Graph &graph) { graph.values[id].operands.erase(graph.values[id].operands.begin() + i); });
  if (value.flags.mayNotReturn)
    edits.emplace_back([=](Graph &graph) { graph.values[id].flags.mayNotReturn = false; });
}

/// Each makes the program smaller, so shrinking ends. Some make it malformed. None adds a write or a path,
/// so the `lastWrite` of each load stays on the safe side.
std::vector<Edit> editsOf(const Program &program) {
  std::vector<Edit> edits;
  for (const BlockId block : program.order())
    addBlockEdits(program, block, edits);
  for (ValueId id = 0; id < program.graph().values.size(); ++id) {
    if (program.value(id).flags.derived)
      continue;
    addValueEdits(program, id, edits);
    addOperandEdits(program, id, edits);
  }
  return edits;
}

} // namespace

Program shrinkProgram(const Program &program, const std::function<bool(const Program &)> &fails) {
  Program smallest = program;
  std::vector<Edit> edits = editsOf(smallest);
  // Goes round the edits until all have been refused in a row.
  for (std::size_t next = 0, refused = 0; refused < edits.size();) {
    Graph graph = smallest.graph();
    edits[next %= edits.size()](graph);
    dropUnreachableBlocks(graph);
    dropUnusedValues(graph);
    if (const Result<Program> candidate = Program::create(std::move(graph)); candidate && fails(*candidate)) {
      smallest = *candidate;
      edits = editsOf(smallest);
      refused = 0;
    } else {
      ++next;
      ++refused;
    }
  }
  return smallest;
}

} // namespace polydom
