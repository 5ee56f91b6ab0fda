/// The grammar of conditions and numbers in isl's notation. Errors are thrown as Abandoned.
///
/// Whatever isl reads too means the same here. Where isl's releases disagree with one another, the text is
/// refused. Only Dialect::Claims differs.
#pragma once

#include "notation/Cursor.h"
#include "notation/Dialect.h"
#include "notation/Expression.h"

#include <unordered_map>

namespace polydom {

class ConditionParser : protected Cursor {
protected:
  ConditionParser(std::string_view text, Dialect dialect, Budget &budget)
      : Cursor(text), dialect(dialect), unions(budget, tokens.size()) {}

  /// Forgets the names and variables that are declared while it lives.
  class LocalNames {
  public:
    explicit LocalNames(ConditionParser &parser)
        : parser(parser), names(parser.declared.size()), variables(parser.free.size()) {}
    LocalNames(const LocalNames &) = delete;
    LocalNames &operator=(const LocalNames &) = delete;
    ~LocalNames() {
      for (; parser.declared.size() > names; parser.declared.pop_back())
        parser.meanings.erase(parser.declared.back());
      parser.free.resize(variables);
    }

  private:
    ConditionParser &parser;
    std::size_t names, variables;
  };

  /// Reads a name that is not in scope.
  const Token &newName();
  void declare(const Token &name, Expression meaning);
  /// The variable is newer than all others in scope.
  Expression addFree(Var variable);

  /// Whether a condition starts here, at a place where a number might too.
  bool startsCondition() const;
  Union implication();
  Expression sum();
  /// A sum, or `condition ? a : b` without parentheses.
  Expression sumOrChoice();

  Dialect dialect;
  UnionBuilder unions;
  std::unordered_map<std::string_view, Expression> meanings;
  std::vector<Var> free; ///< The parameters, dimensions and existential variables in scope, sorted.

private:
  /// What stands before a product.
  struct Prefix {
    bool subtraction = false, coefficient = false;
    bool terms = false;       ///< Other terms of its sum, or a sign.
    bool parenthesis = false; ///< Its sum opens a condition in parentheses.
  };

  Union disjunction();
  Union condition();
  Union existential();
  Union comparisons();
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
