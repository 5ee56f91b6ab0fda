/// A claim that has been checked against its program, as all steps of verification see it.
#pragma once

#include "domains/Scope.h"
#include "polydom/verify/Verify.h"
#include "presburger/Disjunct.h"
#include "program/Slice.h"
#include "verify/witness/Question.h"

#include <unordered_map>

namespace polydom::verification {

/// What a claim takes for granted, by the habits of its source. A claim in polydom's own format has none.
struct Premises {
  // ScalarEvolution's, for the count of a loop.
  bool callsReturn = false, innerLoopsEnd = false;
  bool parametersAreNotPoison = false; ///< It says nothing of an entry at which one is.
  bool branchesAvoidUndef = false;     ///< So no witness may choose `undef`.
  // Polly's run-time check, where the claim comes without it. It may or may not rule out these executions, so
  // they neither refute the claim nor are excused.
  bool mayCheckWrapsAndEndlessLoops = false;
  std::span<const BlockId> errorBlocks{};
};

struct Subject {
  /// Throws Abandoned if the claim does not fit its program.
  Subject(const Claim &claim, const VerifyOptions &options);
  Subject(const Subject &) = delete;
  Subject &operator=(const Subject &) = delete;

  /// One of the claim's sets, with `terms` for `parameters`.
  Union read(Table &table, const Set &set, std::span<const Affine> terms,
             std::span<const Affine> dimensions = {}) const;
  /// The value that the claim's dimension for a loop of the region stands for; `none` for the counter.
  ValueId variableOf(LoopId loop) const { return claim.variables ? variables[loop] : none; }
  /// Whether the claim reads the value as unsigned.
  bool isUnsigned(ValueId id) const;
  /// The number that the claim means by the value, given its signed one.
  Integer reading(ValueId id, Integer number) const;
  /// Whether the program has a loop outside the region.
  bool hasOtherLoops() const;
  /// Whether the claim takes it for granted that this loop of the region ends.
  bool takesToEnd(LoopId loop) const { return premises.innerLoopsEnd && scope.parentOf(loop) != none; }
  /// The first parameter that may change within the region, or null.
  const Parameter *changingParameter();

  const Claim &claim;
  const Premises premises;
  const Context context;
  Assumptions assumed;
  /// The claim's, with an opaque value for each use of undef, so that every choice belongs to one value.
  const Program program;
  domains::Scope scope;
  const std::vector<Parameter> parameters;
  Question question; ///< For the witness search.

private:
  std::unordered_map<std::string, std::size_t> indices;
  std::vector<ValueId> variables; ///< By loop, for a claim in variables.
};

/// The points of `set` in which one of the `dimensions` is negative. No such instance runs.
Union negativePart(Table &table, const Union &set, std::span<const Affine> dimensions);

} // namespace polydom::verification
