#include "polydom/formats/DomainsJson.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace polydom {
namespace {

using Json = nlohmann::ordered_json;

/// The name by which a reader finds the value again; "#12" for one that has none of its own.
std::string referenceTo(const Program &program, ValueId id) {
  const std::string &name = program.value(id).name;
  return program.findValue(name) == id ? name : '#' + std::to_string(id);
}

} // namespace

std::string domainsJson(const Program &program, const Region &region, const Domains &domains,
                        std::string_view file, bool variables) {
  variables |= !domains.variables.empty() || std::ranges::any_of(domains.parameters, &Parameter::isUnsigned);
  const auto nameOfBlock = [&](BlockId block) {
    return block == none ? Json() : Json(program.block(block).name);
  };
  SetPrinter print;
  Json object = {{"version", variables ? claimsVersion : 1}};
  if (!file.empty())
    object["file"] = file;
  object["function"] = program.name();
  object["entry"] = nameOfBlock(region.entry);
  object["exit"] = nameOfBlock(region.exit);
  if (region.loopOnly)
    object["loop"] = true;
  if (variables) {
    object["dimensions"] = "variables";
    Json &loops = object["variables"] = Json::array();
    for (const LoopVariable &variable : domains.variables)
      if (program.block(variable.header).partOf == none)
        loops.push_back(
            {{"header", nameOfBlock(variable.header)},
             {"name", variable.name},
             {"value", variable.value == none ? Json() : Json(referenceTo(program, variable.value))},
             {"unsigned", variable.isUnsigned}});
  }
  Json parameters = Json::array(), blocks = Json::array(), excluded = Json::array();
  for (const Parameter &parameter : domains.parameters) {
    parameters.push_back({{"name", parameter.name},
                          {"value", referenceTo(program, parameter.value)},
                          {"bits", parameter.bits}});
    if (variables)
      parameters.back()["unsigned"] = parameter.isUnsigned;
  }
  for (const BlockDomain &entry : domains.blocks)
    blocks.push_back(
        {{"name", nameOfBlock(entry.block)}, {"domain", print(entry.domain)}, {"exact", entry.exact}});
  for (const Exclusion &exclusion : domains.excluded) {
    excluded.push_back({{"reason", nameOf(exclusion.reason)},
                        {"at", nameOfBlock(exclusion.block)},
                        {"set", print(exclusion.set)},
                        {"exact", exclusion.exact}});
    if (exclusion.cause != none && !program.value(exclusion.cause).name.empty())
      excluded.back()["cause"] = program.value(exclusion.cause).name;
  }
  object["parameters"] = std::move(parameters);
  object["blocks"] = std::move(blocks);
  object["excluded"] = std::move(excluded);
  return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace polydom
