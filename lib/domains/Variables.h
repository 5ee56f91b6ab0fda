/// Loop variables, and sets of instances in terms of them.
///
///   for (i = n; i > 0; i -= 2)    in its counter   [n] -> { [k] : 0 <= 2k < n }
///                                 in its variable  [n] -> { [i] : 0 < i <= n and (i + n) mod 2 = 0 }
#pragma once

#include "domains/Analysis.h"
#include "domains/LoopVariable.h"
#include "presburger/Convert.h"

namespace polydom::domains {

/// Whether the options call for exact arithmetic. In variables they do if a branch depends on an unsigned
/// value, since over the integers that would seem to wrap where it does not.
bool needsMachineArithmetic(const Program &program, const DomainOptions &options);

/// Rewrites the sets of an analysis in the dimensions that are reported: variables or counters.
class Dimensions {
public:
  /// With `onlyKnown`, a loop keeps its counter if the values of its variable are not known.
  Dimensions(Analysis &analysis, bool variables, bool onlyKnown = false)
      : analysis(analysis), variables(variables), onlyKnown(onlyKnown) {}

  /// One for each loop of the region from the outermost to `level`.
  std::vector<Var> of(LoopId level);
  /// The loop's dimension, as a function of an instance in the analysis.
  Piecewise valueOf(LoopId loop);
  /// The same instances in `level`, over of(level). Where a variable is not known it may be anything, and
  /// `exact` is cleared.
  Union rewrite(Union instances, LoopId level, bool &exact);

  /// Gives the variables names that differ from those of the parameters. Empty for counters.
  std::vector<LoopVariable> name(std::span<const std::string> parameters);
  /// Writes a result of `rewrite`, with those names.
  Set write(presburger::SetWriter &writer, const Union &instances, LoopId level);

private:
  Var dimensionOf(LoopId loop);
  ValueId variable(LoopId loop) const {
    const ValueId id = variables ? variableOf(analysis.workspace().program, loop) : none;
    return id != none && onlyKnown && analysis.evaluator().value(id).value.hasUnknown() ? none : id;
  }

  Analysis &analysis;
  bool variables, onlyKnown;
  std::map<LoopId, Var> made;
  std::map<LoopId, std::string> names;
};

} // namespace polydom::domains
