/// The tokens of a set in isl's notation.
#pragma once

#include "notation/Names.h"
#include "polydom/sets/Result.h"

#include <string_view>
#include <vector>

namespace polydom {

struct Token {
  /// A token of one character has that character for its kind. Synonyms, like `&&` and `and`, share one.
  enum Kind : std::uint8_t {
    End = 0,
    And = '&',
    Or = '|',
    Not = '!',
    Mod = '%',
    Number = 128,
    Name,
    Arrow,
    AtMost,
    AtLeast,
    Unequal,
    Before,    ///< `<<`, the first of the lexicographic comparisons.
    NotAfter,  ///< `<<=`
    After,     ///< `>>`
    NotBefore, ///< `>>=`
    FloorDivide,
    Exists,
    Implies,
    True,
    False,
    Min,
    Max,
    Floor,
    Ceil,
    FloorOfPair,
    CeilOfPair,
    Unsupported, ///< A keyword for what is no set of integers.
  };

  Kind kind;
  std::string_view text;
  bool opensCondition = false; ///< For '(': it holds a condition, not a number.
  bool opensChoice = false;    ///< For '(': it holds `condition ? a : b`.

  bool isLexicographic() const { return kind >= Before && kind <= NotBefore; }
  bool isRelation() const {
    return kind == '<' || kind == '>' || kind == '=' || (kind >= AtMost && kind <= NotBefore);
  }
  /// Whether only a condition can hold it.
  bool marksCondition() const { return isRelation() || kind == True || kind == False || kind == Exists; }
  /// A name or a keyword.
  bool isWord() const { return kind != End && kind != Number && isNameCharacter(text.front()); }
};

/// Name, or the kind of a keyword. isl reads its keywords in any letter case.
Token::Kind kindOfWord(std::string_view word);

/// The tokens, which are parts of `text`, and then End. Throws Abandoned on a foreign character, on brackets
/// that do not match, and past the limits in Set on size and nesting.
std::vector<Token> scanSet(std::string_view text);

/// An error at `place`, which is a part of `text`.
Error errorAt(std::string_view text, std::string_view place, const std::string &cause,
              Error::Kind kind = Error::Kind::Invalid);

/// The cause of an error past Set::maxNesting.
std::string tooDeep();

/// The token in quotes, shortened if it is long.
std::string quoted(std::string_view token);

} // namespace polydom
