/// The loops of stb that polydom and ScalarEvolution count, each loop taken alone. The counters are the
/// table.
#include "Measure.h"
#include "Workloads.h"
#include "domains/Parameters.h"
#include "polydom/llvm/Claims.h"
#include "polydom/sets/Abandoned.h"
#include "polydom/verify/Verify.h"

#include <algorithm>

namespace polydom::bench {
namespace {

using Kind = ScevCount::Kind;

/// Whether an upper bound says as much as the maxima do. It speaks of one entry, whatever guards come before.
/// So it may hold more, if it ends and the guards are shown to make up for that.
bool isAsTight(const Domains &domains, std::span<const ScevCount> maxima) {
  const Set beyond = orAbandon(Set::parse("{ [i] : i > 2^66 }"));
  const Set far = orAbandon(domains.blocks.front().domain.intersect(beyond));
  return *far.intersect(domains::typeRanges(domains.parameters, far.context()))->isEmpty() &&
         std::ranges::all_of(
             maxima, [](const ScevCount &count) { return verify(count.claim)->verdict == Verdict::Proved; });
}

void countLoops(const IrModule &module, std::size_t index, benchmark::UserCounters &table) {
  const Program program = orAbandon(module.program(index));
  std::vector<ScevLoop> theirs;
  module.withFunction(index, [&](llvm::Function &function) { theirs = orAbandon(scevClaims(function)); });
  for (LoopId loop = 0; loop < program.loops().size(); ++loop) {
    const BlockId header = program.loop(loop).header;
    if (program.block(header).partOf != none)
      continue;
    std::vector<ScevCount> counts;
    if (const auto found = std::ranges::find(theirs, header, &ScevLoop::header); found != theirs.end())
      std::ranges::copy_if(found->counts, std::back_inserter(counts),
                           [](const ScevCount &count) { return count.kind <= Kind::ConstantMaximum; });
    const Result<Domains> domains = buildDomains(program, {.region = Region::ofLoop(program, loop)});
    const bool ours = domains && domains->blocks.front().exact,
               scev = !counts.empty() && counts[0].kind == Kind::Exact;
    const bool bounded = !ours && !counts.empty();
    for (const auto &[column, holds] : {std::pair{"1:loops", true},
                                        {"2:polydom", ours},
                                        {"3:scev", scev},
                                        {"4:both", ours && scev},
                                        {"5:only_bounded", bounded},
                                        {"6:as_tightly", bounded && domains && isAsTight(*domains, counts)}})
      table[column].value += holds ? 1 : 0;
  }
}

void counted(benchmark::State &state) {
  measure(state, [&] {
    for (const char *library :
         {"stb_dxt", "stb_image", "stb_image_resize", "stb_image_write", "stb_truetype", "stb_vorbis"}) {
      const IrModule module = *IrModule::parse(workloadIr(library));
      for (std::size_t index = 0; index < module.size(); ++index)
        countLoops(module, index, state.counters);
    }
    return std::string();
  });
}
BENCHMARK(counted)->Iterations(1)->Unit(benchmark::kSecond);

} // namespace
} // namespace polydom::bench
