/// The grammar of sets in isl's notation. isl's own parser overflows its stack on deep nesting, ignores
/// trailing text, leaks on errors and keeps their place to itself.
#include "sets/Assembler.h"
#include "sets/Cursor.h"
#include "sets/Expression.h"
#include "sets/Isl.h"

#include <unordered_map>

namespace polydom {
namespace {

using Formula = Formulas::Formula;

class Parser : Cursor {
public:
  Parser(std::string_view text, Budget &budget) : Cursor(text), formulas(budget, tokens.size()) {}

  /// [parameters] -> { part; part }
  Set set() {
    if (next->kind != '[' && next->kind != '{')
      fail(*next, "expected a set, such as '[n] -> { [i] : 0 <= i < n }'");
    const std::vector<std::string> names = parameters();
    expect('{', "'{'");
    if (next->kind == '}')
      fail(*next, "the set has no tuple: write '{ [i] : false }' or '{ : false }' for an empty one");
    Formula all;
    std::optional<std::pair<std::string_view, int>> shape;
    do {
      const Token &first = *next;
      const Scope scope(*this);
      Formula holds = Formulas::always();
      const bool hasTuple = next->kind != ':';
      if (hasTuple)
        tuple(holds);
      if (next->kind == Token::Arrow)
        fail(*next, "this is a relation, not a set");
      const std::pair own(first.text,
                          hasTuple ? static_cast<int>(free.size() - names.size()) : Assembler::noTuple);
      if (shape.value_or(own) != own)
        fail(first, "this part of the set has another tuple than the first");
      shape = own;
      if (accept(':') && next->kind != ';' && next->kind != '}')
        holds = formulas.both(formula(), holds);
      all = Formulas::either(std::move(all), std::move(holds));
    } while (accept(';') && next->kind != '}');
    expect('}', "an operator or '}'");
    accept(';');
    if (next->kind != Token::End)
      fail(*next, "unexpected " + quoted(next->text) + " after the end of the set");
    return formulas.finish(all, names, shape->second);
  }

private:
  /// Forgets the names and variables that are declared while it lives.
  class Scope {
  public:
    explicit Scope(Parser &parser)
        : parser(parser), names(parser.declared.size()), variables(parser.free.size()) {}
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope() {
      for (; parser.declared.size() > names; parser.declared.pop_back())
        parser.meanings.erase(parser.declared.back());
      parser.free.resize(variables);
    }

  private:
    Parser &parser;
    std::size_t names, variables;
  };

  const Token &newName() {
    if (next->kind != Token::Name && kindOfWord(next->text) != Token::Name)
      throw Abandoned{
          errorAt(text, next->text, quoted(next->text) + " is a keyword of isl, and cannot be a name")};
    if (meanings.contains(next->text))
      fail(*next, quoted(next->text) + " is declared twice");
    expect(Token::Name, "a name");
    return next[-1];
  }

  void declare(const Token &name, Expression meaning) {
    meanings.emplace(name.text, std::move(meaning));
    declared.push_back(name.text);
  }

  Expression addFree(std::uint32_t variable) {
    if (free.size() == Set::maxVariables)
      fail(*next, "the set has more than " + std::to_string(Set::maxVariables) + " variables");
    free.push_back(variable);
    return expressionOf({{{variable, 1}}, 0});
  }

  /// isl prints n and n' for two parameters of one name.
  std::vector<std::string> parameters() {
    std::vector<std::string> names;
    if (!accept('['))
      return names;
    while (next->kind != ']' && (names.empty() || accept(','))) {
      const Token &name = newName();
      declare(name, addFree(1 + free.size()));
      names.emplace_back(name.text.substr(0, name.text.find('\'')));
    }
    expect(']', "',' or ']'");
    expect(Token::Arrow, "'->'");
    makeReadable(names);
    return names;
  }

