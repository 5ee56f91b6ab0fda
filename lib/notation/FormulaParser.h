/// The grammar of conditions and numbers in isl's notation. Errors are thrown as Abandoned.
///
/// Whatever isl reads too means the same here. Where isl's releases disagree with one another, the text is
/// refused.
#pragma once

#include "notation/Cursor.h"
#include "notation/Expression.h"

#include <unordered_map>

namespace polydom {

class FormulaParser : protected Cursor {
protected:
  FormulaParser(std::string_view text, Budget &budget) : Cursor(text), formulas(budget, tokens.size()) {}

  /// Forgets the names and variables that are declared while it lives.
  class Scope {
  public:
    explicit Scope(FormulaParser &parser)
        : parser(parser), names(parser.declared.size()), variables(parser.free.size()) {}
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope() {
      for (; parser.declared.size() > names; parser.declared.pop_back())
        parser.meanings.erase(parser.declared.back());
      parser.free.resize(variables);
    }

  private:
    FormulaParser &parser;
    std::size_t names, variables;
  };

  /// Reads a name that is not in scope.
  const Token &newName();
  void declare(const Token &name, Expression meaning);
  Expression addFree(std::uint32_t variable);

  /// Whether a condition starts here, at a place where a number might too.
  bool startsCondition() const;
  Formulas::Formula formula();
  Expression sum();
  /// A sum, or `condition ? a : b` without parentheses.
  Expression sumOrChoice();

  Formulas formulas;
  std::unordered_map<std::string_view, Expression> meanings;
  std::vector<std::uint32_t> free; ///< The parameters, dimensions and existential variables in scope.

private:
  /// What stands before a product.
  struct Prefix {
    bool subtraction = false, coefficient = false;
    bool terms = false;       ///< Other terms of its sum, or a sign.
    bool parenthesis = false; ///< Its sum opens a condition in parentheses.
  };

  Formulas::Formula disjunction();
  Formulas::Formula condition();
  Formulas::Formula existential();
  Formulas::Formula comparisons();
  std::vector<Expression> list();
  Expression checked(Expression value);
  int signs();
  Expression product(Prefix prefix);
  Expression withOperators(Expression value, Prefix prefix, bool isNumber);
  Expression multiplied(Expression value);
  Expression primary();
  Expression call(Token::Kind function);
  Expression choice();

  std::vector<std::string_view> declared;
};

} // namespace polydom
