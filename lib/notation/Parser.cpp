/// The grammar of sets, relations and their unions in isl's notation. isl's own parser overflows its stack on
/// deep nesting, ignores trailing text, leaks on errors and keeps their place to itself.
#include "notation/ConditionParser.h"
#include "polydom/sets/UnionRelation.h"
#include "presburger/Convert.h"
#include "sets/QuietErrors.h"
#include "sets/Tuple.h"

namespace polydom {
namespace {

/// isl prints n and n' for two variables of one name.
std::string withoutPrimes(const Token &name) {
  return std::string(name.text.substr(0, name.text.find('\'')));
}

/// What a text is to hold.
struct Wanted {
  bool relation = false, severalTuples = false;

  std::string noun() const { return relation ? "relation" : "set"; }
};

class Parser : ConditionParser {
public:
  Parser(std::string_view text, Wanted wanted, Dialect dialect, Budget &budget)
      : ConditionParser(text, dialect, budget), wanted(wanted) {}

  /// [parameters] -> { part; part }. Gives one set for each tuple, with relations wrapped. `{ }` gives an
  /// empty set of parameter values.
  std::vector<Set> sets() {
    if (next->kind != '[' && next->kind != '{')
      fail(*next, wanted.relation ? "expected a relation, such as '{ S[i, j] -> [i, 0, j] }'"
                                  : "expected a set, such as '[n] -> { [i] : 0 <= i < n }'");
    Union defined = UnionBuilder::always();
    const std::vector<std::string> names = parameters(defined);
    expect('{', "'{'");
    if (next->kind != '}') {
      do
        part(defined);
      while (accept(';') && next->kind != '}');
    } else if (wanted.severalTuples) {
      groups.try_emplace(std::nullopt);
    } else {
      fail(*next, wanted.relation
                      ? "the relation has no tuples: write '{ [i] -> [j] : false }' for an empty one"
                      : "the set has no tuple: write '{ [i] : false }' or '{ : false }' for an empty one");
    }
    expect('}', "an operator or '}'");
    accept(';');
    if (next->kind != Token::End)
      fail(*next, "unexpected " + quoted(next->text) + " after the end of the " + wanted.noun());
    return written(names);
  }

private:
  /// The parts that lie in one tuple.
  struct Group {
    Union points;
    std::vector<std::string> names; ///< A dimension has the first name that any part gives it.
  };

  /// S[i] : condition, or S[i] -> T[j] : condition
  void part(Union holds) {
    const Token &first = *next;
    const LocalNames locals(*this);
    const std::size_t parameterCount = free.size();
    variableNames.resize(parameterCount);
    Group &group = groupOf(tuples(holds), first);
    variableNames.resize(free.size());
    group.names.resize(free.size() - parameterCount);
    for (std::size_t k = 0; k < group.names.size(); ++k)
      if (group.names[k].empty())
        group.names[k] = variableNames[parameterCount + k];
    if (accept(':') && next->kind != ';' && next->kind != '}')
      holds = unions.both(implication(), holds);
    group.points = UnionBuilder::either(std::move(group.points), std::move(holds));
  }

  /// None in a set of parameter values.
  std::optional<Tuple> tuples(Union &holds) {
    if (next->kind == ':' && !wanted.relation && !wanted.severalTuples)
      return std::nullopt;
    const Tuple from = tuple(holds);
    if (wanted.relation != (next->kind == Token::Arrow))
      fail(*next, wanted.relation ? "this is a set, not a relation" : "this is a relation, not a set");
    if (!accept(Token::Arrow))
      return from;
    const Tuple to = tuple(holds);
    return Tuple{"", from.dimensions + to.dimensions, {from, to}};
  }

