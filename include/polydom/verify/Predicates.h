/// Known predicates: is `a predicate b` true in every instance of a block?
///
///   KnownPredicates known(program);
///   const Result<PredicateAnswer> answer = known.holds(body, Predicate::Slt, i, n);
///   if (answer->verdict == Verdict::Refuted) std::cout << answer->witness->iteration[0];
///
/// The answer is about the machine's arithmetic, in executions without undefined behaviour. An instance in
/// which an operand is poison does not count, since the comparison is then poison and may be taken for true.
#pragma once

#include "polydom/domains/Domains.h"
#include "polydom/verify/Verdict.h"

namespace polydom {

struct PredicateAnswer {
  Verdict verdict = Verdict::Unknown;
  std::string reason; ///< Why the verdict is unknown.
  std::optional<Witness>
      witness;            ///< An instance that runs and in which the predicate is false: a Missing one.
  Why why = Why::Decided; ///< The kind of `reason`.
};

/// Answers are cached. Each is worked out from the program alone, with a budget of its own, so that it never
/// depends on the questions before it.
class KnownPredicates {
public:
  /// `options.exact` makes no difference.
  explicit KnownPredicates(Program program, DomainOptions options = {})
      : program(std::move(program)), options(std::move(options)) {}

  /// The values must have one width, and be available at the end of the block.
  Result<PredicateAnswer> holds(BlockId block, Predicate predicate, ValueId a, ValueId b);

private:
  Program program;
  DomainOptions options;
  std::map<std::tuple<BlockId, Predicate, ValueId, ValueId>, Result<PredicateAnswer>> answers;
};

} // namespace polydom
