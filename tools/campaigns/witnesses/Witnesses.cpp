/// Holds verdicts and domains against native runs: each witness must show itself, and no run on random inputs
/// may contradict a proof or a domain.
#include "Process.h"
#include "polydom/sets/Abandoned.h"
#include "witnesses/Answers.h"
#include "witnesses/Programs.h"
#include "witnesses/Replay.h"

#include <fmt/format.h>

namespace polydom::campaign {
namespace {

constexpr int runsPerProgram = 12;
constexpr std::uint64_t maxSteps = 1500;
/// Each region is judged on this many different entries.
constexpr std::size_t maxEntries = 6;

/// The flags with which the command reads C: without -O, at -O1 and at -O2.
Words flagsOf(std::size_t form) {
  if (form == 0)
    return {"-O1",     "-U__OPTIMIZE__",           "-Xclang", "-disable-llvm-passes",
            "-Xclang", "-disable-lifetime-markers"};
  return {"-O" + std::to_string(form), "-fno-unroll-loops", "-fno-vectorize", "-fno-slp-vectorize"};
}

class Judge {
public:
  Judge(NativeModule &module, const Subject &subject, const Program &program, Seed seed, Report &report)
      : module(module), subject(subject), program(program), seed(seed), dice(seed), report(report) {}

  void judge(const Answers &answers) {
    for (int i = 0; i < runsPerProgram; ++i)
      runOnRandomInputs();
    for (const Prediction &prediction : answers.predictions)
      judgeDomains(prediction);
    for (const auto &[source, claim, result] : answers.claims) {
      if (result.verdict == Verdict::Unknown)
        continue;
      const std::string question =
          fmt::format("the {} {} from %{}", source, claim.blocks.front().domain.str(),
                      program.block(claim.region.entry).name);
      if (result.verdict == Verdict::Refuted)
        add(replay(module, subject, claim, result, dice, report), question);
      else if (result.verdict == Verdict::Proved)
        judgeProof(claim, question);
    }
    for (const auto &[asksTermination, loop] : answers.checks) {
      if (loop.verdict == Verdict::Refuted && !loop.endsByWrapping)
        add(replay(module, subject, {.program = program}, {.witness = loop.witness.value()}, dice, report),
            "check");
      else if (loop.verdict == Verdict::Proved && asksTermination)
        judgeTermination(loop.header);
    }
  }

private:
  void add(const std::string &fault, const std::string &question) {
    if (!fault.empty())
      report.faults[seed].push_back(fault + "; for " + question);
  }

  /// Null, memory of its own, the same as another argument or next to that, or a global.
  Word randomPointer(std::size_t position) {
    const Word own = memoryOfItsOwn(position), common = memoryOfItsOwn(0);
    return dice.pick(
        std::array{Word{0}, own, own, common, common, common, common + 4, module.addressOf(sharedArray)});
  }

  /// A run with undefined behaviour contradicts nothing. Nor does one with poison, of which some claims say
  /// nothing.
  void runOnRandomInputs() {
    Inputs inputs{.guess = [&] { return dice.input(); }, .mayJump = true, .maxSteps = maxSteps};
    for (const Subject::Argument &argument : subject.arguments)
      inputs.arguments.push_back(argument.isPointer ? randomPointer(inputs.arguments.size()) : dice.input());
    Run run = module.run(subject.name, inputs);
    const bool counts = run.end != Run::End::Undefined && run.end != Run::End::Unknown && !run.madePoison;
    ++report.counts[counts ? "random runs judged" : "random runs undefined or too long"];
    if (counts)
      runs.push_back(std::move(run));
  }

  /// Asks `faultOf` about the finished entries that differ, up to the first fault.
  void judgeEntries(const Region &region, const std::string &question,
                    const std::function<std::string(const Entry &, const Run &)> &faultOf) {
    std::set<std::pair<std::uint64_t, std::map<ValueId, long>>> judged;
    std::string fault;
    for (const Run &run : runs)
      forEachEntry(program, region, run.trace, [&](const Entry &entry) {
        if (!fault.empty() || judged.size() == maxEntries)
          return false;
        if (run.end != Run::End::Repeats && judged.emplace(entry.path, entry.values).second)
          fault = faultOf(entry, run);
        return true;
      });
    add(fault, question);
  }

