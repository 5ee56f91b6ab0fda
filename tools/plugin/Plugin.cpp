/// The plugin for opt and clang: `print<polydom>`, `polydom-check` and `polydom-remarks`.
#include "polydom/formats/SourceTerms.h"
#include "polydom/llvm/Analysis.h"
#include "polydom/simplify/Simplify.h"
#include "polydom/verify/AfterLoop.h"
#include "polydom/verify/Verify.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

namespace polydom {
namespace {

/// What a remark may spend on one loop nest, so that compiling stays quick.
constexpr std::uint64_t workPerNest = 60'000;

constexpr const char *remarkName = "polydom";

struct Settings {
  bool exact = false;
  Assumptions assumed{.nsw = true, .finite = true};
};

/// Reads `pass` or `pass<word;word>`. Any assumption that is named replaces the default ones.
std::optional<Settings> parseSettings(llvm::StringRef text, llvm::StringRef pass, bool takesAssumptions) {
  if (!text.consume_front(pass) || !(text.empty() || (text.consume_front("<") && text.consume_back(">"))))
    return {};
  llvm::SmallVector<llvm::StringRef> words;
  text.split(words, ';', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  const auto take = [&](llvm::StringRef word) {
    const std::size_t before = words.size();
    llvm::erase(words, word);
    return words.size() < before;
  };
  Settings settings{.exact = take("exact")};
  if (takesAssumptions && !words.empty()) {
    take("none");
    settings.assumed = {take("nsw"), take("finite"), take("nowrap")};
  }
  return words.empty() ? std::optional(settings) : std::nullopt;
}

std::string show(const Set &set, bool exact = true) {
  return (exact ? "" : "at most ") + simplify(set).str();
}

/// "proved, needs nsw; gap { [] : n <= 0 }"
std::string describe(const Program &program, const LoopChecks &checks, const LoopCheck &loop) {
  std::string text(nameOf(loop.verdict));
  if (loop.verdict == Verdict::Proved && loop.needs == Assumptions{})
    return text + ", no gap";
  if (loop.verdict == Verdict::Proved)
    text += ", needs " + llvm::join(namesOf(loop.needs), " ");
  text += (loop.reason.empty() ? "" : ", " + loop.reason) + "; gap " + (loop.exact ? "" : "at most ") +
          SourceTerms(program, checks.parameters)(loop.gap);
  if (!loop.witness || loop.witness->parameters.empty())
    return text;
  return text + "; witness " + toString(inSourceTerms(program, loop.witness->parameters));
}

struct PrintPass : llvm::PassInfoMixin<PrintPass> {
  Settings settings;
  static bool isRequired() { return true; }

  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &manager) const {
    llvm::raw_ostream &out = llvm::errs();
    out << "Domains of function '" << function.getName() << "':\n";
    const Result<IrDomains> result = manager.getResult<DomainAnalysis>(function).ofFunction(settings.exact);
    if (!result) {
      out << "  unknown: " << result.error().message << '\n';
      return llvm::PreservedAnalyses::all();
    }
    const Program &program = result->translation().program();
    for (const Parameter &parameter : result->domains().parameters)
      out << "  parameter " << parameter.name << ": i" << parameter.bits << " %"
          << program.value(parameter.value).name << '\n';
    for (const BlockDomain &entry : result->domains().blocks)
      out << "  %" << program.block(entry.block).name << ": " << show(entry.domain, entry.exact) << '\n';
    for (const Exclusion &exclusion : result->domains().excluded)
      out << "  excluded, " << nameOf(exclusion.reason) << " at %" << program.block(exclusion.block).name
          << ": " << show(exclusion.set, exclusion.exact) << '\n';
    return llvm::PreservedAnalyses::all();
  }
};

/// A refuted loop is an error, so that opt exits with status 1.
struct CheckPass : llvm::PassInfoMixin<CheckPass> {
  Settings settings;
  static bool isRequired() { return true; }

  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &manager) const {
    const Result<Translation> &translation = manager.getResult<DomainAnalysis>(function).translation();
    const Result<LoopChecks> checks =
        translation ? checkLoops(translation->program(), {.exact = settings.exact}, settings.assumed)
                    : translation.error();
    llvm::errs() << "After-loop check of function '" << function.getName() << "': "
                 << (checks ? std::string(nameOf(checks->verdict)) : "unknown, " + checks.error().message)
                 << '\n';
    if (!checks)
      return llvm::PreservedAnalyses::all();
    for (const LoopCheck &loop : checks->loops)
      llvm::errs() << "  loop %" << translation->program().block(loop.header).name << ": "
                   << describe(translation->program(), *checks, loop) << '\n';
    if (checks->verdict == Verdict::Refuted)
      function.getContext().emitError("polydom-check: a loop of '" + function.getName() +
                                      "' is entered but never left");
    return llvm::PreservedAnalyses::all();
  }
};

/// Remarks on each loop, for one entry into its nest. Only the kinds that someone listens to are computed.
class Remarker {
public:
  Remarker(llvm::Function &function, const Translation &translation, const llvm::LoopInfo &loops)
      : function(function), translation(translation), loops(loops) {
    context.setLimits({.work = workPerNest});
  }

