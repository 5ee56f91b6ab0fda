/// Finds the blocks behind Polly's statements: Stmt_for_body, the parts Stmt_for_body_b and
/// Stmt_for_body_last of a split block, the non-affine Stmt_for_body__TO__if_end, and the numbered Stmt3.
#pragma once

#include "claims/polly/ScevText.h"
#include "domains/Scope.h"
#include "program/Original.h"

namespace polydom::formats {

struct StatementMap {
  /// For each statement, and then for each hoisted load, the block that has its domain; `none` where that is
  /// ambiguous.
  std::vector<BlockId> blocks;
  /// The blocks that have an effect and belong to no statement.
  std::vector<BlockId> omitted;
  /// Those that Polly's run-time check may rule out: error blocks, and non-affine parts that hold one.
  std::vector<BlockId> errorBlocks;
  std::string doubt;
};

/// `dimensions` has those of each statement's domain, and `hoisted` the loads that are parameters.
StatementMap mapStatements(const WrittenClaim &written, const NameIndex &names, const domains::Scope &scope,
                           const RegionCode &code, std::span<const std::size_t> dimensions,
                           std::span<const ValueId> hoisted);

} // namespace polydom::formats
