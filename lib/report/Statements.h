/// The places in a region at which work is done, as against the control of its loops.
#pragma once

#include "domains/Scope.h"

namespace polydom {

struct Statement {
  BlockId block = none;
  SourceLocation location; ///< Without a line, the statement is the whole block.
};

/// Stores, calls, returns of a value, and assignments other than the start and the step of a loop, by line
/// and column. A block has one for each line. The body of a loop that holds none stands for that loop.
std::vector<Statement> findStatements(const domains::Scope &scope);

} // namespace polydom
