/// What 50 values of one region cost, beside the first alone. Both include the analysis.
#include "polydom/domains/RegionAnalysis.h"
#include "polydom/program/Builder.h"

#include <benchmark/benchmark.h>

#include <ctime>

namespace polydom::bench {
namespace {

constexpr int valueCount = 50;

struct Workload {
  Program program;
  std::vector<std::pair<BlockId, ValueId>> values;
};

/// A row of tiled triangular nests, and 50 different subscripts spread over their bodies.
///   for (t = 0; t < n; t += 32) for (i = t; i < min(t + 32, n); i++) for (j = i + 1; j < m; j++)
Workload nests(std::int64_t count) {
  ProgramBuilder b;
  const Expr n = b.parameter("n"), m = b.parameter("m");
  std::vector<std::pair<BlockId, ValueId>> values;
  Block at = b.block("entry");
  for (int nest = 0; nest < count; ++nest) {
    const std::string suffix = std::to_string(nest);
    const CountedLoop t = b.countedLoop(at, "t" + suffix, {.bound = n - nest, .step = 32});
    const CountedLoop i =
        b.countedLoop(t.body, "i" + suffix, {.start = t.index, .bound = b.min(t.index + 32, n)});
    const CountedLoop j = b.countedLoop(i.body, "j" + suffix, {.start = i.index + 1, .bound = m});
    for (int k = nest; k < valueCount; k += static_cast<int>(count))
      values.emplace_back(j.body, b.place(j.body, (k % 2 == 0 ? i.index : j.index) + (k - 25)).id());
    at = t.after;
  }
  return {b.finish(), values};
}

/// Of processor time.
double microseconds() { return static_cast<double>(std::clock()) * 1e6 / CLOCKS_PER_SEC; }

/// The counter "50/first" is the ratio of the two times. The first is each of the 50 values in turn.
void fiftyValues(benchmark::State &state, bool asFunctions) {
  Workload work = nests(state.range());
  double first = 0, all = 0;
  while (state.KeepRunning()) {
    std::ranges::rotate(work.values, work.values.begin() + 1);
    const double start = microseconds();
    RegionAnalysis region(work.program);
    for (const auto &value : work.values) {
      if (const Result<ValueGraph> found = region.valueAt(value.first, value.second);
          !found || (asFunctions && !found->function()))
        return state.SkipWithError("a value has no answer");
      if (&value == work.values.data())
        first += microseconds() - start;
    }
    all += microseconds() - start;
  }
  state.counters["first_us"] = benchmark::Counter(first, benchmark::Counter::kAvgIterations);
  state.counters["50/first"] = all / first;
}

BENCHMARK_CAPTURE(fiftyValues, graphs, false)
    ->Arg(1)

    ->Arg(5)
    ->Arg(10)
    ->Arg(15)
    ->Arg(25)
    ->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(fiftyValues, islFunctions, true)->Arg(10)->Unit(benchmark::kMicrosecond);

} // namespace
} // namespace polydom::bench