  /// S[i, 2i, j = 0:9], or [A[i] -> B[j]], which is flattened.
  void tuple(Formula &holds) {
    const Descent descent(*this);
    accept(Token::Name);
    expect('[', "a tuple such as '[i]'");
    if (next->kind == '[' || (next->kind == Token::Name && next[1].kind == '[')) {
      tuple(holds);
      expect(Token::Arrow, "'->'");
      tuple(holds);
    } else if (next->kind != ']') {
      do
        dimension(holds);
      while (accept(','));
    }
    expect(']', "',' or ']'");
  }

  void dimension(Formula &holds) {
    const Expression value = addFree(1 + free.size());
    const auto require = [&](Token::Kind relation, const Expression &other) {
      holds = formulas.both(std::move(holds), compared(formulas, value, relation, other));
    };
    const auto atEnd = [](const Token &token) { return token.kind == ',' || token.kind == ']'; };
    if (next->kind != Token::Number && next->kind != ':' && !meanings.contains(next->text) &&
        (atEnd(next[1]) || next[1].kind == '=')) {
      declare(newName(), value);
      if (!accept('='))
        return;
    }
    if (next->kind != ':') {
      const Expression first = sum();
      require(next->kind == ':' ? Token::AtLeast : Token::Kind{'='}, first);
    }
    if (accept(':') && !atEnd(*next))
      require(Token::AtMost, sum());
  }

  Formula disjunction() {
    Formula any;
    do {
      Formula all = condition();
      while (accept(Token::And))
        all = formulas.both(std::move(all), condition());
      any = Formulas::either(std::move(any), std::move(all));
    } while (accept(Token::Or));
    return any;
  }

  Formula formula() {
    const Descent descent(*this);
    Formula holds = disjunction();
    if (accept(Token::Implies)) {
      holds = formulas.opposite(holds, free);
      Formula otherwise = disjunction();
      holds = Formulas::either(std::move(holds), std::move(otherwise));
    }
    if (next->kind == Token::Implies)
      fail(*next, "a second 'implies' is ambiguous: use parentheses");
    return holds;
  }

  Formula condition() {
    if (accept(Token::True))
      return Formulas::always();
    if (accept(Token::False))
      return {};
    if (accept(Token::Exists))
      return existential();
    if (accept(Token::Not)) {
      const Descent descent(*this);
      const Formula inside = condition();
      return formulas.opposite(inside, free);
    }
    if (!next->opensFormula || !accept('('))
      return comparisons();
    Formula inside = formula();
    expect(')', "an operator or ')'");
    return inside;
  }

  /// exists (a, b = floor(i/2) : ...). Without parentheses it reaches as far as it can.
  Formula existential() {
    const Scope scope(*this);
    const bool enclosed = accept('(');
    do {
      const Token &name = newName();
      Expression meaning = accept('=') ? sum() : addFree(formulas.newExistential());
      if (std::ranges::any_of(meaning, [](const Case &part) { return part.denominator != 1; }))
        fail(name, quoted(name.text) + " is defined as a fraction: use floor");
      declare(name, std::move(meaning));
    } while (accept(','));
    expect(':', "',' or ':'");
    Formula inside = formula();
    if (enclosed)
      expect(')', "an operator or ')'");
    return inside;
  }

  std::vector<Expression> list() {
    std::vector<Expression> values;
    do
      values.push_back(sum());
    while (accept(','));
    return values;
  }

  /// 0 <= i, j < n
  Formula comparisons() {
    Formula all = Formulas::always();
    std::vector<Expression> left = list();
    if (!next->isRelation())
      expected("a comparison");
    while (next->isRelation()) {
      const Token::Kind relation = next++->kind;
      std::vector<Expression> right = list();
      for (const Expression &a : left)
        for (const Expression &b : right)
          all = formulas.both(std::move(all), compared(formulas, a, relation, b));
      left = std::move(right);
    }
    return all;
  }

  Expression checked(Expression value) {
    for (const Case &part : value) {
      checkSize(part.denominator);
      checkSize(part.sum.constant);
      for (const auto &[variable, coefficient] : part.sum.terms)
        checkSize(coefficient);
    }
    return value;
  }

