#include "program/interpret/Floats.h"

#include "program/interpret/Arithmetic.h"

#include <bit>
#include <cmath>

namespace polydom::arithmetic {
namespace {

template <class F> FloatAnswer answerOf(F number) {
  return {bitsOfFloat(number, 8 * sizeof(F)), false, !std::isnan(number)};
}

/// The operations whose operands and result have one type.
template <class F> FloatAnswer evaluateIn(FloatOp op, F a, F b, F c) {
  switch (op) {
  case FloatOp::Add:
    return answerOf(a + b);
  case FloatOp::Sub:
    return answerOf(a - b);
  case FloatOp::Mul:
    return answerOf(a * b);
  case FloatOp::Div:
    return answerOf(a / b);
  case FloatOp::Rem:
    return answerOf(std::fmod(a, b));
  case FloatOp::Negate:
    return answerOf(-a);
  case FloatOp::Abs:
    return answerOf(std::fabs(a));
  case FloatOp::Sqrt:
    return answerOf(std::sqrt(a));
  case FloatOp::Floor:
    return answerOf(std::floor(a));
  case FloatOp::Ceil:
    return answerOf(std::ceil(a));
  case FloatOp::Min:
  case FloatOp::Max: {
    FloatAnswer answer = answerOf((a < b) == (op == FloatOp::Min) ? a : b);
    answer.settled = !std::isunordered(a, b) && (a != b || std::signbit(a) == std::signbit(b));
    return answer;
  }
  default: {
    // Both steps go through fma, so that the compiler cannot fuse them.
    FloatAnswer fused = answerOf(std::fma(a, b, c));
    fused.settled &= fused.number == answerOf(std::fma(std::fma(a, b, -F(0)), F(1), c)).number;
    return fused;
  }
  }
}

FloatAnswer toInteger(double number, unsigned bits, bool isSigned) {
  const double whole = std::trunc(number),
               limit = std::ldexp(1, static_cast<int>(isSigned ? bits - 1 : bits));
  if (!(whole >= (isSigned ? -limit : 0) && whole < limit))
    return {.poison = true};
  return {static_cast<std::int64_t>(wrap(static_cast<Int128>(whole), bits))};
}

} // namespace

double asFloat(std::int64_t number, unsigned bits) {
  return bits == 32 ? std::bit_cast<float>(static_cast<std::int32_t>(number)) : std::bit_cast<double>(number);
}

std::int64_t bitsOfFloat(double number, unsigned bits) {
  return bits == 32 ? std::bit_cast<std::int32_t>(static_cast<float>(number))
                    : std::bit_cast<std::int64_t>(number);
}

FloatAnswer evaluateFloat(const Value &operation, unsigned operandBits,
                          std::array<std::int64_t, 3> operands) {
  const double a = asFloat(operands[0], operandBits), b = asFloat(operands[1], operandBits),
               c = asFloat(operands[2], operandBits);
  const bool single = operation.bits == 32;
  switch (const FloatOp op = operation.floatOp) {
  case FloatOp::Bits:
    return {operands[0]};
  case FloatOp::Compare: {
    const unsigned outcome = a == b ? 1 : a > b ? 2 : a < b ? 4 : 8;
    return {(operation.constant.get_ui() & outcome) != 0 ? -1 : 0};
  }
  case FloatOp::FromSigned:
  case FloatOp::FromUnsigned: {
    const Int128 whole =
        op == FloatOp::FromSigned ? operands[0] : asUnsigned(Int128(operands[0]), operandBits);
    return single ? answerOf(static_cast<float>(whole)) : answerOf(static_cast<double>(whole));
  }
  case FloatOp::ToSigned:
  case FloatOp::ToUnsigned:
    return toInteger(a, operation.bits, op == FloatOp::ToSigned);
  case FloatOp::Resize:
    return single ? answerOf(static_cast<float>(a)) : answerOf(a);
  default:
    return single ? evaluateIn(op, static_cast<float>(a), static_cast<float>(b), static_cast<float>(c))
                  : evaluateIn(op, a, b, c);
  }
}

} // namespace polydom::arithmetic
