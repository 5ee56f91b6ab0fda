/// One analysis of a region that answers many questions.
///
///   RegionAnalysis region(program);                // for (i = 5; i < n; i += 3)
///   std::cout << region.domains()->find(body)->domain;
///   std::cout << region.valueAt(body, i)->graph;   // the points [i0, 5 + 3i0]
///   std::cout << region.runtimeCheck()->inC();
///
/// `checkPredicate`, in polydom/verify/Predicates.h, takes it too. The first question analyses the region.
/// The analysis and each question have a budget of their own, and one that runs out is a Limit error.
///
/// The order of the questions does not change what an answer means: sets are equal, though they may be
/// written differently. A question can only become cheaper by those before it.
#pragma once

#include "polydom/domains/RuntimeCheck.h"
#include "polydom/domains/Values.h"

namespace polydom {

namespace queries {
class Analyses;
} // namespace queries

/// A ValueFunction whose function is still a set of points.
struct ValueGraph {
  /// Those of the domains, then any others that the value rests on.
  std::vector<Parameter> parameters;
  /// Each instance of the block, with the signed value as one more dimension.
  Set graph;
  /// The instances in which the value may be poison. The graph says nothing of those.
  Set poison;
  /// Those of the region, and where this value wraps, unless the options ask for exact arithmetic.
  std::vector<Exclusion> excluded;

  /// The graph as isl's piecewise function. That takes isl far longer than it took to find the graph.
  Result<PiecewiseAffine> function() const;
};

/// It holds sets, so it belongs to the thread of its context, as they do. A copy analyses the region again.
class RegionAnalysis {
public:
  explicit RegionAnalysis(Program program, DomainOptions options = {});
  RegionAnalysis(const RegionAnalysis &other);
  RegionAnalysis(RegionAnalysis &&other) noexcept;
  RegionAnalysis &operator=(RegionAnalysis other) noexcept;
  ~RegionAnalysis();

  const Program &program() const;
  const DomainOptions &options() const;

  /// As buildDomains: the domains and the exclusions.
  Result<Domains> domains();
  /// As polydom::valueAt.
  Result<ValueGraph> valueAt(BlockId block, ValueId value);
  /// As polydom::tripCounts.
  Result<TripCounts> tripCounts();
  /// As buildRuntimeCheck, for these domains.
  Result<RuntimeCheck> runtimeCheck(const RuntimeCheckOptions &options = {});

private:
  friend class queries::Analyses;
  std::unique_ptr<queries::Analyses> analyses;
};

} // namespace polydom
