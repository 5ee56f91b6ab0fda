/// Writes a run-time check as a C expression.
#include "polydom/domains/RuntimeCheck.h"

#include "notation/Names.h"

#include <algorithm>
#include <array>

namespace polydom {
namespace {

using Step = RuntimeCheck::Step;
using Comparison = RuntimeCheck::Comparison;

/// How tightly an expression binds.
enum class Level : std::uint8_t { Sum, Product, Operand };

struct Text {
  std::string code;
  Level level = Level::Operand;
  std::string atLeast(Level needed) const { return level < needed ? '(' + code + ')' : code; }
};

/// Names that C keeps for itself get an underscore.
std::vector<std::string> identifiers(std::span<const Parameter> parameters) {
  static constexpr std::string_view keywords =
      " alignas alignof asm auto bool break case char const constexpr continue default do double else enum "
      "extern"
      " float for goto if inline int long nullptr register restrict return short signed sizeof static"
      " static_assert struct switch thread_local typedef typeof typeof_unqual union unsigned void volatile "
      "while ";
  std::vector<std::string> names;
  for (const Parameter &parameter : parameters)
    names.push_back(parameter.name + (keywords.find(' ' + parameter.name + ' ') != keywords.npos ? "_" : ""));
  makeReadable(names);
  return names;
}

std::string castTo(unsigned bits) {
  if (bits == 64)
    return "(long long)";
  return bits == 128 ? "(__int128)" : "(_BitInt(" + std::to_string(bits) + "))";
}

/// C has no literals past 63 bits, so those are put together from digits of 32 bits.
Text literal(const Integer &value, const std::string &cast) {
  constexpr unsigned digit = 32, longest = 63;
  unsigned shift = 0;
  while (mpz_sizeinbase(Integer(value >> shift).get_mpz_t(), 2) > longest)
    shift += digit;
  Text text{(shift > 0 ? cast : "") + Integer(value >> shift).get_str()};
  for (; shift > 0; shift -= digit) {
    const Integer next = (value >> (shift - digit)) - ((value >> shift) << digit);
    text = {text.atLeast(Level::Product) + " * 4294967296" + (next != 0 ? " + " + next.get_str() : ""),
            next != 0 ? Level::Sum : Level::Product};
  }
  return text;
}

std::string write(const Comparison &comparison, std::span<const std::string> operands) {
  const std::string cast = castTo(comparison.bits);
  std::vector<Text> texts;
  const auto binary = [&](const Step &step, const char *sign, Level level) {
    const Level right = level == Level::Sum ? Level::Product : Level::Operand;
    return Text{texts[step.left].atLeast(level) + sign + texts[step.right].atLeast(right), level};
  };
  const auto textOf = [&](const Step &step) -> Text {
    switch (step.kind) {
    case Step::Kind::Parameter: {
      const std::string &operand = operands[step.left];
      return {(comparison.steps.size() > 1 ? cast : "") +
              (std::ranges::all_of(operand, isNameCharacter) ? operand : '(' + operand + ')')};
    }
    case Step::Kind::Constant:
      return literal(step.constant, cast);
    case Step::Kind::Add:
      return binary(step, " + ", Level::Sum);
    case Step::Kind::Subtract:
      return binary(step, " - ", Level::Sum);
    case Step::Kind::Multiply:
      return binary(step, " * ", Level::Product);
    case Step::Kind::Divide:
      return binary(step, " / ", Level::Product);
    case Step::Kind::Remainder:
      break;
    }
    return binary(step, " % ", Level::Product);
  };
  for (const Step &step : comparison.steps)
    texts.push_back(textOf(step));
  static constexpr std::array relations{" <= ", " >= ", " != "};
  return texts.back().code + relations[static_cast<std::size_t>(comparison.relation)] +
         literal(comparison.limit, cast).code;
}

} // namespace

std::string RuntimeCheck::inC(std::span<const std::string> operands) const {
  if (alwaysPasses() || neverPasses())
    return alwaysPasses() ? "1" : "0";
  std::vector<std::string> names = identifiers(parameters);
  std::ranges::copy(operands.first(std::min(operands.size(), names.size())), names.begin());
  std::string all;
  for (const std::vector<Comparison> &clause : clauses) {
    std::string any;
    for (const Comparison &comparison : clause)
      any += (any.empty() ? "" : " || ") + write(comparison, names);
    all += (all.empty() ? "" : " && ") + (clause.size() > 1 && clauses.size() > 1 ? '(' + any + ')' : any);
  }
  return all;
}

} // namespace polydom
