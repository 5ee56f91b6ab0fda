/// The whole command on one thread, from its start to its last line of JSON.
#include "Measure.h"
#include "Process.h"

namespace polydom::bench {
namespace {

constexpr const char *product = POLYDOM_BINARY_DIR "/bin/polydom";

void registerVerb(const std::string &verb) {
  registerWorkloads(verb + "/command", [verb](benchmark::State &state, const std::string &ir) {
    std::size_t peak = 0;
    measure(state, [&]() -> std::string {
      const Result<tool::Finished> run = tool::execute({{product, verb, "-", "--json", "-j1"}, ir});
      if (!run)
        return run.error().message;
      peak = run->peakBytes;
      return run->status == 2 || run->status > 3 ? "the command failed: " + run->errors : "";
    });
    state.counters["peak"] = {static_cast<double>(peak), {}, benchmark::Counter::kIs1024};
  });
}

[[maybe_unused]] const bool registered = (registerVerb("domains"), registerVerb("check"), true);

} // namespace
} // namespace polydom::bench
