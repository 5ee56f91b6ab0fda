/// The check that parts tile a domain, for lists of parts and for one part with an index.
#include "polydom/program/ArrayGenerator.h"
#include "polydom/verify/Partition.h"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

namespace polydom::bench {
namespace {

Set matrix() { return *generatorSet({"n", "m"}, {{.upper = "n"}, {.upper = "m"}}); }

template <class Check> void expect(benchmark::State &state, Verdict verdict, const Check &check) {
  for ([[maybe_unused]] const auto iteration : state)
    if (const Result<Tiling> tiling = check(); !tiling || tiling->verdict != verdict)
      return state.SkipWithError("unexpected verdict");
}

/// The rows of a matrix, shared among threads by `rowsOf`.
void listOfParts(benchmark::State &state, GeneratorSetAxis (*rowsOf)(long thread, long threads)) {
  const Set domain = matrix();
  std::vector<Set> parts;
  for (long thread = 0; thread < state.range(0); ++thread)
    parts.push_back(*generatorSet({"n", "m"}, {rowsOf(thread, state.range(0)), {.upper = "m"}}));
  const Set known = *Set::parse("[n] -> { : n >= 0 }");
  expect(state, Verdict::Proved, [&] { return checkPartition(domain, parts, known); });
}

GeneratorSetAxis blocked(long thread, long threads) {
  return {fmt::format("floor({}n / {})", thread, threads),
          fmt::format("floor({}n / {})", thread + 1, threads)};
}

GeneratorSetAxis cyclic(long thread, long threads) {
  return {std::to_string(8 * thread), "n", 8 * threads, 8};
}

void familyOfParts(benchmark::State &state, int rows, Verdict verdict) {
  const Set domain = matrix();
  const Set part = *Set::parse(
      fmt::format("[n, m, t] -> {{ [i, j] : t >= 0 and 0 <= i - 64t < {} and i < n and 0 <= j < m }}", rows));
  expect(state, verdict, [&] { return checkPartition(domain, part, "t"); });
}

BENCHMARK_CAPTURE(listOfParts, blocked, blocked)
    ->RangeMultiplier(4)
    ->Range(4, 64)
    ->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(listOfParts, cyclic, cyclic)
    ->RangeMultiplier(4)
    ->Range(4, 64)
    ->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(familyOfParts, proved, 64, Verdict::Proved)->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(familyOfParts, refuted, 63, Verdict::Refuted)->Unit(benchmark::kMicrosecond);

} // namespace
} // namespace polydom::bench
