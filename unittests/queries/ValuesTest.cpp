#include "polydom/domains/Values.h"
#include "domains/Executions.h"
#include "polydom/program/Builder.h"

#include <algorithm>

namespace polydom::tests {
namespace {

TEST(Values, AreFunctionsOfCountersAndParameters) {
  ProgramBuilder b("values", 8);
  const Expr n = b.parameter("n");
  const CountedLoop i = b.countedLoop(b.block("entry"), "i", {.start = 5, .bound = n, .step = 3});
  const Expr twice = b.place(i.body, b.mul(i.index, 2, Wrap::Wraps)),
             square = b.place(i.body, i.index * i.index);
  const Program program = b.finish();

  const ValueFunction inside = *valueAt(program, i.body, twice.id());
  EXPECT_EQ(inside.function.graph(), *Set::parse("[n] -> { [k, 10 + 6k] : k >= 0 and 5 + 3k < n }"));
  EXPECT_EQ(inside.excluded.back().reason, Reason::Wraps);
  EXPECT_TRUE(*inside.excluded.back().set.contains({{"n", 66}}));
  EXPECT_FALSE(*inside.excluded.back().set.contains({{"n", 65}}));
  EXPECT_EQ(*valueAt(program, i.body, twice.id(), {.exact = true})->function.at({{"n", 100}}, {20}),
            Integer(-126));

  const ValueFunction after = *valueAt(program, i.after, i.index.id());
  EXPECT_EQ(*after.function.at({{"n", 0}}), Integer(5));
  EXPECT_EQ(*after.function.at({{"n", 12}}), Integer(14));
  EXPECT_EQ(valueAt(program, i.body, square.id()).error().kind, Error::Kind::Unsupported);
  EXPECT_EQ(valueAt(program, i.after, twice.id()).error().kind, Error::Kind::Invalid);
}

TEST(TripCounts, CountTheRunsOfEachHeader) {
  std::size_t compared = 0;
  expectNoFault(12, {.bits = 4, .maxLoops = 2}, [&](const Program &program) -> std::string {
    const Result<TripCounts> counts = tripCounts(program, {.exact = true});
    if (!counts)
      return counts.error().message;
    for (Observed &seen : observeAll(program, counts->parameters)) {
      if (seen.execution.outcome != Outcome::Returns)
        continue;
      for (const TripCount &loop : counts->loops) {
        const std::set<Point> &ran = seen.instances[loop.header];
        if (ran.empty() || !loop.exact || ++compared % 3 != 0)
          continue;
        const Point &last = *ran.rbegin();
        if (*loop.count.at(seen.values, {last.begin(), last.end() - 1}) != Integer(last.back() + 1))
          return describe(seen.values) + "differs from " + loop.count.str();
      }
    }
    return "";
  });
  EXPECT_GT(compared, 100U);
}

} // namespace
} // namespace polydom::tests
