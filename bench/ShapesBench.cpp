/// Short programs whose domains have many cases, as they are written and after -O2: how the cost of each
/// question grows with their size.
#include "Measure.h"
#include "Workloads.h"
#include "polydom/formats/SourceTerms.h"
#include "polydom/llvm/Reader.h"
#include "polydom/verify/AfterLoop.h"

#include <algorithm>

namespace polydom::bench {
namespace {

std::string inexact(const Result<Domains> &domains) {
  if (!domains)
    return domains.error().message;
  return std::ranges::all_of(domains->blocks, &BlockDomain::exact) ? "" : "a domain is not exact";
}

template <class T> std::string problemOf(const Result<T> &result) {
  return result ? "" : result.error().message;
}

using Question = std::string (*)(const Program &);
constexpr std::pair<const char *, Question> questions[] = {
    {"variables", [](const Program &program) { return inexact(buildDomains(program, {.variables = true})); }},
    {"counters", [](const Program &program) { return inexact(buildDomains(program)); }},
    {"text", [](const Program &program) { return problemOf(describeDomains(program, {})); }},
    {"check", [](const Program &program) { return problemOf(checkLoops(program)); }}};

[[maybe_unused]] const bool registered = [] {
  for (const auto &[verb, ask] : questions)
    for (const Family &shape : shapes())
      for (const bool optimized : {false, true}) {
        const auto body = [&shape, ask = ask, optimized](benchmark::State &state) {
          const Program program = *parseProgram(shapeIr(shape, static_cast<int>(state.range()), optimized));
          state.SetComplexityN(state.range());
          measure(state, [&] { return ask(program); });
        };
        const std::string name = std::string(verb) + '/' + shape.name + (optimized ? "/O2" : "/O0");
        benchmark::RegisterBenchmark(name.c_str(), body)
            ->DenseRange(shape.small, shape.large, shape.small)
            ->Unit(benchmark::kMillisecond)
            ->Complexity();
      }
  return true;
}();

} // namespace
} // namespace polydom::bench
