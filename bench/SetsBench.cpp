/// Reading and printing sets beside isl, projection, run-time checks and pictures.
#include "Measure.h"
#include "polydom/domains/RuntimeCheck.h"
#include "polydom/formats/Draw.h"
#include "presburger/Convert.h"
#include "presburger/project/Eliminate.h"
#include "presburger/solve/Decide.h"

#include <fmt/core.h>
#include <isl/set.h>

#include <cstdlib>

namespace polydom::bench {
namespace {

std::string unionText(std::int64_t disjuncts) {
  std::string text = "[n, m] -> { [i, j] : false";
  for (std::int64_t k = 0; k < disjuncts; ++k)
    text += fmt::format(" or (0 <= i < n and {0}i <= j < m + {0} and j mod 4 = {1})", k + 1, k % 4);
  return text + " }";
}

template <class T> std::string failureOf(const Result<T> &result) {
  return result ? "" : result.error().message;
}

void parse(benchmark::State &state) {
  const std::string text = unionText(state.range());
  measure(state, [&] { return failureOf(Set::parse(text)); });
}

void parseWithIsl(benchmark::State &state) {
  const std::string text = unionText(state.range());
  for (auto _ : state)
    isl_set_free(isl_set_read_from_str(Context::ofThisThread().raw(), text.c_str()));
}

void print(benchmark::State &state) {
  const Set set = *Set::parse(unionText(state.range()));
  for (auto _ : state)
    benchmark::DoNotOptimize(set.str());
}

void printWithIsl(benchmark::State &state) {
  isl_set *set = Set::parse(unionText(state.range()))->toIsl();
  for (auto _ : state)
    std::free(isl_set_to_str(set));
  isl_set_free(set);
}

/// A counter with step 3 that wraps at this many bits, under a bound and a mask.
Set wrappingLoop(std::int64_t bits) {
  return *Set::parse(fmt::format(
      "[a, n] -> {{ [k] : k >= 0 and (a + 3k + 2^{0}) mod 2^{1} - 2^{0} > n and (a + 3k) mod 8 < 3 }}",
      bits - 1, bits));
}

template <class Question> void askRows(benchmark::State &state, const Question &ask) {
  const Set set = wrappingLoop(state.range());
  for (auto _ : state) {
    Budget budget(set.context());
    Table table(budget);
    const Int half = Int::powerOfTwo(state.range() - 1);
    const std::array vars{table.addVariable({-half, half - 1}), table.addVariable({-half, half - 1}),
                          table.addVariable()};
    ask(table,
        presburger::readSet(table, set, std::array{table.variable(0), table.variable(1)},
                            std::array{table.variable(2)}),
        std::span(vars).first(2), std::span(vars).last(1));
  }
}

void project(benchmark::State &state) {
  askRows(state, [](Table &table, const Union &set, auto, auto counters) {
    benchmark::DoNotOptimize(presburger::eliminate(table, set, counters));
  });
}

void smallestPoint(benchmark::State &state) {
  askRows(state, [](Table &table, const Union &set, auto parameters, auto counters) {
    benchmark::DoNotOptimize(presburger::smallestPoint(table, set, parameters, counters));
  });
}

/// Exclusions for the overflow of this many different sums.
void runtimeCheck(benchmark::State &state) {
  Domains domains{.parameters = {{"n", 0, 32}, {"m", 1, 32}}};
  for (std::int64_t k = 1; k <= state.range(); ++k)
    domains.excluded.push_back(
        {.set = *Set::parse(fmt::format("[n, m] -> {{ : m > 0 and {}n + {}m >= 2^31 }}", k, 100'000 / k))});
  measure(state, [&] { return failureOf(buildRuntimeCheck(domains)); });
}

void picture(benchmark::State &state) {
  const Set set = *Set::parse(unionText(state.range()));
  measure(state, [&] { return failureOf(drawSet(set, {.at = {{"n", 16}, {"m", 30}}})); });
}

void byDisjuncts(benchmark::internal::Benchmark *each) {
  each->RangeMultiplier(10)->Range(1, 1000)->Unit(benchmark::kMicrosecond);
}
void byWidth(benchmark::internal::Benchmark *each) {
  each->RangeMultiplier(4)->Range(8, 128)->Unit(benchmark::kMicrosecond);
}

BENCHMARK(parse)->Apply(byDisjuncts);
BENCHMARK(parseWithIsl)->Apply(byDisjuncts);
BENCHMARK(print)->Apply(byDisjuncts);
BENCHMARK(printWithIsl)->Apply(byDisjuncts);
BENCHMARK(project)->Apply(byWidth);
BENCHMARK(smallestPoint)->Apply(byWidth);
BENCHMARK(runtimeCheck)->Apply(byDisjuncts);
BENCHMARK(picture)->Apply(byDisjuncts);

} // namespace
} // namespace polydom::bench
