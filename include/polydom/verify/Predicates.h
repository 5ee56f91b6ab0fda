/// Known predicates: is `a predicate b` true in every instance of a block?
///
///   RegionAnalysis region(program);
///   const Result<PredicateAnswer> answer = checkPredicate(region, body, Predicate::Slt, i, bound);
///   if (answer->verdict == Verdict::Refuted) std::cout << answer->witness->iteration[0];
///
/// The answer is about the machine's arithmetic, in executions without undefined behaviour. An instance in
/// which an operand is poison does not count, since the comparison is then poison and may be taken for true.
#pragma once

#include "polydom/domains/RegionAnalysis.h"
#include "polydom/verify/Verdict.h"

namespace polydom {

struct PredicateAnswer {
  Verdict verdict = Verdict::Unknown;
  std::string reason; ///< Why the verdict is unknown.
  /// An instance that runs and in which the predicate is false: a Missing one.
  std::optional<Witness> witness;
  Why why = Why::Decided; ///< The kind of `reason`.
};

/// The values must have one width, and be available at the end of the block. Whether the region's options ask
/// for exact arithmetic makes no difference. Running out of budget is an unknown verdict, with Why::Limit.
/// A proof uses the kept analysis. The search for a witness analyses the region again, so that the witness
/// does not depend on earlier questions.
Result<PredicateAnswer> checkPredicate(RegionAnalysis &region, BlockId block, Predicate predicate, ValueId a,
                                       ValueId b);

/// A RegionAnalysis that is only asked for predicates, and that remembers its answers.
class KnownPredicates {
public:
  explicit KnownPredicates(Program program, DomainOptions options = {})
      : region(std::move(program), std::move(options)) {}

  /// As checkPredicate.
  Result<PredicateAnswer> holds(BlockId block, Predicate predicate, ValueId a, ValueId b);

private:
  RegionAnalysis region;
  std::map<std::tuple<BlockId, Predicate, ValueId, ValueId>, Result<PredicateAnswer>> answers;
};

} // namespace polydom
