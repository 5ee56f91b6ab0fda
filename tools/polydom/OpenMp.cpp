#include "OpenMp.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <utility>
#include <vector>

namespace polydom::tool {
namespace {

using Tokens = std::vector<std::string_view>;

bool isInWord(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '$' || c >= 128; }

std::size_t lengthOfToken(std::string_view text) {
  if (text[0] == '#')
    return std::min(text.find('\n'), text.size());
  if (text[0] == '"' || text[0] == '\'') {
    std::size_t end = 1;
    for (; end < text.size() && text[end] != text[0]; ++end)
      end += text[end] == '\\' ? 1 : 0;
    return std::min(end + 1, text.size());
  }
  // A number may hold separators, and a raw string anything.
  const bool isNumber = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
  const auto word = static_cast<std::size_t>(
      std::ranges::find_if_not(text, [&](char c) { return isInWord(c) || (isNumber && c == '\''); }) -
      text.begin());
  if (word > 0 && text.substr(word - 1).starts_with("R\"")) {
    const std::string close = fmt::format("){}\"", text.substr(word + 1, text.find('(', word) - word - 1));
    return std::min(text.find(close), text.size() - close.size()) + close.size();
  }
  return std::max<std::size_t>(word, 1);
}

/// Words, literals, single signs, and whole lines of the preprocessor.
Tokens tokensOf(std::string_view text) {
  Tokens tokens;
  while (text.find_first_not_of(" \t\r\n") != text.npos) {
    text.remove_prefix(text.find_first_not_of(" \t\r\n"));
    text.remove_prefix(tokens.emplace_back(text.substr(0, lengthOfToken(text))).size());
  }
  return tokens;
}

class Statements {
public:
  explicit Statements(const Tokens &tokens) : tokens(tokens) {}

  std::string_view at(std::size_t index) const { return index < tokens.size() ? tokens[index] : ";"; }
  std::size_t pastLines(std::size_t index) const {
    while (at(index).starts_with('#'))
      ++index;
    return index;
  }
  /// The index after the token, or after the bracket that closes it.
  std::size_t past(std::size_t index) const {
    for (int open = 0; index < tokens.size();) {
      const char first = tokens[index++][0];
      open += int{first == '(' || first == '[' || first == '{'} -
              int{first == ')' || first == ']' || first == '}'};
      if (open <= 0)
        break;
    }
    return index;
  }

  /// The index after the statement that begins here.
  std::size_t end(std::size_t index) const {
    std::vector<std::string_view> waiting; // For an `else`, or for the `while` of a `do`.
    for (;;) {
      index = pastLines(index);
      const std::string_view word = at(index);
      if (word == "if" || word == "do")
        waiting.push_back(word);
      if (word == "for" || word == "while" || word == "if" || word == "switch" || word == "do") {
        index = word == "do" ? index + 1 : past(pastLines(index + (at(index + 1) == "constexpr" ? 2 : 1)));
        continue;
      }
      index = word == "{" ? past(index) : pastSemicolon(index);
      for (; !waiting.empty() && !(waiting.back() == "if" && at(pastLines(index)) == "else");
           waiting.pop_back())
        index = waiting.back() == "do" ? pastSemicolon(index) : index;
      if (waiting.empty())
        return index;
      waiting.pop_back();
      index = pastLines(index) + 1;
    }
  }

private:
  std::size_t pastSemicolon(std::size_t index) const {
    while (at(index) != ";")
      index = past(index);
    return std::min(index + 1, tokens.size());
  }

  const Tokens &tokens;
};

/// The words in the brackets after each word of a directive. A word without brackets has none.
std::map<std::string_view, std::set<std::string_view>> clausesOf(const Tokens &words) {
  std::map<std::string_view, std::set<std::string_view>> clauses;
  const Statements line(words);
  for (std::size_t index = 0; index < words.size();) {
    std::set<std::string_view> &named = clauses[words[index++]];
    for (const std::size_t end = line.at(index) == "(" ? line.past(index) : index; index < end; ++index)
      if (isInWord(words[index][0]))
        named.insert(words[index]);
  }
  return clauses;
}

/// Whether the directive only shares out the iterations of a loop, or belongs to such a directive. What the
/// others do depends on the threads.
bool isAboutLoop(std::string_view line) {
  if (!line.starts_with("#pragma omp "))
    return false;
  const auto clauses = clausesOf(tokensOf(line.substr(1)));
  const auto hasOneOf = [&](std::initializer_list<const char *> words) {
    return std::ranges::any_of(words, [&](const char *word) { return clauses.contains(word); });
  };
  return hasOneOf({"for", "simd", "ordered", "scan"}) && !hasOneOf({"target", "teams", "taskloop"});
}

/// Opens two blocks, in which the private variables are declared again. The statement begins at `first`.
std::string privateCopies(const Tokens &words, const Statements &source, std::size_t first) {
  auto clauses = clausesOf(words);
  std::set<std::string_view> fresh = clauses["private"], copied = clauses["firstprivate"];
  // The variables of the loops that it shares out are private too, but under `simd` they keep their last
  // values.
  const auto has = [&](const char *word) { return std::ranges::count(words, word) > 0; };
  const std::set<std::string_view> &collapse = clauses["collapse"];
  int loops = has("simd") || !has("for") ? 0
              : collapse.size() == 1     ? std::atoi(std::string(*collapse.begin()).c_str())
                                         : 1;
  for (std::size_t index = first; loops > 0 && source.at(index) != ";"; index = source.pastLines(index))
    if (source.at(index) == "for") {
      if (source.at(index + 3) == "=")
        fresh.insert(source.at(index + 2));
      --loops;
      index = source.past(index + 1);
    } else {
      ++index;
    }
  for (const char *kept : {"lastprivate", "linear"})
    for (const std::string_view name : clauses[kept]) {
      fresh.erase(name);
      copied.erase(name);
    }
  std::string outer, inner;
  for (const std::string_view name : fresh)
    inner += fmt::format(" __typeof__({0}) {0};", name);
  for (const std::string_view name : copied) {
    outer += fmt::format(" __auto_type {0}_outside = {0};", name);
    inner += fmt::format(" __auto_type {0} = {0}_outside;", name);
  }
  return inner.empty() ? "" : '{' + outer + " {" + inner;
}

} // namespace

std::string withPlainLoops(std::string_view preprocessed) {
  const Tokens tokens = tokensOf(preprocessed);
  const Statements source(tokens);
  std::multiset<std::size_t> ends;
  std::string text;
  const char *copiedUpTo = preprocessed.data();
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const std::string_view token = tokens[index];
    text.append(std::exchange(copiedUpTo, token.data() + token.size()), token.data());
    if (!isAboutLoop(token)) {
      text += token;
    } else if (const std::size_t first = source.pastLines(index); first < tokens.size()) {
      const std::string copies = privateCopies(tokensOf(token.substr(1)), source, first);
      if (!copies.empty())
        ends.insert(source.end(first));
      text += copies;
    }
    for (std::size_t count = ends.erase(index + 1); count > 0; --count)
      text += " } }";
  }
  return text + '\n';
}

} // namespace polydom::tool
