#include "Subject.h"
#include "polydom/llvm/Translate.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <set>

namespace polydom::csmith {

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

namespace {

constexpr const char *tracerName = "polydom_trace";
constexpr Limits limits{.work = 20'000'000};

Subject predict(const Program &program, Tally &tally) {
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
        ++tally.unanswered;
  ++tally.functions;
  tally.loops += program.loops().size();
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

} // namespace

std::string instrument(const IrModule &module, std::vector<Subject> &subjects, Tally &tally) {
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
      subjects.push_back(predict(translation.program(), tally));
      addTracing(*function, translation, subjects.back(), subjects.size() - 1);
    }
    llvm::raw_string_ostream(text) << *tracer.getParent();
  });
  return text;
}

} // namespace polydom::csmith
