#include "notation/Scanner.h"

#include "notation/Names.h"
#include "polydom/sets/Set.h"
#include "support/Budget.h"

#include <algorithm>
#include <cassert>

namespace polydom {
namespace {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

struct Spelling {
  std::string_view text;
  Token::Kind kind;
};

constexpr Spelling keywords[] = {{"and", Token::And},
                                 {"or", Token::Or},
                                 {"mod", Token::Mod},
                                 {"floor", Token::Floor},
                                 {"exists", Token::Exists},
                                 {"not", Token::Not},
                                 {"implies", Token::Implies},
                                 {"true", Token::True},
                                 {"false", Token::False},
                                 {"min", Token::Min},
                                 {"max", Token::Max},
                                 {"ceil", Token::Ceil},
                                 {"floord", Token::FloorOfPair},
                                 {"ceild", Token::CeilOfPair},
                                 {"rat", Token::Unsupported},
                                 {"nan", Token::Unsupported},
                                 {"infty", Token::Unsupported},
                                 {"infinity", Token::Unsupported}};

/// Each comes before those that it starts with.
constexpr Spelling operators[] = {
    {"<=", Token::AtMost},  {">=", Token::AtLeast},     {"->", Token::Arrow},     {"==", Token::Kind{'='}},
    {"!=", Token::Unequal}, {"&&", Token::And},         {"||", Token::Or},        {"/\\", Token::And},
    {"\\/", Token::Or},     {"//", Token::FloorDivide}, {"<<=", Token::NotAfter}, {">>=", Token::NotBefore},
    {"<<", Token::Before},  {">>", Token::After}};

class Scanner {
public:
  explicit Scanner(std::string_view text) : text(text), rest(text) {}

  std::vector<Token> run() && {
    if (rest.starts_with(byteOrderMark))
      rest.remove_prefix(byteOrderMark.size());
    do {
      skipBlanksAndComments();
      tokens.push_back(next());
      rest.remove_prefix(tokens.back().text.size());
      matchBrackets(tokens.back());
    } while (tokens.back().kind != Token::End);
    return std::move(tokens);
  }

private:
  struct Bracket {
    std::size_t opener;
    bool hasCondition = false;
    /// The colons still to come in the variables of an `exists`: one ends them, and each `?` has one.
    std::size_t colonsDue = 0;
  };

  [[noreturn]] void fail(std::string_view place, const std::string &cause) const {
    throw Abandoned{errorAt(text, place, cause)};
  }

  std::size_t lengthOf(bool (*belongs)(char)) const {
    return std::ranges::find_if_not(rest, belongs) - rest.begin();
  }

  void skipBlanksAndComments() {
    const auto isBlank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
    for (rest.remove_prefix(lengthOf(isBlank)); rest.starts_with('#'); rest.remove_prefix(lengthOf(isBlank)))
      rest.remove_prefix(lengthOf([](char c) { return c != '\n'; }));
  }

  Token next() const {
    if (rest.empty())
      return {Token::End, rest};
    if (isDigit(rest.front()))
      return {Token::Number, rest.substr(0, lengthOf(isDigit))};
    if (isNameCharacter(rest.front())) {
      const std::string_view word = rest.substr(0, rest.find_first_not_of('\'', lengthOf(isNameCharacter)));
      return {kindOfWord(word), word};
    }
    if (rest.size() > 1 && rest[1] != ' ')
      for (const auto &[spelling, kind] : operators)
        if (rest[0] == spelling[0] && rest.starts_with(spelling))
          return {kind, rest.substr(0, spelling.size())};
    const auto byte = static_cast<unsigned char>(rest.front());
    if (std::string_view("()[]{}<>=!+-*/%^,:;?&|").find(rest.front()) == std::string_view::npos)
      fail(rest, byte > ' ' && byte <= '~'
                     ? "unexpected character " + quoted(rest.substr(0, 1))
                     : "unexpected byte " + std::to_string(byte) + ": sets are ASCII text");
    return {Token::Kind{byte}, rest.substr(0, 1)};
  }

  void matchBrackets(const Token &token) {
    if (token.kind == '(' || token.kind == '[' || token.kind == '{') {
      const bool quantified = !open.empty() && tokens[tokens.size() - 2].kind == Token::Exists;
      if (quantified)
        --open.back().colonsDue;
      open.push_back({tokens.size() - 1, quantified, quantified ? 1U : 0U});
      if (open.size() > Set::maxNesting)
        fail(token.text, tooDeep());
    } else if (token.kind == ')' || token.kind == ']' || token.kind == '}') {
      close(token);
    } else if (!open.empty()) {
      if (const std::string_view opener = tokens[open.back().opener].text; token.kind == Token::End)
        fail(opener, quoted(opener) + " is never closed");
      Bracket &bracket = open.back();
      bracket.hasCondition |= token.marksCondition();
      if (token.kind == Token::Exists || (token.kind == '?' && bracket.colonsDue > 0))
        ++bracket.colonsDue;
      else if (token.kind == '?')
        tokens[bracket.opener].opensChoice = true;
      else if (token.kind == ':' && bracket.colonsDue > 0)
        --bracket.colonsDue;
    }
  }

  void close(const Token &token) {
    if (open.empty())
      fail(token.text, quoted(token.text) + " closes nothing");
    Token &opener = tokens[open.back().opener];
    if (opener.kind != (token.kind == ')' ? '(' : token.kind == ']' ? '[' : '{'))
      fail(token.text, quoted(token.text) + " does not close " + quoted(opener.text));
    opener.opensCondition = open.back().hasCondition && !opener.opensChoice;
    open.pop_back();
    if (opener.opensCondition && !open.empty())
      open.back().hasCondition = true;
  }

  std::string_view text, rest;
  std::vector<Token> tokens;
  std::vector<Bracket> open;
};

} // namespace

Token::Kind kindOfWord(std::string_view word) {
  const auto lowerCase = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; };
  if (word.size() > 1)
    for (const auto &[keyword, kind] : keywords)
      if (std::ranges::equal(word, keyword, {}, lowerCase))
        return kind;
  return Token::Name;
}

std::string tooDeep() { return "the set is nested more than " + std::to_string(Set::maxNesting) + " deep"; }

Error errorAt(std::string_view text, std::string_view place, const std::string &cause, Error::Kind kind) {
  assert(place.data() >= text.data() && place.data() <= text.data() + text.size());
  std::string_view before = text.substr(0, place.data() - text.data());
  if (before.starts_with(byteOrderMark))
    before.remove_prefix(byteOrderMark.size());
  const auto lines = std::ranges::count(before, '\n');
  const std::size_t column = before.size() - (lines == 0 ? 0 : before.rfind('\n') + 1) + 1;
  return {(lines == 0 ? "" : "line " + std::to_string(lines + 1) + ", ") + "column " +
              std::to_string(column) + ": " + cause,
          kind};
}

std::vector<Token> scanSet(std::string_view text) {
  if (text.size() > Set::maxTextSize)
    throw Abandoned{{"the set is longer than " + std::to_string(Set::maxTextSize) + " bytes"}};
  return Scanner(text).run();
}

std::string quoted(std::string_view token) {
  constexpr std::size_t longest = 40;
  return std::string("'").append(token.substr(0, longest)).append(token.size() > longest ? "...'" : "'");
}

} // namespace polydom
