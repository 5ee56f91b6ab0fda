/// A place among the tokens of a set, with its errors and its numbers. Errors are thrown as Abandoned.
#pragma once

#include "notation/Scanner.h"
#include "polydom/sets/Set.h"
#include "presburger/Int.h"

namespace polydom {

class Cursor {
protected:
  explicit Cursor(std::string_view text) : text(text), tokens(scanSet(text)), next(tokens.data()) {}

  /// One level of recursion.
  class Descent {
  public:
    explicit Descent(Cursor &cursor) : cursor(cursor) {
      if (++cursor.depth > Set::maxNesting)
        cursor.fail(*cursor.next, tooDeep());
    }
    Descent(const Descent &) = delete;
    Descent &operator=(const Descent &) = delete;
    ~Descent() { --cursor.depth; }

  private:
    Cursor &cursor;
  };

  bool accept(int kind) {
    const bool found = next->kind == kind;
    next += found ? 1 : 0;
    return found;
  }

  void expect(int kind, const char *wanted) {
    if (!accept(kind))
      expected(wanted);
  }

  [[noreturn]] void fail(const Token &token, const std::string &cause) const;
  [[noreturn]] void expected(const char *wanted) const;

  /// Reads 12, or 2^31.
  Int number();
  /// Reads a positive number.
  Int divisor();
  /// Fails at the last token if the number passes Set::maxNumberBits.
  void checkSize(Int number) const;

  std::string_view text;
  std::vector<Token> tokens;
  const Token *next;

private:
  Integer digits();
  [[noreturn]] void tooManyBits() const;

  std::size_t depth = 0;
};

} // namespace polydom
