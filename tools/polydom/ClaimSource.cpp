#include "ClaimSource.h"

#include "Output.h"
#include "Process.h"
#include "polydom/llvm/Claims.h"
#include "polydom/sets/Abandoned.h"

#include <fmt/core.h>

#include <algorithm>

namespace polydom::tool {

void ClaimSource::declare(Options &options) {
  options.texts("--claims", "FILE", paths,
                "The JSON of `polydom domains`, Polly's print, or jscop; may be repeated");
  options.flag("--polly", polly, "Run Polly, and take the domains and contexts of every SCoP");
  options.texts("--polly-flag", "FLAG", pollyFlags,
                "For opt, as in --polly-flag=-polly-invariant-load-hoisting; may be repeated");
}

ClaimSource::Claims ClaimSource::fromPolly(const Batch &batch, const Input &input) const {
  const std::string ir = orAbandon(withPlainNames(input.module));
  Command command{{llvmTool("opt"), "-passes=polly-custom<scops>", "-polly-print-scops", "-disable-output"},
                  ir,
                  "",
                  batch.limits.timeout};
  std::vector<std::string> flags = input.pollyFlags;
  flags.insert(flags.end(), pollyFlags.begin(), pollyFlags.end());
  for (const std::string_view flag :
       {"-polly-process-unprofitable", "-polly-use-llvm-names", "-polly-stmt-granularity=bb"}) {
    const auto overrides = [&](const std::string &own) {
      return own.starts_with(flag.substr(0, flag.find('=')));
    };
    if (std::ranges::none_of(flags, overrides))
      command.arguments.emplace_back(flag);
  }
  command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
  const Result<Finished> finished = execute(command);
  if (!finished && finished.error().kind == Error::Kind::Limit)
    throw Abandoned{{"Polly did not finish within the time limit", Error::Kind::Limit}};
  if (const int status = orAbandon(finished).status;
      status != 0) // A crash of Polly says nothing against the input.
    throw Abandoned{{"Polly failed: " + finished->errors.substr(0, finished->errors.find('\n')),
                     status > 128 ? Error::Kind::Unsupported : Error::Kind::Invalid}};
  Claims claims;
  for (WrittenClaim &claim : orAbandon(readClaims(finished->output, "Polly's print"))) {
    claim.plainNames = true;
    claims.push_back(std::make_shared<const WrittenClaim>(std::move(claim)));
  }
  return claims;
}

std::optional<std::size_t> ClaimSource::functionOf(const WrittenClaim &claim, const Batch &batch,
                                                   const Input &input) const {
  const IrModule &module = input.module;
  // Among several files, functions may share a name.
  if (batch.files.size() != 1 && !claim.file.empty() && claim.file != input.path &&
      (batch.files.empty() || std::ranges::count(batch.files, claim.file) > 0))
    return std::nullopt;
  if (!claim.function.empty()) {
    const std::optional<std::size_t> index = module.find(claim.function);
    return index || !claim.function.starts_with('@') ? index : module.find(claim.function.substr(1));
  }
  std::vector<std::size_t> fitting = batch.functions(input);
  if (fitting.size() > 1)
    std::erase_if(fitting, [&](std::size_t index) {
      const Result<Program> program = module.program(index);
      return !program || !bindClaim(claim, *program);
    });
  if (fitting.size() > 1)
    throw Abandoned{
        {claim.place + ": the claim does not say which function it is about; choose one with --function"}};
  return fitting.empty() ? std::nullopt : std::optional(fitting.front());
}

Result<std::vector<Task>> ClaimSource::plan(const Batch &batch, const Input &input, const Use &use) {
  const Claims claims = polly ? fromPolly(batch, input) : saved;
  const std::vector<std::size_t> chosen = batch.functions(input);
  std::vector<Task> tasks;
  for (std::size_t index = 0; index < claims.size(); ++index) {
    const std::optional<std::size_t> function = functionOf(*claims[index], batch, input);
    if (function && !polly)
      matched[index] = true;
    if (function && std::ranges::binary_search(chosen, *function))
      tasks.push_back({*function, [written = claims[index], &use](const Function &function, Report &report) {
                         const Result<Claim> claim = bindClaim(*written, function.program);
                         if (!claim && claim.error().kind == Error::Kind::Invalid && !written->plainNames)
                           return report.reject(claim.error().message);
                         if (!claim) // What Polly itself printed is not the user's mistake.
                           throw Abandoned{{claim.error().message, Error::Kind::Unsupported}};
                         use({function.input, claim->program, claim->region}, *claim, report);
                       }});
  }
  return tasks;
}

Status ClaimSource::run(Batch &batch, const Use &use) {
  if (std::ranges::count(paths, "-") + std::ranges::count(batch.files, "-") > 1)
    return complain("standard input can be read only once");
  if (batch.output != nullptr)
    if (const std::optional<Error> clash = batch.output->spare(paths))
      return complain(clash->message);
  for (const std::string &path : paths) {
    const Result<std::string> text = readFile(path, maxClaimsBytes);
    Result<std::vector<WrittenClaim>> claims =
        text ? readClaims(*text, path == "-" ? "<stdin>" : path) : text.error();
    if (!claims)
      return complain(claims.error().message);
    for (WrittenClaim &claim : *claims)
      saved.push_back(std::make_shared<const WrittenClaim>(std::move(claim)));
  }
  matched = std::vector<std::atomic<bool>>(saved.size());
  batch.asPollySees = polly;
  batch.noun = polly ? "SCoP" : "claim";
  std::atomic<bool> anyFunction = false;
  Status status = batch.run([&](const Input &input) {
    anyFunction = anyFunction || input.module.size() > 0;
    return plan(batch, input, use);
  });
  for (std::size_t index = 0;
       index < saved.size() && anyFunction && batch.function.empty() && status != Status::BadInput; ++index)
    if (const WrittenClaim &claim = *saved[index]; !matched[index])
      status =
          complain(claim.place + (claim.function.empty()
                                      ? ": the claim fits no function of the input"
                                      : fmt::format(": the input defines no function '{}'", claim.function)));
  return status;
}

} // namespace polydom::tool
