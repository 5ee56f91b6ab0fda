/// `polydom domains`: the iterations in which each line or block runs, and the parameter values that are
/// excluded.
#include "Json.h"
#include "Wording.h"
#include "polydom/domains/Assuming.h"
#include "polydom/formats/DomainsJson.h"

#include <fmt/core.h>

namespace polydom::tool {
namespace {

/// Longer labels do not widen their column.
constexpr std::size_t widestLabel = 32;

/// For each block, the assumptions that its domain was simplified under.
using Needs = std::vector<Assumptions>;

/// Simplifies the blocks' domains in place. The exclusions stay, so the result is still a true claim.
Needs simplifyAssuming(const Program &program, Domains &domains, const DomainOptions &options,
                       Assumptions assumed) {
  const Assuming assuming = answerOf(Assuming::of(program, domains, options));
  std::unordered_map<std::string, Simplified> known;
  Needs needs;
  for (BlockDomain &entry : domains.blocks) {
    const auto [place, isNew] = known.try_emplace(entry.domain.str());
    if (isNew)
      place->second = answerOf(assuming.simplify(entry.domain, assumed));
    entry.domain = place->second.set;
    needs.push_back(place->second.needs);
  }
  return needs;
}

std::string answerJson(const Function &function, const Domains &domains, const Needs &needs, bool variables) {
  for (const BlockDomain &entry : domains.blocks)
    requireUtf8(function.program.block(entry.block).name);
  if (function.region.exit != none)
    requireUtf8(function.program.block(function.region.exit).name);
  for (const auto &parameter : domains.parameters)
    requireUtf8(function.program.value(parameter.value).name);
  const std::string claim =
      domainsJson(function.program, function.region, domains, function.input.path, variables);
  if (needs.empty())
    return claim + '\n';
  Json answer = Json::parse(claim);
  for (std::size_t i = 0; i < needs.size(); ++i)
    answer["blocks"][i]["needs"] = namesOf(needs[i]);
  return line(answer);
}

std::string blocksText(const Program &program, const Domains &domains, const Needs &needs,
                       SetPrinter &print) {
  std::vector<std::string> labels;
  std::size_t width = 0;
  for (const BlockDomain &entry : domains.blocks) {
    const BasicBlock &block = program.block(entry.block);
    labels.push_back('%' + block.name +
                     (block.location.line == 0 ? "" : fmt::format(", line {}", block.location.line)));
    width = std::max(width, std::min(labels.back().size(), widestLabel));
  }
  std::string text;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    text += fmt::format("  {:{}}  {}{}", labels[i], width, domains.blocks[i].exact ? "" : "at most ",
                        withoutParameters(print(domains.blocks[i].domain)));
    if (!needs.empty() && needs[i] != Assumptions{})
      text += ", assuming " + listed(namesOf(needs[i]));
    text += '\n';
  }
  return text;
}

std::string causeText(const Program &program, const Exclusion &exclusion) {
  if (exclusion.reason == Reason::Infinite)
    return fmt::format("the loop at {} never ends", blockText(program, exclusion.block));
  const std::string place =
      exclusion.cause == none ? blockText(program, exclusion.block) : valueText(program, exclusion.cause);
  return exclusion.reason == Reason::Wraps ? place + " wraps" : "undefined behaviour from " + place;
}

/// The exact exclusions, or the upper bounds.
std::string exclusionsText(const Program &program, const Domains &domains, bool exact, SetPrinter &print) {
  std::string text;
  for (const Exclusion &exclusion : domains.excluded)
    if (exclusion.exact == exact)
      text += fmt::format("    {}\n      {}\n", withoutParameters(print(exclusion.set)),
                          causeText(program, exclusion));
  if (text.empty())
    return text;
  return (exact ? "  excluded, so that the domains promise nothing:\n"
                : "  possible in some executions, of which the domains do not speak:\n") +
         text;
}

std::string answerText(const Function &function, const Domains &domains, const Needs &needs) {
  const Program &program = function.program;
  SetPrinter print;
  return titleOf(function) + '\n' + parametersText(program, domains.parameters) +
         blocksText(program, domains, needs, print) + exclusionsText(program, domains, true, print) +
         exclusionsText(program, domains, false, print);
}

class DomainsVerb : public Verb {
public:
  void declare(Options &options) override {
    batch.declare(options);
    batch.declareRegion(options);
    batch.success = "answered";
    options.flag("--exact", exact, "Model every wrap, and exclude only undefined and endless executions");
    options.flag("--blocks", blocks, "Every block, in counters from 0, with all parameters read as signed");
    options.flag("--variables", variables,
                 "With --json: in the loops' variables, with the types of the source");
    declareAssumptions(options, assumed,
                       "As --blocks, simplified under some of nsw,finite,nowrap (default: none)");
    options.examples("  polydom domains kernel.c -- -DN=8\n"
                     "  polydom domains kernel.ll --function scale --region for.cond:for.end --json");
  }

  Status run() override {
    return batch.run(batch.eachFunction([this](const Function &function, Report &report) {
      answer(function, report);
      report.outcomes.push_back({Status::Holds});
    }));
  }

private:
  void answer(const Function &function, Report &report) const {
    const DomainOptions options = {
        .region = function.region, .exact = exact, .variables = variables && batch.json};
    if (!batch.json && !blocks && !assumed)
      return printWithinLimits(function, report, [&] {
        return titleOf(function) + '\n' + answerOf(describeDomains(function.program, options));
      });
    Domains domains = answerOf(buildDomains(function.program, options));
    const Needs needs = assumed ? simplifyAssuming(function.program, domains, options, *assumed) : Needs{};
    printWithinLimits(function, report, [&] {
      return batch.json ? answerJson(function, domains, needs, variables)
                        : answerText(function, domains, needs);
    });
  }

  Batch batch;
  bool exact = false, blocks = false, variables = false;
  std::optional<Assumptions> assumed;
};

} // namespace

std::unique_ptr<Verb> domainsVerb() { return std::make_unique<DomainsVerb>(); }

} // namespace polydom::tool
