#include "polydom/verify/Predicates.h"

#include "presburger/Algebra.h"
#include "presburger/solve/Decide.h"
#include "program/Instructions.h"
#include "queries/KeptAnalysis.h"
#include "verify/witness/WitnessSearch.h"

namespace polydom {

using domains::Analysis;
using domains::Event;

namespace {

struct Comparison {
  BlockId block;
  Predicate predicate;
  ValueId a, b;
};

/// The instances in which the predicate may be false, and that no undefined behaviour excuses.
struct Failures {
  Union instances;
  bool exact = true;
};

Failures findFailures(Analysis &analysis, const Comparison &question) {
  domains::Workspace &space = analysis.workspace();
  domains::Evaluator &values = analysis.evaluator();
  const domains::Symbolic &a = values.value(question.a), &b = values.value(question.b);
  const domains::Formula holds =
      values.machine().compare(question.predicate, a, b, space.program.value(question.a).bits);
  const domains::Domain &domain = analysis.domain(question.block);
  const LoopId level = analysis.scope().loopOf(question.block);
  const domains::Cutter::Cut cut = analysis.cut(
      domain.disjuncts, !space.logic.either(holds, space.logic.either(a.poison, b.poison)), level);
  Failures found{toUnion(cut.disjuncts), cut.exact && domain.exact()};

  // An endless execution is not excused by what seems to follow its loop, but that does not run either.
  Union endless;
  for (const Event &event : analysis.events())
    if (event.neverLeft && !found.instances.empty()) {
      const LoopId loop = analysis.scope().loopOf(event.block);
      std::ranges::move(analysis.project(analysis.unending(loop), analysis.scope().parentOf(loop), none),
                        std::back_inserter(endless));
    }
  Union kept = presburger::intersect(space.table, found.instances, endless);
  for (const Event &event : analysis.events()) {
    found.exact &= event.exact() && !event.afterCall;
    if (event.exact())
      kept = analysis.withoutLater(question.block, level, kept, event);
    if (event.exact() && event.reason == Reason::Undefined && !found.instances.empty())
      found.instances = event.afterCall
                            ? analysis.withoutLater(question.block, level, found.instances, event)
                            : presburger::subtract(space.table, found.instances, analysis.symbolsOf(event));
  }
  found.instances = presburger::subtract(space.table, std::move(found.instances), endless);
  found.instances.insert(found.instances.end(), kept.begin(), kept.end());
  return found;
}

/// Watches for an instance in which the predicate is false.
class PredicateMonitor : public verification::Monitor {
public:
  /// With `onlyAtPoint`, only parameter values that the model has chosen count.
  PredicateMonitor(const Comparison &asked, std::size_t depth, bool onlyAtPoint)
      : Monitor(asked.block), asked(asked), depth(depth), onlyAtPoint(onlyAtPoint) {}

  bool see(const Instance &at) override {
    if (at.block() != target || found || at.isGuess(asked.a) || at.isGuess(asked.b))
      return false;
    const std::optional<Integer> a = at.value(asked.a), b = at.value(asked.b);
    if (a && b && !arithmetic::holds(asked.predicate, *a, *b)) {
      const std::span<const std::uint64_t> counters = at.counters().last(depth);
      found = {Witness::Kind::Missing, target, {counters.begin(), counters.end()}};
    }
    return found.has_value();
  }
  std::optional<verification::Objection> objection(const Execution &, bool) const override {
    return found && onlyAtPoint && !atPoint ? std::optional(verification::Objection{
                                                  .reason = "it fails, but perhaps not for the known values"})
                                            : std::nullopt;
  }

private:
  const Comparison &asked;
  std::size_t depth;
  bool onlyAtPoint;
};

/// The predicate is proved if no instance may fail it. That depends only on the points of the sets. The
/// search for a witness also depends on how they are written, and on which symbols exist, and earlier
/// questions change both. So it runs only in an analysis that has answered nothing yet.
Result<PredicateAnswer> answer(const RegionAnalysis &region, queries::KeptAnalysis &kept,
                               const Comparison &question) {
  Analysis &analysis = kept.analysis();
  domains::Workspace &space = analysis.workspace();
  for (const ValueId operand : {question.a, question.b})
    if (const std::optional<Error> error = kept.whyUnavailable(operand, question.block))
      return *error;
  const unsigned bits = space.program.value(question.a).bits;
  if (bits != space.program.value(question.b).bits || (bits == unbounded && isUnsigned(question.predicate)))
    return Error{"the operands of a comparison need one width, and a bounded one if it is unsigned"};
  const Failures failures = findFailures(analysis, question);
  if (isEmpty(space.table, failures.instances))
    return PredicateAnswer{Verdict::Proved};
  if (!kept.isNew()) {
    RegionAnalysis unused = region;
    return checkPredicate(unused, question.block, question.predicate, question.a, question.b);
  }

  const domains::ParameterList list = kept.parametersFor({&failures.instances});
  const verification::Obligation obligation{
      Witness::Kind::Missing,
      question.block,
      failures.instances,
      analysis.counters(question.block),
      {Why::NotAffine,
       failures.exact
           ? ""
           : "it depends on values that are not affine, and no execution was found in which it fails"}};
  const verification::Question executions{
      analysis.scope(), space.budget.context(), {}, {question.a, question.b}};
  verification::Guide nothing;
  verification::PointSearch points(space, analysis.scope(), list.parameters, {&obligation, 1}, nothing);
  PredicateMonitor monitor(question, obligation.iteration.size(), region.options().known.has_value());
  verification::Finding finding = verification::WitnessSearch(executions).find(points, monitor);
  if (finding.witness)
    return PredicateAnswer{.verdict = Verdict::Refuted, .witness = std::move(finding.witness)};
  return PredicateAnswer{.reason = finding.objection.reason, .why = finding.objection.why};
}

} // namespace

Result<PredicateAnswer> checkPredicate(RegionAnalysis &region, BlockId block, Predicate predicate, ValueId a,
                                       ValueId b) {
  Result<PredicateAnswer> made = queries::Analyses::of(region).askOnMachine(
      [&](queries::KeptAnalysis &kept) { return answer(region, kept, {block, predicate, a, b}); });
  if (!made && made.error().kind == Error::Kind::Limit)
    return PredicateAnswer{.reason = made.error().message, .why = Why::Limit};
  return made;
}

Result<PredicateAnswer> KnownPredicates::holds(BlockId block, Predicate predicate, ValueId a, ValueId b) {
  const std::tuple key{block, predicate, a, b};
  if (const auto known = answers.find(key); known != answers.end())
    return known->second;
  return answers.emplace(key, checkPredicate(region, block, predicate, a, b)).first->second;
}

} // namespace polydom
