#include "sets/Scanner.h"

#include "polydom/sets/Set.h"
#include "sets/Budget.h"
#include "sets/Names.h"

#include <algorithm>
#include <array>
#include <unordered_set>

namespace polydom {
namespace {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF", openers = "([{", closers = ")]}";
constexpr std::string_view punctuation = "()[]{}<>=!+-*/%^,:;?&|@";

class Scanner {
public:
  explicit Scanner(std::string_view text) : text(text), rest(text) {}

  std::vector<std::string_view> run() && {
    if (rest.starts_with(byteOrderMark))
      rest.remove_prefix(byteOrderMark.size());
    for (bool closed = false; !closed;) {
      const std::string_view token = next();
      if (token.empty())
        failAtEnd();
      closed = token == "}" && levels.size() == 2;
      checkNesting(token);
      checkSize(token);
      tokens.push_back(token);
    }
    std::string_view after = next();
    if (after == ";")
      after = next();
    if (!after.empty())
      fail(after, "unexpected " + quoted(after) + " after the end of the set");
    return std::move(tokens);
  }

private:
  /// Within one pair of brackets, the operators for which isl's parser calls itself.
  struct Level {
    std::string_view opener;
    std::size_t outerDepth = 0;
    std::size_t scopes = 0;    ///< Last to the closing bracket.
    std::size_t negations = 0; ///< Last to the end of a conjunct.
    std::size_t factors = 0;   ///< Last to the end of a term.
    std::size_t depth() const { return outerDepth + scopes + negations + factors; }
  };

  [[noreturn]] void fail(std::string_view place, const std::string &cause,
                         Error::Kind kind = Error::Kind::Invalid) const {
    throw Abandoned{errorAt(text, place, cause, kind)};
  }

  [[noreturn]] void failAtEnd() const {
    if (levels.size() > 1)
      fail(levels.back().opener, quoted(levels.back().opener) + " is never closed");
    fail(rest, "expected a set, such as '[n] -> { [i] : 0 <= i < n }'");
  }

  void skipBlanksAndComments() {
    while (true) {
      rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n\f\v"), rest.size()));
      if (!rest.starts_with('#'))
        return;
      rest.remove_prefix(std::min(rest.find_first_of(std::string_view("\n\0", 2)), rest.size()));
    }
  }

  std::size_t tokenLength() const {
    static constexpr auto pairs = std::to_array<std::string_view>(
        {"->", "<=", ">=", "==", "!=", "&&", "||", "/\\", "\\/", "//", "<<", ">>"});
    if (isDigit(rest.front()))
      return std::ranges::find_if_not(rest, isDigit) - rest.begin();
    if (isNameCharacter(rest.front()))
      return std::min(
          rest.find_first_not_of('\'', std::ranges::find_if_not(rest, isNameCharacter) - rest.begin()),
          rest.size());
    if (rest.starts_with("<<=") || rest.starts_with(">>="))
      return 3;
    if (std::ranges::find(pairs, rest.substr(0, 2)) != pairs.end())
      return 2;
    const auto byte = static_cast<unsigned char>(rest.front());
    if (punctuation.find(rest.front()) == std::string_view::npos)
      fail(rest, byte > ' ' && byte <= '~'
                     ? "unexpected character " + quoted(rest.substr(0, 1))
                     : "unexpected byte " + std::to_string(byte) + ": sets are ASCII text");
    return 1;
  }

  /// Empty at the end of the text.
  std::string_view next() {
    skipBlanksAndComments();
    const std::string_view token = rest.substr(0, rest.empty() ? 0 : tokenLength());
    rest.remove_prefix(token.size());
    return token;
  }

