#include "Wording.h"

#include "polydom/formats/SetPrinter.h"

#include <fmt/format.h>

#include <cxxabi.h>
#include <filesystem>

namespace polydom::tool {
namespace {

/// " (a, b)" for the remarks that are not empty.
std::string inParentheses(std::vector<std::string> remarks) {
  std::erase(remarks, "");
  return remarks.empty() ? "" : " (" + listed(remarks) + ")";
}

} // namespace

std::string sourceName(std::string_view symbol) {
  const std::string name(symbol);
  const std::unique_ptr<char, void (*)(void *)> readable(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr) : nullptr,
      std::free);
  return readable ? readable.get() : name;
}

std::string titleOf(const Function &function) {
  const auto &[input, program, region] = function;
  std::string title = fmt::format("{}: {}", input.path, sourceName(program.name()));
  if (region != Region{})
    title += fmt::format(", from %{} to {}", program.block(region.entry).name,
                         region.exit == none ? "the end" : '%' + program.block(region.exit).name);
  return title;
}

std::string placeOf(const SourceLocation &location) {
  if (location.line == 0)
    return {};
  return fmt::format("{}:{}", std::filesystem::path(location.file).lexically_normal().string(),
                     location.line) +
         (location.column == 0 ? "" : fmt::format(":{}", location.column));
}

std::string blockText(const Program &program, BlockId block) {
  return '%' + program.block(block).name + inParentheses({placeOf(program.block(block).location)});
}

std::string valueText(const Program &program, ValueId id) {
  const Value &value = program.value(id);
  if (value.name.empty())
    return (value.block == none ? "a value" : "an instruction in %" + program.block(value.block).name) +
           inParentheses({placeOf(value.location)});
  return '%' + value.name +
         inParentheses({value.sourceName == value.name ? "" : value.sourceName, placeOf(value.location)});
}

std::string listed(const std::vector<std::string> &items) { return fmt::to_string(fmt::join(items, ", ")); }

std::string_view withoutParameters(std::string_view set) { return set.substr(set.find('{')); }

std::string parametersText(const Program &program, std::span<const Parameter> parameters) {
  std::vector<std::string> items;
  std::string meanings;
  for (const Parameter &parameter : parameters) {
    items.push_back(fmt::format("i{} {}", parameter.bits, parameter.name));
    const Value &value = program.value(parameter.value);
    if (value.op != Op::Argument || value.name != parameter.name)
      meanings += fmt::format("    {} is {}\n", parameter.name, valueText(program, parameter.value));
  }
  return items.empty() ? "" : fmt::format("  parameters, read as signed: {}\n{}", listed(items), meanings);
}

void printWithinLimits(const Function &function, Report &report, const std::function<std::string()> &text) {
  std::optional<Result<std::string>> made;
  const std::optional<Error> limit = limitReachedBy([&] { made = orError(text); });
  report.text = orAbandon(*std::move(made));
  if (limit)
    report.messages.push_back(fmt::format("{}: note: not all sets are simplified: {}", titleOf(function),
                                          withRemedy(limit->message)));
}

} // namespace polydom::tool
