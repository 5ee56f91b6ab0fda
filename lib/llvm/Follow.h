/// Follows the calls of small functions, by inlining them into a copy of their caller.
#pragma once

#include "llvm/Promote.h"

#include <llvm/Transforms/Utils/ValueMapper.h>

#include <map>

namespace polydom {

/// The copies stand in the function's module for as long as this lives.
class Followed {
public:
  /// The function's variables have been promoted.
  explicit Followed(llvm::Function &function);
  Followed(const Followed &) = delete;
  Followed &operator=(const Followed &) = delete;
  ~Followed();

  /// Null if there is no call to follow. Its first blocks are those of the function, in the same order.
  llvm::Function *copy() const { return caller; }
  /// What stands in the copy for a value of the function, or null.
  llvm::Value *counterpart(llvm::Value *value) const;
  /// The names of the function's values that the copy lacks.
  const Replacements &replacements() const { return replaced; }
  /// For each later block of the copy, the index of the block that holds its call. 0 if it cannot be reached.
  std::vector<unsigned> hosts() const;

private:
  llvm::Function *prepared(const llvm::CallBase &call, unsigned depth);
  void inlineCalls(llvm::Function &function, unsigned depth);

  llvm::Function *caller = nullptr;
  std::size_t ownBlocks = 0;
  llvm::ValueToValueMapTy copies;
  Replacements replaced;
  /// A copy of each callee, with its own calls followed. Null if it is not small.
  std::map<const llvm::Function *, llvm::Function *> callees;
  std::vector<llvm::Function *> made;
};

} // namespace polydom
