/// The symbolic side of verification: the points that may contradict a claim, and the lemmas that a real
/// contradiction satisfies. A point gives numbers to the symbols, and to the dimensions of one instance.
///
/// Every contradiction lies in an obligation and breaks no lemma. So a claim is proved if no such point
/// exists. Obligations.cpp argues the first half, and Excuses.cpp and lemmas/ the second.
#pragma once

#include "domains/Variables.h"
#include "verify/lemmas/Nonlinear.h"
#include "verify/lemmas/PathCondition.h"
#include "verify/witness/PointSearch.h"

namespace polydom::verification {

struct ModelOptions {
  /// Machine arithmetic. Otherwise executions that wrap are obligations, unless they are assumed away.
  bool exact = false;
  Assumptions assumed{};
  bool excusesErrorBlocks = false;
  bool ignoresExclusions = false;
  bool addresses = false;  ///< As in domains::Settings.
  bool onlyProves = false; ///< No point is replayed.
  /// Follow the loops' variables, and read symbols as in the source, as buildDomains does for variables. That
  /// keeps a tiled nest convex. The lemmas of lemmas/ speak of counters from 0 and of signed symbols, so none
  /// of them is made. Nothing may be assumed.
  bool alongVariables = false;
};

class Model {
public:
  Model(Subject &subject, const ModelOptions &options);

  /// The values that the claim may speak of.
  Obligation anything() const {
    return {.block = subject.claim.region.entry, .points = {Disjunct()}, .reach = Reach::All};
  }
  /// Runs the analysis. Until then, the only lemmas are those that say what the claim speaks of.
  void analyse();
  /// The executions in which the analysis may be wrong, because it has not modelled a wrap.
  std::vector<Obligation> wraps();
  /// The others. From now on the lemmas excuse executions too.
  std::vector<Obligation> mismatches();
  /// The entries into loops that only undefined behaviour might end.
  std::vector<Obligation> unbounded();
  /// A lemma that the point breaks, or null. Lemmas about the path condition count only if `deep`.
  const Lemma *broken(const Valuation &point, std::vector<Var> near, Reach reach, bool deep);
  /// Excuses each execution that is sure to be undefined, to wrap or never to end.
  void excuseAllEvents();
  /// Excuses the argument values for which the whole program is sure to have undefined behaviour. False if
  /// that has been done, or tells nothing new.
  bool excuseUndefined();

  /// The true domain, if the analysis has it for the values of the point.
  std::optional<Set> domainAt(BlockId block, const Valuation &point);
  /// About how many blocks run in the region at the point; rather more than fewer.
  Int lengthAt(const Valuation &point);

  Subject &subject;
  const ModelOptions options;
  domains::Workspace space;
  Lemmas lemmas;
  domains::Scope nowhere; ///< For `cutter` and `machine`, to which every counter is a symbol.
  domains::Cutter cutter;
  /// For each of the subject's parameters.
  std::vector<Affine> terms;
  std::vector<Var> parameterVariables; ///< Those of the terms and of their definitions.

private:
  /// Instances of the analysis in the claim's dimensions, and why they may be too many.
  struct Reported {
    Union points;
    std::vector<Var> dimensions;
    Objection doubt;
  };
  Reported report(Union instances, LoopId level, domains::Approximation approximation);
  std::optional<Set> domainInVariables(BlockId block) const;
  void defineParameters();
  Union brokenPromise();
  void excuse(const Union &set, Assumptions needs, Reach reach);
  void excuseEvents();
  void compare(const BlockDomain &claimed, std::vector<Obligation> &obligations);
  void addEndless(std::vector<Obligation> &obligations);
  void add(Obligation obligation, std::vector<Obligation> &obligations);
  void describeMoreOfPath();

  domains::Evaluator machine; ///< Exact, whatever the analysis is.
  std::optional<domains::Analysis> analysis;
  std::optional<domains::Dimensions> reported;
  std::optional<PathCondition> path;
  Nonlinear nonlinear;
  std::vector<Var> dimensions; ///< Unlike counters, they may be negative.
  std::vector<Affine> defined; ///< For each parameter: 1 only if it is not poison.
  Union excluded;
  std::unordered_map<const domains::Domain *, std::pair<Union, bool>> lastCompared;
  unsigned refinements = 0;
  bool dominatorsDescribed = false, wholeUsed = false;
  bool calls = false; ///< Some call in the region may not return.
};

/// Holds the points of a search against the model's lemmas.
class LemmaGuide : public Guide {
public:
  /// Without `deep`, the path condition is left aside.
  LemmaGuide(Model &model, bool deep) : model(model), deep(deep) {}

  std::optional<Union> cut(const Candidate &candidate) override;
  bool allows(const Candidate &candidate, const Valuation &point) override {
    return broken(candidate, point) == nullptr;
  }
  std::vector<Var> inputs() override { return model.parameterVariables; }
  Int lengthAt(const Valuation &point) override { return model.lengthAt(point); }
  bool learnFromWholeProgram() override { return model.excuseUndefined(); }

  Assumptions needs; ///< Those behind the lemmas that were used.

private:
  const Lemma *broken(const Candidate &candidate, const Valuation &point);
  Model &model;
  bool deep;
};

} // namespace polydom::verification
