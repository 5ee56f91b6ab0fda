/// Prints polydom beside Polly, as two Markdown tables: the instructions spent on building domains, counted
/// by callgrind on each region that Polly models, and the time and memory of the whole commands.
///
///   bench-compare              both tables
///   bench-compare nest 8       the IR of one workload
#include "Process.h"
#include "Workloads.h"

#include <fmt/core.h>

#include <cmath>
#include <sstream>

namespace polydom::bench {
namespace {

using Words = std::vector<std::string>;
using namespace std::chrono_literals;

constexpr const char *product = POLYDOM_BINARY_DIR "/bin/polydom";
constexpr std::chrono::seconds patience = 20s;

Words pollyCommand() {
  return {tool::llvmTool("opt"),   "-passes=polly-custom<scops>",
          "-polly-print-scops",    "-polly-process-unprofitable",
          "-polly-use-llvm-names", "-polly-stmt-granularity=bb",
          "-disable-output"};
}

template <class T> T orThrow(Result<T> result) {
  if (!result)
    throw std::runtime_error(result.error().message);
  return *std::move(result);
}

/// The instructions spent in calls of `function`, and the command's output.
std::pair<double, std::string> instructionsIn(const std::string &function, Words command,
                                              std::string_view ir) {
  const tool::TemporaryFolder folder;
  const std::string profile = folder.path() / "profile";
  command.insert(command.begin(), {"valgrind", "-q", "--tool=callgrind", "--compress-strings=no",
                                   "--callgrind-out-file=" + profile});
  std::string output = orThrow(tool::outputOf({command, ir}));
  const auto isCounted = [&](std::string_view name) {
    return name.starts_with(function + '(') && name.find("{lambda") == name.npos;
  };
  // A call is "cfn=CALLEE", "calls=..." and "POSITION COST", under the "fn=CALLER" before it.
  std::istringstream lines(orThrow(tool::readFile(profile, SIZE_MAX)));
  double total = 0;
  bool inside = false, called = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("fn="))
      inside = isCounted(line.substr(3));
    else if (line.starts_with("cfn="))
      called = isCounted(line.substr(4));
    else if (line.starts_with("calls=") && called && !inside && std::getline(lines, line))
      total += std::stod(line.substr(line.find(' ')));
  }
  if (total == 0)
    throw std::runtime_error(function + " was never called");
  return {total, std::move(output)};
}

/// For each SCoP in Polly's print, our command for the same region.
std::vector<Words> commandsFor(const std::string &print) {
  constexpr std::string_view functionLabel = "    Function: ", regionLabel = "    Region: ";
  std::vector<Words> commands;
  std::istringstream lines(print);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(functionLabel))
      commands.push_back(
          {product, "domains", "-", "--json", "--function", line.substr(functionLabel.size())});
    if (line.starts_with(regionLabel) && !line.ends_with("FunctionExit"))
      commands.back().push_back("--region=" +
                                line.replace(line.find("---"), 3, ":").substr(regionLabel.size()));
  }
  return commands;
}

struct Workload {
  std::string name;
  int size = 0;
  std::string title() const { return size == 0 ? name : fmt::format("{} {}", name, size); }
};

void printInstructions(const std::vector<Workload> &workloads) {
  fmt::print("| Instructions in buildDomains | Polly | polydom | Ratio |\n|---|--:|--:|--:|\n");
  double logarithms = 0;
  for (const Workload &workload : workloads) {
    const std::string ir = workloadIr(workload.name, workload.size);
    const auto [theirs, print] = instructionsIn("polly::ScopBuilder::buildDomains", pollyCommand(), ir);
    double ours = 0;
    for (const Words &command : commandsFor(print))
      ours += instructionsIn("polydom::buildDomains", command, ir).first;
    logarithms += std::log(theirs / ours);
    fmt::print("| {} | {:.1f} M | {:.2f} M | {:.1f} |\n", workload.title(), theirs / 1e6, ours / 1e6,
               theirs / ours);
    std::fflush(stdout);
  }
  fmt::print("| geometric mean | | | {:.1f} |\n\n",
             std::exp(logarithms / static_cast<double>(workloads.size())));
}

/// The best of three runs, or of fewer slow ones. `answer` must occur in the output.
std::string timed(const Words &command, std::string_view ir, std::string_view answer) {
  std::chrono::duration<double, std::milli> best = patience;
  for (int attempt = 1;; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    const Result<tool::Finished> run = tool::execute({command, ir, "", patience});
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    if (!run && run.error().kind == Error::Kind::Limit)
      return fmt::format("over {} s", patience.count());
    if (orThrow(run).status != 0 || run->output.find(answer) == std::string::npos)
      return "no answer";
    if (attempt == 3 || best > 2s)
      return fmt::format("{:.0f} ms, {} MB", best.count(), run->peakBytes >> 20);
  }
}

void printTimes(const std::vector<Workload> &workloads) {
  fmt::print("| Whole command | opt with Polly | polydom domains | polydom check |\n|---|--:|--:|--:|\n");
  for (const Workload &workload : workloads) {
    const std::string ir = workloadIr(workload.name, workload.size);
    fmt::print("| {} | {} | {} | {} |\n", workload.title(), timed(pollyCommand(), ir, "Domain :="),
               timed({product, "domains", "-", "--json", "-j1"}, ir, "\"blocks\""),
               timed({product, "check", "-", "--json", "-j1"}, ir, "\"loops\""));
    std::fflush(stdout);
  }
}

void printTables() {
  std::vector<Workload> workloads = {{"kernels"}};
  for (const Family &family : families())
    if (family.small > 0)
      workloads.push_back({family.name, family.small});
  printInstructions(workloads);
  for (const Family &family : families())
    workloads.push_back({family.name, family.large});
  printTimes(workloads);
}

} // namespace
} // namespace polydom::bench

int main(int argc, char **argv) try {
  if (argc == 1)
    polydom::bench::printTables();
  else
    fmt::print("{}", polydom::bench::workloadIr(argv[1], argc > 2 ? std::stoi(argv[2]) : 0));
  return 0;
} catch (const std::exception &failure) {
  fmt::print(stderr, "bench-compare: {}\n", failure.what());
  return 2;
}
