#include "polydom/program/Builder.h"
#include "polydom/program/Region.h"

#include <gtest/gtest.h>

#include <random>

namespace polydom {
namespace {

using Edges = std::vector<std::vector<BlockId>>;

Result<Program> programOf(const Edges &edges) {
  Graph graph;
  for (const std::vector<BlockId> &successors : edges)
    graph.blocks.push_back({.name = "b" + std::to_string(graph.blocks.size()),
                            .terminator = successors.empty() ? Terminator::Return : Terminator::Choice,
                            .successors = successors});
  return Program::create(std::move(graph));
}

bool reaches(const Edges &edges, BlockId from, BlockId to, BlockId avoiding) {
  std::vector<bool> seen(edges.size());
  for (std::vector<BlockId> work{from}; !work.empty();) {
    const BlockId block = work.back();
    work.pop_back();
    if (block != avoiding && !seen[block]) {
      seen[block] = true;
      work.insert(work.end(), edges[block].begin(), edges[block].end());
    }
  }
  return seen[to];
}

/// A graph is reducible if no cycle remains without the edges to dominators.
bool isReducible(const Edges &edges) {
  Edges forward(edges.size());
  for (BlockId from = 0; from < edges.size(); ++from)
    for (const BlockId to : edges[from])
      if (reaches(edges, 0, from, to))
        forward[from].push_back(to);
  for (BlockId from = 0; from < edges.size(); ++from)
    for (const BlockId to : forward[from])
      if (reaches(forward, to, from, none))
        return false;
  return true;
}

TEST(Program, AgreesWithTheDefinitionsOnRandomGraphs) {
  std::mt19937 random(1);
  for (int round = 0; round < 1500; ++round) {
    Edges edges(2 + random() % 9);
    for (std::vector<BlockId> &successors : edges)
      for (auto count = random() % 3 + (&successors == edges.data()); count > 0; --count)
        successors.push_back(1 + random() % (edges.size() - 1));
    const Result<Program> program = programOf(edges);
    ASSERT_TRUE(program) << round;
    ASSERT_EQ(program->graph().blocks.size() == edges.size(), isReducible(edges)) << round;
    // Where blocks were added, each edge still leads where it did, and no block has gained or lost a
    // dominator.
    const Edges written = std::exchange(edges, {});
    for (const BasicBlock &block : program->graph().blocks)
      edges.push_back(block.successors);
    for (const BlockId a : program->order()) {
      for (std::size_t index = 0; a < written.size() && index < written[a].size(); ++index)
        ASSERT_TRUE(edges[a][index] == written[a][index] ||
                    program->block(edges[a][index]).partOf == written[a][index])
            << round;
      for (const BlockId b : program->order())
        ASSERT_TRUE(std::max(a, b) >= written.size() ||
                    program->dominates(a, b) == !reaches(written, 0, b, a))
            << round;
    }
    for (const BlockId a : program->order()) {
      for (const BlockId b : program->order())
        ASSERT_EQ(program->dominates(a, b), !reaches(edges, 0, b, a)) << round;
      for (const BlockId b : edges[a])
        ASSERT_EQ(program->position(b) <= program->position(a), program->dominates(b, a)) << round;
      unsigned depth = 0;
      for (LoopId id = 0; id < program->loops().size(); ++id) {
        const Loop &loop = program->loop(id);
        bool inside = a == loop.header;
        for (const BlockId latch : loop.latches)
          inside |= reaches(edges, a, latch, loop.header);
        ASSERT_EQ(program->contains(id, a), inside) << round;
        depth += inside;
      }
      ASSERT_EQ(depth, program->loopOf(a) == none ? 0 : program->loop(program->loopOf(a)).depth) << round;
    }
  }
}

TEST(Program, TakesLongChainsAndWideSwitches) {
  constexpr BlockId size = 100'000;
  Edges ladder(size + 1), fan(size + 1);
  for (BlockId block = 0; block < size; ++block) {
    ladder[block] = {block + 1, size, 1};
    fan[0].push_back(block + 1);
    fan[block].push_back(size);
  }
  const Program looping = *programOf(ladder);
  EXPECT_EQ(looping.loop(0).latches.size(), size - 1);
  EXPECT_EQ(looping.dominator(size), 0U);
  EXPECT_EQ(programOf(fan)->predecessors(size).size(), size);
}

TEST(Program, RefusesDeepNests) {
  ProgramBuilder b;
  Block body = b.block("entry");
  for (unsigned depth = 0; depth <= maxLoopDepth; ++depth)
    body = b.countedLoop(body, "i" + std::to_string(depth), {.bound = 2}).body;
  EXPECT_EQ(b.tryFinish().error().message, "the loop at block 'i128.cond' is nested more than 128 deep");
}

TEST(Region, HasOneEntry) {
  // b1 heads a loop, whose body is the diamond from b2 to b5.
  const Program program = *programOf({{1}, {2, 6}, {3, 4}, {5}, {5}, {1}, {}, {6}});
  const auto describe = [&](const char *entry, const char *exit) {
    const Result<Region> region = Region::named(program, entry, exit);
    if (!region)
      return region.error().message;
    std::string names;
    for (const BlockId block : *region->blocks(program))
      names += program.block(block).name;
    return names;
  };
  EXPECT_EQ(describe("b1", "b6"), "b1b2b3b4b5");
  EXPECT_EQ(describe("b1", ""), "b1b2b3b4b5b6");
  EXPECT_EQ(describe("b2", "b5"), "b2b3b4");
  EXPECT_EQ(describe("b2", "b1"), "b2b3b4b5");
  EXPECT_EQ(
      describe("b3", "b1"),
      "the region is not single-entry: besides its entry, block 'b3', block 'b5' is entered from block 'b4'");
  EXPECT_EQ(describe("b2", ""), "the region is not single-entry: it holds the back edge from block 'b5' to "
                                "block 'b1', but not that whole loop");
  EXPECT_EQ(describe("b6", "b1"), "the region's exit, block 'b1', does not follow its entry, block 'b6'");
  EXPECT_EQ(describe("b7", ""), "the region's entry, block 'b7', cannot be reached");
  EXPECT_EQ(describe("b1", "b9"), "there is no block 'b9' in ''");
  EXPECT_EQ(Region::ofLoop(program, 0).blocks(program)->size(), 5U);
}

} // namespace
} // namespace polydom
