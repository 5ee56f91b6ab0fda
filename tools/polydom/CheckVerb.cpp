/// `polydom check`: the after-loop check, with the gap of each loop and what closes it.
#include "Json.h"
#include "Wording.h"
#include "polydom/formats/DomainsJson.h"
#include "polydom/verify/AfterLoop.h"

#include <fmt/core.h>

#include <algorithm>

namespace polydom::tool {
namespace {

/// Why the first undecided loop is so.
std::string reasonOf(const LoopChecks &checks) {
  const auto loop = std::ranges::find(checks.loops, Verdict::Unknown, &LoopCheck::verdict);
  return loop == checks.loops.end() ? "" : loop->reason;
}

Json exampleJson(const LoopCheck::Example &example) {
  Json parameters = Json::object(), iteration = Json::array();
  for (const Binding &binding : example.parameters)
    parameters[binding.name] = integer(binding.number);
  for (const Integer &counter : example.iteration)
    iteration.push_back(integer(counter));
  return {{"parameters", parameters}, {"iteration", iteration}};
}

std::string checksJson(const Function &function, const LoopChecks &checks) {
  const Program &program = function.program;
  SetPrinter print;
  Json loops = Json::array();
  for (const LoopCheck &loop : checks.loops) {
    Json causes = Json::array();
    for (const ValueId cause : loop.causes)
      causes.push_back(program.value(cause).name);
    const std::string source = placeOf(program.block(loop.header).location);
    loops.push_back({{"header", blockJson(program, loop.header)},
                     {"block", blockJson(program, loop.after)},
                     {"source", source.empty() ? Json() : Json(source)},
                     {"expected", print(loop.expected)},
                     {"projected", print(loop.projected)},
                     {"gap", print(loop.gap)},
                     {"exact", loop.exact},
                     {"example", loop.example ? exampleJson(*loop.example) : Json()},
                     {"verdict", nameOf(loop.verdict)},
                     {"needs", namesOf(loop.needs)},
                     {"causes", causes},
                     {"reason", loop.reason.empty() ? Json() : Json(loop.reason)},
                     {"why", loop.reason.empty() ? Json() : Json(nameOf(loop.why))},
                     {"endsByWrapping", loop.endsByWrapping},
                     {"witness", loop.witness ? witnessJson(program, *loop.witness) : Json()}});
  }
  return line({{"file", function.input.path},
               {"function", program.name()},
               {"entry", blockJson(program, function.region.entry)},
               {"exit", blockJson(program, function.region.exit)},
               {"verdict", nameOf(checks.verdict)},
               {"reason", checks.verdict == Verdict::Unknown ? Json(reasonOf(checks)) : Json()},
               {"loops", std::move(loops)}});
}

std::string row(std::string_view label, std::string_view text) {
  return fmt::format("    {:9}  {}\n", label, text);
}

std::string iterationText(const std::vector<Integer> &iteration) {
  std::vector<std::string> counters;
  for (const Integer &counter : iteration)
    counters.push_back(counter.get_str());
  return counters.empty() ? "" : fmt::format(" in iteration [{}]", listed(counters));
}

std::string callText(const Program &program, const std::vector<Binding> &parameters) {
  return parameters.empty() ? "any call" : toString(inSourceTerms(program, parameters));
}

std::string exampleText(const Program &program, const LoopCheck::Example &example) {
  return row("smallest", callText(program, example.parameters) + iterationText(example.iteration));
}

std::string witnessText(const Program &program, const LoopCheck &loop) {
  const Witness &witness = *loop.witness;
  std::string text = row("witness", callText(program, witness.parameters));
  if (!witness.choices.empty())
    text += row("choices", toString(inSourceTerms(program, witness.choices)));
  const std::string variables = variablesText(program, witness);
  const std::string entry =
      "enters the loop" + (variables.empty() ? iterationText(witness.iteration) : " with " + variables);
  if (witness.kind == Witness::Kind::Stuck)
    return text + row("", entry + " and repeats it") +
           row("stuck", "no execution leaves the loop after it has repeated");
  text += row("", fmt::format("{} and never reaches {}", entry,
                              loop.after == none ? "an exit" : lineText(program, loop.after)));
  if (loop.endsByWrapping)
    text += row(
        "", "over the integers, that is: on the machine the counter wraps and the loop ends; see --exact");
  return text;
}

std::string closersText(const Program &program, const LoopCheck &loop) {
  std::string text;
  const auto add = [&](const std::string &closer) { text += row(text.empty() ? "closed by" : "", closer); };
  if (loop.needs.nsw) {
    for (const ValueId cause : loop.causes)
      add(program.value(cause).flags.nsw
              ? fmt::format("nsw on {}: in the gap it overflows, which is undefined",
                            operationText(program, cause))
              : fmt::format("nsw: in the gap, {} leads to undefined behaviour",
                            operationText(program, cause)));
    if (loop.causes.empty())
      add("nsw: in the gap, the behaviour is undefined");
  }
  if (loop.needs.finite)
    add(loop.endsByWrapping
            ? "finite: over the integers the loop never ends; on the machine it wraps and ends, see --exact"
            : "finite: the loop is assumed to end");
  if (loop.needs.nowrap)
    add("nowrap: in the gap, a value that decides control flow wraps");
  return text;
}

bool hasGap(const LoopCheck &loop) { return loop.verdict != Verdict::Proved || loop.needs != Assumptions{}; }

std::string_view kindOf(const LoopCheck &loop) {
  if (loop.verdict != Verdict::Proved)
    return loop.verdict == Verdict::Refuted ? loopRefuted : loopUnknown;
  return !hasGap(loop) ? loopWithoutGap : loop.exact ? loopWithClosedGap : loopAssumedToEnd;
}

std::string loopText(const Program &program, const LoopCheck &loop, SourceTerms &print) {
  std::string text = fmt::format("  loop at {}: {}", lineText(program, loop.header), nameOf(loop.verdict));
  if (!hasGap(loop))
    return text + ", no gap\n";
  if (loop.verdict == Verdict::Proved)
    text += ", needs " + listed(namesOf(loop.needs));
  text += loop.reason.empty() ? "\n" : fmt::format(": {}\n", withRemedy(loop.reason));
  text += row("after it", loop.after == none ? "the join of its exits" : lineText(program, loop.after));
  text += row("expected", print(loop.expected));
  text += row("projected", print(loop.projected));
  text += row("gap", fmt::format("{}{}", loop.exact ? "" : "at most ", print(loop.gap)));
  if (loop.example)
    text += exampleText(program, *loop.example);
  else if (loop.exact && !*loop.gap.isEmpty())
    text += row("smallest", "too costly to find");
  if (loop.verdict == Verdict::Proved)
    text += closersText(program, loop);
  return loop.witness ? text + witnessText(program, loop) : text;
}

std::string checksText(const Function &function, const LoopChecks &checks) {
  const std::string text = fmt::format("{}: {}{}\n", titleOf(function), nameOf(checks.verdict),
                                       checks.loops.empty() ? ", no loops" : "");
  SourceTerms print(function.program, checks.parameters);
  std::string loops;
  for (const LoopCheck &loop : checks.loops)
    loops += loopText(function.program, loop, print);
  return text + print.legend() + loops;
}

class CheckVerb : public Verb {
public:
  void declare(Options &options) override {
    batch.declare(options);
    batch.declareRegion(options);
    options.flag("--exact", exact, "Model every wrap, so that a loop that ends by wrapping has no gap");
    declareAssumptions(options, assumed,
                       "The executions to excuse: none, or some of nsw,finite,nowrap (default: nsw,finite)");
    options.examples("  polydom check kernel.c -- -DN=8\n"
                     "  polydom check -p build --assume nsw --exact     does every loop terminate?");
  }

  Status run() override {
    return batch.run(batch.eachFunction([this](const Function &function, Report &report) {
      const LoopChecks checks =
          answerOf(checkLoops(function.program, {.region = function.region, .exact = exact}, *assumed));
      printWithinLimits(function, report, [&] {
        return batch.json ? checksJson(function, checks) : checksText(function, checks);
      });
      report.outcomes.push_back(Outcome::of(checks.verdict, reasonOf(checks)));
      std::ranges::transform(checks.loops, std::back_inserter(report.loops), kindOf);
    }));
  }

private:
  Batch batch;
  bool exact = false;
  std::optional<Assumptions> assumed = Assumptions{.nsw = true, .finite = true};
};

} // namespace

std::unique_ptr<Verb> checkVerb() { return std::make_unique<CheckVerb>(); }

} // namespace polydom::tool
