// The values at which a picture shows the parameters that are not free.
#include "polydom/formats/Draw.h"
#include "polydom/program/Interpreter.h"
#include "program/Slice.h"

namespace polydom {

ParameterValues computedValues(const Program &program, std::span<const Parameter> parameters,
                               const ParameterValues &at) {
  std::vector<Integer> arguments;
  for (const ValueId id : program.arguments()) {
    const auto parameter = std::ranges::find(parameters, id, &Parameter::value);
    arguments.push_back(parameter == parameters.end()  ? 0
                        : at.contains(parameter->name) ? at.at(parameter->name)
                                                       : 8);
  }
  std::vector<Parameter> computed;
  std::ranges::copy_if(parameters, std::back_inserter(computed), [&](const Parameter &parameter) {
    const std::vector<bool> sources = sourcesOf(program, {parameter.value});
    for (ValueId id = 0; id < sources.size(); ++id)
      if (sources[id] && !isComputed(program.value(id)))
        return false;
    return isArithmetic(program.value(parameter.value).op);
  });
  ParameterValues values;
  const auto read = [&](const Instance &instance) {
    for (const Parameter &parameter : computed)
      if (const std::optional<Integer> number = instance.value(parameter.value))
        values.emplace(parameter.name, parameter.isUnsigned && *number < 0
                                           ? Integer(*number + (Integer(1) << parameter.bits))
                                           : *number);
    return values.size() < computed.size();
  };
  constexpr std::uint64_t shortRun = 100'000;
  Interpreter(program).run(arguments, {.maxSteps = shortRun, .visitEnd = read});
  return values;
}

} // namespace polydom