  Group &groupOf(const std::optional<Tuple> &own, const Token &place) {
    if (wanted.severalTuples || groups.empty())
      return groups[own];
    auto &[first, group] = *groups.begin();
    const bool flattens = dialect == Dialect::Claims && own && first && own->name == first->name &&
                          own->dimensions == first->dimensions;
    if (own != first && !flattens)
      fail(place, "this part of the " + wanted.noun() + " has another tuple than the first");
    return group;
  }

  std::vector<Set> written(std::span<const std::string> names) {
    for (const auto &[shape, group] : groups)
      unions.reserveForIsl(group.points, std::span(columns).first(names.size() + group.names.size()));
    presburger::SetWriter writer(unions.table, std::span(columns).first(names.size()), names);
    std::vector<Set> result;
    result.reserve(groups.size());
    for (const auto &[shape, group] : groups) {
      const std::span dimensions = std::span(columns).subspan(names.size(), group.names.size());
      result.push_back(shape ? withTuple(writer.write(group.points, dimensions), *shape, group.names)
                             : writer.writeParameters(group.points));
    }
    return result;
  }

  /// The next parameter or dimension. All parts use one variable for each position.
  Expression nextColumn() {
    if (columns.size() == free.size())
      columns.push_back(unions.table.addVariable());
    return addFree(columns[free.size()]);
  }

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
  std::vector<std::string> parameters(Union &holds) {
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
  Tuple tuple(Union &holds) {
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

  void dimension(Union &holds) {
    if (next->isWord() && !meanings.contains(next->text) && (endsVariable(1) || next[1].kind == '='))
      return namedVariable(holds);
    const Expression variable = nextColumn();
    if (!accept('*'))
      define(variable, holds);
  }

  void namedVariable(Union &holds) {
    const Expression variable = nextColumn();
    const Token &name = newName();
    declare(name, variable);
    variableNames.resize(free.size());
    variableNames.back() = withoutPrimes(name);
    if (accept('='))
      define(variable, holds);
  }

  /// `value`, `value : condition`, or `low : high`, where either end may be missing.
  void define(const Expression &variable, Union &holds) {
    const auto require = [&](Token::Kind relation, const Expression &other) {
      holds = unions.both(std::move(holds), compared(unions, variable, relation, other));
    };
    if (!accept(':')) {
      const Expression first = sumOrChoice();
      const bool goesOn = accept(':'), isRange = goesOn && !startsCondition();
      require(isRange ? Token::AtLeast : Token::Kind{'='}, first);
      if (goesOn && !isRange)
        holds = unions.both(implication(), holds);
      if (!isRange)
        return;
    }
    if (!endsVariable())
      require(Token::AtMost, sum());
  }

  Wanted wanted;
  std::vector<Var> columns;               ///< The parameters, and then the dimensions.
  std::vector<std::string> variableNames; ///< Likewise, in the part in hand.
  std::map<std::optional<Tuple>, Group> groups;
};

std::vector<Set> read(std::string_view text, Wanted wanted, const Context &context,
                      Dialect dialect = Dialect::Isl) {
  Budget budget(context);
  const QuietErrors quiet(context.raw());
  return Parser(text, wanted, dialect, budget).sets();
}

} // namespace

Result<Set> parseSetIn(Dialect dialect, std::string_view text, const Context &context) {
  return orError([&] { return read(text, {}, context, dialect).front(); });
}

Result<Set> Set::parse(std::string_view text, const Context &context) {
  return parseSetIn(Dialect::Isl, text, context);
}

Result<Relation> Relation::parse(std::string_view text, const Context &context) {
  return orError([&] { return Relation(read(text, {.relation = true}, context).front()); });
}

Result<UnionSet> UnionSet::parse(std::string_view text, const Context &context) {
  return orError([&] { return orAbandon(of(read(text, {.severalTuples = true}, context))); });
}

Result<UnionRelation> UnionRelation::parse(std::string_view text, const Context &context) {
  return orError([&] {
    return UnionRelation(
        orAbandon(UnionSet::of(read(text, {.relation = true, .severalTuples = true}, context))));
  });
}

} // namespace polydom
