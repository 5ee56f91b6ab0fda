/// A region is a single-entry part of a program. Its domains describe one entry into it.
///
///   const Result<Region> region = Region::named(program, "if.end5", "for.end");
#pragma once

#include "polydom/program/Program.h"

namespace polydom {

/// The blocks that `entry` reaches without passing `exit`. By default, the whole program.
struct Region {
  BlockId entry = 0;
  BlockId exit = none; ///< The first block after the region; `none` for the end of the program.
  /// The region is just the loop whose header is `entry`, wherever its exits lead.
  bool loopOnly = false;

  /// An empty `exit` is the end of the program.
  static Result<Region> named(const Program &program, std::string_view entry, std::string_view exit);
  static Region ofLoop(const Program &program, LoopId loop) {
    return {.entry = program.loop(loop).header, .loopOnly = true};
  }

  /// Its blocks, in the order of Program::order(). It is an error that names the blocks if the region has
  /// a second entry, if `exit` does not follow `entry`, or if it holds a back edge but not that whole loop.
  Result<std::vector<BlockId>> blocks(const Program &program) const;
  bool operator==(const Region &) const = default;
};

} // namespace polydom
