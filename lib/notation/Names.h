/// Names in isl's notation.
#pragma once

#include <string>

namespace polydom {

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool isNameCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || isDigit(c);
}

/// The name, respelled if isl could not read it. That of a tuple may be empty, be a keyword, or end in
/// primes.
std::string readableTupleName(std::string name);

} // namespace polydom
