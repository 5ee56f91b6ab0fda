#include "program/Reducible.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

namespace polydom {
namespace {

using Blocks = std::vector<BlockId>;

class Reducer {
public:
  explicit Reducer(Graph &graph) : graph(graph), predecessors(graph.blocks.size()) {}

  void run() {
    const Blocks reachable = reversePostorder(
        graph.blocks.size(), [&](BlockId block) -> const auto & { return graph.blocks[block].successors; });
    for (const BlockId block : reachable)
      for (const BlockId next : graph.blocks[block].successors)
        predecessors[next].insert(block);
    reduce(reachable, 0);
  }

private:
  /// The strongly connected parts of more than one block, each with its blocks in reverse postorder.
  std::vector<Blocks> cyclesIn(const Blocks &members) const {
    // Node 0 is a root before all the members.
    std::unordered_map<BlockId, BlockId> nodes;
    std::vector<Blocks> next(members.size() + 1);
    for (BlockId index = 0; index < members.size(); ++index)
      next[0].insert(next[0].begin(), nodes[members[index]] = index + 1);
    for (const BlockId block : members)
      for (const BlockId successor : graph.blocks[block].successors)
        if (nodes.contains(successor))
          next[nodes[block]].push_back(nodes[successor]);
    const Blocks order =
        reversePostorder(next.size(), [&](BlockId node) -> const auto & { return next[node]; });
    std::vector<Blocks> cycles;
    for (const BlockId node : std::span(order).subspan(1)) {
      if (nodes.erase(members[node - 1]) == 0)
        continue;
      Blocks cycle{members[node - 1]};
      for (std::size_t index = 0; index < cycle.size(); ++index)
        for (const BlockId from : predecessors[cycle[index]])
          if (nodes.erase(from) > 0)
            cycle.push_back(from);
      if (cycle.size() > 1)
        cycles.push_back(std::move(cycle));
    }
    return cycles;
  }

  /// Once a cycle has one header, the cycles that remain without that lie inside it.
  void reduce(const Blocks &members, unsigned depth) {
    for (Blocks &cycle : depth <= maxLoopDepth ? cyclesIn(members) : std::vector<Blocks>()) {
      const std::set<BlockId> inside(cycle.begin(), cycle.end());
      Blocks entries;
      std::ranges::copy_if(inside, std::back_inserter(entries), [&](BlockId block) {
        return !std::ranges::all_of(predecessors[block], [&](BlockId from) { return inside.contains(from); });
      });
      if (entries.size() > 1)
        dispatch(inside, entries);
      else
        std::erase(cycle, entries.empty() ? cycle.front() : entries.front());
      reduce(cycle, depth + 1);
    }
  }

  /// The predecessors of an entry that it does not dominate: those outside, and those that another entry
  /// reaches without it.
  Blocks strangersTo(BlockId entry, const std::set<BlockId> &inside, const Blocks &entries) const {
    std::set<BlockId> reached(entries.begin(), entries.end());
    Blocks work = entries, strangers;
    std::erase(work, entry);
    while (!work.empty()) {
      const BlockId block = work.back();
      work.pop_back();
      for (const BlockId next : graph.blocks[block].successors)
        if (inside.contains(next) && reached.insert(next).second)
          work.push_back(next);
    }
    std::ranges::copy_if(predecessors[entry], std::back_inserter(strangers), [&](BlockId from) {
      return from != entry && (!inside.contains(from) || reached.contains(from));
    });
    return strangers;
  }

  struct Edge {
    BlockId from, entry, through;
  };

