/// polydom-csmith: holds the domains of Csmith's programs, default and exact, against what runs natively.
/// Exits with 1 on a contradiction, and with 2 if a program could not be tried or nothing was compared.
#include "Process.h"
#include "Subject.h"
#include "sets/Budget.h"

#include <fmt/core.h>
#include <llvm/Support/CommandLine.h>

#include <cstring>
#include <fstream>

namespace polydom::csmith {
namespace {

namespace cl = llvm::cl;
using Arguments = std::vector<std::string>;

/// Csmith counts most loops in variables whose address is taken, so some seeds go without pointers or
/// globals.
Arguments csmithCommand(std::uint64_t seed) {
  Arguments command{"csmith",
                    "--seed",
                    std::to_string(seed),
                    "--max-funcs",
                    "4",
                    "--max-expr-complexity",
                    "4",
                    "--max-array-dim",
                    "2",
                    "--max-array-len-per-dim",
                    "6",
                    "--no-checksum",
                    "--no-argc",
                    "--concise"};
  if (seed % 3 != 0)
    command.insert(command.end(), {"--no-pointers", "--no-volatiles", "--no-structs", "--no-unions"});
  if (seed % 3 == 2)
    command.emplace_back("--no-global-variables");
  return command;
}

constexpr std::string_view optimized = "default<O1>";

/// The loops as the source has them; rotated, with Csmith's checked arithmetic inlined; and fully optimized.
std::string_view pipelineOf(std::uint64_t seed) {
  constexpr std::string_view pipelines[] = {"function(mem2reg)",
                                            "function(mem2reg),cgscc(inline),globaldce,function(simplifycfg)",
                                            "function(sroa),cgscc(inline),globaldce,function(early-cse,"
                                            "instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm))",
                                            optimized};
  return pipelines[seed / 3 % std::size(pipelines)];
}

void tryProgram(std::uint64_t seed, const std::filesystem::path &folder, Tally &tally) {
  const auto run = [&](Arguments arguments, std::string_view input = {}) {
    return orAbandon(tool::outputOf({std::move(arguments), input, folder, std::chrono::seconds(120)}));
  };
  const std::string source = run(csmithCommand(seed)) + tracerSource;
  // An optimizer may remove an endless loop that had to make progress, and with it the rest of the function.
  const char *progress = pipelineOf(seed) == optimized ? "-fno-finite-loops" : "-ffinite-loops";
  const std::string raw =
      run({tool::llvmTool("clang"), "-x", "c", "-w", "-O1", progress, "-Xclang", "-disable-llvm-passes",
           "-fno-discard-value-names", "-I/usr/include/csmith", "-c", "-emit-llvm", "-", "-o", "-"},
          source);
  const std::string ir = run(
      {tool::llvmTool("opt"), "-passes=" + std::string(pipelineOf(seed)), "-disable-loop-unrolling", "-S"},
      raw);
  std::ofstream(folder / "program.ll") << ir;

  std::vector<Subject> subjects;
  const std::string traced = instrument(orAbandon(IrModule::parse(ir)), subjects, tally);
  run({tool::llvmTool("clang"), "-x", "ir", "-w", "-O0", "-", "-o", "program"}, traced);
  run({folder / "program"});
  const std::string bytes = orAbandon(tool::readFile(folder / "trace", maxIrBytes));
  std::vector<Event> trace(bytes.size() / sizeof(Event));
  std::memcpy(trace.data(), bytes.data(), trace.size() * sizeof(Event));
  judge(subjects, trace, tally);
  ++tally.programs;
}

int runCampaign(std::uint64_t first, std::uint64_t count) {
  const tool::TemporaryFolder folder;
  Tally tally;
  std::uint64_t contradicted = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    try {
      tryProgram(seed, folder.path(), tally);
    } catch (const Abandoned &failure) {
      fmt::print("seed {}: not tried: {}\n", seed, failure.error.message);
    } catch (const std::exception &failure) {
      tally.contradictions.push_back(std::string("an exception: ") + failure.what());
    }
    if (!tally.contradictions.empty()) {
      const std::string kept = fmt::format("csmith-{}.ll", seed);
      std::filesystem::copy_file(folder.path() / "program.ll", kept,
                                 std::filesystem::copy_options::overwrite_existing);
      fmt::print("{}: {} contradictions, first in {}\n", kept, tally.contradictions.size(),
                 tally.contradictions.front());
      tally.contradictions.clear();
      ++contradicted;
    }
    std::fflush(stdout);
  }
  fmt::print("{} programs, {} functions, {} loops: {} with a contradiction\n"
             "{} entries into regions, of which {} were excluded; {} regions reached the work limit\n"
             "{} exact domains and {} upper bounds compared, at {} instances\n",
             tally.programs, tally.functions, tally.loops, contradicted, tally.entries, tally.excluded,
             tally.unanswered, tally.exactDomains, tally.upperBounds, tally.instances);
  return contradicted > 0 ? 1 : tally.programs < count || tally.exactDomains == 0 ? 2 : 0;
}

} // namespace
} // namespace polydom::csmith

int main(int argc, char **argv) {
  using namespace polydom::csmith;
  cl::OptionCategory category("Campaign");
  cl::opt<std::uint64_t> count("count", cl::desc("The number of programs"), cl::init(1000),
                               cl::cat(category));
  cl::opt<std::uint64_t> first("first", cl::desc("The first seed"), cl::init(1), cl::cat(category));
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv, "Holds polydom's domains against native runs of Csmith programs\n");
  return runCampaign(first, count);
}
