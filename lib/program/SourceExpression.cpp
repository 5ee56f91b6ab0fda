#include "program/SourceExpression.h"

#include "program/Instructions.h"

#include <fmt/core.h>

namespace polydom {
namespace {

constexpr unsigned deepest = 4;

/// An operator of C, or the name of a function. Empty for the other operations.
std::string_view symbolOf(Op op) {
  constexpr std::pair<Op, std::string_view> symbols[] = {
      {Op::Add, "+"},    {Op::Sub, "-"},   {Op::Mul, "*"},  {Op::Shl, "<<"},   {Op::LShr, ">>"},
      {Op::AShr, ">>"},  {Op::SDiv, "/"},  {Op::UDiv, "/"}, {Op::SRem, "%"},   {Op::URem, "%"},
      {Op::And, "&"},    {Op::Or, "|"},    {Op::Xor, "^"},  {Op::SMin, "min"}, {Op::UMin, "min"},
      {Op::SMax, "max"}, {Op::UMax, "max"}};
  for (const auto &[known, symbol] : symbols)
    if (known == op)
      return symbol;
  return {};
}

std::string operationText(std::span<const Value> values, const Value &value, unsigned depth);

std::string expressionText(std::span<const Value> values, ValueId id, unsigned depth) {
  const Value &value = values[id];
  if (value.op == Op::Constant)
    return value.constant.get_str();
  // The offset of a pointer bears the name of the pointer, and a promise says what it promises.
  if (!value.sourceName.empty() && value.op != Op::Promise && !value.flags.synthetic)
    return value.sourceName;
  return operationText(values, value, depth);
}

std::string operationText(std::span<const Value> values, const Value &value, unsigned depth) {
  if (depth == deepest || value.flags.synthetic || value.flags.pointer)
    return {};
  if (isCast(value.op) || value.op == Op::Freeze)
    return expressionText(values, value.operands[0], depth + 1);
  const std::string_view symbol = symbolOf(value.op);
  if (symbol.empty())
    return {};
  const std::string left = expressionText(values, value.operands[0], depth + 1),
                    right = expressionText(values, value.operands[1], depth + 1);
  if (left.empty() || right.empty())
    return {};
  if (isMinOrMax(value.op))
    return fmt::format("{}({}, {})", symbol, left, right);
  const auto enclosed = [&](const std::string &text, ValueId operand) {
    const bool isTerm = isOneOf(value.op, Op::Add, Op::Sub) && values[operand].op == Op::Mul;
    return isCompound(text) && !isTerm ? '(' + text + ')' : text;
  };
  if (value.op == Op::Add && right.starts_with('-') && !isCompound(right))
    return fmt::format("{} - {}", enclosed(left, value.operands[0]), right.substr(1));
  return fmt::format("{} {} {}", enclosed(left, value.operands[0]), symbol,
                     enclosed(right, value.operands[1]));
}

} // namespace

std::string sourceExpression(std::span<const Value> values, ValueId id) {
  return expressionText(values, id, 0);
}

std::string sourceOperation(std::span<const Value> values, ValueId id) {
  return operationText(values, values[id], 0);
}

bool isCompound(std::string_view expression) {
  int open = 0;
  for (const char c : expression) {
    open += int{isOneOf(c, '(', '[')} - int{isOneOf(c, ')', ']')};
    if (c == ' ' && open == 0)
      return true;
  }
  return false;
}

} // namespace polydom
