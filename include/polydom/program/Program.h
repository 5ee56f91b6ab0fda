/// A checked program: a Graph that is well typed and in SSA form, with its dominators and loops.
/// It never changes, and copies are cheap.
///
///   const Result<Program> program = Program::create(std::move(graph));
///   for (const Loop &loop : program->loops()) std::cout << program->block(loop.header).name;
#pragma once

#include "polydom/program/Graph.h"
#include "polydom/sets/Result.h"

#include <memory>
#include <span>
#include <string_view>

namespace polydom {

/// Deeper loop nests are refused.
inline constexpr unsigned maxLoopDepth = 128;

/// A natural loop. Its blocks are order()[begin] to order()[end - 1], the header first.
struct Loop {
  BlockId header = none;
  LoopId parent = none;
  unsigned depth = 1; ///< 1 for an outermost loop.
  std::uint32_t begin = 0, end = 0;
  std::vector<BlockId> latches;
  /// Running forever is undefined: this loop must progress, and it holds nothing observable.
  bool mustEnd = false;
};

struct Stride;

class Program {
public:
  /// A malformed graph gives an error that names the block. The graph may get more blocks and values, after
  /// its own: see BasicBlock::partOf and Flags::derived.
  static Result<Program> create(Graph graph);

  const Graph &graph() const { return data->graph; }
  const std::string &name() const { return data->graph.name; }
  const Value &value(ValueId id) const { return data->graph.values[id]; }
  const BasicBlock &block(BlockId id) const { return data->graph.blocks[id]; }
  std::span<const ValueId> arguments() const { return data->arguments; }
  /// `none` if there is no such name.
  BlockId findBlock(std::string_view name) const;
  ValueId findValue(std::string_view name) const;

  /// The reachable blocks. Every edge but a back edge goes forward, and each loop's blocks are adjacent.
  std::span<const BlockId> order() const { return data->order; }
  /// The index in order(), or `none` for a block that cannot be reached.
  std::uint32_t position(BlockId block) const { return data->places[block].position; }
  /// The reachable predecessors, each one once.
  std::span<const BlockId> predecessors(BlockId block) const { return data->places[block].predecessors; }
  /// The immediate dominator; `none` for the entry.
  BlockId dominator(BlockId block) const { return data->places[block].dominator; }
  bool dominates(BlockId above, BlockId below) const {
    const Place &a = data->places[above], &b = data->places[below];
    return a.treeBegin <= b.treeBegin && b.treeBegin < a.treeEnd;
  }

  /// By the position of their headers, so a loop stands before those inside it.
  std::span<const Loop> loops() const { return data->loops; }
  const Loop &loop(LoopId id) const { return data->loops[id]; }
  /// The innermost loop around the block, or `none`.
  LoopId loopOf(BlockId block) const { return data->places[block].loop; }
  bool contains(LoopId id, BlockId block) const {
    return loop(id).begin <= position(block) && position(block) < loop(id).end;
  }

  /// Where a block stands in the control flow.
  struct Place {
    std::uint32_t position = none, treeBegin = none, treeEnd = 0;
    BlockId dominator = none;
    LoopId loop = none;
    std::vector<BlockId> predecessors;
  };

private:
  friend const Stride *strideOf(const Program &program, ValueId test);
  struct Names;
  const Names &names() const;
  struct Data {
    Graph graph;
    std::vector<ValueId> arguments;
    std::vector<BlockId> order;
    std::vector<Place> places;
    std::vector<Loop> loops;
    std::shared_ptr<Names> names; ///< Filled at the first search.
    std::shared_ptr<const std::vector<Stride>> strides;
  };
  explicit Program(std::shared_ptr<const Data> data) : data(std::move(data)) {}
  std::shared_ptr<const Data> data;
};

} // namespace polydom
