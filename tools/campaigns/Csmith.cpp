/// Holds the domains of Csmith's programs, default and exact, against what runs natively.
#include "Entries.h"
#include "Process.h"
#include "Recurrences.h"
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

/// Gives the parameters the ids that they have where calls are not followed. False if one is missing there.
bool renumber(Domains &domains, const Program &followed, const Program &program) {
  for (Exclusion &exclusion : domains.excluded)
    exclusion.block = program.findBlock(followed.block(exclusion.block).name);
  return std::ranges::all_of(domains.parameters, [&](Parameter &parameter) {
    const Value &value = followed.value(parameter.value);
    parameter.value = value.flags.synthetic ? none : program.findValue(value.name);
    return parameter.value != none && program.value(parameter.value).op == value.op;
  });
}

/// Where small functions are `followed`, the blocks that are reported keep their ids.
Subject predict(const Program &program, const Program &followed, Report &report) {
  Subject subject{program, {}};
  std::vector<Region> regions{Region{}};
  for (LoopId loop = 0; loop < program.loops().size(); ++loop)
    if (program.block(program.loop(loop).header).partOf == none)
      regions.push_back(Region::ofLoop(program, loop));
    else
      ++report.counts["cycles with several entries"];
  Context::ofThisThread().setLimits(limits);
  for (const Program *model : {&program, &followed})
    for (const Region &region :
         model == &program || followed.graph().withCalls ? regions : std::vector<Region>())
      for (const bool exact : {false, true}) {
        Result<Domains> domains = buildDomains(*model, {.region = region, .exact = exact});
        if (!domains) {
          ++report.counts[domains.error().kind == Error::Kind::Limit
                              ? "regions that reached the work limit"
                              : "loops that are gone once calls are followed"];
        } else if (model == &program || renumber(*domains, followed, program)) {
          report.counts["regions with calls that are followed"] += model != &program;
          subject.predictions.push_back({region, exact, *std::move(domains)});
        }
      }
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

/// Adds the values from which the parameter follows. False if a trace cannot hold one.
bool addSources(const Translation &translation, ValueId id, std::set<ValueId> &sources) {
  const Value &value = translation.program().value(id);
  if (value.flags.derived)
    return llvm::all_of(value.operands,
                        [&](ValueId operand) { return addSources(translation, operand, sources); });
  if (translation.value(id) == nullptr || value.bits > 64)
    return false;
  sources.insert(id);
  return true;
}

/// A block reports itself before any of its values. Drops the predictions whose parameters have no LLVM
/// value.
void addTracing(llvm::Function &function, const Translation &translation, Subject &subject,
                std::size_t index) {
  llvm::IRBuilder<> at(function.getContext());
  const auto trace = [&](Event::Kind kind, std::uint32_t id, llvm::Value *number) {
    callTracer(at, kind, index, id, number);
  };
  std::set<ValueId> parameters;
  std::erase_if(subject.predictions, [&](const Prediction &prediction) {
    return !llvm::all_of(prediction.domains.parameters, [&](const Parameter &parameter) {
      return addSources(translation, parameter.value, parameters);
    });
  });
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
    if (block == nullptr)
      continue;
    at.SetInsertPoint(block->getFirstInsertionPt());
    trace(Event::Kind::Block, id, at.getInt64(0));
    at.SetInsertPoint(block->getTerminator());
    if (llvm::isa<llvm::ReturnInst>(block->getTerminator()))
      trace(Event::Kind::Return, id, at.getInt64(0));
  }
}

/// Builds the domains of every function and loop, then adds the calls of the tracer.
std::string instrument(const IrModule &module, std::vector<Subject> &subjects, Report &report) {
  std::vector<std::tuple<llvm::Function *, Translation, Program>> translations;
  for (std::size_t index = 0; index < module.size(); ++index)
    module.withFunction(index, [&](llvm::Function &function) {
      if (function.getName() != tracerName)
        translations.emplace_back(&function, orAbandon(Translation::of(function)),
                                  orAbandon(module.program(index)));
    });
  std::string text;
  module.withFunction(*module.find(tracerName), [&](llvm::Function &tracer) {
    for (const auto &[function, translation, followed] : translations) {
      subjects.push_back(predict(translation.program(), followed, report));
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
  const std::string source = batch.run(csmithCommand(seed)) + recurrences(seed) + tracerSource;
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
