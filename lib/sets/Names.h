/// Names in isl's notation.
#pragma once

#include <string_view>

namespace polydom {

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isNameCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || isDigit(c);
}

/// isl reads its keywords in any letter case.
bool isWord(std::string_view text, std::string_view lowerCaseWord);
bool isKeyword(std::string_view name);

} // namespace polydom