  Expression sum() {
    Expression total = product();
    while (next->kind == '+' || next->kind == '-') {
      const int sign = next++->kind == '+' ? 1 : -1;
      total = combined(formulas, std::move(total), product(), sign);
      for (const Case &part : total) {
        checkSize(part.denominator);
        if (part.sum.terms.size() > Set::maxVariables)
          fail(next[-1], "the sum has more than " + std::to_string(Set::maxVariables) + " terms");
      }
    }
    return checked(std::move(total));
  }

  /// As in isl, a leading sign or number applies to all that follows: -2i mod 3 is -2 (i mod 3).
  Expression product() {
    const Descent descent(*this);
    if (accept('-'))
      return scaled(product(), -1);
    if (accept('+'))
      return product();
    const bool numeric = next->kind == Token::Number;
    Expression value = primary();
    if (numeric && (accept('*') || next->kind == Token::Name))
      return checked(scaled(product(), *numberIn(value)));
    while (true) {
      if (accept('/')) {
        value = scaled(std::move(value), 1, divisor());
      } else if (accept(Token::FloorDivide)) {
        value = floorOf(formulas, scaled(std::move(value), 1, divisor()));
      } else if (accept(Token::Mod)) {
        const Integer modulus = divisor();
        const Expression multiple = scaled(floorOf(formulas, scaled(value, 1, modulus)), modulus);
        value = combined(formulas, std::move(value), multiple, -1);
      } else if (accept('*')) {
        value = multiplied(std::move(value));
      } else {
        return value;
      }
      value = checked(std::move(value));
      for (const Case &part : value)
        formulas.spend(part.sum.terms.size());
    }
  }

  Expression multiplied(Expression value) {
    const int sign = accept('-') ? -1 : 1;
    const Token &first = *next;
    Expression factor = scaled(primary(), sign);
    if (numberIn(factor) == nullptr)
      factor.swap(value);
    if (numberIn(factor) == nullptr)
      fail(first, "a product needs a constant factor");
    return scaled(std::move(value), *numberIn(factor));
  }

  Expression primary() {
    if (next->kind == Token::Number)
      return expressionOf({{}, number()});
    if (const Token &name = *next; accept(Token::Name)) {
      const auto known = meanings.find(name.text);
      if (known == meanings.end())
        fail(name, quoted(name.text) + " is not declared as a parameter or a dimension");
      for (const Case &part : known->second)
        formulas.spend(part.sum.terms.size() + (part.guard ? part.guard->size() : 0));
      return known->second;
    }
    if (accept('[')) {
      Expression value = floorOf(formulas, sum());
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
  Expression call(Token::Kind function) {
    const int sign =
        function == Token::Max || function == Token::Ceil || function == Token::CeilOfPair ? -1 : 1;
    if (function == Token::Min || function == Token::Max) {
      std::vector<Expression> values = list();
      for (Expression &value : values)
        value = scaled(std::move(value), sign);
      return scaled(leastOf(formulas, values), sign);
    }
    Expression value = scaled(sum(), sign);
    if (function == Token::FloorOfPair || function == Token::CeilOfPair) {
      expect(',', "','");
      value = scaled(std::move(value), 1, divisor());
    }
    return scaled(floorOf(formulas, std::move(value)), sign);
  }

  /// condition ? a : b
  Expression choice() {
    const Formula holds = formula();
    expect('?', "'?'");
    Expression value = guarded(formulas, sum(), holds);
    expect(':', "':'");
    const Formula fails = formulas.opposite(holds, free);
    std::ranges::move(guarded(formulas, sum(), fails), std::back_inserter(value));
    return value;
  }

  Formulas formulas;
  std::unordered_map<std::string_view, Expression> meanings;
  std::vector<std::string_view> declared;
  std::vector<std::uint32_t> free; ///< The parameters, dimensions and existential variables in scope.
};

} // namespace

Result<Set> Set::parse(std::string_view text, const Context &context) {
  return orError([&] {
    Budget budget(context);
    const QuietErrors quiet(context.raw());
    return Parser(text, budget).set();
  });
}

} // namespace polydom
