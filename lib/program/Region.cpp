#include "polydom/program/Region.h"

#include "program/ControlFlow.h"

#include <algorithm>
#include <queue>

namespace polydom {
namespace {

/// The blocks that the region's entry reaches by forward edges, in order. The queue yields them by position,
/// so the work is in proportion to the region.
Result<std::vector<BlockId>> collect(const Program &program, const Region &region) {
  constexpr std::size_t usualSize = 16;
  std::vector<BlockId> blocks;
  std::vector<std::uint32_t> room;
  blocks.reserve(usualSize);
  room.reserve(usualSize);
  std::priority_queue pending(std::greater<>(), std::move(room));
  pending.push(program.position(region.entry));
  bool leaves = region.exit == none;
  while (!pending.empty()) {
    const std::uint32_t position = pending.top();
    pending.pop();
    const BlockId block = program.order()[position];
    if (!blocks.empty() && blocks.back() == block)
      continue;
    blocks.push_back(block);
    for (const BlockId successor : program.block(block).successors)
      if (region.exit != none && (successor == region.exit || program.block(successor).partOf == region.exit))
        leaves = true;
      else if (program.position(successor) > position)
        pending.push(program.position(successor));
  }
  if (!leaves)
    return Error{"the region's exit, " + describeBlock(program.graph(), region.exit) +
                 ", does not follow its entry, " + describeBlock(program.graph(), region.entry)};
  return blocks;
}

std::optional<Error> checkShape(const Program &program, const Region &region,
                                std::span<const BlockId> blocks) {
  const auto describe = [&](BlockId block) { return describeBlock(program.graph(), block); };
  const std::uint32_t first = program.position(region.entry);
  const bool adjacent = program.position(blocks.back()) - first + 1 == blocks.size();
  const auto countBefore = [&](std::uint32_t position) {
    if (adjacent)
      return std::clamp<std::uint32_t>(position, first, first + blocks.size()) - first;
    return static_cast<std::uint32_t>(
        std::partition_point(blocks.begin(), blocks.end(),
                             [&](BlockId block) { return program.position(block) < position; }) -
        blocks.begin());
  };
  for (const BlockId block : blocks) {
    if (block != region.entry)
      for (const BlockId from : program.predecessors(block))
        if (const std::uint32_t at = countBefore(program.position(from));
            at == blocks.size() || blocks[at] != from)
          return Error{"the region is not single-entry: besides its entry, " + describe(region.entry) + ", " +
                       describe(block) + " is entered from " + describe(from)};
    for (const BlockId header : program.block(block).successors) {
      if (header == region.exit || program.position(header) > program.position(block))
        continue;
      const Loop &loop = program.loop(program.loopOf(header));
      if (countBefore(loop.end) - countBefore(loop.begin) != loop.end - loop.begin)
        return Error{"the region is not single-entry: it holds the back edge from " + describe(block) +
                     " to " + describe(header) + ", but not that whole loop"};
    }
  }
  return {};
}

} // namespace

Result<Region> Region::named(const Program &program, std::string_view entry, std::string_view exit) {
  const Region region{.entry = program.findBlock(entry), .exit = program.findBlock(exit)};
  if (region.entry == none || (region.exit == none && !exit.empty()))
    return Error{"there is no block '" + std::string(region.entry == none ? entry : exit) + "' in '" +
                 program.name() + "'"};
  if (const Result<std::vector<BlockId>> blocks = region.blocks(program); !blocks)
    return blocks.error();
  return region;
}

Result<std::vector<BlockId>> Region::blocks(const Program &program) const {
  const std::span<const BlockId> order = program.order();
  if (*this == Region{})
    return std::vector(order.begin(), order.end());
  const Graph &graph = program.graph();
  if (entry >= graph.blocks.size() || (exit != none && exit >= graph.blocks.size()))
    return Error{"the region names a block that does not exist"};
  if (program.position(entry) == none)
    return Error{"the region's entry, " + describeBlock(graph, entry) + ", cannot be reached"};
  if (loopOnly) {
    const LoopId loop = program.loopOf(entry);
    if (loop == none || program.loop(loop).header != entry)
      return Error{describeBlock(graph, entry) + " is no loop header"};
    return std::vector(order.begin() + program.loop(loop).begin, order.begin() + program.loop(loop).end);
  }
  if (entry == exit)
    return Error{"the region is empty: " + describeBlock(graph, entry) + " is both its entry and its exit"};
  Result<std::vector<BlockId>> blocks = collect(program, *this);
  if (blocks)
    if (std::optional<Error> error = checkShape(program, *this, *blocks))
      return *error;
  return blocks;
}

} // namespace polydom