  void judgeDomains(const Prediction &prediction) {
    const std::string question =
        fmt::format("the {} domains from %{}", prediction.exact ? "exact" : "default",
                    program.block(prediction.region.entry).name);
    judgeEntries(prediction.region, question, [&](const Entry &entry, const Run &run) {
      return prediction.faultOf(program, entry, run.partial, report);
    });
    for (const Run &run : runs)
      if (run.end == Run::End::Repeats && !run.partial)
        forEachEntry(program, prediction.region, run.trace, [&](const Entry &entry) {
          if (entry.finished)
            return true;
          const ParameterValues values = prediction.valuesIn(entry, program);
          const auto covers = [&](const Exclusion &exclusion) {
            return orAbandon(exclusion.set.contains(values));
          };
          const bool repeatsInside = !prediction.region.loopOnly ||
                                     program.contains(program.loopOf(prediction.region.entry), run.repeating);
          if (repeatsInside && std::ranges::none_of(prediction.domains.excluded, covers))
            add("an endless run is not excluded: %" + program.block(run.repeating).name + listOf(values),
                question);
          return false;
        });
  }

  void judgeProof(const Claim &claim, const std::string &question) {
    const std::vector<Parameter> parameters = parametersOf(claim);
    judgeEntries(claim.region, question, [&](const Entry &entry, const Run &run) -> std::string {
      const ParameterValues values = valuesIn(entry, claim.program, parameters);
      if (values.size() < parameters.size() || !speaksOf(claim, values))
        return "";
      ++report.counts["compared: entries against proofs"];
      // ScalarEvolution takes every call to return.
      const bool partial = run.partial || (claim.countsOnly && run.end == Run::End::Exits);
      const std::string fault = faultOf(claim.blocks, program, entry, values, partial, report);
      return fault.empty() ? "" : "a run contradicts a proof: " + fault;
    });
  }

  void judgeTermination(BlockId header) {
    if (std::ranges::any_of(runs, [&](const Run &run) { return run.repeating == header && !run.partial; }))
      add("an endless loop is proved to end: %" + program.block(header).name, "check --assume nsw --exact");
  }

  NativeModule &module;
  const Subject &subject;
  const Program &program;
  const Seed seed;
  Dice dice;
  Report &report;
  std::vector<Run> runs;
};

void tryPrograms(const Batch &batch, Report &report) {
  const Words flags = flagsOf(batch.form) + Words{"-fno-pic", "-fno-discard-value-names", "-w"};
  for (const Seed seed : batch.seeds)
    report.programs[seed] =
        witnessGrammar().keep(seed, fmt::format("clang {} -S -emit-llvm", fmt::join(flags, " ")));
  const IrModule module = orAbandon(IrModule::parse(
      batch.run(Words{tool::llvmTool("clang"), "-x", "c", "-", "-c", "-emit-llvm", "-o", "-"} + flags,
                witnessGrammar().file(batch.seeds))));

  std::map<std::string, Traced> traced;
  std::vector<std::tuple<Seed, Subject, Answers>> asked;
  for (const Seed seed : batch.seeds)
    module.withFunction(module.find(functionOf(seed)).value(), [&](llvm::Function &function) {
      const Result<Translation> translation = Translation::of(function);
      if (!translation && translation.error().kind == Error::Kind::Unsupported) {
        ++report.counts["functions that are not modelled"];
        return;
      }
      Traced &own = traced.emplace(functionOf(seed), Traced{orAbandon(translation)}).first->second;
      Dice dice(seed);
      asked.emplace_back(seed, Subject(function, own.translation), ask(function, own, dice, report));
    });
  NativeModule native(module, traced, batch);
  for (const auto &[seed, subject, answers] : asked)
    Judge(native, subject, traced.at(subject.name).translation.program(), seed, report).judge(answers);
}

} // namespace

Campaign witnessCampaign() {
  return {.name = "witnesses",
          .extension = "c",
          .forms = 3,
          .batchSize = 50,
          .tryBatch = tryPrograms,
          .required = {"claims proved", "claims refuted", "counts proved", "loop checks proved",
                       "witnesses confirmed", "compared: entries against proofs", "compared: exact domains"}};
}

} // namespace polydom::campaign
