/// Verification of a function's own domains: when they are right, when one point is wrong, and from JSON.
#include "Measure.h"
#include "Workloads.h"
#include "polydom/formats/Claims.h"
#include "polydom/formats/DomainsJson.h"
#include "polydom/llvm/Claims.h"
#include "polydom/program/Builder.h"
#include "polydom/verify/Verify.h"

namespace polydom::bench {
namespace {

/// What went wrong, or nothing.
std::string expect(const Result<Claim> &claim, Verdict unwanted) {
  const Result<Verification> result = claim ? verify(*claim) : claim.error();
  return !result ? result.error().message : result->verdict == unwanted ? describe(*claim, *result) : "";
}

void ownDomains(benchmark::State &state, const std::string &ir) {
  const IrModule module = *IrModule::parse(ir);
  std::vector<std::pair<Program, std::string>> saved;
  for (std::size_t index = 0; index < module.size(); ++index)
    if (const Result<Program> program = module.program(index))
      if (const Result<Domains> domains = buildDomains(*program))
        saved.emplace_back(*program, domainsJson(*program, {}, *domains));
  measure(state, [&] {
    std::string problems;
    for (const auto &[program, json] : saved)
      problems += expect(bindClaim(readClaims(json, "json")->front(), program), Verdict::Refuted);
    return problems;
  });
}

void scevCounts(benchmark::State &state, const std::string &ir) {
  const IrModule module = *IrModule::parse(ir);
  measure(state, [&] {
    std::string problems;
    for (std::size_t index = 0; index < module.size(); ++index)
      module.withFunction(index, [&](llvm::Function &function) {
        const Result<std::vector<ScevLoop>> loops = scevClaims(function);
        if (!loops)
          return;
        for (const ScevLoop &loop : *loops)
          for (const ScevCount &count : loop.counts)
            problems += expect(count.claim, Verdict::Refuted);
      });
    return problems;
  });
}

/// A 64-bit loop, with the right domain or with one instance too many at n = 2^40.
void needle(benchmark::State &state, const char *domain, Verdict unwanted) {
  ProgramBuilder b("needle", 64);
  const BlockId body = b.countedLoop(b.block("entry"), "i", {.bound = b.parameter("n")}).body;
  const Claim claim{.program = b.finish(), .blocks = {{body, *Set::parse(domain)}}};
  measure(state, [&] { return expect(claim, unwanted); });
}
BENCHMARK_CAPTURE(needle, right, "[n] -> { [i] : 0 <= i < n }", Verdict::Refuted)
    ->Name("verify/needle/right");
BENCHMARK_CAPTURE(needle, wrong, "[n] -> { [i] : 0 <= i < n or i = n = 2^40 }", Verdict::Proved)
    ->Name("verify/needle/wrong");

const bool registered = [] {
  registerWorkloads("verify/claims", ownDomains);
  registerWorkloads("verify/scev", scevCounts);
  return true;
}();

} // namespace
} // namespace polydom::bench
