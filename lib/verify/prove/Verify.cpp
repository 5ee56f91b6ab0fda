#include "polydom/verify/Verify.h"

#include "verify/prove/ClaimMonitor.h"
#include "verify/prove/Enumeration.h"
#include "verify/prove/Model.h"
#include "verify/witness/WitnessSearch.h"

namespace polydom {
namespace verification {
namespace {

Verification unknown(Why why, std::string reason) {
  return {.reason = std::move(reason), .reachedLimit = why == Why::Limit, .why = why};
}

bool hasPoint(Model &model, std::span<const Obligation> obligations) {
  LemmaGuide lemmas(model, /*deep=*/false);
  return PointSearch(model.space, model.subject.scope, model.subject.parameters, obligations, lemmas)
      .next()
      .has_value();
}

/// This is where a claim is proved. Each contradiction is a point of an obligation that breaks no lemma, so
/// there is none if the search finds no such point. It is refuted by the first point that an execution bears
/// out.
Verification decide(Model &model, std::span<const Obligation> obligations) {
  const Subject &subject = model.subject;
  LemmaGuide lemmas(model, /*deep=*/true);
  PointSearch points(model.space, subject.scope, subject.parameters, obligations, lemmas);
  const std::optional<Candidate> first = points.next();
  if (!first)
    return {.verdict = Verdict::Proved, .needs = lemmas.needs};
  if (model.options.onlyProves)
    return {};
  points.retry(*first);
  WitnessSearch search(subject.question);
  ClaimMonitor monitor(subject, model.space.table, search.replayer().observable().sources);
  Finding finding = search.find(points, monitor);
  if (finding.exhausted)
    return {.verdict = Verdict::Proved, .needs = lemmas.needs};
  if (!finding.witness)
    return unknown(finding.objection.why, finding.objection.reason);
  Verification result = monitor.refutation(*finding.witness);
  if (!finding.seen) {
    result.values.clear();
    for (std::size_t index = 0; index < model.terms.size(); ++index)
      result.values.push_back({subject.parameters[index].name, subject.parameters[index].value,
                               finding.point->point.of(model.terms[index]).toInteger()});
  }
  result.actual = model.domainAt(finding.witness->block, finding.point->point);
  return result;
}

/// A claim that excludes every value says nothing, unless it has no context and no execution is fit for a
/// domain.
Verification verifyVacuous(Subject &subject) {
  Model model(subject, {.ignoresExclusions = true});
  const Obligation anything = model.anything();
  if (!subject.claim.context) {
    model.analyse();
    model.excuseAllEvents();
    if (!hasPoint(model, {&anything, 1}))
      return {.verdict = Verdict::Proved};
  }
  return unknown(Why::Vacuous, "the claim speaks of no parameter value");
}

/// Nothing if the model is over the integers, and the claim speaks of values that wrap; unless that is
/// `final`.
std::optional<Verification> verifyIn(Subject &subject, const ModelOptions &options, bool final) {
  Model model(subject, options);
  if (const Obligation anything = model.anything(); !hasPoint(model, {&anything, 1}))
    return verifyVacuous(subject);
  model.analyse();
  std::vector<Obligation> obligations = model.wraps();
  if (!hasPoint(model, obligations))
    obligations.clear();
  else if (!final)
    return std::nullopt;
  const bool overflows =
      !options.assumed.finite && !options.assumed.nowrap && hasPoint(model, model.unbounded());
  std::ranges::move(model.mismatches(), std::back_inserter(obligations));
  Verification result = decide(model, obligations);
  if (result.verdict == Verdict::Proved)
    result.needs = {result.needs.nsw || overflows, options.assumed.finite, options.assumed.nowrap};
  return result;
}

/// A step may use only so many eighths of the budget, so that the next one has some.
template <class Step>
auto attempt(const Subject &subject, unsigned eighths, const Step &step) -> decltype(step()) {
  try {
    const Budget budget(subject.context, subject.context.limits().work / 8 * eighths);
    return step();
  } catch (const Abandoned &abandoned) {
    if (abandoned.error.kind == Error::Kind::Invalid)
      throw;
    return unknown(whyOf(abandoned.error), abandoned.error.message);
  }
}

/// Exact arithmetic costs more, so it is used only if the claim speaks of values that wrap.
Verification verifySymbolically(Subject &subject, ModelOptions options) {
  if (std::optional<Verification> result =
          attempt(subject, 7, [&] { return verifyIn(subject, options, false); }))
    return *result;
  ModelOptions exact = options;
  exact.exact = true;
  const Verification result = *attempt(subject, 5, [&] { return verifyIn(subject, exact, true); });
  if (!result.reachedLimit)
    return result;
  const Verification coarse = *attempt(subject, 1, [&] { return verifyIn(subject, options, true); });
  return coarse.verdict == Verdict::Unknown ? result : coarse;
}

/// The quick way for a claim in variables. It assumes nothing and lacks the path condition, which loses
/// proofs and gives no wrong one. Its points may be excused by what the caller assumes, so then it only
/// proves.
Verification verifyAlongVariables(Subject &subject) {
  ModelOptions options{.exact = domains::needsMachineArithmetic(
                           subject.program, {.region = subject.claim.region, .variables = true}),
                       .onlyProves = subject.assumed.finite || subject.assumed.nowrap,
                       .alongVariables = true};
  return attempt(subject, 4, [&] {
    if (std::optional<Verification> result = verifyIn(subject, options, options.exact))
      return *result;
    options.exact = true;
    return *verifyIn(subject, options, true);
  });
}

/// Most searches go by signed magnitudes. An unsigned reading is never less than that, so their smallest
/// witness is also the smallest as the claim reads it, unless it has an argument that the two read
/// differently.
bool readsAlike(const Subject &subject, const Witness &witness) {
  return std::ranges::none_of(witness.parameters, [&](const Binding &argument) {
    return argument.number < 0 && subject.isUnsigned(argument.value);
  });
}

/// An assumption is needed only if the claim is not proved without it.
Assumptions leastNeeds(Subject &subject, Assumptions needs, bool addresses) {
  for (bool Assumptions::*const assumption : {&Assumptions::nowrap, &Assumptions::finite}) {
    Assumptions fewer = needs;
    if (!std::exchange(fewer.*assumption, false))
      continue;
    if (const Verification result =
            verifySymbolically(subject, {.assumed = fewer, .addresses = addresses, .onlyProves = true});
        result.verdict == Verdict::Proved)
      needs = result.needs;
  }
  return needs;
}

/// The model takes a guard to return, which gives only an upper bound for what follows it.
bool restsOnGuard(const Subject &subject) {
  const auto mayFail = [&](const Value &value) {
    return value.op == Op::Call && subject.scope.contains(value.block) &&
           kindOfCall(subject.program, value) == CallSite::Kind::Guard &&
           subject.program.value(value.operands[0]).op != Op::Constant;
  };
  return !subject.claim.countsOnly && std::ranges::any_of(subject.program.graph().values, mayFail) &&
         std::ranges::any_of(subject.claim.blocks, [](const BlockDomain &claimed) {
           return claimed.exact && !orAbandon(claimed.domain.isEmpty());
         });
}

Verification verifySubject(Subject &subject) {
  const Claim &claim = subject.claim;
  if (claim.blocks.empty() && !claim.promised)
    return claim.doubt.empty() ? unknown(Why::Vacuous, "the claim gives no domain")
                               : unknown(Why::Unsupported, claim.doubt);
  if (const Parameter *changing = subject.changingParameter())
    return unknown(Why::NotFixed, "the parameter " + changing->name + " may change within the region");

  Verification result = claim.variables ? verifyAlongVariables(subject) : Verification();
  const bool isQuick = result.verdict != Verdict::Unknown;
  if (!isQuick)
    result = verifySymbolically(subject, {.assumed = subject.assumed});
  // The rules for addresses cost more, and few claims need them.
  const bool addresses =
      result.verdict == Verdict::Unknown && !result.reachedLimit && accessesMemory(subject.program);
  if (addresses)
    if (Verification closer =
            verifySymbolically(subject, {.exact = true, .assumed = subject.assumed, .addresses = true});
        closer.verdict != Verdict::Unknown)
      result = std::move(closer);
  if (result.verdict == Verdict::Proved)
    result.needs = leastNeeds(subject, result.needs, addresses);
  if (result.verdict == Verdict::Unknown && claim.lacksRunTimeCheck) {
    const Verification checked = verifySymbolically(
        subject, {.assumed = {.finite = true, .nowrap = true}, .excusesErrorBlocks = true});
    if (checked.verdict == Verdict::Refuted)
      result = checked;
    else if (checked.verdict == Verdict::Proved)
      result.reason = "jscop lacks Polly's run-time check, and the claim holds only where nothing wraps, "
                      "loops end and no error block runs";
  }
  if (result.witness && !isQuick)
    result.witness->smallest &= readsAlike(subject, *result.witness);
  if (result.verdict == Verdict::Unknown || (result.witness && !result.witness->smallest)) {
    std::optional<Verification> tried = attempt(subject, 2, [&] { return enumerate(subject); });
    if (tried && tried->witness)
      tried->witness->smallest &= readsAlike(subject, *tried->witness);
    if (tried &&
        (result.witness ? tried->witness && tried->witness->smallest : tried->verdict != Verdict::Unknown))
      result = *tried;
  }
  if (result.verdict == Verdict::Proved && restsOnGuard(subject))
    return unknown(Why::NotModelled, "the claim holds only if no llvm.experimental.guard fails");
  return result.verdict == Verdict::Proved && !claim.doubt.empty() ? unknown(Why::Unsupported, claim.doubt)
                                                                   : result;
}

} // namespace
} // namespace verification

Result<Verification> verify(const Claim &claim, const VerifyOptions &options) {
  try {
    const Budget budget(options.context);
    verification::Subject subject(claim, options);
    return verification::verifySubject(subject);
  } catch (const Abandoned &abandoned) {
    if (abandoned.error.kind == Error::Kind::Invalid)
      return abandoned.error;
    return verification::unknown(whyOf(abandoned.error), abandoned.error.message);
  }
}

} // namespace polydom
