#include "program/ControlFlow.h"

#include <numeric>

namespace polydom {
namespace {

/// A tree that grows by leaves and finds common ancestors in logarithmic time. Each node has a second, longer
/// link upwards, whose lengths follow the skew-binary numbers and so depend only on the depth.
class GrowingTree {
public:
  explicit GrowingTree(std::size_t size) : nodes(size) {}

  void attach(BlockId leaf, BlockId parent) {
    const Node &above = nodes[parent], &far = nodes[above.jump];
    const bool merge = above.depth - far.depth == far.depth - nodes[far.jump].depth;
    nodes[leaf] = {parent, merge ? far.jump : parent, above.depth + 1};
  }

  BlockId commonAncestor(BlockId a, BlockId b) const {
    if (nodes[a].depth < nodes[b].depth)
      std::swap(a, b);
    while (nodes[a].depth > nodes[b].depth)
      a = nodes[nodes[a].jump].depth >= nodes[b].depth ? nodes[a].jump : nodes[a].parent;
    while (a != b) {
      const bool far = nodes[a].jump != nodes[b].jump;
      a = far ? nodes[a].jump : nodes[a].parent;
      b = far ? nodes[b].jump : nodes[b].parent;
    }
    return a;
  }

private:
  struct Node {
    BlockId parent = 0, jump = 0;
    std::uint32_t depth = 0;
  };
  std::vector<Node> nodes;
};

/// Fills a ControlFlow whose order is, until the last step, any reverse postorder.
class Analysis {
public:
  explicit Analysis(const Graph &graph) : graph(graph) {}

  Result<ControlFlow> run() && {
    flow.places.resize(graph.blocks.size());
    flow.order = reversePostorder(
        graph.blocks.size(), [&](BlockId block) -> const auto & { return graph.blocks[block].successors; });
    findPredecessors();
    if (!flow.places[0].predecessors.empty())
      return Error{"the entry, " + describeBlock(graph, 0) + ", is the target of " +
                   describeBlock(graph, flow.places[0].predecessors[0])};
    findDominators();
    if (std::optional<Error> error = findLoops())
      return *error;
    if (std::optional<Error> error = gatherLoops())
      return *error;
    return std::move(flow);
  }

private:
  bool retreats(BlockId from, BlockId to) const {
    return flow.places[to].position <= flow.places[from].position;
  }

  void findPredecessors() {
    std::uint32_t position = 0;
    for (const BlockId block : flow.order) {
      flow.places[block].position = position++;
      for (const BlockId successor : graph.blocks[block].successors)
        if (auto &known = flow.places[successor].predecessors; known.empty() || known.back() != block)
          known.push_back(block);
    }
  }

  /// The dominators of the graph without its retreating edges. If each of those leads to a dominator of its
  /// source, which findLoops checks, then they change nothing and the graph is reducible.
  void findDominators() {
    GrowingTree tree(graph.blocks.size());
    const auto others = std::span(flow.order).subspan(1);
    for (const BlockId block : others) {
      BlockId &dominator = flow.places[block].dominator;
      for (const BlockId from : flow.places[block].predecessors)
        if (!retreats(from, block))
          dominator = dominator == none ? from : tree.commonAncestor(dominator, from);
      tree.attach(block, dominator);
    }
    std::vector<std::uint32_t> size(graph.blocks.size(), 1);
    for (std::size_t i = others.size(); i-- > 0;)
      size[flow.places[others[i]].dominator] += size[others[i]];
    // `treeEnd` grows as each child takes its share of the parent's interval.
    flow.places[0].treeBegin = 0;
    flow.places[0].treeEnd = 1;
    for (const BlockId block : others) {
      Program::Place &place = flow.places[block], &parent = flow.places[place.dominator];
      place.treeBegin = parent.treeEnd;
      place.treeEnd = place.treeBegin + 1;
      parent.treeEnd += size[block];
    }
  }

