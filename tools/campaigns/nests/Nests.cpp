/// Compiles loop nests with and without Polly. Where their outputs differ and `verify --polly` proved every
/// SCoP, a native trace must show that Polly's domains are not the cause.
#include "Process.h"
#include "native/Module.h"
#include "nests/Programs.h"
#include "polydom/formats/Claims.h"
#include "polydom/llvm/Claims.h"
#include "polydom/sets/Abandoned.h"

#include <fmt/format.h>
#include <llvm/IR/IntrinsicInst.h>
#include <nlohmann/json.hpp>

#include <sstream>

namespace polydom::campaign {
namespace {

constexpr int runsPerProgram = 24;
constexpr std::uint64_t maxSteps = 8000;
/// Polly's code has more blocks.
constexpr std::uint64_t maxOptimizedSteps = 20 * maxSteps;

const Words clangFlags{
    "-O1", "-fno-unroll-loops", "-fno-vectorize", "-fno-slp-vectorize", "-fno-discard-value-names", "-w"};

/// The last form lets Polly ignore wrapping, so that it miscompiles often and polydom must say so.
Words pollyFlagsOf(std::size_t form) {
  const Words extras[] = {{}, {"-polly-invariant-load-hoisting"}, {}, {"-polly-ignore-integer-wrapping"}};
  return Words{"-polly-process-unprofitable", "-polly-use-llvm-names", "-polly-stmt-granularity=bb"} +
         extras[form];
}

/// Domains reach the generated code under any schedule, so only one form pays for the scheduler.
std::string passesOf(std::size_t form) {
  return form == 2 ? "-passes=polly-custom<opt-isl;codegen>" : "-passes=polly-custom<codegen>";
}

/// It writes memory, or reads memory or computes a float for another block. Polly recomputes none of these.
bool hasEffect(const llvm::BasicBlock &block, bool hoistsLoads) {
  return llvm::any_of(block, [&](const llvm::Instruction &instruction) {
    if (const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
        call && call->isAssumeLikeIntrinsic())
      return false;
    const bool isData = llvm::isa<llvm::LoadInst>(instruction) ? !hoistsLoads
                                                               : instruction.getType()->isFloatingPointTy() &&
                                                                     !llvm::isa<llvm::PHINode>(instruction);
    return instruction.mayWriteToMemory() || (isData && instruction.isUsedOutsideOfBlock(&block));
  });
}

/// A function whose output Polly changes.
struct Difference {
  Seed seed;
  Inputs inputs;
  std::string symptom;
};

std::string symptomOf(const Run &run) {
  if (run.end == Run::End::Undefined)
    return fmt::format("is undefined ({})", run.reason);
  return run.end == Run::End::Returns ? "has another output" : "does not end in time";
}

class Trial {
public:
  Trial(const Batch &batch, Report &report)
      : batch(batch), report(report), pollyFlags(pollyFlagsOf(batch.form)) {}

  void run() {
    for (const Seed seed : batch.seeds)
      report.programs[seed] = nestGrammar().keep(
          seed, fmt::format("clang {} -S -emit-llvm; opt -passes='polly-custom<prepare>'; opt '{}' {}",
                            fmt::join(clangFlags, " "), passesOf(batch.form), fmt::join(pollyFlags, " ")));
    const std::string raw =
        batch.run(Words{tool::llvmTool("clang"), "-x", "c", "-", "-c", "-emit-llvm", "-o", "-"} + clangFlags,
                  nestGrammar().file(batch.seeds));
    ir = batch.run({tool::llvmTool("opt"), "-passes=polly-custom<prepare>", "-S"}, raw);
    const Result<std::string> optimized = orError([&] { return runPolly({passesOf(batch.form)}, ir); });
    if (!optimized && batch.seeds.size() == 1) {
      ++report.counts["nests on which Polly fails"];
      return;
    }
    const std::vector<Difference> differences = findDifferences(orAbandon(optimized));
    const std::map<std::string, std::set<std::string>> verdicts = verifyAll();
    for (const Difference &difference : differences) {
      const auto found = verdicts.find(functionOf(difference.seed));
      if (found != verdicts.end() && found->second.contains("refuted"))
        ++report.counts["outputs differ: a SCoP is refuted"];
      else if (found != verdicts.end() && found->second.contains("unknown"))
        ++report.counts["outputs differ: a SCoP is unknown"];
      else
        examine(difference);
    }
  }

private:
  std::string runPolly(const Words &arguments, std::string_view input) const {
    return batch.run(Words{tool::llvmTool("opt")} + arguments + pollyFlags, input);
  }

  /// Only a run of the original that ends, without undefined behaviour or poison, has an output to keep.
  std::vector<Difference> findDifferences(const std::string &optimized) {
    NativeModule before(orAbandon(IrModule::parse(ir)), {}, batch),
        after(orAbandon(IrModule::parse(optimized)), {}, batch);
    std::vector<Difference> differences;
    for (const Seed seed : batch.seeds) {
      Dice dice(seed);
      for (int i = 0; i < runsPerProgram; ++i) {
        // The last argument is narrow, so it often gets a number with the eighth bit set.
        Inputs inputs{
            .arguments = {dice.input(), dice.input(), i % 3 == 0 ? 128 + dice.below(128) : dice.input()},
            .guess = [] { return 0; },
            .closed = true,
            .maxSteps = maxOptimizedSteps};
        Inputs brief = inputs;
        brief.maxSteps = maxSteps;
        const Run expected = before.run(functionOf(seed), brief);
        if (expected.end != Run::End::Returns || expected.madePoison) {
          ++report.counts["runs undefined or too long"];
          continue;
        }
        ++report.counts["runs compared"];
        const Run actual = after.run(functionOf(seed), inputs);
        if (actual.end != Run::End::Returns || actual.output != expected.output) {
          differences.push_back({seed, std::move(inputs), symptomOf(actual)});
          break;
        }
      }
    }
    report.counts["outputs agree"] += batch.seeds.size() - differences.size();
    return differences;
  }

