/// A function as it was written, before the front end promoted its variables and dropped its floats. Polly
/// read that code, so what its print leaves unsaid is decided there. Only Polly's claims ask, and nothing is
/// computed before they do.
#pragma once

#include "polydom/program/Graph.h"

#include <map>
#include <set>

namespace polydom {

/// What Polly sees in a region. Blocks go by their place in the function, and values by their names in the
/// Graph.
struct RegionCode {
  /// An array goes by the name of its base pointer, which is empty if it has none.
  struct Write {
    BlockId block = none;
    std::string array;
  };
  struct Load {
    std::string name, array;
    std::vector<Write> overlapping; ///< The writes of the region that alias analysis cannot tell from it.
  };

  std::set<BlockId> writing;     ///< The blocks that may write to memory.
  std::set<BlockId> errorBlocks; ///< Those that Polly assumes not to run.
  /// Those for which Polly needs a statement if they can run, and the error blocks.
  std::set<BlockId> withEffect;
  /// The loads whose address is the same throughout the region, if loads may be hoisted.
  std::vector<Load> invariantLoads;
  /// By the header of a loop: the widths in which the region uses its recurrences.
  std::map<BlockId, std::set<unsigned>> recurrenceWidths;
};

class OriginalCode {
public:
  virtual ~OriginalCode() = default;
  /// `exit` is `none` for the end of the function. Throws Abandoned if the code is no longer there.
  virtual RegionCode region(BlockId entry, BlockId exit, bool hoistsLoads) const = 0;
};

} // namespace polydom
