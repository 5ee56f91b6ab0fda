/// What is known of the function that a call names.
#pragma once

#include "polydom/program/Graph.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstrTypes.h>

namespace polydom {

class Callees {
public:
  /// False only if it is certain: LLVM says so, or no path through the callee's body gets to a `ret`.
  bool mayReturn(const llvm::CallBase &call) { return mayReturn(call, 0); }
  /// True only if it is certain: LLVM says so, or the callee's body has no loop and no call that might not.
  bool mustReturn(const llvm::CallBase &call) { return mustReturn(call, 0); }
  /// What the interpreter does for a call that is no intrinsic.
  CallSite::Kind kindOf(const llvm::CallBase &call);

  /// Whether a function that is only declared here has a body in the module that this one was taken from.
  std::function<bool(llvm::StringRef)> isDefinedElsewhere = [](llvm::StringRef) { return false; };

private:
  bool mayReturn(const llvm::CallBase &call, unsigned depth);
  bool mustReturn(const llvm::CallBase &call, unsigned depth);
  bool reachesReturn(const llvm::Function &function, unsigned depth);

  llvm::DenseMap<const llvm::Function *, bool> returning, alwaysReturning;
  std::optional<llvm::TargetLibraryInfoImpl> library;
};

/// Also where the call has another type than the function, or names an alias. Null for an indirect call.
const llvm::Function *calleeOf(const llvm::CallBase &call);
/// The function that is sure to run: no other may take its place, or that of an alias on the way. Or null.
const llvm::Function *fixedCalleeOf(const llvm::CallBase &call);

} // namespace polydom
