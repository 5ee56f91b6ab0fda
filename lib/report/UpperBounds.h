/// Why a domain is only an upper bound.
#pragma once

#include "domains/Scope.h"

namespace polydom {

/// Construction does not record what it gave up on, so this looks at what the branches are computed from.
class UpperBounds {
public:
  explicit UpperBounds(domains::Scope &scope);
  /// "it depends on the load of a[i] at line 9", for a block whose domain is not exact.
  std::string reasonFor(BlockId block) const;

private:
  /// What cannot be followed, from the least to the most certain.
  enum class Kind : std::uint8_t { None, Recurrence, NotAffine, Unknowable };
  struct Culprit {
    Kind kind = Kind::None;
    ValueId value = none;
  };
  /// A branch, and the positions of the blocks that it decides on.
  struct Branch {
    BlockId block;
    Culprit culprit;
    std::uint32_t begin, end;
  };
  static Kind kindOf(const Program &program, ValueId id);
  void addBranch(BlockId block, Culprit culprit);

  domains::Scope &scope;
  std::vector<Branch> branches;
};

} // namespace polydom