  static bool wantsDomains(const llvm::Function &function) {
    const llvm::DiagnosticHandler &handler = *function.getContext().getDiagHandlerPtr();
    return function.getContext().getLLVMRemarkStreamer() || handler.isPassedOptRemarkEnabled(remarkName) ||
           handler.isMissedOptRemarkEnabled(remarkName);
  }
  static bool wantsGaps(const llvm::Function &function) {
    return function.getContext().getLLVMRemarkStreamer() ||
           function.getContext().getDiagHandlerPtr()->isAnalysisRemarkEnabled(remarkName);
  }

  void run() {
    for (LoopId nest = 0; nest < program().loops().size(); ++nest) {
      if (program().loop(nest).parent != none)
        continue;
      const DomainOptions options{.region = Region::ofLoop(program(), nest), .context = context};
      if (wantsDomains(function))
        remarkOnDomains(options);
      if (wantsGaps(function))
        remarkOnGaps(options);
    }
  }

private:
  const Program &program() const { return translation.program(); }

  template <class Remark> void emit(const char *kind, BlockId header, const std::string &text) {
    const llvm::Loop *loop = translation.loop(program().loopOf(header), loops);
    if (loop == nullptr) // A cycle with several entries is no loop to LLVM.
      return;
    Remark remark(remarkName, kind, loop->getStartLoc(), translation.block(header));
    remark << text;
    function.getContext().diagnose(remark);
  }

  void remarkOnDomains(DomainOptions options) {
    options.variables = true;
    const Result<Domains> domains = buildDomains(program(), options);
    if (!domains)
      return emit<llvm::OptimizationRemarkMissed>("NoDomain", options.region.entry,
                                                  "loop has no domain: " + domains.error().message);
    SourceTerms terms(program(), domains->parameters, domains->variables);
    for (const BlockDomain &entry : domains->blocks) {
      if (program().loop(program().loopOf(entry.block)).header != entry.block)
        continue;
      const std::string text =
          (entry.exact ? "loop runs in " : "loop runs in at most ") + terms(entry.domain);
      if (entry.exact)
        emit<llvm::OptimizationRemark>("ExactDomain", entry.block, text);
      else
        emit<llvm::OptimizationRemarkMissed>("UpperBound", entry.block, text);
    }
  }

  void remarkOnGaps(const DomainOptions &options) {
    const Result<LoopChecks> checks = checkLoops(program(), options);
    if (!checks)
      return emit<llvm::OptimizationRemarkAnalysis>("NoCheck", options.region.entry,
                                                    "after-loop check: unknown, " + checks.error().message);
    for (const LoopCheck &loop : checks->loops)
      emit<llvm::OptimizationRemarkAnalysis>("AfterLoop", loop.header,
                                             "after-loop check: " + describe(program(), *checks, loop));
  }

  llvm::Function &function;
  const Translation &translation;
  const llvm::LoopInfo &loops;
  Context context;
};

struct RemarkPass : llvm::PassInfoMixin<RemarkPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &manager) const {
    if (!Remarker::wantsDomains(function) && !Remarker::wantsGaps(function))
      return llvm::PreservedAnalyses::all();
    const llvm::LoopInfo &loops = manager.getResult<llvm::LoopAnalysis>(function);
    if (loops.empty())
      return llvm::PreservedAnalyses::all();
    if (const Result<Translation> &translation = manager.getResult<DomainAnalysis>(function).translation())
      Remarker(function, *translation, loops).run();
    else
      function.getContext().diagnose(llvm::OptimizationRemarkMissed(remarkName, "NoDomain", &function)
                                     << translation.error().message);
    return llvm::PreservedAnalyses::all();
  }
};

bool parsePass(llvm::StringRef name, llvm::FunctionPassManager &passes,
               llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
  if (const std::optional<Settings> print = parseSettings(name, "print<polydom>", /*takesAssumptions=*/false))
    passes.addPass(PrintPass{{}, *print});
  else if (const std::optional<Settings> check =
               parseSettings(name, "polydom-check", /*takesAssumptions=*/true))
    passes.addPass(CheckPass{{}, *check});
  else if (name == "polydom-remarks")
    passes.addPass(RemarkPass());
  else
    return llvm::parseAnalysisUtilityPasses<DomainAnalysis>("polydom", name, passes);
  return true;
}

void registerCallbacks(llvm::PassBuilder &builder) {
  builder.registerAnalysisRegistrationCallback(
      [](llvm::FunctionAnalysisManager &manager) { manager.registerPass([] { return DomainAnalysis(); }); });
  builder.registerPipelineParsingCallback(parsePass);
  // Loops are canonical here, and not yet vectorized.
  builder.registerVectorizerStartEPCallback(
      [](llvm::FunctionPassManager &passes, llvm::OptimizationLevel) { passes.addPass(RemarkPass()); });
}

} // namespace
} // namespace polydom

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "polydom", POLYDOM_VERSION, polydom::registerCallbacks};
}
