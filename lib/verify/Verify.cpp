#include "polydom/verify/Verify.h"

#include "verify/Judge.h"
#include "verify/Trials.h"

namespace polydom {
namespace verification {
namespace {

constexpr unsigned maxCandidates = 16;

Verification unknown(std::string reason) { return {.reason = std::move(reason)}; }

bool hasPoint(Model &model, std::span<const Suspect> suspects) {
  return Search(model, suspects, false).next().has_value();
}

/// Whether the witness has the arguments of the point.
bool agrees(Model &model, const Witness &witness, const Valuation &point) {
  return std::ranges::all_of(witness.parameters, [&](const Binding &argument) {
    return model.subject.program.value(argument.value).flags.pointer ||
           point.of(model.space.symbols.of(argument.value)).toInteger() == argument.number;
  });
}

/// Proved if the suspects have no point, and refuted by the first point that an execution bears out.
Verification decide(Model &model, std::span<const Suspect> suspects) {
  Search search(model, suspects, true);
  std::optional<Judge> judge;
  std::optional<Valuation> least; // Of a candidate that failed.
  Verification result;
  bool wholeUsed = false, ordered = true;
  for (unsigned count = 0; count < maxCandidates; ++count) {
    const std::optional<Candidate> candidate = search.next();
    if (!candidate)
      return least ? result : Verification{.verdict = Verdict::Proved, .needs = search.needs()};
    if (model.options.onlyProves)
      break;
    if (!judge)
      judge.emplace(model);
    Verification outcome = judge->examine(*candidate);
    ordered = least ? ordered : search.inOrder();
    if (outcome.witness) {
      outcome.witness->smallest = ordered && (!least || agrees(model, *outcome.witness, *least));
      outcome.actual = model.domainAt(outcome.witness->block, candidate->point);
      return outcome;
    }
    // Undefined behaviour after the region, or in another entry, excuses the execution too.
    if (judge->sawTrouble() && model.subject.claim.region != Region{} && !std::exchange(wholeUsed, true))
      if (const Domains *whole = judge->wholeProgram(true)) {
        model.excuseUndefined(*whole);
        search.retry(*candidate);
        continue;
      }
    if (!least)
      std::tie(least, result) = std::pair(candidate->point, std::move(outcome));
    search.setAside(*candidate);
  }
  return result;
}

/// A claim that excludes every value says nothing, unless it has no context and no execution is fit for a
/// domain.
Verification verifyVacuous(Subject &subject) {
  Model model(subject, {.ignoresExclusions = true});
  const Suspect anything = model.anything();
  if (!subject.claim.context) {
    model.analyse();
    model.excuseAllEvents();
    if (!hasPoint(model, {&anything, 1}))
      return {.verdict = Verdict::Proved};
  }
  return unknown("the claim speaks of no parameter value");
}

/// Nothing if the model is over the integers, and the claim speaks of values that wrap; unless that is
/// `final`.
std::optional<Verification> verifyIn(Subject &subject, const ModelOptions &options, bool final) {
  Model model(subject, options);
  if (const Suspect anything = model.anything(); !hasPoint(model, {&anything, 1}))
    return verifyVacuous(subject);
  model.analyse();
  std::vector<Suspect> suspects = model.wraps();
  Search wrapping(model, suspects, false);
  if (!wrapping.next())
    suspects.clear();
  else if (!final)
    return std::nullopt;
  const bool overflows =
      !options.assumed.finite && !options.assumed.nowrap && hasPoint(model, model.unbounded());
  std::ranges::move(model.mismatches(), std::back_inserter(suspects));
  Verification result = decide(model, suspects);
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
    return Verification{.reason = abandoned.error.message,
                        .reachedLimit = abandoned.error.kind == Error::Kind::Limit};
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

/// An assumption is needed only if the claim is not proved without it.
Assumptions leastNeeds(Subject &subject, Assumptions needs) {
  for (bool Assumptions::*const assumption : {&Assumptions::nowrap, &Assumptions::finite}) {
    Assumptions fewer = needs;
    if (!std::exchange(fewer.*assumption, false))
      continue;
    if (const Verification result = verifySymbolically(subject, {.assumed = fewer, .onlyProves = true});
        result.verdict == Verdict::Proved)
      needs = result.needs;
  }
  return needs;
}

Verification verifySubject(Subject &subject) {
  const Claim &claim = subject.claim;
  if (claim.blocks.empty() && !claim.promised)
    return unknown(claim.doubt.empty() ? "the claim gives no domain" : claim.doubt);
  if (const Parameter *changing = subject.changingParameter())
    return unknown("the parameter " + changing->name + " may change within the region");

  Verification result = verifySymbolically(subject, {.assumed = subject.assumed});
  if (result.verdict == Verdict::Proved)
    result.needs = leastNeeds(subject, result.needs);
  if (result.verdict == Verdict::Unknown && claim.lacksRunTimeCheck) {
    const Verification checked = verifySymbolically(
        subject, {.assumed = {.finite = true, .nowrap = true}, .excusesErrorBlocks = true});
    if (checked.verdict == Verdict::Refuted)
      result = checked;
    else if (checked.verdict == Verdict::Proved && !result.reason.starts_with("jscop"))
      result.reason = "jscop lacks Polly's run-time check, and the claim holds only where nothing wraps, "
                      "loops end and no error block runs";
  }
  if (result.verdict == Verdict::Unknown || (result.witness && !result.witness->smallest)) {
    const std::optional<Verification> tried = attempt(subject, 2, [&] { return runTrials(subject); });
    if (tried &&
        (result.witness ? tried->witness && tried->witness->smallest : tried->verdict != Verdict::Unknown))
      result = *tried;
  }
  return result.verdict == Verdict::Proved && !claim.doubt.empty() ? unknown(claim.doubt) : result;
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
    return Verification{.reason = abandoned.error.message,
                        .reachedLimit = abandoned.error.kind == Error::Kind::Limit};
  }
}

} // namespace polydom
