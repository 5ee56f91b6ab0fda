/// What the benchmarks share: a loop that also reports peak memory, and a range of sizes for each workload.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>

namespace polydom::bench {

/// Times `work`, which returns what went wrong, or nothing. The counter "peak" is the most memory that it
/// holds at once, beyond what the process held before.
void measure(benchmark::State &state, const std::function<std::string()> &work);

/// Registers `prefix`/FAMILY/SIZE for every family, from small to large and with a fitted complexity, and
/// `prefix`/kernels and `prefix`/stb_image. `run` gets the IR.
void registerWorkloads(const std::string &prefix,
                       const std::function<void(benchmark::State &, const std::string &)> &run);

} // namespace polydom::bench
