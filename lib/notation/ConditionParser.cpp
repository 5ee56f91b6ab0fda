#include "notation/ConditionParser.h"

#include <algorithm>
#include <cassert>

namespace polydom {

const Token &ConditionParser::newName() {
  if (next->kind != Token::Name && kindOfWord(next->text) != Token::Name)
    throw Abandoned{
        errorAt(text, next->text, quoted(next->text) + " is a keyword of isl, and cannot be a name")};
  if (meanings.contains(next->text))
    fail(*next, quoted(next->text) + " is declared twice");
  expect(Token::Name, "a name");
  return next[-1];
}

void ConditionParser::declare(const Token &name, Expression meaning) {
  meanings.emplace(name.text, std::move(meaning));
  declared.push_back(name.text);
}

Expression ConditionParser::addFree(Var variable) {
  if (free.size() == Set::maxVariables)
    fail(*next, "the set has more than " + std::to_string(Set::maxVariables) + " variables");
  assert(free.empty() || free.back() < variable);
  free.push_back(variable);
  return expressionOf(unions.table.variable(variable));
}

Union ConditionParser::disjunction() {
  Union any;
  do {
    Union all = condition();
    while (accept(Token::And))
      all = unions.both(std::move(all), condition());
    any = UnionBuilder::either(std::move(any), std::move(all));
  } while (accept(Token::Or));
  return any;
}

Union ConditionParser::implication() {
  const Descent descent(*this);
  Union holds = disjunction();
  if (accept(Token::Implies)) {
    holds = unions.opposite(holds, free);
    Union otherwise = disjunction();
    holds = UnionBuilder::either(std::move(holds), std::move(otherwise));
  }
  if (next->kind == Token::Implies)
    fail(*next, "a second 'implies' is ambiguous: use parentheses");
  return holds;
}

Union ConditionParser::condition() {
  if (accept(Token::True))
    return UnionBuilder::always();
  if (accept(Token::False))
    return {};
  if (accept(Token::Exists))
    return existential();
  if (accept(Token::Not)) {
    const Descent descent(*this);
    const Union inside = condition();
    return unions.opposite(inside, free);
  }
  if (!next->opensCondition || !accept('('))
    return comparisons();
  Union inside = implication();
  expect(')', "an operator or ')'");
  return inside;
}

/// exists (a, b = floor(i/2) : ...). Without parentheses it reaches as far as it can.
Union ConditionParser::existential() {
  const LocalNames locals(*this);
  const bool enclosed = accept('(');
  Union defined = UnionBuilder::always();
  do {
    const Token &name = newName();
    Expression meaning = accept('=') ? sumOrChoice() : addFree(unions.table.addVariable());
    if (!isWhole(meaning)) { // The variable is an integer, so a = n/2 says that n is even.
      const Expression fraction = std::exchange(meaning, addFree(unions.table.addVariable()));
      defined = unions.both(std::move(defined), compared(unions, meaning, Token::Kind{'='}, fraction));
    }
    declare(name, std::move(meaning));
  } while (accept(','));
  expect(':', "',' or ':'");
  Union inside = unions.both(implication(), defined);
  if (enclosed)
    expect(')', "an operator or ')'");
  return inside;
}

std::vector<Expression> ConditionParser::list() {
  std::vector<Expression> values;
  do
    values.push_back(sum());
  while (accept(','));
  return values;
}

/// 0 <= i, j < n compares each pair, and i, j << n, m the two lists.
Union ConditionParser::comparisons() {
  Union all = UnionBuilder::always();
  std::vector<Expression> left = list();
  if (!next->isRelation())
    expected("a comparison");
  while (next->isRelation()) {
    const Token &relation = *next++;
    std::vector<Expression> right = list();
    if (relation.isLexicographic()) {
      if (left.size() != right.size())
        fail(relation, quoted(relation.text) + " compares two lists of one length");
      if (!std::ranges::all_of(left, isWhole) || !std::ranges::all_of(right, isWhole))
        fail(relation, quoted(relation.text) + " compares no fractions: use floor");
      all = unions.both(std::move(all), comparedInOrder(unions, left, relation.kind, right));
    } else {
      for (const Expression &a : left)
        for (const Expression &b : right)
          all = unions.both(std::move(all), compared(unions, a, relation.kind, b));
    }
    left = std::move(right);
  }
  return all;
}

Expression ConditionParser::checked(Expression value) {
  for (const Case &part : value) {
    checkSize(part.denominator);
    checkSize(part.sum.constant);
    if (part.sum.form == nullptr)
      continue;
    if (part.sum.form->terms.size() > Set::maxVariables)
      fail(next[-1], "the sum has more than " + std::to_string(Set::maxVariables) + " terms");
    for (const auto &[variable, coefficient] : part.sum.form->terms)
      checkSize(coefficient);
  }
  return value;
}

/// The terms of plain summands are added at once. One by one they would fill the table with partial sums.
Expression ConditionParser::sum() {
  const bool opens = next[-1].opensCondition && next[-1].kind == '(';
  Expression total = product({.parenthesis = opens});
  std::vector<presburger::Term> terms;
  while (next->kind == '+' || next->kind == '-') {
    const int sign = next++->kind == '+' ? 1 : -1;
    Expression summand = product({.subtraction = sign < 0, .terms = true, .parenthesis = opens});
    if (summand.size() == 1 && isWhole(summand) && summand[0].sum.form != nullptr) {
      unions.spend(summand[0].sum.form->terms.size());
      for (const auto &[variable, coefficient] : std::exchange(summand[0].sum.form, nullptr)->terms)
        terms.push_back({variable, coefficient * sign});
    }
    total = combined(unions, std::move(total), summand, sign);
    for (const Case &part : total)
      checkSize(part.denominator);
  }
  if (!terms.empty())
    total = combined(unions, std::move(total), expressionOf(unions.table.affine(terms)), 1);
  return checked(std::move(total));
}

/// Reads any number of signs. isl 0.25 takes -2^2 for 4, and later releases for -4.
int ConditionParser::signs() {
  int sign = 1;
  for (std::size_t count = 1; next->kind == '+' || next->kind == '-'; ++next, ++count) {
    if (count > Set::maxNesting)
      fail(*next, tooDeep());
    if (next->kind == '+')
      continue;
    sign = -sign;
    if (dialect == Dialect::Isl && next[1].kind == Token::Number &&
        next[1].text.data() == next->text.data() + 1 && next[2].kind == '^' &&
        next[3].kind == Token::Number && (next[3].text.back() - '0') % 2 == 0)
      fail(*next, "a sign before an even power is ambiguous: write -(2^32), for example");
  }
  return sign;
}

/// As in isl, a sign is part of a number that follows it: -1 // 4 is -1. Any other sign, and a leading
/// number, apply to all that follows: -2i mod 3 is -2 (i mod 3). In claims, every sign does.
Expression ConditionParser::product(Prefix prefix) {
  const Descent descent(*this);
  const int sign = signs();
  if (dialect == Dialect::Claims && sign < 0)
    return scaled(unions, product(prefix), sign);
  if (next->kind != Token::Number) {
    prefix.terms |= sign < 0;
    return scaled(unions, withOperators(primary(), prefix, false), sign);
  }
  const Int value = number() * sign;
  if (accept('*') || next->kind == Token::Name)
    return checked(scaled(unions, product({false, true, prefix.terms, prefix.parenthesis}), value));
  // isl 0.25 takes n - 1 // 4 for n + (-1 // 4), and later releases for n - (1 // 4).
  if (dialect == Dialect::Isl && prefix.subtraction && next->kind == Token::FloorDivide)
    fail(*next, "'//' on a number that is subtracted is ambiguous: use parentheses");
  return withOperators(expressionOf({nullptr, value}), prefix, !prefix.coefficient);
}

/// isl ends a factor after one `mod`, or else after any of `*`, `/` and `//` in this order; a plain number
/// takes only `//`. Mostly it refuses a further operator, and then the usual meaning is ours. But it may
/// apply that operator to a coefficient too, as in 2 * 2i % 4 % 3, which matters if the operator rounds. And
/// it applies it to all of a sum that opens a condition in parentheses: (i + 1 % 3 = 0) is ((i + 1) % 3 = 0).
Expression ConditionParser::withOperators(Expression value, Prefix prefix, bool isNumber) {
  enum class Stage : std::uint8_t { Modulus, Factors, Divisor, FloorDivisor, Ended };
  Stage stage = isNumber ? Stage::FloorDivisor : Stage::Modulus;
  // Notes an operator that isl takes up to the stage `last`, and that leads on to the stage `then`.
  const auto pass = [&](Stage last, Stage then) {
    const bool rounds = then == Stage::Ended;
    if (dialect == Dialect::Isl && stage > last &&
        ((prefix.coefficient && rounds) || (prefix.parenthesis && prefix.terms)))
      fail(next[-1],
           "isl may apply this " + quoted(next[-1].text) + " to more than its factor: use parentheses");
    stage = std::max(stage, then);
  };
  while (true) {
    if (accept('/')) {
      pass(Stage::Divisor, Stage::FloorDivisor);
      value = scaled(unions, std::move(value), 1, divisor());
    } else if (accept(Token::FloorDivide)) {
      pass(Stage::FloorDivisor, Stage::Ended);
      value = floorOf(unions, scaled(unions, std::move(value), 1, divisor()));
    } else if (accept(Token::Mod)) {
      pass(Stage::Modulus, Stage::Ended);
      const Int modulus = divisor();
      const Expression multiple = scaled(unions, floorOf(unions, scaled(unions, value, 1, modulus)), modulus);
      value = combined(unions, std::move(value), multiple, -1);
    } else if (accept('*')) {
      pass(Stage::Factors, Stage::Factors);
      value = multiplied(std::move(value));
    } else {
      return value;
    }
    value = checked(std::move(value));
  }
}

Expression ConditionParser::multiplied(Expression value) {
  const int sign = signs();
  const Token &first = *next;
  Expression factor = scaled(unions, primary(), sign);
  if (numberIn(factor) == nullptr)
    factor.swap(value);
  if (numberIn(factor) == nullptr)
    fail(first, "a product needs a constant factor");
  return scaled(unions, std::move(value), *numberIn(factor));
}

Expression ConditionParser::primary() {
  if (next->kind == Token::Number)
    return expressionOf({nullptr, number()});
  if (const Token &name = *next; accept(Token::Name)) {
    const auto known = meanings.find(name.text);
    if (known == meanings.end())
      fail(name, quoted(name.text) + " is not declared as a parameter or a dimension");
    for (const Case &part : known->second)
      unions.spend(part.guard ? part.guard->size() : 0);
    return known->second;
  }
  if (accept('[')) {
    Expression value = floorOf(unions, sum());
    expect(']', "an operator or ']'");
    return value;
  }
  if (next->kind != '(' && (next->kind < Token::Min || next->kind > Token::CeilOfPair))
    expected("a number or a name");
  const Token &first = *next++;
  if (first.kind != '(')
    expect('(', "'('");
  Expression value = first.kind == '(' ? (first.opensChoice ? choice() : sum()) : call(first.kind);
  expect(')', "an operator or ')'");
  return value;
}

/// The greatest is the opposite of the least of the opposites, and likewise for rounding up.
Expression ConditionParser::call(Token::Kind function) {
  const int sign =
      function == Token::Max || function == Token::Ceil || function == Token::CeilOfPair ? -1 : 1;
  if (function == Token::Min || function == Token::Max) {
    std::vector<Expression> values = list();
    for (Expression &value : values)
      value = scaled(unions, std::move(value), sign);
    return scaled(unions, leastOf(unions, values), sign);
  }
  Expression value = scaled(unions, sum(), sign);
  if (function == Token::FloorOfPair || function == Token::CeilOfPair) {
    expect(',', "','");
    value = scaled(unions, std::move(value), 1, divisor());
  }
  return scaled(unions, floorOf(unions, std::move(value)), sign);
}

bool ConditionParser::startsCondition() const {
  std::size_t depth = 0;
  for (const Token *token = next; token->kind != Token::End; ++token) {
    if (depth == 0 && (token->marksCondition() || token->opensCondition))
      return true;
    const bool closes = token->kind == ')' || token->kind == ']' || token->kind == '}';
    if (depth == 0 && (closes || token->kind == ',' || token->kind == ':' || token->kind == ';'))
      break;
    depth += token->kind == '(' || token->kind == '[' || token->kind == '{' ? 1 : 0;
    depth -= closes ? 1 : 0;
  }
  return false;
}

Expression ConditionParser::sumOrChoice() { return startsCondition() ? choice() : sum(); }

/// condition ? a : b
Expression ConditionParser::choice() {
  const Descent descent(*this);
  const Union holds = implication();
  expect('?', "'?'");
  Expression value = guarded(unions, sumOrChoice(), holds);
  expect(':', "':'");
  const Union fails = unions.opposite(holds, free);
  std::ranges::move(guarded(unions, sumOrChoice(), fails), std::back_inserter(value));
  return value;
}

} // namespace polydom