  /// The verdicts on each function's SCoPs.
  std::map<std::string, std::set<std::string>> verifyAll() {
    Words command{POLYDOM_COMMAND, "verify", "--polly", "--json", "--jobs", "1", "--work", "20000000", "-"};
    for (const std::string &flag : pollyFlags)
      command.push_back("--polly-flag=" + flag);
    const tool::Finished finished = orAbandon(tool::execute({command, ir, batch.folder}));
    if (finished.status == 2 || finished.status > 3)
      throw std::runtime_error("verify --polly failed: " + finished.errors);
    std::map<std::string, std::set<std::string>> verdicts;
    std::istringstream lines(finished.output);
    for (std::string line; std::getline(lines, line);) {
      const nlohmann::json scop = nlohmann::json::parse(line);
      const std::string verdict = scop.value("verdict", "unknown");
      ++report.counts["SCoPs " + verdict];
      verdicts[scop.value("function", "")].insert(verdict);
    }
    return verdicts;
  }

  /// Traces the original on the inputs that differ, and holds each entry into a SCoP against Polly's print.
  /// If each ran just what is printed, then the domains were right and the fault came later.
  void examine(const Difference &difference) {
    const std::string name = functionOf(difference.seed);
    const IrModule module = orAbandon(
        IrModule::parse(batch.run({tool::llvmTool("llvm-extract"), "--func", name, "--rglob", ".*"}, ir)));
    const std::string print =
        runPolly({"-passes=polly-custom<scops>", "-polly-print-scops", "-disable-output"},
                 orAbandon(withPlainNames(module)));
    std::map<std::string, Traced> traced;
    std::vector<Claim> claims;
    std::set<BlockId> effects;
    module.withFunction(0, [&](llvm::Function &function) {
      Traced &own = traced.emplace(name, Traced{orAbandon(Translation::of(function))}).first->second;
      for (WrittenClaim &written : orAbandon(readClaims(print, "Polly's print"))) {
        written.plainNames = true;
        claims.push_back(orAbandon(bindClaim(written, own.translation.program())));
        own.require(claims.back().program, parametersOf(claims.back()));
      }
      for (const llvm::BasicBlock &block : function)
        if (hasEffect(block, llvm::is_contained(pollyFlags, "-polly-invariant-load-hoisting")))
          effects.insert(own.translation.blockIdOf(block));
    });
    const Run run = NativeModule(module, traced, batch).run(name, difference.inputs);

    std::string fault;
    bool entered = false, excluded = false;
    for (const Claim &claim : claims)
      forEachEntry(claim.program, claim.region, run.trace, [&](const Entry &entry) {
        entered = true;
        if (fault.empty())
          fault = faultIn(claim, entry, effects, excluded);
        return fault.empty();
      });
    if (!entered)
      fault = "outputs differ for no known reason: no SCoP is entered";
    const std::string arguments = fmt::format("{}({})", name, fmt::join(difference.inputs.arguments, ", "));
    if (!fault.empty()) {
      ++report.counts["outputs differ: all is proved, wrongly"];
      report.faults[difference.seed].push_back(fault + "; in " + arguments);
      return;
    }
    const std::string cause = excluded
                                  ? "Polly's contexts exclude the values, so its run-time check is at fault"
                                  : "the domains are what ran, so the schedule or generated code is at fault";
    ++report.counts["outputs differ: " + cause];
    fmt::print("seed {}: {} {} after Polly; {}\n", difference.seed, arguments, difference.symptom, cause);
  }

  static std::string faultIn(const Claim &claim, const Entry &entry, const std::set<BlockId> &effects,
                             bool &excluded) {
    const std::vector<Parameter> parameters = parametersOf(claim);
    const ParameterValues values = valuesIn(entry, claim.program, parameters);
    if (values.size() < parameters.size())
      return "outputs differ for no known reason: the run does not compute each parameter";
    if (!speaksOf(claim, values)) {
      excluded = true;
      return "";
    }
    for (const BlockId block : effects)
      if (entry.ran.contains(block) && std::ranges::count(claim.blocks, block, &BlockDomain::block) == 0)
        return "a proved SCoP drops a block with an effect: %" + claim.program.block(block).name +
               listOf(values);
    Report uncounted;
    return faultOf(claim.blocks, claim.program, entry, values, /*partial=*/false, uncounted);
  }

  const Batch &batch;
  Report &report;
  const Words pollyFlags;
  std::string ir; ///< As Polly reads it.
};

} // namespace

Campaign nestCampaign() {
  return {.name = "nests",
          .extension = "c",
          .forms = 4,
          .batchSize = 50,
          .tryBatch = [](const Batch &batch, Report &report) { Trial(batch, report).run(); },
          .required = {"SCoPs proved", "runs compared"}};
}

} // namespace polydom::campaign
