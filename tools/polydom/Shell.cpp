#include "Shell.h"

#include <fmt/core.h>

namespace polydom::tool {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool isOneOf(char c, std::string_view set) { return set.find(c) != npos; }

// Each of these adds what starts at `at` to the word. It returns the place after that, or npos if it has no
// end.

std::size_t takeEscaped(std::string_view text, std::size_t at, std::string &word) {
  if (at + 1 == text.size()) {
    word += '\\';
    return at + 1;
  }
  word += text[at + 1];
  return at + 2;
}

std::size_t takeSingleQuoted(std::string_view text, std::size_t at, std::string &word) {
  const std::size_t close = text.find('\'', at + 1);
  word += text.substr(at + 1, close - at - 1);
  return close == npos ? npos : close + 1;
}

std::size_t takeDoubleQuoted(std::string_view text, std::size_t at, std::string &word) {
  for (++at; at < text.size(); ++at) {
    if (text[at] == '"')
      return at + 1;
    const bool escapes = text[at] == '\\' && at + 1 < text.size() && isOneOf(text[at + 1], "$`\"\\\n");
    at += escapes ? 1 : 0;
    if (!escapes || text[at] != '\n')
      word += text[at];
  }
  return npos;
}

/// `$(a b)` and its form in backquotes stay as they are written, within one word.
std::size_t takeSubstitution(std::string_view text, std::size_t at, std::string &word) {
  int depth = 0;
  for (std::size_t end = at + 1; end < text.size(); ++end) {
    depth += int{text[end] == '('} - int{text[end] == ')'};
    if (text[at] == '`' ? text[end] == '`' : depth == 0) {
      word += text.substr(at, end + 1 - at);
      return end + 1;
    }
  }
  return npos;
}

std::size_t take(std::string_view text, std::size_t at, std::string &word) {
  if (text[at] == '\\')
    return takeEscaped(text, at, word);
  if (text[at] == '\'')
    return takeSingleQuoted(text, at, word);
  if (text[at] == '"')
    return takeDoubleQuoted(text, at, word);
  if (text[at] == '`' || text.substr(at).starts_with("$("))
    return takeSubstitution(text, at, word);
  word += text[at];
  return at + 1;
}

} // namespace

Result<ShellCommand> splitCommand(std::string_view text) {
  ShellCommand command;
  bool inWord = false;
  for (std::size_t at = 0; at < text.size();) {
    if (text.substr(at).starts_with("\\\n")) {
      at += 2;
    } else if (isOneOf(text[at], " \t\r\n")) {
      inWord = false;
      ++at;
    } else if (text[at] == '#' && !inWord) {
      at = text.find('\n', at);
    } else if (isOneOf(text[at], ";&|<>")) {
      command.rest = text.substr(at);
      break;
    } else {
      if (!inWord)
        command.words.emplace_back();
      inWord = true;
      const std::size_t next = take(text, at, command.words.back());
      if (next == npos)
        return Error{fmt::format("the {} at character {} of the command is not closed", text[at], at + 1)};
      at = next;
    }
  }
  return command;
}

} // namespace polydom::tool
