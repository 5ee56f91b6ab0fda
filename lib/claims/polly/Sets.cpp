#include "claims/polly/Sets.h"

#include "claims/Readers.h"

#include <algorithm>
#include <cctype>

namespace polydom::formats {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool continuesName(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '\'';
}

std::size_t bodyOf(const PlacedText &set) {
  const std::size_t arrow = set.text.find("] -> {");
  return set.text.starts_with('[') && arrow != std::string::npos ? arrow + 5 : 0;
}

struct Occurrence {
  std::size_t offset, index; ///< Past the coefficient, and into the names.
};

/// The parameter in the operand at the front of `text`, which may start with a coefficient.
std::optional<Occurrence> parameterAt(std::string_view text, std::span<const std::string> names) {
  if (text.starts_with("floor(") || text.starts_with("exists ("))
    return std::nullopt;
  std::optional<Occurrence> found;
  for (std::size_t offset = 0; offset < text.size() && (offset == 0 || isDigit(text[offset - 1])); ++offset) {
    const std::string_view rest = text.substr(offset);
    for (std::size_t index = 0; index < names.size(); ++index) {
      const std::string &name = names[index];
      if (!rest.starts_with(name) || (rest.size() > name.size() && continuesName(rest[name.size()])))
        continue;
      if (isNumbered(name) || (found && found->offset != offset))
        unsupported("Polly's name for the parameter '" + name + "' reads as a number");
      if (!found || names[found->index].size() < name.size())
        found = {offset, index};
    }
  }
  return found;
}

} // namespace

std::vector<std::string> parametersOf(const PlacedText &set) {
  std::vector<std::string> names;
  const std::size_t body = bodyOf(set);
  for (std::string_view list = std::string_view(set.text).substr(body != 0, body == 0 ? 0 : body - 6);
       !list.empty();) {
    const std::size_t comma = std::min(list.find(','), list.size());
    if (names.emplace_back(trim(list.substr(0, comma))).empty() || names.size() > Set::maxVariables)
      reject(set.place, "cannot read the list of parameters");
    list.remove_prefix(std::min(comma + 1, list.size()));
  }
  return names;
}

RespelledSet respell(const PlacedText &set, std::span<const std::string> names, std::string_view tuple) {
  for (const std::string &name : parametersOf(set))
    if (std::ranges::find(names, name) == names.end())
      reject(set.place, "the parameter '" + name + "' is not among those of the context");
  RespelledSet result{"[", std::vector<bool>(names.size())};
  for (std::size_t index = 0; index < names.size(); ++index)
    result.text += (index == 0 ? "_" : ", _") + std::to_string(index);
  result.text += "] -> ";

  // `and`, `or` and `mod` are keywords just where an operand has come before them.
  bool afterOperand = false;
  for (std::string_view text = std::string_view(set.text).substr(bodyOf(set)); !text.empty();) {
    if (!tuple.empty() && text.starts_with(tuple) && text.substr(tuple.size()).starts_with('['))
      text.remove_prefix(tuple.size());
    const bool canBeName =
        !afterOperand && text[0] != ' ' && !(text.starts_with("false }") && result.text.ends_with(": "));
    if (const std::optional<Occurrence> found = canBeName ? parameterAt(text, names) : std::nullopt) {
      result.text.append(text.substr(0, found->offset)).append(found->offset == 0 ? "_" : " * _");
      result.text += std::to_string(found->index);
      result.used[found->index] = afterOperand = true;
      text.remove_prefix(found->offset + names[found->index].size());
      continue;
    }
    const std::size_t word = std::ranges::find_if_not(text, continuesName) - text.begin();
    const std::string_view token = text.substr(0, std::max<std::size_t>(word, 1));
    if (token != " ")
      afterOperand = word == 0 ? token == ")" || token == "]" : !afterOperand;
    result.text += token;
    text.remove_prefix(token.size());
  }
  return result;
}

} // namespace polydom::formats
