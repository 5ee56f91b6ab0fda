#include "verify/prove/Parameters.h"

#include "domains/symbolic/Symbols.h"
#include "program/Slice.h"
#include "support/Budget.h"

#include <algorithm>
#include <unordered_set>

namespace polydom {

ValueId findParameter(const Program &program, std::string_view name) {
  if (const ValueId id = program.findValue(name); id != none)
    return id;
  std::vector<ValueId> integers;
  std::vector<std::string> names;
  for (const ValueId id : program.arguments())
    if (isPlainInteger(program.value(id))) {
      integers.push_back(id);
      names.push_back(program.value(id).name);
    }
  makeReadable(names);
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? none : integers[found - names.begin()];
}

std::vector<Parameter> allParameters(const Claim &claim) {
  const Program &program = claim.program;
  std::vector<Parameter> parameters = claim.parameters;
  std::unordered_set<std::string> known;
  for (const Parameter &parameter : parameters)
    known.insert(parameter.name);
  const auto addFrom = [&](const Set &set) {
    for (std::string &name : set.parameters())
      if (known.insert(name).second)
        parameters.push_back({name, findParameter(program, name)});
  };
  for (const BlockDomain &entry : claim.blocks)
    addFrom(entry.domain);
  std::ranges::for_each(claim.excluded, addFrom);
  for (const std::optional<Set> *set : {&claim.context, &claim.promised})
    if (*set)
      addFrom(**set);
  for (Parameter &parameter : parameters) {
    if (parameter.value >= program.graph().values.size() || !hasResult(program.value(parameter.value)) ||
        program.value(parameter.value).flags.floating)
      throw Abandoned{{"the parameter '" + parameter.name + "' names no integer value of " + program.name()}};
    parameter.bits = program.value(parameter.value).bits;
    parameter.isUnsigned = claim.variables && domains::readsUnsigned(program.value(parameter.value));
  }
  return parameters;
}

std::optional<Error> checkFit(const domains::Scope &scope, const BlockDomain &domain) {
  const std::string &name = scope.program().block(domain.block).name;
  const std::size_t dimensions = domain.domain.dimensions(), depth = scope.loopsAround(domain.block).size();
  if (scope.program().position(domain.block) == none || (scope.contains(domain.block) && dimensions == depth))
    return std::nullopt;
  if (!scope.contains(domain.block))
    return Error{"the block '" + name + "' lies outside the region"};
  return Error{"the domain of '" + name + "' has " + std::to_string(dimensions) +
               (dimensions == 1 ? " dimension" : " dimensions") + ", but the block lies in " +
               std::to_string(depth) + (depth == 1 ? " loop" : " loops") + " of the region"};
}

} // namespace polydom