  /// A definition that dominated a use still does: every path through the new header enters the cycle at an
  /// entry, as some path did before.
  void dispatch(const std::set<BlockId> &inside, const Blocks &entries) {
    std::vector<Edge> edges;
    for (const BlockId entry : entries)
      for (const BlockId from : strangersTo(entry, inside, entries))
        edges.push_back({from, entry, none});
    const BlockId header = addBlock(entries.front());
    graph.blocks[header].partOf = header;
    for (auto &[from, entry, through] : edges) {
      through = addBlock(entry);
      graph.blocks[through].terminator = Terminator::Jump;
      graph.blocks[through].successors = {header};
      std::ranges::replace(graph.blocks[from].successors, entry, through);
      predecessors[through] = {from};
      predecessors[header].insert(through);
      predecessors[entry].erase(from);
      predecessors[entry].insert(header);
    }
    constexpr unsigned selectorBits = 32;
    const ValueId selector = addPhi(header, edges, {.bits = selectorBits}, [&](const Edge &edge) {
      return constant(std::ranges::find(entries, edge.entry) - entries.begin(), selectorBits);
    });
    BasicBlock &code = graph.blocks[header];
    code.terminator = Terminator::Switch;
    code.condition = selector;
    code.successors = entries;
    for (unsigned index = 1; index < entries.size(); ++index)
      code.cases.emplace_back(index);
    for (const BlockId entry : entries)
      for (const ValueId id : graph.blocks[entry].instructions)
        if (graph.values[id].op == Op::Phi)
          movePhi(id, header, edges);
  }

  /// What the phi took over those edges now comes through a phi of the header.
  void movePhi(ValueId id, BlockId header, std::span<const Edge> edges) {
    Value phi = graph.values[id];
    const auto take = [&](const Edge &edge) {
      const auto index = std::ranges::find(phi.incoming, edge.from) - phi.incoming.begin();
      if (edge.entry != phi.block || index == std::ssize(phi.incoming))
        return constant(0, phi.bits);
      const ValueId operand = phi.operands[index];
      phi.operands.erase(phi.operands.begin() + index);
      phi.incoming.erase(phi.incoming.begin() + index);
      return operand;
    };
    const ValueId moved =
        addPhi(header, edges, {.flags = phi.flags, .bits = phi.bits, .name = phi.name}, take);
    phi.operands.push_back(moved);
    phi.incoming.push_back(header);
    graph.values[id] = std::move(phi);
  }

  ValueId addPhi(BlockId header, std::span<const Edge> edges, Value phi, const auto &operandOver) {
    phi.op = Op::Phi;
    phi.block = header;
    phi.flags.synthetic = true;
    for (const Edge &edge : edges) {
      phi.operands.push_back(operandOver(edge));
      phi.incoming.push_back(edge.through);
    }
    graph.values.push_back(std::move(phi));
    return graph.blocks[header].instructions.emplace_back(graph.values.size() - 1);
  }

  ValueId constant(long number, unsigned bits) {
    const auto [entry, isNew] = constants.try_emplace({number, bits}, graph.values.size());
    if (isNew)
      graph.values.push_back({.op = Op::Constant, .bits = bits, .constant = number});
    return entry->second;
  }

  BlockId addBlock(BlockId partOf) {
    graph.blocks.push_back(
        {.name = graph.blocks[partOf].name, .location = graph.blocks[partOf].location, .partOf = partOf});
    predecessors.emplace_back();
    return static_cast<BlockId>(graph.blocks.size() - 1);
  }

  Graph &graph;
  std::vector<std::set<BlockId>> predecessors; ///< The reachable ones.
  std::map<std::pair<long, unsigned>, ValueId> constants;
};

} // namespace

Result<ControlFlow> reducibleFlowOf(Graph &graph) {
  Result<ControlFlow> flow = ControlFlow::of(graph);
  if (flow || flow.error().kind != Error::Kind::Unsupported)
    return flow;
  for (const BasicBlock &block : graph.blocks)
    for (const ValueId id : block.instructions)
      if (id >= graph.values.size() || (graph.values[id].op == Op::Phi &&
                                        graph.values[id].operands.size() != graph.values[id].incoming.size()))
        return Error{"block '" + block.name +
                     "' lists an instruction that does not exist, or a malformed phi"};
  Reducer(graph).run();
  return ControlFlow::of(graph);
}

} // namespace polydom
