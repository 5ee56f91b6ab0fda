/// `polydom domains`: the iterations in which each block runs, and the parameter values that are excluded.
#include "Wording.h"
#include "polydom/formats/DomainsJson.h"
#include "sets/Budget.h"

#include <fmt/core.h>

namespace polydom::tool {
namespace {

/// Longer labels do not widen their column.
constexpr std::size_t widestLabel = 32;

std::string blocksText(const Program &program, const Domains &domains, SetPrinter &print) {
  std::vector<std::string> labels;
  std::size_t width = 0;
  for (const BlockDomain &entry : domains.blocks) {
    const BasicBlock &block = program.block(entry.block);
    labels.push_back('%' + block.name +
                     (block.location.line == 0 ? "" : fmt::format(", line {}", block.location.line)));
    width = std::max(width, std::min(labels.back().size(), widestLabel));
  }
  std::string text;
  for (std::size_t i = 0; i < labels.size(); ++i)
    text += fmt::format("  {:{}}  {}{}\n", labels[i], width, domains.blocks[i].exact ? "" : "at most ",
                        withoutParameters(print(domains.blocks[i].domain)));
  return text;
}

std::string causeText(const Program &program, const Exclusion &exclusion) {
  if (exclusion.reason == Reason::Infinite)
    return fmt::format("the loop at {} never ends", blockText(program, exclusion.block));
  const std::string place =
      exclusion.cause == none ? blockText(program, exclusion.block) : valueText(program, exclusion.cause);
  return exclusion.reason == Reason::Wraps ? place + " wraps" : "undefined behaviour from " + place;
}

std::string exclusionsText(const Program &program, const Domains &domains, SetPrinter &print) {
  std::string text = domains.excluded.empty() ? "" : "  excluded, so that the domains promise nothing:\n";
  for (const Exclusion &exclusion : domains.excluded)
    text += fmt::format("    {}{}\n      {}{}\n", exclusion.exact ? "" : "at most ",
                        withoutParameters(print(exclusion.set)),
                        exclusion.exact ? "" : "possibly: ", causeText(program, exclusion));
  return text;
}

class DomainsVerb : public Verb {
public:
  void declare(Options &options) override {
    batch.declare(options);
    batch.declareRegion(options);
    batch.success = "answered";
    options.flag("--exact", exact, "Model every wrap, and exclude only undefined and endless executions");
    options.examples("  polydom domains kernel.c -- -DN=8\n"
                     "  polydom domains kernel.ll --function scale --region for.cond:for.end --json");
  }

  Status run() override {
    return batch.run(batch.eachFunction([this](const Function &function, Report &report) {
      const Domains domains =
          orAbandon(buildDomains(function.program, {.region = function.region, .exact = exact}));
      report.text = batch.json
                        ? domainsJson(function.program, function.region, domains, function.input.path) + '\n'
                        : describe(function, domains);
      report.outcomes.push_back({Status::Holds});
    }));
  }

private:
  static std::string describe(const Function &function, const Domains &domains) {
    SetPrinter print;
    return titleOf(function) + '\n' + parametersLine(function.program, domains.parameters) +
           blocksText(function.program, domains, print) + exclusionsText(function.program, domains, print);
  }

  Batch batch;
  bool exact = false;
};

} // namespace

std::unique_ptr<Verb> domainsVerb() { return std::make_unique<DomainsVerb>(); }

} // namespace polydom::tool
