/// Holds the domains of Csmith's programs, default and exact, against what runs natively.
#include "Entries.h"
#include "Process.h"
#include "polydom/llvm/Reader.h"
#include "polydom/llvm/Translate.h"
#include "polydom/sets/Abandoned.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <cstring>
#include <set>

namespace polydom::campaign {
namespace {

struct Subject {
  Program program;
  std::vector<Prediction> predictions;
};

/// Writes Events to the file `trace`, and ends a run that goes on too long.
const char *const tracerSource = R"(
void *polydom_open(const char *, const char *) __asm__("fopen");
unsigned long polydom_write(const void *, unsigned long, unsigned long, void *) __asm__("fwrite");
void polydom_exit(int) __asm__("exit");
void polydom_trace(unsigned short kind, unsigned short subject, unsigned id, long long number) {
  static void *file;
  static long events;
  struct { unsigned short kind, subject; unsigned id; long long number; } event = {kind, subject, id, number};
  if (!file) file = polydom_open("trace", "wb");
  polydom_write(&event, sizeof event, 1, file);
  if (++events == 500000) polydom_exit(0);
}
)";

constexpr const char *tracerName = "polydom_trace";
constexpr Limits limits{.work = 20'000'000};
/// Each region is judged on this many different entries.
constexpr std::size_t maxEntries = 12;

Subject predict(const Program &program, Report &report) {
  Subject subject{program, {}};
  std::vector<Region> regions{Region{}};
  for (LoopId loop = 0; loop < program.loops().size(); ++loop)
    regions.push_back(Region::ofLoop(program, loop));
  Context::ofThisThread().setLimits(limits);
  for (const Region &region : regions)
    for (const bool exact : {false, true})
      if (Result<Domains> domains = buildDomains(program, {.region = region, .exact = exact}))
        subject.predictions.push_back({region, exact, *std::move(domains)});
      else
        ++report.counts["regions that reached the work limit"];
  ++report.counts["functions"];
  report.counts["loops"] += program.loops().size();
  return subject;
}

void callTracer(llvm::IRBuilder<> &at, Event::Kind kind, std::size_t subject, std::uint32_t id,
                llvm::Value *number) {
  at.CreateCall(
      at.GetInsertBlock()->getModule()->getFunction(tracerName),
      {at.getInt16(static_cast<std::uint16_t>(kind)), at.getInt16(subject), at.getInt32(id), number});
}

void addTicks(llvm::Function &function) {
  for (llvm::BasicBlock &block : function) {
    llvm::IRBuilder<> at(block.getTerminator());
    callTracer(at, Event::Kind::Tick, 0, 0, at.getInt64(0));
  }
}

/// A block reports itself before any of its values. Drops the predictions whose parameters have no LLVM
/// value.
void addTracing(llvm::Function &function, const Translation &translation, Subject &subject,
                std::size_t index) {
  llvm::IRBuilder<> at(function.getContext());
  const auto trace = [&](Event::Kind kind, std::uint32_t id, llvm::Value *number) {
    callTracer(at, kind, index, id, number);
  };
  std::erase_if(subject.predictions, [&](const Prediction &prediction) {
    return llvm::any_of(prediction.domains.parameters, [&](const Parameter &parameter) {
      return !translation.value(parameter.value) || parameter.bits > 64;
    });
  });
  std::set<ValueId> parameters;
  for (const Prediction &prediction : subject.predictions)
    for (const Parameter &parameter : prediction.domains.parameters)
      parameters.insert(parameter.value);
  for (const ValueId id : parameters) {
    llvm::Value *value = translation.value(id);
    auto *instruction = llvm::dyn_cast<llvm::Instruction>(value);
    at.SetInsertPoint(instruction ? *instruction->getInsertionPointAfterDef()
                                  : function.getEntryBlock().begin());
    trace(Event::Kind::Value, id,
          value->getType()->isPointerTy() ? at.CreatePtrToInt(value, at.getInt64Ty())
                                          : at.CreateSExt(value, at.getInt64Ty()));
  }
  for (const BlockId id : subject.program.order()) {
    llvm::BasicBlock *block = translation.block(id);
    at.SetInsertPoint(block->getFirstInsertionPt());
    trace(Event::Kind::Block, id, at.getInt64(0));
    at.SetInsertPoint(block->getTerminator());
    if (llvm::isa<llvm::ReturnInst>(block->getTerminator()))
      trace(Event::Kind::Return, id, at.getInt64(0));
  }
}

/// Builds the domains of every function and loop, then adds the calls of the tracer.
std::string instrument(const IrModule &module, std::vector<Subject> &subjects, Report &report) {
  std::vector<std::pair<llvm::Function *, Translation>> translations;
  for (std::size_t index = 0; index < module.size(); ++index)
    module.withFunction(index, [&](llvm::Function &function) {
      if (function.getName() == tracerName)
        return;
      if (const Result<Translation> translation = Translation::of(function))
        translations.emplace_back(&function, *translation);
      else
        addTicks(function);
    });
  std::string text;
  module.withFunction(*module.find(tracerName), [&](llvm::Function &tracer) {
    for (const auto &[function, translation] : translations) {
      subjects.push_back(predict(translation.program(), report));
      addTracing(*function, translation, subjects.back(), subjects.size() - 1);
    }
    llvm::raw_string_ostream(text) << *tracer.getParent();
  });
  return text;
}

/// Csmith counts most loops in variables whose address is taken, so some seeds go without pointers or
/// globals.
Words csmithCommand(Seed seed) {
  Words command{"csmith",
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
std::string_view pipelineOf(Seed seed) {
  constexpr std::string_view pipelines[] = {"function(mem2reg)",
                                            "function(mem2reg),cgscc(inline),globaldce,function(simplifycfg)",
                                            "function(sroa),cgscc(inline),globaldce,function(early-cse,"
                                            "instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm))",
                                            optimized};
  return pipelines[seed / 3 % std::size(pipelines)];
}

/// Csmith's programs never recurse, and have no undefined behaviour.
void judge(const Subject &subject, std::span<const Event> trace, Seed seed, Report &report) {
  const Program &program = subject.program;
  for (const Prediction &prediction : subject.predictions) {
    std::set<std::pair<std::uint64_t, ParameterValues>> judged;
    forEachEntry(program, prediction.region, trace, [&](const Entry &entry) {
      if (!entry.finished || !judged.emplace(entry.path, prediction.valuesIn(entry, program)).second)
        return true;
      if (const std::string fault = prediction.faultOf(program, entry, /*partial=*/false, report);
          !fault.empty())
        report.faults[seed].push_back(fault + ", in " + program.name() + " from %" +
                                      program.block(prediction.region.entry).name +
                                      (prediction.exact ? ", exact" : ""));
      return judged.size() < maxEntries;
    });
  }
}

void tryProgram(const Batch &batch, Report &report) {
  const Seed seed = batch.seeds.front();
  const std::string source = batch.run(csmithCommand(seed)) + tracerSource;
  // An optimizer may remove an endless loop that had to make progress, and with it the rest of the function.
  const char *progress = pipelineOf(seed) == optimized ? "-fno-finite-loops" : "-ffinite-loops";
  const std::string raw =
      batch.run({tool::llvmTool("clang"), "-x", "c", "-w", "-O1", progress, "-Xclang", "-disable-llvm-passes",
                 "-fno-discard-value-names", "-I/usr/include/csmith", "-c", "-emit-llvm", "-", "-o", "-"},
                source);
  const std::string ir = batch.run(
      {tool::llvmTool("opt"), "-passes=" + std::string(pipelineOf(seed)), "-disable-loop-unrolling", "-S"},
      raw);
  report.programs[seed] = ir;

  std::vector<Subject> subjects;
  const std::string traced = instrument(orAbandon(IrModule::parse(ir)), subjects, report);
  batch.run({tool::llvmTool("clang"), "-x", "ir", "-w", "-O0", "-", "-o", "program"}, traced);
  batch.run({batch.folder / "program"});
  const std::string bytes = orAbandon(tool::readFile(batch.folder / "trace", maxIrBytes));
  std::vector<std::vector<Event>> traces(subjects.size());
  for (std::size_t at = 0; at + sizeof(Event) <= bytes.size(); at += sizeof(Event)) {
    Event event;
    std::memcpy(&event, &bytes[at], sizeof event);
    if (event.kind != Event::Kind::Tick)
      traces.at(event.subject).push_back(event);
  }
  for (std::size_t index = 0; index < subjects.size(); ++index)
    judge(subjects[index], traces[index], seed, report);
}

} // namespace

Campaign csmithCampaign() {
  return {.name = "csmith",
          .extension = "ll",
          .forms = 1,
          .batchSize = 1,
          .tryBatch = tryProgram,
          .required = {"compared: exact domains"}};
}

} // namespace polydom::campaign
