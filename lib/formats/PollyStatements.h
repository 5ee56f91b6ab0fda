/// Finds the blocks behind Polly's statements: Stmt_for_body, the parts Stmt_for_body_b and
/// Stmt_for_body_last of a split block, the non-affine Stmt_for_body__TO__if_end, and the numbered Stmt3.
#pragma once

#include "domains/Scope.h"
#include "formats/ScevText.h"

namespace polydom::formats {

struct StatementMap {
  /// For each statement, the block that has its domain; `none` where that is ambiguous.
  std::vector<BlockId> blocks;
  /// The blocks that store to memory and belong to no statement.
  std::vector<BlockId> omitted;
  std::string doubt;
};

/// `dimensions` has those of each statement's domain, and `hoisted` the loads that are parameters.
StatementMap mapStatements(const WrittenClaim &written, const NameIndex &names, const domains::Scope &scope,
                           std::span<const std::size_t> dimensions, std::span<const ValueId> hoisted);

} // namespace polydom::formats
