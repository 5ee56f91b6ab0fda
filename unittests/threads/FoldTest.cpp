/// Folds domains by union on several threads, each with a context of its own.
#include "polydom/domains/Domains.h"
#include "polydom/program/ArrayGenerator.h"
#include "polydom/simplify/Simplify.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

namespace polydom {
namespace {

constexpr const char *neutral = "[n] -> { [i] : false }";

/// One program, which all threads read, with `count` loops. The body of loop k runs for i mod 12 <= k.
struct Job {
  explicit Job(int count) {
    ProgramBuilder b;
    const Expr n = b.parameter("n");
    Block at = b.block("entry");
    for (int k = 0; k < count; ++k) {
      const GeneratorNest nest =
          generatorLoops(b, at, "loop" + std::to_string(k) + "_", {{.upper = n, .step = 12, .width = k + 1}});
      bodies.push_back(nest.body);
      at = nest.after;
    }
    program = b.finish();
  }
  std::optional<Program> program;
  std::vector<BlockId> bodies;
};

Set foldShare(const Job &job, std::size_t first, std::size_t stride, const Context &context) {
  const Result<Domains> domains = buildDomains(*job.program, {.context = context});
  Set sum = *Set::parse(neutral, context);
  for (std::size_t k = first; k < job.bodies.size(); k += stride)
    sum = simplify(*sum.unite(domains->find(job.bodies[k])->domain));
  return sum;
}

/// Expects the threads' contexts to hold no isl object afterwards.
Set fold(const Job &job, std::size_t threadCount, const Context &home) {
  const std::vector<Context> contexts(threadCount);
  std::vector<Set> shares(threadCount);
  {
    std::vector<std::jthread> threads;
    for (std::size_t t = 0; t < threadCount; ++t)
      threads.emplace_back([&, t] { shares[t] = foldShare(job, t, threadCount, contexts[t]); });
  }
  Set sum = *Set::parse(neutral, home);
  for (std::size_t t = 0; t < threadCount; ++t) {
    EXPECT_GT(contexts[t].liveObjects(), 0U);
    sum = simplify(*sum.unite(*shares[t].in(home)));
    shares[t] = Set();
    EXPECT_EQ(contexts[t].liveObjects(), 0U);
  }
  return sum;
}

TEST(Fold, GivesOneResultOnOneThreadAndOnFour) {
  const std::vector<std::pair<int, const char *>> cases{
      {8, "[n] -> { [i] : 0 <= i < n and i mod 12 < 8 }"},
      {2, "[n] -> { [i] : 0 <= i < n and i mod 12 < 2 }"}, // Two threads return the neutral element.
      {0, neutral}};
  const Context home;
  for (const auto &[count, expected] : cases) {
    const Job job(count);
    for (const std::size_t threadCount : {1, 4})
      EXPECT_EQ(fold(job, threadCount, home), *Set::parse(expected, home)) << threadCount << " threads";
    EXPECT_EQ(home.liveObjects(), 0U);
  }
}

TEST(Fold, WorkersMayShareTheirOptions) {
  const Job job(2);
  const DomainOptions options;
  std::vector<Set> results(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (Set &result : results)
      threads.emplace_back(
          [&] { result = buildDomains(*job.program, options)->find(job.bodies[1])->domain; });
  }
  for (const Set &result : results) {
    EXPECT_NE(result.context(), Context::ofThisThread());
    EXPECT_EQ(std::ranges::count(results, result.context(), &Set::context), 1);
    EXPECT_EQ(result.points({{"n", 13}})->size(), 3U);
  }
}

} // namespace
} // namespace polydom
