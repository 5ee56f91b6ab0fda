/// The after-loop check: what enters a loop must leave it.
///
///   const Result<LoopChecks> checks = checkLoops(program, {}, {.nsw = true});
///   for (const LoopCheck &loop : checks->loops) std::cout << loop.gap << nameOf(loop.verdict);
#pragma once

#include "polydom/domains/Domains.h"
#include "polydom/verify/Verdict.h"

namespace polydom {

struct LoopCheck {
  struct Example {
    std::vector<Binding> parameters;
    std::vector<Integer> iteration;
  };
  BlockId header = none;
  /// The nearest common post-dominator of the exits within one iteration of the enclosing loop; `none` for
  /// a virtual join.
  BlockId after = none;
  Set expected;  ///< The domain of `after` if the loop constrained nothing.
  Set projected; ///< Its domain from the entry condition and the exits, with the counter projected out.
  /// `expected` minus `projected`, and where the loop ends over the integers but not on the machine.
  Set gap;
  bool exact = true; ///< Otherwise the gap is an upper bound.
  /// The smallest point of a gap that is exact and not empty: parameter values, then the counters around it.
  /// Nothing if finding it is past its limit.
  std::optional<Example> example;
  Verdict verdict = Verdict::Unknown;
  Assumptions needs;           ///< Those that close the gap: `nsw` before `finite` where either would do.
  std::vector<ValueId> causes; ///< The instructions whose undefined behaviour closes it.
  std::string reason;          ///< Why the verdict is unknown.
  std::optional<Witness> witness;
  /// The witness never ends over the integers, but on the machine its counter wraps and the loop ends.
  bool endsByWrapping = false;
  Why why = Why::Decided; ///< The kind of `reason`.
};

struct LoopChecks {
  Verdict verdict = Verdict::Unknown; ///< Refuted if any loop is, else unknown if any is.
  std::vector<Parameter> parameters;
  std::vector<LoopCheck> loops;
};

/// Forward progress counts as the assumption `finite`. A stuck loop is refuted whatever is assumed.
Result<LoopChecks> checkLoops(const Program &program, const DomainOptions &options = {},
                              Assumptions assumed = {.nsw = true, .finite = true});

} // namespace polydom
