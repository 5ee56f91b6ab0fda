/// A region as construction sees it: its blocks and loops, which block follows which, and which values are
/// fixed for one entry into it.
#pragma once

#include "polydom/program/Region.h"

#include <memory_resource>

namespace polydom::domains {

class Scope {
public:
  /// Throws Abandoned if the region is malformed. The values `asked` count as tested by a branch.
  Scope(const Program &program, const Region &region, std::span<const ValueId> asked = {},
        std::pmr::memory_resource *memory = std::pmr::get_default_resource());
  /// No block at all, so that every value counts as defined before the region.
  explicit Scope(const Program &program)
      : whole(program), facts(program.graph().blocks.size()), marks(program.graph().values.size()) {}

  const Program &program() const { return whole; }
  std::span<const BlockId> blocks() const { return members; }
  bool contains(BlockId block) const { return block != none && facts[block].index != none; }
  /// The index in blocks().
  std::uint32_t indexOf(BlockId block) const { return facts[block].index; }
  bool containsLoop(LoopId loop) const { return loop != none && facts[whole.loop(loop).header].isHeader; }
  /// The innermost loop of the region around the block, or `none`.
  LoopId loopOf(BlockId block) const { return inside(whole.loopOf(block)); }
  LoopId parentOf(LoopId loop) const { return inside(whole.loop(loop).parent); }
  /// Outermost first.
  std::vector<LoopId> loopsAround(BlockId block) const;
  /// Whether the block is the header of a loop of the region.
  bool isHeader(BlockId block) const { return facts[block].isHeader; }
  /// The loop in one iteration of which the block is entered: for a header, the loop around its own.
  LoopId levelOf(BlockId block) const { return isHeader(block) ? parentOf(loopOf(block)) : loopOf(block); }

  /// In place of a block: every path takes a back edge of the innermost loop.
  static constexpr BlockId nextIteration = none - 1;
  /// The nearest block that runs after this one in the same iteration of its innermost loop, provided that
  /// inner loops end; `nextIteration`; or `none` if the paths do not join.
  BlockId joinAfter(BlockId block) const { return facts[block].join; }
  /// Likewise after the whole loop, in one iteration of the loop around it.
  BlockId joinAfterLoop(LoopId loop) const { return facts[whole.loop(loop).header].loopJoin; }
  /// The next such join on the level of the block itself, where a header stands for its whole loop.
  BlockId joinOnLevel(BlockId block) const {
    return isHeader(block) ? facts[block].loopJoin : facts[block].join;
  }
  /// Orders joins: blocks by position, then `nextIteration`, then `none`.
  std::uint32_t rank(BlockId join) const { return join >= nextIteration ? join : whole.position(join); }

  /// Whether the block's call may throw, as far as the region goes. An exception that would leave the region
  /// is taken not to happen.
  bool catches(BlockId block) const {
    const BasicBlock &code = whole.block(block);
    return code.chooser == Chooser::Caught && contains(code.successors[1]) &&
           code.successors[1] != members.front();
  }
  /// Whether such an exception leads to the block. It may run all the same, so nothing is said of how.
  bool cleansUp(BlockId block) const { return facts[block].cleansUp; }

  /// Whether the value is computed in the region.
  bool defines(ValueId value) const { return contains(whole.value(value).block); }
  /// Whether the value is the same throughout one entry: it is defined before the region, is plain
  /// arithmetic on fixed values, or is a load from a fixed address that nothing in the region writes first.
  bool isFixed(ValueId value);
  /// Throws Abandoned unless the block is in the region, and the value is an integer known at its end.
  void requireAvailable(ValueId value, BlockId block) const;
  /// Whether a branch of the region tests the value, or something computed from it.
  bool decidesControl(ValueId value) const { return marks[value].control; }

private:
  struct BlockFacts {
    std::uint32_t index = none;
    BlockId join = none, loopJoin = none;
    bool isHeader = false, cleansUp = false;
  };
  struct ValueMarks {
    bool control : 1 = false, judged : 1 = false, fixed : 1 = false;
  };

  LoopId inside(LoopId loop) const { return containsLoop(loop) ? loop : none; }
  BlockId targetOn(LoopId level, BlockId successor) const;
  BlockId commonJoin(BlockId a, BlockId b) const;
  void findJoins();
  void findCleanups();
  void markControl(std::span<const ValueId> asked);

  const Program &whole;
  std::vector<BlockId> members;
  std::pmr::vector<BlockFacts> facts;
  std::pmr::vector<ValueMarks> marks;
  std::pmr::vector<ValueId> pending;
};

} // namespace polydom::domains