  /// Inner loops first: each walks back from its latches, and steps over the loops found so far. Leaves each
  /// loop's number of blocks in `end`.
  std::optional<Error> findLoops() {
    std::vector<BlockId> merged(graph.blocks.size()), work;
    std::iota(merged.begin(), merged.end(), 0);
    const auto outermost = [&](BlockId block) {
      while (merged[block] != block)
        block = merged[block] = merged[merged[block]];
      return block;
    };
    for (std::size_t i = flow.order.size(); i-- > 0;) {
      const BlockId header = flow.order[i];
      for (const BlockId from : flow.places[header].predecessors) {
        if (!retreats(from, header))
          continue;
        if (!flow.dominates(header, from))
          return Error{"irreducible control flow: " + describeBlock(graph, from) + " closes a cycle at " +
                           describeBlock(graph, header) + ", which is not that cycle's only entry",
                       Error::Kind::Unsupported};
        work.push_back(from);
      }
      if (work.empty())
        continue;
      const auto id = static_cast<LoopId>(found.size());
      found.push_back({.header = header, .end = 1, .latches = work});
      flow.places[header].loop = id;
      while (!work.empty()) {
        const BlockId block = outermost(work.back());
        work.pop_back();
        if (block == header)
          continue;
        merged[block] = header;
        Program::Place &place = flow.places[block];
        found[id].end += place.loop == none ? 1 : found[place.loop].end;
        (place.loop == none ? place.loop : found[place.loop].parent) = id;
        work.insert(work.end(), place.predecessors.begin(), place.predecessors.end());
      }
    }
    return {};
  }

  /// Moves each loop's blocks up to its header. Edges still go forward, since only the header is entered from
  /// outside. Then numbers the loops by position.
  std::optional<Error> gatherLoops() {
    std::vector<std::uint32_t> cursors(found.size());
    std::uint32_t topCursor = 0;
    const auto cursor = [&](LoopId loop) -> std::uint32_t & {
      return loop == none ? topCursor : cursors[loop];
    };
    std::vector<BlockId> order(flow.order.size());
    for (const BlockId block : flow.order) {
      Program::Place &place = flow.places[block];
      if (place.loop != none && found[place.loop].header == block) {
        Loop &loop = found[place.loop];
        cursors[place.loop] = loop.begin = cursor(loop.parent);
        cursor(loop.parent) = loop.end += loop.begin;
      }
      order[place.position = cursor(place.loop)++] = block;
    }
    flow.order = std::move(order);

    std::vector<LoopId> renamed(found.size(), none);
    for (const BlockId block : flow.order) {
      LoopId &id = flow.places[block].loop;
      if (id == none)
        continue;
      if (renamed[id] == none) {
        renamed[id] = static_cast<LoopId>(flow.loops.size());
        Loop &loop = flow.loops.emplace_back(std::move(found[id]));
        if (loop.parent != none) {
          loop.parent = renamed[loop.parent];
          loop.depth = flow.loops[loop.parent].depth + 1;
        }
        if (loop.depth > maxLoopDepth)
          return Error{"the loop at " + describeBlock(graph, block) + " is nested more than " +
                           std::to_string(maxLoopDepth) + " deep",
                       Error::Kind::Unsupported};
      }
      id = renamed[id];
    }
    return {};
  }

  const Graph &graph;
  ControlFlow flow;
  std::vector<Loop> found;
};

} // namespace

Result<ControlFlow> ControlFlow::of(const Graph &graph) {
  if (graph.blocks.empty())
    return Error{"the program has no block"};
  for (BlockId block = 0; block < graph.blocks.size(); ++block)
    for (const BlockId successor : graph.blocks[block].successors)
      if (successor >= graph.blocks.size())
        return Error{describeBlock(graph, block) + ": a successor does not exist"};
  return Analysis(graph).run();
}

std::string describeBlock(const Graph &graph, BlockId block) {
  const std::string &name = graph.blocks[block].name;
  return name.empty() ? "block " + std::to_string(block) : "block '" + name + "'";
}

} // namespace polydom
