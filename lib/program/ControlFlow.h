/// Dominators, natural loops and the block order of a graph, in O(edges * log blocks).
#pragma once

#include "polydom/program/Program.h"

namespace polydom {

struct ControlFlow {
  std::vector<BlockId> order;
  std::vector<Program::Place> places;
  std::vector<Loop> loops; ///< Without `mustEnd`, which depends on the instructions.

  /// Reads only the blocks' names and successors.
  static Result<ControlFlow> of(const Graph &graph);

  bool reachable(BlockId block) const { return places[block].position != none; }
  bool dominates(BlockId above, BlockId below) const {
    return places[above].treeBegin <= places[below].treeBegin &&
           places[below].treeBegin < places[above].treeEnd;
  }
};

/// The nodes that node 0 reaches, in reverse postorder, with earlier successors first where there is a
/// choice. `successorsOf(node)` is a random-access range of nodes below `count`.
template <class Successors>
std::vector<BlockId> reversePostorder(std::size_t count, const Successors &successorsOf) {
  std::vector<BlockId> finished;
  std::vector<bool> seen(count);
  std::vector<std::pair<BlockId, std::size_t>> stack{{0, successorsOf(0).size()}};
  seen[0] = true;
  while (!stack.empty()) {
    auto &[node, left] = stack.back();
    if (left == 0) {
      finished.push_back(node);
      stack.pop_back();
    } else if (const BlockId next = successorsOf(node)[--left]; !seen[next]) {
      seen[next] = true;
      stack.emplace_back(next, successorsOf(next).size());
    }
  }
  return {finished.rbegin(), finished.rend()};
}

/// "block 'NAME'", or "block 3" if it has no name.
std::string describeBlock(const Graph &graph, BlockId block);

} // namespace polydom
