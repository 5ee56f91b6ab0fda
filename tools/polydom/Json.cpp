#include "Json.h"

#include "polydom/sets/Abandoned.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace polydom::tool {
namespace {

/// nlohmann's numbers stop at 64 bits, so a larger one is carried as its digits in a binary value.
void append(std::string &text, const Json &value) {
  if (value.is_binary()) {
    text.append(value.get_binary().begin(), value.get_binary().end());
  } else if (value.is_structured()) {
    text += value.is_object() ? '{' : '[';
    for (auto item = value.begin(); item != value.end(); ++item) {
      if (item != value.begin())
        text += ',';
      if (value.is_object()) {
        append(text, item.key());
        text += ':';
      }
      append(text, *item);
    }
    text += value.is_object() ? '}' : ']';
  } else {
    text += value.dump(-1, ' ', false, Json::error_handler_t::replace);
  }
}

} // namespace

std::string line(const Json &object) {
  std::string text;
  append(text, object);
  return text + '\n';
}

Json integer(const Integer &number) {
  const std::string digits = number.get_str();
  return Json::binary(std::vector<std::uint8_t>(digits.begin(), digits.end()));
}

void requireUtf8(const std::string &name) {
  if (llvm::json::isUTF8(name))
    return;
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printEscapedString(name, stream);
  throw Abandoned{{"the name \"" + escaped + "\" is not UTF-8, so JSON cannot hold it"}};
}

Json blockJson(const Program &program, BlockId block) {
  if (block == none)
    return nullptr;
  requireUtf8(program.block(block).name);
  return program.block(block).name;
}

/// A float that is not finite has no number in JSON, and is given as a string.
static Json numberOf(const Binding &binding) {
  if (binding.floatBits == 0)
    return integer(binding.number);
  const Json number = Json::parse(valueText(binding), nullptr, /*allow_exceptions=*/false);
  return number.is_number() ? number : Json(valueText(binding));
}

Json witnessJson(const Program &program, const Witness &witness) {
  Json parameters = Json::object(), choices = Json::array(), iteration = Json::array();
  for (const Binding &binding : witness.parameters)
    parameters[binding.name] = numberOf(binding);
  for (const Binding &binding : witness.choices)
    choices.push_back({{"name", binding.name}, {"value", numberOf(binding)}});
  for (const Integer &counter : witness.iteration)
    iteration.push_back(integer(counter));
  return {{"parameters", parameters},
          {"choices", choices},
          {"block", blockJson(program, witness.block)},
          {"iteration", iteration},
          {"replayed", witness.replayed},
          {"smallest", witness.smallest},
          {"kind", nameOf(witness.kind)}};
}

} // namespace polydom::tool
