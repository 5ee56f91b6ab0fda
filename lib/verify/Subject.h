/// A claim that has been checked against its program, as all steps of verification see it.
#pragma once

#include "domains/Scope.h"
#include "polydom/verify/Verify.h"
#include "simplify/Piece.h"

#include <unordered_map>

namespace polydom::verification {

struct Subject {
  /// Throws Abandoned if the claim does not fit its program.
  Subject(const Claim &claim, const VerifyOptions &options);
  Subject(const Subject &) = delete;
  Subject &operator=(const Subject &) = delete;

  /// The rows of one of the claim's sets, with `terms` for `parameters`.
  rows::Union read(rows::Table &table, const Set &set, std::span<const rows::Affine> terms,
                   std::span<const rows::Affine> dimensions = {}) const;
  /// Sorts the instances of one entry into the region in the order of execution.
  std::vector<Integer> scheduleOf(BlockId block, std::span<const Integer> iteration) const;
  /// Whether the program has a loop outside the region.
  bool hasOtherLoops() const;
  /// The first parameter that may change within the region, or null.
  const Parameter *changingParameter();

  const Claim &claim;
  const Context context;
  Assumptions assumed;
  /// The claim's, with an opaque value for each use of undef, so that every choice belongs to one value.
  const Program program;
  domains::Scope scope;
  const std::vector<Parameter> parameters;

private:
  std::unordered_map<std::string, std::size_t> indices;
};

/// A loaded value is not computed from its address.
inline bool isComputed(const Value &value) { return value.op != Op::Load; }

/// Marks the roots, and the operands of each marked value that `follows` accepts.
std::vector<bool> sourcesOf(const Program &program, std::vector<ValueId> roots,
                            bool (*follows)(const Value &) = isComputed);

/// The points of `set` in which one of the `dimensions` is negative. No such instance runs.
rows::Union negativePart(rows::Table &table, const rows::Union &set,
                         std::span<const rows::Affine> dimensions);

} // namespace polydom::verification
