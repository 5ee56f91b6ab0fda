// Places, instructions and witnesses in the terms of the source.
#include "domains/LoopVariable.h"
#include "polydom/formats/SourceTerms.h"
#include "polydom/program/Interpreter.h"
#include "program/Instructions.h"
#include "program/SourceExpression.h"
#include "program/Strides.h"

#include <fmt/core.h>

#include <algorithm>

namespace polydom {
namespace {

/// The file in which the function begins.
std::string_view fileOf(const Program &program) {
  for (const BlockId block : program.order())
    if (const SourceLocation &location = program.block(block).location; location.line != 0)
      return location.file;
  return {};
}

/// A test of equality changes twice.
std::string countText(const Program &program, ValueId count) {
  for (ValueId test = 0; test < program.graph().values.size(); ++test)
    if (const Stride *stride = strideOf(program, test); stride != nullptr &&
                                                        std::ranges::count(stride->counts, none) == 0 &&
                                                        std::ranges::count(stride->counts, count) > 0)
      return fmt::format("the first iteration in which `{}` would change its outcome, in place of the test",
                         stride->counts[0] == count ? ">=" : ">");
  return "the first iteration with another outcome of the test";
}

std::string actionText(const Program &program, ValueId id) {
  const Value &value = program.value(id);
  if (value.op == Op::Load)
    return value.sourceName.empty() ? "a load" : "the load of " + value.sourceName;
  if (value.op == Op::Call) {
    const std::string callee = value.site == none ? "" : program.graph().callSites[value.site].callee;
    return !callee.starts_with('@') || callee.starts_with("@_Z") ? "a call"
                                                                 : "the call of " + callee.substr(1);
  }
  if (value.op == Op::Store)
    return "a store";
  if (value.flags.derived)
    return countText(program, id);
  if (value.flags.pointer || (value.flags.synthetic && !value.flags.expanded && isArithmetic(value.op)))
    return "an address";
  std::string text = sourceOperation(program.graph().values, id);
  if (text.empty())
    text = sourceExpression(program.graph().values, id);
  if (!text.empty())
    return text;
  return value.op == Op::Float ? "floating-point arithmetic"
         : value.op == Op::Mul ? "a product"
                               : "an operation";
}

} // namespace

std::string lineText(const Program &program, const SourceLocation &location, BlockId block) {
  if (location.line == 0)
    return '%' + program.block(block).name;
  return location.file == fileOf(program)
             ? fmt::format("line {}", location.line)
             : fmt::format("{}:{}", location.file.substr(location.file.rfind('/') + 1), location.line);
}

std::string lineText(const Program &program, BlockId block) {
  return lineText(program, program.block(block).location, block);
}

std::string operationText(const Program &program, ValueId id) {
  const Value &value = program.value(id);
  if (value.block == none && value.op == Op::Argument && !value.sourceName.empty())
    return "the argument " + value.sourceName;
  if (value.block == none)
    return value.op == Op::Undef         ? "an uninitialized value"
           : value.name.starts_with('@') ? value.name
                                         : '%' + value.name;
  const SourceLocation &location =
      value.location.line != 0 ? value.location : program.block(value.block).location;
  if (location.line == 0 && !value.name.empty())
    return (value.op == Op::Load ? "the load %" : value.op == Op::Call ? "the call %" : "%") + value.name;
  return actionText(program, id) + " at " + lineText(program, location, value.block);
}

std::vector<Binding> inSourceTerms(const Program &program, std::vector<Binding> bindings) {
  for (Binding &binding : bindings) {
    if (binding.value == none)
      continue;
    const Value &value = program.value(binding.value);
    if (std::string name = sourceExpression(program.graph().values, binding.value);
        !name.empty() && value.op != Op::Constant)
      binding.name = std::move(name);
    else if (value.location.line != 0)
      binding.name = operationText(program, binding.value);
    if (value.flags.isUnsigned && value.bits != unbounded && binding.number < 0)
      binding.number += Integer(1) << value.bits;
  }
  return bindings;
}

std::string variablesText(const Program &program, const Witness &witness) {
  if (!witness.choices.empty() || witness.iteration.empty())
    return {};
  // An endless loop is named by its header, and by the iteration of the loops around it.
  const std::size_t own = isOneOf(witness.kind, Witness::Kind::NeverEnds, Witness::Kind::Stuck) ? 1 : 0;
  std::vector<ValueId> variables;
  for (LoopId loop = program.loopOf(witness.block); loop != none; loop = program.loop(loop).parent)
    variables.push_back(domains::variableOf(program, loop));
  if (variables.size() < own + witness.iteration.size())
    return {};
  std::vector<Integer> arguments;
  for (const ValueId argument : program.arguments()) {
    const auto given = std::ranges::find(witness.parameters, argument, &Binding::value);
    arguments.push_back(given == witness.parameters.end() ? Integer(0) : given->number);
  }
  std::vector<Binding> found;
  const auto visit = [&](const Instance &at) {
    const std::span<const std::uint64_t> counters = at.counters();
    if (at.block() != witness.block ||
        !std::ranges::equal(counters.first(counters.size() - own).last(witness.iteration.size()),
                            witness.iteration, [](std::uint64_t a, const Integer &b) { return b == a; }))
      return true;
    for (std::size_t k = own + witness.iteration.size(); k-- > own;)
      if (const ValueId id = variables[k]; id != none && at.value(id) && !at.isGuess(id))
        found.push_back({program.value(id).name, id, *at.value(id)});
    return false;
  };
  constexpr std::uint64_t shortRun = 100'000;
  const Execution run = Interpreter(program).run(arguments, {.maxSteps = shortRun, .visit = visit});
  return run.guess ? "" : toString(inSourceTerms(program, std::move(found)));
}

std::string withRemedy(std::string message) {
  if (message.find("the work budget of ") != std::string::npos)
    message += "; --work raises it";
  else if (message.find("the time limit of ") != std::string::npos)
    message += "; --timeout raises it";
  return message;
}

} // namespace polydom
