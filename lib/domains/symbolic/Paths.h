/// Folds the branches between two points of one iteration into a decision tree.
#pragma once

#include "domains/Scope.h"
#include "domains/symbolic/Formula.h"

#include <algorithm>
#include <array>
#include <functional>

namespace polydom::domains {

struct Edge {
  BlockId target;
  Formula taken;
};

/// The outcome of the path that starts at `start`, as a function of the branches on the way.
///
/// `outcome(from, to)` gives the result of a path that ends with that edge. Paths that take any other back
/// edge, or go to a position from `limit` on, are known not to be the one that is asked about; so a loop on
/// the way is seen in its last iteration. Where all paths join before `limit`, the branches in between are
/// not consulted: that is what makes a block exact again after a branch that is not.
template <class T, class Branches, class Outcome, class Choose>
std::optional<T> decide(const Scope &scope, BlockId start, std::uint32_t limit, Branches &branches,
                        const Outcome &outcome, const Choose &choose) {
  const Program &program = scope.program();
  const auto shortcut = [&](BlockId block) {
    const BlockId far = scope.joinOnLevel(block), near = scope.joinAfter(block);
    return scope.rank(far) < limit ? far : scope.rank(near) < limit ? near : none;
  };
  const auto leadsOn = [&](BlockId from, BlockId to) {
    return program.position(from) < program.position(to) && program.position(to) < limit &&
           scope.contains(to);
  };

  struct Stop {
    std::uint32_t position;
    std::optional<T> result;
  };
  constexpr std::size_t usualStops = 8;
  std::array<std::byte, 2 * usualStops * sizeof(Stop)> buffer;
  std::pmr::monotonic_buffer_resource memory(buffer.data(), buffer.size());
  std::pmr::vector<Stop> stops(&memory);
  std::pmr::vector<std::uint32_t> pending(&memory);
  stops.reserve(usualStops);
  pending.reserve(usualStops);
  pending.push_back(program.position(start));
  const auto visit = [&](BlockId block) {
    pending.push_back(program.position(block));
    std::ranges::push_heap(pending, std::greater());
  };
  while (!pending.empty()) {
    std::ranges::pop_heap(pending, std::greater());
    const std::uint32_t position = pending.back();
    pending.pop_back();
    if (!stops.empty() && stops.back().position == position)
      continue;
    stops.push_back({position, std::nullopt});
    const BlockId block = program.order()[position];
    if (const BlockId join = shortcut(block); join != none)
      visit(join);
    else
      for (const Edge &edge : branches.edges(block))
        if (leadsOn(block, edge.target))
          visit(edge.target);
  }

  const auto resultAt = [&](BlockId block) -> const std::optional<T> & {
    return std::ranges::lower_bound(stops, program.position(block), {}, &Stop::position)->result;
  };
  for (auto stop = stops.rbegin(); stop != stops.rend(); ++stop) {
    const BlockId block = program.order()[stop->position];
    if (const BlockId join = shortcut(block); join != none) {
      stop->result = resultAt(join);
      continue;
    }
    for (const Edge &edge : branches.edges(block)) {
      const std::optional<T> next =
          leadsOn(block, edge.target) ? resultAt(edge.target) : outcome(block, edge.target);
      if (next)
        stop->result = stop->result ? choose(edge.taken, *next, *stop->result) : *next;
    }
  }
  return stops.front().result;
}

} // namespace polydom::domains
