#include "notation/Cursor.h"

#include "support/Budget.h"

namespace polydom {

void Cursor::fail(const Token &token, const std::string &cause) const {
  if (token.kind == Token::Unsupported)
    throw Abandoned{errorAt(text, token.text,
                            quoted(token.text) + " is not supported: sets hold integer points",
                            Error::Kind::Unsupported)};
  throw Abandoned{errorAt(text, token.text, cause)};
}

void Cursor::expected(const char *wanted) const {
  fail(*next, std::string("expected ") + wanted + ", not " +
                  (next->kind == Token::End ? "the end" : quoted(next->text)));
}

void Cursor::checkSize(Int number) const {
  if (!number.fitsInt64() && mpz_size(number.toInteger().get_mpz_t()) * GMP_NUMB_BITS > Set::maxNumberBits)
    tooManyBits();
}

void Cursor::tooManyBits() const {
  fail(next[-1], "the number has more than " + std::to_string(Set::maxNumberBits) + " bits");
}

Integer Cursor::digits() {
  expect(Token::Number, "a number");
  if (next[-1].text.size() > Set::maxNumberBits)
    tooManyBits();
  Integer value(std::string(next[-1].text), 10);
  checkSize(Int(value));
  return value;
}

Int Cursor::number() {
  Integer value = digits();
  if (accept('^')) {
    const Integer exponent = digits();
    if (exponent * (mpz_sizeinbase(value.get_mpz_t(), 2) - 1) > Set::maxNumberBits ||
        exponent > Set::maxNumberBits)
      tooManyBits();
    mpz_pow_ui(value.get_mpz_t(), value.get_mpz_t(), exponent.get_ui());
    checkSize(Int(value));
  }
  return Int(value);
}

Int Cursor::divisor() {
  const Token &first = *next;
  const Int value = next->kind == Token::Number ? number() : 0;
  if (value == 0)
    fail(first, "a divisor must be a positive number, and " + quoted(first.text) + " is not");
  if (next->kind == '*')
    fail(*next, "a product after a divisor is ambiguous: use parentheses");
  return value;
}

} // namespace polydom
