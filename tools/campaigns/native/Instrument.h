/// Rewrites a function so that it reports to a Runtime, and carries an i1 beside each value that says whether
/// it is poison.
#pragma once

#include "native/Runtime.h"
#include "polydom/llvm/Translate.h"

#include <set>

namespace polydom::campaign {

/// A function whose blocks are traced, and whose instructions can take choices.
struct Traced {
  Translation translation;
  std::set<ValueId> values; ///< Those to trace.

  /// Adds what is needed to know the parameters. `program` may be an extended copy of the translation's.
  void require(const Program &program, std::span<const Parameter> parameters);
};

/// Appends the function's hooks. `traced` may be null.
void instrument(llvm::Function &function, const Traced *traced, std::vector<Hook> &hooks);
/// Adds a function without parameters, which calls this one with the arguments of the run.
void addCaller(llvm::Function &function, const std::string &name, std::vector<Hook> &hooks);

} // namespace polydom::campaign
