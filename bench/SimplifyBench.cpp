/// polydom::simplify beside isl's gist and coalesce, on the same sets. The counters give the size of the
/// results.
#include "polydom/simplify/Simplify.h"

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <isl/set.h>

#include <algorithm>
#include <array>
#include <random>

namespace polydom::bench {
namespace {

using Simplifier = Set (*)(const Set &, const Set &);

Set byPolydom(const Set &set, const Set &context) { return simplify(set, context); }

Set byIsl(const Set &set, const Set &context) {
  return Set::adopt(isl_set_coalesce(isl_set_gist_params(set.toIsl(), context.toIsl())), set.context());
}

/// isl remembers what it learns about a set inside it, so each iteration gets fresh ones.
void run(benchmark::State &state, Simplifier simplifier, const std::vector<std::string> &conditions) {
  std::vector<Set> sets, results;
  for ([[maybe_unused]] const auto iteration : state) {
    state.PauseTiming();
    sets.clear();
    results.clear();
    for (const std::string &text : conditions)
      sets.push_back(*Set::parse("[n, m] -> { [i, j] : " + text + " }"));
    const Set context = *Set::parse("[n, m] -> { : -2^31 <= n < 2^31 and -2^31 <= m < 2^31 }");
    state.ResumeTiming();
    for (const Set &set : sets)
      results.push_back(simplifier(set, context));
  }
  for (const Set &result : results) {
    state.counters["disjuncts"].value += static_cast<double>(result.disjuncts());
    state.counters["constraints"].value += static_cast<double>(result.constraints());
  }
}

const std::vector<std::string> smallSets{
    "0 <= i < n and 0 <= j < m and n > 0 and m > 0",
    "n <= 0 or n > 0",
    "(i = 0 and n >= 1 and 0 <= j < m) or (1 <= i < n and 0 <= j < m)",
    "0 <= i < n and i < j < n and (n >= 2^31 or j >= 2^60 or 1024i + j >= 2^60)",
    "0 <= 32i < n and 0 <= j < 32 and 32i + j < n and n < 2^32",
    "0 <= i < n and (i mod 2 = 0 or (i + 1) mod 2 = 0) and 0 <= j <= floor(i / 2)",
    "(0 <= i <= n and 0 <= j < m) or (i = 0 and n < 0 and 0 <= j < m)",
    "i + n >= 2^31 or i + n < -2^31 or i >= 2^31 or i < -2^31 or n >= 2^31 or i + n > 2^31"};

const std::vector<std::string> quantifiedSets{
    "exists a : 0 <= a < n and 4i <= a < 4i + 4 and 3j <= a + m",
    "exists a, b : i = 6a + 10b and a + b >= n",
    "exists a, b : 2a <= i + n and 3a >= j and b >= a + m",
    "(exists a : i = 3a and 0 <= a < n) or (exists a : 2a >= j and a < m and j <= i + a)",
    "exists a, b, c, d : i = 57a + 83b + 101c + 46d and a, b, c, d >= 0",
    "exists a, b : 0 <= a < n and a <= b < m and 32i <= a < 32i + 32 and 16j <= a + b < 16j + 16"};

struct Shape {
  const char *name;
  std::string (*disjunct)(int k);
};

const std::array<Shape, 5> shapes{{
    {"adjacent", [](int k) { return fmt::format("{} <= i - n < {} and 0 <= j < m", 3 * k, (3 * k) + 3); }},
    {"holes", [](int k) { return fmt::format("{} < i - m < {} and 0 <= i < n", 3 * k, (3 * k) + 3); }},
    {"grid",
     [](int k) {
       return fmt::format("i = {} and {} <= j <= {} and j < n", k / 32, 4 * (k % 32),
                          (4 * (k % 32)) + 2 + (k / 32 % 2));
     }},
    {"stairs",
     [](int k) { return fmt::format("0 <= i <= {} and 0 <= j <= n - {} and n <= m", 2 * k, 3 * k); }},
    {"slanted",
     [](int k) {
       return fmt::format("{}i + {}j <= n + {} and i >= {} and j >= {}", 1 + (k % 7), 1 + (k % 11), 5 * k,
                          k % 29, k % 31);
     }},
}};

std::string unionOf(const Shape &shape, int count) {
  std::vector<int> order;
  for (int k = 0; k < count; ++k)
    order.push_back(k);
  std::ranges::shuffle(order, std::mt19937(1));
  std::string text;
  for (const int k : order)
    text += (text.empty() ? "(" : " or (") + shape.disjunct(k) + ")";
  return text;
}

const bool registered = [] {
  const std::array<std::pair<const char *, Simplifier>, 2> simplifiers{
      {{"polydom", byPolydom}, {"isl", byIsl}}};
  for (const auto &[name, sets] : {std::pair("small", &smallSets), {"existentials", &quantifiedSets}})
    for (const auto &[who, simplifier] : simplifiers)
      benchmark::RegisterBenchmark(fmt::format("simplify/{}/{}", name, who).c_str(), run, simplifier, *sets)
          ->Iterations(200)
          ->Unit(benchmark::kMicrosecond);
  for (const Shape &shape : shapes)
    for (const int count : {10, 100, 1000})
      for (const auto &[who, simplifier] : simplifiers)
        benchmark::RegisterBenchmark(fmt::format("simplify/{}/{}/{}", shape.name, count, who).c_str(), run,
                                     simplifier, std::vector{unionOf(shape, count)})
            ->Iterations(1000 / count)
            ->Unit(benchmark::kMicrosecond);
  return true;
}();

} // namespace
} // namespace polydom::bench
