/// `polydom regions`: the largest regions whose domains are exact, and what stops each from growing.
#include "Json.h"
#include "Wording.h"
#include "polydom/domains/Regions.h"

#include <fmt/core.h>

namespace polydom::tool {
namespace {

std::string obstacleText(const Program &program, const Obstacle &obstacle) {
  using enum Obstacle::Kind;
  if (obstacle.kind == Shape)
    return "no larger region has one entry and one exit";
  const std::string block = lineText(program, obstacle.block);
  if (obstacle.value == none)
    return obstacle.kind == Opaque
               ? block + " may go to any of its successors, as a computed goto or a call that may throw does"
               : fmt::format("control flow at {} is not affine", block);
  const std::string value = operationText(program, obstacle.value);
  if (obstacle.kind == BasePointer)
    return fmt::format("{} accesses memory through {}, a base pointer that would not be available throughout",
                       block, value);
  return fmt::format("the branch at {} depends on {}, {}", block, value,
                     obstacle.kind == Load     ? "which cannot be hoisted"
                     : obstacle.kind == Call   ? "whose result is not known"
                     : obstacle.kind == Opaque ? "which is not followed"
                                               : "which is not affine");
}

/// With the name that `--region` takes.
std::string boundaryText(const Program &program, BlockId block) {
  const BasicBlock &code = program.block(block);
  return lineText(program, block) + (code.location.line == 0 ? "" : " (%" + code.name + ')');
}

std::string regionText(const Program &program, const ExactRegion &found) {
  const Region &region = found.region;
  std::string text = region.loopOnly
                         ? "  the loop at " + boundaryText(program, region.entry)
                         : fmt::format("  region {} to {}", boundaryText(program, region.entry),
                                       region.exit == none ? "the end" : boundaryText(program, region.exit));
  text += fmt::format(": {}\n", counted(found.loops.size(), "loop"));
  const auto row = [&](std::string_view label, const std::string &content) {
    text += content.empty() ? "" : fmt::format("    {:12}  {}\n", label, content);
  };
  std::vector<std::string> parameters, hoisted;
  const SourceTerms terms(program, found.parameters);
  for (const Parameter &parameter : found.parameters)
    parameters.push_back(terms.nameOf(parameter));
  for (const ValueId load : found.hoisted)
    hoisted.push_back(operationText(program, load));
  row("parameters", listed(parameters));
  row("hoists", listed(hoisted));
  row("not earlier", found.before ? obstacleText(program, *found.before) : "");
  row("not later", found.after ? obstacleText(program, *found.after) : "");
  return text;
}

std::string regionsText(const Function &function, const ExactRegions &regions) {
  const Program &program = function.program;
  std::string text = titleOf(function) + (program.loops().empty() ? ": no loops\n" : "\n");
  for (const ExactRegion &found : regions.exact)
    text += regionText(program, found);
  for (const auto &[loop, obstacle] : regions.rejected)
    text += fmt::format("  the loop at {} is in no region:\n    {}\n",
                        boundaryText(program, program.loop(loop).header), obstacleText(program, obstacle));
  return text;
}

Json obstacleJson(const Program &program, const std::optional<Obstacle> &obstacle) {
  if (!obstacle)
    return {};
  return {{"kind", nameOf(obstacle->kind)},
          {"block", blockJson(program, obstacle->block)},
          {"value", obstacle->value == none ? Json() : Json(program.value(obstacle->value).name)}};
}

std::string regionsJson(const Function &function, const ExactRegions &regions) {
  const Program &program = function.program;
  Json exact = Json::array(), rejected = Json::array();
  for (const ExactRegion &found : regions.exact) {
    Json loops = Json::array(), parameters = Json::array(), hoisted = Json::array();
    for (const LoopId loop : found.loops)
      loops.push_back(blockJson(program, program.loop(loop).header));
    for (const Parameter &parameter : found.parameters)
      parameters.push_back({{"name", parameter.name},
                            {"value", program.value(parameter.value).name},
                            {"bits", parameter.bits}});
    for (const ValueId load : found.hoisted)
      hoisted.push_back(program.value(load).name);
    exact.push_back({{"entry", blockJson(program, found.region.entry)},
                     {"exit", blockJson(program, found.region.exit)},
                     {"loopOnly", found.region.loopOnly},
                     {"loops", loops},
                     {"parameters", parameters},
                     {"hoisted", hoisted},
                     {"before", obstacleJson(program, found.before)},
                     {"after", obstacleJson(program, found.after)}});
  }
  for (const auto &[loop, obstacle] : regions.rejected)
    rejected.push_back({{"header", blockJson(program, program.loop(loop).header)},
                        {"obstacle", obstacleJson(program, obstacle)}});
  return line({{"file", function.input.path},
               {"function", program.name()},
               {"regions", exact},
               {"rejected", rejected}});
}

class RegionsVerb : public Verb {
public:
  void declare(Options &options) override {
    batch.declare(options);
    batch.success = "answered";
    options.examples("  polydom regions kernel.c -- -DN=8");
  }

  Status run() override {
    return batch.run(batch.eachFunction([this](const Function &function, Report &report) {
      const ExactRegions regions = answerOf(findExactRegions(function.program));
      report.text = batch.json ? regionsJson(function, regions) : regionsText(function, regions);
      report.outcomes.push_back({Status::Holds});
    }));
  }

private:
  Batch batch;
};

} // namespace

std::unique_ptr<Verb> regionsVerb() { return std::make_unique<RegionsVerb>(); }

} // namespace polydom::tool
