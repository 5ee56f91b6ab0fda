/// Construction and the after-loop check as a library's caller pays for them: from the builder, from an LLVM
/// function, and from a finished Program.
#include "Measure.h"
#include "polydom/llvm/Reader.h"
#include "polydom/llvm/Translate.h"
#include "polydom/program/Builder.h"
#include "polydom/verify/AfterLoop.h"

namespace polydom::bench {
namespace {

/// Returns what went wrong, or nothing.
using Question = std::string (*)(const Program &);

template <class T> std::string problemOf(const Result<T> &result) {
  return result ? "" : result.error().message;
}
std::string askDomains(const Program &program) { return problemOf(buildDomains(program)); }
std::string askCheck(const Program &program) { return problemOf(checkLoops(program)); }

/// `size` guarded triangular nests, one after another.
Program builtSequence(int size) {
  ProgramBuilder b;
  const Expr n = b.parameter("n"), m = b.parameter("m");
  Block at = b.block("entry");
  for (int k = 0; k < size; ++k) {
    const std::string suffix = std::to_string(k);
    const Conditional guard = b.conditional(at, "if" + suffix, m > k);
    const CountedLoop i = b.countedLoop(guard.then, "i" + suffix, {.start = k, .bound = n});
    b.countedLoop(i.body, "j" + suffix, {.start = i.index + 1, .bound = m});
    at = guard.after;
  }
  return b.finish();
}

/// One triangular nest, `size` loops deep.
Program builtNest(int size) {
  ProgramBuilder b;
  const Expr n = b.parameter("n");
  Block at = b.block("entry");
  Expr start = 0;
  for (int k = 0; k < size; ++k) {
    const CountedLoop loop = b.countedLoop(at, "i" + std::to_string(k), {.start = start, .bound = n});
    at = loop.body;
    start = loop.index;
  }
  return b.finish();
}

void registerBuilder(const std::string &name, Question ask, Program (*build)(int), int largest) {
  const auto body = [=](benchmark::State &state) {
    state.SetComplexityN(state.range());
    measure(state, [&] { return ask(build(static_cast<int>(state.range()))); });
  };
  benchmark::RegisterBenchmark(name.c_str(), body)
      ->RangeMultiplier(4)
      ->Range(1, largest)
      ->Unit(benchmark::kMillisecond)
      ->Complexity();
}

void fromPrograms(benchmark::State &state, const IrModule &module, Question ask) {
  std::vector<Program> programs;
  for (std::size_t index = 0; index < module.size(); ++index)
    if (const Result<Program> program = module.program(index))
      programs.push_back(*program);
  measure(state, [&] {
    std::string problems;
    for (const Program &program : programs)
      problems += ask(program);
    return problems;
  });
}

void fromFunctions(benchmark::State &state, const IrModule &module, Question ask) {
  measure(state, [&] {
    std::string problems;
    for (std::size_t index = 0; index < module.size(); ++index)
      module.withFunction(index, [&](::llvm::Function &function) {
        if (const Result<Translation> translation = Translation::of(function))
          problems += ask(translation->program());
      });
    return problems;
  });
}

void registerQuestion(const std::string &name, Question ask) {
  registerBuilder(name + "/builder/sequence", ask, builtSequence, 1024);
  registerBuilder(name + "/builder/nest", ask, builtNest, 24);
  registerWorkloads(name + "/program", [ask](benchmark::State &state, const std::string &ir) {
    fromPrograms(state, *IrModule::parse(ir), ask);
  });
  registerWorkloads(name + "/llvm", [ask](benchmark::State &state, const std::string &ir) {
    fromFunctions(state, *IrModule::parse(ir), ask);
  });
}

[[maybe_unused]] const bool registered =
    (registerQuestion("domains", askDomains), registerQuestion("check", askCheck), true);

} // namespace
} // namespace polydom::bench
