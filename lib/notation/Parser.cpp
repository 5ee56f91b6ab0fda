/// The grammar of sets in isl's notation. isl's own parser overflows its stack on deep nesting, ignores
/// trailing text, leaks on errors and keeps their place to itself.
#include "notation/FormulaParser.h"
#include "sets/Assembler.h"
#include "sets/QuietErrors.h"
#include "sets/Tuple.h"

namespace polydom {
namespace {

using Formula = Formulas::Formula;

/// isl prints n and n' for two variables of one name.
std::string withoutPrimes(const Token &name) {
  return std::string(name.text.substr(0, name.text.find('\'')));
}

class Parser : FormulaParser {
public:
  Parser(std::string_view text, Budget &budget) : FormulaParser(text, budget) {}

  /// [parameters] -> { part; part }
  Set set() {
    if (next->kind != '[' && next->kind != '{')
      fail(*next, "expected a set, such as '[n] -> { [i] : 0 <= i < n }'");
    Formula defined = Formulas::always();
    const std::vector<std::string> names = parameters(defined);
    expect('{', "'{'");
    if (next->kind == '}')
      fail(*next, "the set has no tuple: write '{ [i] : false }' or '{ : false }' for an empty one");
    Formula all;
    const Token *firstPart = next;
    std::optional<Tuple> shape; // None in a set of parameter values.
    do {
      const Token &first = *next;
      const Scope scope(*this);
      Formula holds = defined;
      const std::optional<Tuple> own = next->kind != ':' ? std::optional(tuple(holds)) : std::nullopt;
      if (next->kind == Token::Arrow)
        fail(*next, "this is a relation, not a set");
      if (&first != firstPart && shape != own)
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
    if (!shape)
      return formulas.finish(all, names, Assembler::noTuple);
    variableNames.resize(names.size() + shape->dimensions);
    return withTuple(formulas.finish(all, names, static_cast<int>(shape->dimensions)), *shape,
                     std::span(variableNames).subspan(names.size()));
  }

private:
  /// Between two variables stands `,` or `][`.
  bool acceptSeparator() {
    if (next->kind != ']' || next[1].kind != '[')
      return accept(',');
    next += 2;
    return true;
  }

  bool startsTuple() const { return next[next->isWord() ? 1 : 0].kind == '['; }
  bool endsVariable(std::size_t ahead = 0) const {
    return next[ahead].kind == ',' || next[ahead].kind == ']';
  }

  /// [n, m = n + 1] ->
  std::vector<std::string> parameters(Formula &holds) {
    if (!accept('['))
      return {};
    if (next->kind != ']') {
      do
        namedVariable(holds);
      while (acceptSeparator());
    }
    expect(']', "',' or ']'");
    expect(Token::Arrow, "'->'");
    makeReadable(variableNames);
    return variableNames;
  }

  /// S[i, 2i, j = 0:9], or [A[i] -> B[j]]
  Tuple tuple(Formula &holds) {
    const Descent descent(*this);
    const std::size_t before = free.size();
    Tuple result;
    if (next->kind == Token::Name || (next->isWord() && startsTuple()))
      result.name = next++->text;
    expect('[', "a tuple such as '[i]'");
    if (startsTuple()) {
      result.nested.push_back(tuple(holds));
      expect(Token::Arrow, "'->'");
      result.nested.push_back(tuple(holds));
    } else if (next->kind != ']') {
      do
        dimension(holds);
      while (acceptSeparator());
    }
    expect(']', "',' or ']'");
    result.dimensions = free.size() - before;
    return result;
  }

  void dimension(Formula &holds) {
    if (next->isWord() && !meanings.contains(next->text) && (endsVariable(1) || next[1].kind == '='))
      return namedVariable(holds);
    const Expression variable = addFree(1 + free.size());
    if (!accept('*'))
      define(variable, holds);
  }

  /// A dimension has the first name that any part of the set gives it.
  void namedVariable(Formula &holds) {
    const Expression variable = addFree(1 + free.size());
    const Token &name = newName();
    declare(name, variable);
    variableNames.resize(std::max(variableNames.size(), free.size()));
    if (std::string &known = variableNames[free.size() - 1]; known.empty())
      known = withoutPrimes(name);
    if (accept('='))
      define(variable, holds);
  }

  /// `value`, `value : condition`, or `low : high`, where either end may be missing.
  void define(const Expression &variable, Formula &holds) {
    const auto require = [&](Token::Kind relation, const Expression &other) {
      holds = formulas.both(std::move(holds), compared(formulas, variable, relation, other));
    };
    if (!accept(':')) {
      const Expression first = sumOrChoice();
      const bool goesOn = accept(':'), isRange = goesOn && !startsCondition();
      require(isRange ? Token::AtLeast : Token::Kind{'='}, first);
      if (goesOn && !isRange)
        holds = formulas.both(formula(), holds);
      if (!isRange)
        return;
    }
    if (!endsVariable())
      require(Token::AtMost, sum());
  }

  std::vector<std::string> variableNames; ///< Of the parameters, and then the dimensions.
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
