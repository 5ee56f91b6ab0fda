/// `polydom verify`: proves or refutes claims from a file, Polly's SCoPs, or ScalarEvolution's counts.
#include "ClaimSource.h"
#include "Json.h"
#include "Output.h"
#include "Wording.h"
#include "polydom/formats/ReplayIr.h"
#include "polydom/llvm/Claims.h"
#include "polydom/sets/Abandoned.h"
#include "polydom/sets/SharedBudget.h"
#include "polydom/simplify/Simplify.h"

#include <fmt/core.h>

#include <mutex>

namespace polydom::tool {
namespace {

Json verificationJson(const Function &function, const Claim &claim, const Verification &result) {
  const Program &program = claim.program;
  Json witness;
  if (result.witness) {
    witness = witnessJson(program, *result.witness);
    Json values = Json::object();
    for (const Binding &binding : result.values)
      values[binding.name] = integer(binding.number);
    witness["values"] = std::move(values);
    if (claim.variables)
      witness["dimensions"] = "variables";
    witness["earlierEntries"] = result.earlierEntries;
    const auto claimed = std::ranges::find(claim.blocks, result.witness->block, &BlockDomain::block);
    if (result.witness->kind == Witness::Kind::OutsideContext)
      witness["claimed"] = claim.promised->str();
    else if (claimed != claim.blocks.end())
      witness["claimed"] = simplify(claim.variables ? claimed->domain : claimed->domain.withoutNames()).str();
    if (result.actual)
      witness["actual"] = simplify(*result.actual).str();
  }
  return {{"file", function.input.path},
          {"function", function.program.name()},
          {"entry", blockJson(program, claim.region.entry)},
          {"exit", blockJson(program, claim.region.exit)},
          {"verdict", nameOf(result.verdict)},
          {"needs", namesOf(result.needs)},
          {"reason", result.verdict == Verdict::Unknown ? Json(result.reason) : Json()},
          {"why", result.verdict == Verdict::Unknown ? Json(nameOf(result.why)) : Json()},
          {"witness", std::move(witness)}};
}

/// Refuted comes before unknown, and that before proved.
int gravityOf(Verdict verdict) { return verdict == Verdict::Refuted ? 2 : int{verdict == Verdict::Unknown}; }

class VerifyVerb : public Verb {
public:
  void declare(Options &options) override {
    batch.declare(options);
    source.declare(options);
    options.flag("--scev", scev, "Take ScalarEvolution's counts, trip multiples and no-wrap flags");
    declareAssumptions(options, assumed,
                       "Executions to excuse besides the undefined ones: finite, nowrap or both");
    options.text("--emit-replay", "FILE", replayFile.path,
                 "Write the first refutation as IR that `lli` runs");
    options.examples("  polydom verify --polly kernel.c --emit-replay replay.ll\n"
                     "  polydom verify kernel.ll --claims domains.json\n"
                     "  polydom verify --scev -p build -- -O2");
  }

  Status run() override {
    if (source.given() + int{scev} != 1)
      return complain("verify needs one of --claims, --polly and --scev");
    batch.noun = "counted loop";
    batch.output = &replayFile;
    const Status status =
        scev ? batch.run(batch.eachFunction(
                   [this](const Function &function, Report &report) { verifyCounts(function, report); }))
             : source.run(batch, [this](const Function &function, const Claim &claim, Report &report) {
                 verifyClaim(function, claim, report);
               });
    if (!replay)
      return status;
    if (!*replay)
      return complain(fmt::format("{}: {}", replayFile.path, replay->error().message));
    const std::optional<Error> failure = replayFile.write(**replay);
    return failure ? complain(failure->message) : status;
  }

private:
  Verification judge(const Function &function, const Claim &claim) {
    Verification result = orAbandon(verify(claim, {.assumed = *assumed}));
    if (!result.witness || replayFile.path.empty())
      return result;
    // The same one whatever the threads do.
    const Place place{
        std::ranges::find(batch.files, function.input.path) - batch.files.begin(), function.input.path,
        function.input.compiled ? 0 : function.input.module.find(function.program.name()).value_or(0),
        function.program.name(), claim.program.position(claim.region.entry)};
    const std::scoped_lock lock(mutex);
    if (!replay || place < replayPlace)
      std::tie(replay, replayPlace) = std::pair(replayIr(claim, result), place);
    return result;
  }

  void verifyClaim(const Function &function, const Claim &claim, Report &report) {
    const Verification result = judge(function, claim);
    report.text = batch.json ? line(verificationJson(function, claim, result))
                             : titleOf(function) + ": " + describe(claim, result);
    report.outcomes.push_back(Outcome::of(result.verdict, result.reason));
  }

  void verifyCounts(const Function &function, Report &report) {
    std::vector<ScevLoop> loops;
    const IrModule &module = function.input.module;
    if (!function.program.loops().empty())
      module.withFunction(*module.find(function.program.name()),
                          [&](llvm::Function &code) { loops = orAbandon(scevClaims(code)); });
    for (const ScevLoop &loop : loops) {
      // One hard loop must leave the others some of the function's budget.
      const SharedBudget share(Context::ofThisThread(),
                               batch.limits.work / std::min<std::size_t>(loops.size(), 8));
      verifyLoop(function, loop, report);
    }
  }

  /// A loop has the gravest verdict of its counts.
  void verifyLoop(const Function &function, const ScevLoop &loop, Report &report) {
    Verification gravest{.verdict = Verdict::Proved};
    const ScevCount *culprit = &loop.counts.front();
    Json counts = Json::array();
    std::vector<std::string> phrases;
    for (const ScevCount &count : loop.counts) {
      Verification result = judge(function, count.claim);
      counts.push_back(
          {{"kind", nameOf(count.kind)}, {"count", count.expression}, {"verdict", nameOf(result.verdict)}});
      phrases.push_back(fmt::format(
          "  {}: {}{}\n", describe(count.kind), count.expression,
          result.verdict == Verdict::Proved ? "" : fmt::format(" is {}", nameOf(result.verdict))));
      Assumptions &needs = gravest.needs;
      needs = {needs.nsw || result.needs.nsw, needs.finite || result.needs.finite,
               needs.nowrap || result.needs.nowrap};
      if (gravityOf(result.verdict) > gravityOf(gravest.verdict))
        std::tie(gravest, culprit) = std::pair(std::move(result), &count);
    }
    if (batch.json) {
      Json object = verificationJson(function, culprit->claim, gravest);
      object["header"] = blockJson(culprit->claim.program, loop.header);
      object["counts"] = std::move(counts);
      report.text += line(object);
    } else {
      report.text += fmt::format("{}, loop {}: {}", titleOf(function),
                                 blockText(function.program, loop.header), describe(culprit->claim, gravest));
      for (const std::string &phrase : phrases)
        report.text += phrase;
    }
    report.outcomes.push_back(Outcome::of(gravest.verdict, gravest.reason));
  }

  Batch batch;
  ClaimSource source;
  bool scev = false;
  std::optional<Assumptions> assumed = Assumptions{};
  OutputFile replayFile;

  using Place = std::tuple<std::ptrdiff_t, std::string, std::size_t, std::string, std::uint32_t>;
  std::mutex mutex;
  std::optional<Result<std::string>> replay;
  Place replayPlace;
};

} // namespace

std::unique_ptr<Verb> verifyVerb() { return std::make_unique<VerifyVerb>(); }

} // namespace polydom::tool
