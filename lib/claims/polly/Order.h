/// Polly numbers its statements in a depth-first walk of the SCoP that finishes each single-entry,
/// single-exit part before it goes on. It calls a statement by that number if it has no name for it.
#pragma once

#include "polydom/program/Region.h"

namespace polydom::formats {

class PollyOrder {
public:
  PollyOrder(const Program &program, const Region &region, std::span<const BlockId> blocks);

  /// The blocks in the order of the walk.
  const std::vector<BlockId> &walk() const { return walked; }
  /// The smallest single-entry, single-exit part around a block that branches. Polly makes it one statement
  /// if the branch is not affine.
  Region partAround(BlockId block) const;

private:
  /// The exits of the parts that start at `entry`, from the smallest part on.
  std::vector<BlockId> exitsFrom(BlockId entry) const;

  const Program &program;
  Region region;
  std::vector<std::vector<BlockId>> exits;
  std::vector<BlockId> walked;
};

enum class Affinity : std::uint8_t { Affine, Unsure, NonAffine };

/// What Polly makes of each block's branch, as far as can be told without ScalarEvolution.
std::vector<Affinity> affinities(const Program &program, std::span<const BlockId> blocks,
                                 std::span<const ValueId> parameters);

} // namespace polydom::formats
