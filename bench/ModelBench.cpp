/// The front end, the builder, the interpreter, the generator and the search for regions.
#include "Measure.h"
#include "polydom/domains/Regions.h"
#include "polydom/llvm/Reader.h"
#include "polydom/llvm/Translate.h"
#include "polydom/program/Builder.h"
#include "polydom/program/Generator.h"
#include "polydom/program/Interpreter.h"

namespace polydom::bench {
namespace {

template <class T> std::string faultOf(const Result<T> &result) {
  return result ? "" : result.error().message;
}

/// Times `work` on each function of each workload.
void registerOnFunctions(const std::string &name, std::string (*work)(const IrModule &, std::size_t)) {
  registerWorkloads(name, [work](benchmark::State &state, const std::string &ir) {
    const IrModule module = *IrModule::parse(ir);
    measure(state, [&] {
      std::string problems;
      for (std::size_t index = 0; index < module.size(); ++index)
        problems += work(module, index);
      return problems;
    });
  });
}

bool registerFrontEnd() {
  registerWorkloads("parse", [](benchmark::State &state, const std::string &ir) {
    measure(state, [&] { return faultOf(IrModule::parse(ir)); });
  });
  registerOnFunctions(
      "translate", [](const IrModule &module, std::size_t index) { return faultOf(module.program(index)); });
  registerOnFunctions("translate-with-maps", [](const IrModule &module, std::size_t index) {
    std::string problem;
    module.withFunction(index,
                        [&](::llvm::Function &function) { problem = faultOf(Translation::of(function)); });
    return problem;
  });
  registerOnFunctions("regions", [](const IrModule &module, std::size_t index) {
    const Result<Program> program = module.program(index);
    return program ? faultOf(findExactRegions(*program)) : faultOf(program);
  });
  return true;
}
[[maybe_unused]] const bool registered = registerFrontEnd();

/// A row of loops, four blocks each.
void build(benchmark::State &state) {
  state.SetComplexityN(state.range());
  measure(state, [&] {
    ProgramBuilder b;
    const Expr n = b.parameter("n");
    Block at = b.block("entry");
    for (std::int64_t k = 0; k < state.range() / 4; ++k)
      at = b.countedLoop(at, "i" + std::to_string(k), {.bound = n + k}).after;
    return faultOf(b.tryFinish());
  });
}
BENCHMARK(build)->RangeMultiplier(10)->Range(10, 100'000)->Unit(benchmark::kMillisecond)->Complexity();

/// Items are block instances of a triangular nest with a test of parity, at the given width.
void interpret(benchmark::State &state) {
  ProgramBuilder b("triangle", static_cast<unsigned>(state.range()));
  const Expr n = b.parameter("n");
  const CountedLoop i = b.countedLoop(b.block("entry"), "i", {.bound = n});
  const CountedLoop j = b.countedLoop(i.body, "j", {.start = i.index, .bound = n});
  b.conditional(j.body, "odd", ((i.index + j.index) & 1) == 1);
  Interpreter interpreter(b.finish());
  std::uint64_t steps = 0;
  while (state.KeepRunning())
    steps += interpreter.run({300}).steps;
  state.SetItemsProcessed(static_cast<std::int64_t>(steps));
}
BENCHMARK(interpret)->Arg(32)->Arg(64)->Arg(128)->Unit(benchmark::kMillisecond);

void generate(benchmark::State &state) {
  for (std::uint64_t seed = 0; state.KeepRunning(); ++seed)
    benchmark::DoNotOptimize(generateProgram(seed));
}
BENCHMARK(generate)->Unit(benchmark::kMicrosecond);

} // namespace
} // namespace polydom::bench
