/// Values, trip counts and known predicates, on a triangular nest of growing depth.
#include "Measure.h"
#include "polydom/domains/Values.h"
#include "polydom/program/Builder.h"
#include "polydom/verify/Predicates.h"

namespace polydom::bench {
namespace {

struct Nest {
  Program program;
  BlockId body;
  ValueId index, bound;
};

Nest triangle(std::int64_t depth) {
  ProgramBuilder b;
  const Expr n = b.parameter("n");
  CountedLoop loop = b.countedLoop(b.block("entry"), "i0", {.bound = n});
  for (std::int64_t k = 1; k < depth; ++k)
    loop = b.countedLoop(loop.body, "i" + std::to_string(k), {.start = loop.index, .bound = n});
  return {b.finish(), loop.body, loop.index.id(), n.id()};
}

template <class Ask> void add(const char *name, const Ask &ask) {
  const auto body = [ask](benchmark::State &state) {
    const Nest nest = triangle(state.range());
    state.SetComplexityN(state.range());
    measure(state, [&] {
      const auto result = ask(nest);
      return result ? std::string() : result.error().message;
    });
  };
  benchmark::RegisterBenchmark(name, body)
      ->RangeMultiplier(2)
      ->Range(1, 16)
      ->Unit(benchmark::kMillisecond)
      ->Complexity();
}

const bool registered = [] {
  add("query/value", [](const Nest &nest) { return valueAt(nest.program, nest.body, nest.index); });
  add("query/tripCounts", [](const Nest &nest) { return tripCounts(nest.program); });
  for (const Predicate predicate : {Predicate::Slt, Predicate::Sge})
    add(predicate == Predicate::Slt ? "query/predicate/proved" : "query/predicate/refuted",
        [predicate](const Nest &nest) {
          return KnownPredicates(nest.program).holds(nest.body, predicate, nest.index, nest.bound);
        });
  return true;
}();

} // namespace
} // namespace polydom::bench
