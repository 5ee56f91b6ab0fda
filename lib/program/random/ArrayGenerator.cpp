#include "polydom/program/ArrayGenerator.h"

#include <algorithm>

namespace polydom {
namespace {

std::string badStep(std::size_t axis, const Integer &step) {
  return "axis " + std::to_string(axis) + " of the generator has step " + step.get_str() +
         "; it must be at least 1";
}

/// Whether the text stays inside the parentheses that it is put in.
bool isEnclosed(std::string_view text) {
  int depth = 0;
  return text.find_first_of("[]{}:;#") == std::string_view::npos &&
         std::ranges::all_of(text,
                             [&](char c) {
                               return (depth += c == '(' ? 1 : c == ')' ? -1 : 0) >= 0;
                             }) &&
         depth == 0;
}

} // namespace

GeneratorNest generatorLoops(ProgramBuilder &builder, Block from, const std::string &name,
                             const std::vector<GeneratorAxis> &axes) {
  GeneratorNest nest{.body = from, .after = from};
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const auto &[lower, upper, step, width] = axes[k];
    if (step < 1)
      builder.complain(badStep(k, step));
    const std::string loopName = name + std::to_string(k);
    const CountedLoop loop = builder.countedLoop(nest.body, loopName, {.start = lower, .bound = upper});
    nest.index.push_back(loop.index);
    nest.body =
        width >= step
            ? loop.body
            : builder.conditional(loop.body, loopName + ".grid", (loop.index - lower) % step < width).then;
    if (k == 0)
      nest.after = loop.after;
  }
  return nest;
}

Result<Set> generatorSet(const std::vector<std::string> &parameters,
                         const std::vector<GeneratorSetAxis> &axes, const Context &context) {
  std::vector<std::string> names = parameters;
  names.resize(parameters.size() + axes.size(), "i");
  makeReadable(names);
  std::string prefix = "[", tuple, conditions = "true";
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    if (names[k] != parameters[k])
      return Error{"the parameter name '" + parameters[k] + "' repeats, or is no name in isl's notation"};
    prefix += (k == 0 ? "" : ", ") + names[k];
  }
  prefix += "] -> { ";
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const auto &[lower, upper, step, width] = axes[k];
    if (step < 1)
      return Error{badStep(k, step)};
    for (const std::string &bound : {lower, upper})
      if (!isEnclosed(bound) || !Set::parse(prefix + ": 0 <= (" + bound + ") + 0 }", context))
        return Error{"axis " + std::to_string(k) + " of the generator has the bound '" + bound +
                     "', which is no affine expression of the parameters"};
    const std::string &index = names[parameters.size() + k];
    tuple += (k == 0 ? "" : ", ") + index;
    conditions += " and (" + lower + ") <= " + index + " < (" + upper + ")";
    if (width < step)
      conditions += " and (" + index + " - (" + lower + ")) mod " + step.get_str() + " < " + width.get_str();
  }
  const Result<Set> indices = Set::parse(prefix + "[" + tuple + "] : " + conditions + " }", context);
  return indices ? indices->withoutNames() : indices;
}

} // namespace polydom