  void checkNesting(std::string_view token) {
    Level &level = levels.back();
    const char first = token.front();
    if (openers.find(first) != std::string_view::npos) {
      levels.push_back({token, level.depth() + 1});
    } else if (const std::size_t kind = closers.find(first); kind != std::string_view::npos) {
      if (!level.opener.starts_with(openers[kind]))
        fail(token, quoted(token) + (level.opener.empty() ? " closes nothing"
                                                          : " does not close " + quoted(level.opener)));
      levels.pop_back();
    } else if (token == "?" || isWord(token, "exists") || isWord(token, "implies")) {
      ++level.scopes;
    } else if (token == "!" || isWord(token, "not")) {
      ++level.negations;
    } else if (token == ";") {
      level.scopes = level.negations = level.factors = 0;
    } else if (first == '&' || first == '|' || first == '\\' || token == "/\\" || isWord(token, "and") ||
               isWord(token, "or")) {
      level.negations = level.factors = 0;
    } else if (token == "*" || (isDigit(first) && !tokens.empty() && isDigit(tokens.back().front()))) {
      ++level.factors;
    } else if (std::string_view("+<>=,").find(first) != std::string_view::npos ||
               (token == "-" && !tokens.empty() && tokens.back() != "*")) {
      level.factors = 0;
    }
    if (levels.back().depth() > Set::maxNesting)
      fail(token, "the set is nested more than " + std::to_string(Set::maxNesting) + " deep");
  }

  void checkNumber(std::string_view token) const {
    const bool exponent = tokens.size() > 1 && tokens.back() == "^";
    if (!exponent && token.size() < Set::maxNumberBits / 4)
      return;
    const auto number = [](std::string_view digits) { return Integer(std::string(digits), 10); };
    if (token.size() < Set::maxNumberBits && (!exponent || number(token) <= Set::maxNumberBits)) {
      Integer value = number(token);
      if (exponent)
        mpz_pow_ui(value.get_mpz_t(), number(tokens[tokens.size() - 2]).get_mpz_t(), value.get_ui());
      if (mpz_sizeinbase(value.get_mpz_t(), 2) <= Set::maxNumberBits)
        return;
    }
    fail(token, "the number has more than " + std::to_string(Set::maxNumberBits) + " bits");
  }

  void checkSize(std::string_view token) {
    const bool afterPower = !tokens.empty() && tokens.back() == "^";
    if ((afterPower && !isDigit(token.front())) ||
        (token == "^" && (tokens.empty() || !isDigit(tokens.back().front()))))
      fail(token, "'^' must stand between two numbers, as in 2^31");
    if (isDigit(token.front()))
      checkNumber(token);
    else if (isNameCharacter(token.front()))
      names.insert(token);
    else if (token == "{" || token == ";")
      commas = 0;
    else if (token == "," && levels.back().opener == "[")
      ++commas;
    if (std::max(names.size(), commas) > Set::maxVariables)
      fail(token, "the set has more than " + std::to_string(Set::maxVariables) + " variables");
    if (isWord(token, "rat") &&
        rest.substr(std::min(rest.find_first_not_of(' '), rest.size())).starts_with(':'))
      fail(token, "rational sets are not supported", Error::Kind::Unsupported);
  }

  std::string_view text, rest;
  std::vector<std::string_view> tokens;
  std::vector<Level> levels{1};
  std::unordered_set<std::string_view> names;
  std::size_t commas = 0;
};

} // namespace

Error errorAt(std::string_view text, std::string_view place, const std::string &cause, Error::Kind kind) {
  std::string_view before = text.substr(0, place.data() - text.data());
  if (before.starts_with(byteOrderMark))
    before.remove_prefix(byteOrderMark.size());
  const auto lines = std::ranges::count(before, '\n');
  const std::size_t column = before.size() - (lines == 0 ? 0 : before.rfind('\n') + 1) + 1;
  return {(lines == 0 ? "" : "line " + std::to_string(lines + 1) + ", ") + "column " +
              std::to_string(column) + ": " + cause,
          kind};
}

std::vector<std::string_view> scanSet(std::string_view text) {
  if (text.size() > Set::maxTextSize)
    throw Abandoned{{"the set is longer than " + std::to_string(Set::maxTextSize) + " bytes"}};
  return Scanner(text).run();
}

std::string quoted(std::string_view token) {
  constexpr std::size_t longest = 40;
  return std::string("'").append(token.substr(0, longest)).append(token.size() > longest ? "...'" : "'");
}

} // namespace polydom
