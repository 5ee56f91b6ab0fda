#include "Measure.h"

#include "Workloads.h"

#include <fstream>
#include <malloc.h>
#include <map>

namespace polydom::bench {
namespace {

/// A field of /proc/self/status, in bytes.
double memoryField(std::string_view name) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);)
    if (line.starts_with(name))
      return std::stod(line.substr(name.size())) * 1024;
  return 0;
}

/// Google Benchmark calls a benchmark several times while it chooses the number of iterations.
const std::string &cachedIr(const std::string &name, int size) {
  static std::map<std::pair<std::string, int>, std::string> cache;
  std::string &ir = cache[{name, size}];
  if (ir.empty())
    ir = workloadIr(name, size);
  return ir;
}

} // namespace

void measure(benchmark::State &state, const std::function<std::string()> &work) {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5; // Resets the high-water mark.
  const double before = memoryField("VmRSS:");
  for ([[maybe_unused]] const auto iteration : state)
    if (const std::string problem = work(); !problem.empty())
      return state.SkipWithError(problem.c_str());
  state.counters["peak"] = {memoryField("VmHWM:") - before, {}, benchmark::Counter::kIs1024};
}

void registerWorkloads(const std::string &prefix,
                       const std::function<void(benchmark::State &, const std::string &)> &run) {
  const auto add = [&](const std::string &name, bool sized) {
    const auto body = [name, sized, run](benchmark::State &state) {
      const int size = sized ? static_cast<int>(state.range()) : 0;
      state.SetComplexityN(size);
      run(state, cachedIr(name, size));
    };
    return benchmark::RegisterBenchmark((prefix + '/' + name).c_str(), body)
        ->Unit(benchmark::kMillisecond)
        ->UseRealTime();
  };
  add("kernels", false);
  add("stb_image", false);
  for (const Family &family : families())
    add(family.name, true)->Arg(family.large / 10)->Arg(family.large / 3)->Arg(family.large)->Complexity();
}

} // namespace polydom::bench
