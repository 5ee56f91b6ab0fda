#include "polydom/verify/Verdict.h"

#include "program/interpret/Floats.h"

#include <fmt/core.h>

#include <array>

namespace polydom {

std::string_view nameOf(Verdict verdict) {
  return std::array{"proved", "refuted", "unknown"}.at(static_cast<std::size_t>(verdict));
}

std::string_view nameOf(Why why) {
  return std::array{"decided",      "limit",    "unsupported", "not-affine", "not-modelled",
                    "no-execution", "too-long", "vacuous",     "not-fixed"}
      .at(static_cast<std::size_t>(why));
}

std::string valueText(const Binding &binding) {
  if (binding.floatBits == 0)
    return binding.number.get_str();
  const double real = arithmetic::asFloat(binding.number.get_si(), binding.floatBits);
  return binding.floatBits == 32 ? fmt::format("{:#}", static_cast<float>(real)) : fmt::format("{:#}", real);
}

std::string toString(std::span<const Binding> bindings, std::size_t most) {
  std::string text;
  for (const Binding &binding : bindings.first(std::min(bindings.size(), most)))
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", binding.name, valueText(binding));
  return bindings.size() > most ? fmt::format("{}, and {} more", text, bindings.size() - most) : text;
}

std::string_view nameOf(Witness::Kind kind) {
  return std::array{"missing", "extra", "outside-context", "never-ends", "stuck"}.at(
      static_cast<std::size_t>(kind));
}

} // namespace polydom
