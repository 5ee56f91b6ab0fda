#include "presburger/Audit.h"

#include "presburger/Referee.h"

#include <algorithm>
#include <atomic>
#include <set>
#include <stdexcept>
#include <utility>

namespace polydom {
namespace {

std::atomic<std::uint64_t> audited, unaudited;

} // namespace

AuditCounts auditCounts() { return {audited, unaudited}; }

void auditSimplified(const Set &set, const Set *context, const Set &result) {
  const Result<bool> equal = orError([&] {
    const auto withinContext = [&](const Set &whole) {
      const Set copy = orAbandon(whole.in(presburger::refereeContext()));
      return context != nullptr ? orAbandon(copy.intersect(orAbandon(context->in(copy.context())))) : copy;
    };
    return orAbandon(withinContext(set).isEqual(withinContext(result)));
  });
  ++(equal.ok() ? audited : unaudited);
  if (equal.ok() && !*equal)
    throw std::logic_error("audit of simplify: polydom says that " + set.str() + " equals " + result.str() +
                           (context != nullptr ? " within " + context->str() : "") +
                           ", and isl that it does not");
}

namespace presburger {
namespace {

Row rowOf(const Affine &value, const Interval &interval) {
  Row row{{}, {interval.lo - value.constant, interval.hi - value.constant}};
  if (value.form != nullptr)
    row.terms.assign(value.form->terms.begin(), value.form->terms.end());
  return row;
}

/// The same row about its sum less factor * value.
Row minus(Row row, const Affine &value, Int factor = 1) {
  for (const auto &[var, coefficient] : rowOf(value, {}).terms)
    row.terms.push_back({var, -coefficient * factor});
  row.interval = row.interval + Interval{value.constant * factor, value.constant * factor};
  return row;
}

Disjunction rowsOf(std::span<const Bound> bounds) {
  Disjunction set(1);
  for (const Bound &bound : bounds) {
    if (bound.isFalse())
      return {};
    if (!bound.isTrue())
      set[0].push_back(rowOf({bound.form}, bound.interval));
  }
  return set;
}

Disjunction rowsOf(const Bound &bound) { return rowsOf(std::span(&bound, 1)); }
Disjunction rowsOf(const Disjunct &disjunct) { return rowsOf(disjunct.bounds()); }

Disjunction rowsOf(std::span<const Disjunct> disjuncts) {
  Disjunction set;
  for (const Disjunct &disjunct : disjuncts)
    std::ranges::move(rowsOf(disjunct), std::back_inserter(set));
  return set;
}

/// Leaves out the disjuncts that repeat each bound of some cover, since they lie in it whatever the bounds
/// mean.
Disjunction rowsBeyond(std::span<const Disjunct> disjuncts, std::span<const Disjunct> covers) {
  Disjunction set;
  for (const Disjunct &disjunct : disjuncts) {
    const auto isRepeated = [&](const Bound &bound) {
      return std::ranges::count(disjunct.bounds(), bound) > 0;
    };
    if (std::ranges::none_of(
            covers, [&](const Disjunct &cover) { return std::ranges::all_of(cover.bounds(), isRepeated); }))
      std::ranges::move(rowsOf(disjunct), std::back_inserter(set));
  }
  return set;
}

/// Puts inclusions to isl. Of the table it trusts only the ranges of free variables, and the numerators and
/// divisors of quotients. A quotient q = floor(e / d) is one more dimension, with 0 <= e - d q < d among the
/// premises. That is exact, since each point has just one such q.
///
/// Substitution and projection speak of a variable at two values. Its *copy*, the column `count + var`, holds
/// the one that it had in the operand. Each quotient that depends on a copied variable has a copy too.
class Examiner {
public:
  Examiner(const Table &table, const char *operation, std::span<const Var> copied = {})
      : table(table), operation(operation), count(table.variableCount()),
        copies(copied.begin(), copied.end()) {
    for (Var var = 0; !copied.empty() && var < count; ++var)
      if (const Quotient *quotient = table.quotient(var);
          quotient != nullptr && std::ranges::any_of(quotient->numerator.form->terms, [&](const Term &term) {
            return copies.contains(term.var);
          }))
        copies.insert(var);
  }

  Var copyOf(Var var) const { return count + var; }
  /// A column that stands for nothing in the table.
  Var spare(std::size_t index) const { return (2 * count) + index; }

  Row overCopies(Row row) const {
    for (Term &term : row.terms)
      if (copies.contains(term.var))
        term.var = copyOf(term.var);
    return row;
  }
  /// With the definitions of the copied quotients, and with `also` in each disjunct.
  Disjunction overCopies(Disjunction set, const Conjunction &also) const {
    for (Conjunction &conjunction : set) {
      for (Row &row : conjunction)
        row = overCopies(std::move(row));
      conjunction.insert(conjunction.end(), also.begin(), also.end());
      std::ranges::move(definitions(columnsOf({&conjunction, 1}), count), std::back_inserter(conjunction));
    }
    return set;
  }

  /// Throws unless isl gives up, or agrees with the engine on whether the premises imply the cover.
  void expect(std::vector<Disjunction> premises, Disjunction cover, bool expected = true) const {
    if (expected && std::ranges::any_of(premises, &Disjunction::empty))
      return;
    const auto start = std::chrono::steady_clock::now();
    std::set<Var> columns = columnsOf(cover);
    for (const Disjunction &premise : premises)
      columns.merge(columnsOf(premise));
    columns.erase(columns.lower_bound(count), columns.end());
    Conjunction given = definitions(std::move(columns), 0);
    if (premises.front().size() == 1)
      std::ranges::move(given, std::back_inserter(premises.front().front()));
    else
      premises.push_back({std::move(given)});

    const Inclusion inclusion{std::move(premises), std::move(cover)};
    const std::optional<bool> holds = refereeAnswer(inclusion);
    table.budget().refund(std::chrono::steady_clock::now() - start);
    ++(holds ? audited : unaudited);
    if (holds == !expected)
      throw std::logic_error(
          std::string("audit of ") + operation + ": by polydom's answer A " +
          (expected ? "lies in B, and by isl's it does not" : "does not lie in B, and by isl's it does") +
          ", where " + describe(inclusion));
  }

  void expectEqual(const Disjunction &a, const Disjunction &b) const {
    expect({a}, b);
    expect({b}, a);
  }

private:
  static std::set<Var> columnsOf(std::span<const Conjunction> set) {
    std::set<Var> columns;
    for (const Conjunction &conjunction : set)
      for (const Row &row : conjunction)
        for (const Term &term : row.terms)
          columns.insert(term.var);
    return columns;
  }

  /// What holds by definition of the columns from `first` on, and of those in their numerators. The copy of a
  /// free variable has no range.
  Conjunction definitions(std::set<Var> open, Var first) const {
    Conjunction rows;
    // Downwards, since a numerator holds only earlier columns.
    while (!open.empty() && *open.rbegin() >= first) {
      const Var column = open.extract(std::prev(open.end())).value();
      if (const Quotient *quotient = table.quotient(column % count)) {
        Row row = rowOf(quotient->numerator, {0, quotient->divisor - 1});
        if (column >= count)
          row = overCopies(std::move(row));
        for (const Term &term : row.terms)
          open.insert(term.var);
        row.terms.push_back({column, -quotient->divisor});
        rows.push_back(std::move(row));
      } else if (column < count) {
        rows.push_back({{{column, 1}}, table.range(column)});
      }
    }
    return rows;
  }

  const Table &table;
  const char *operation;
  Var count;
  std::set<Var> copies;
};

/// The copy of the variable has the value of the replacement.
Row assignment(const Examiner &examiner, Var var, const Affine &replacement) {
  Row row = rowOf(replacement, {0, 0});
  row.terms.push_back({examiner.copyOf(var), -1});
  return row;
}

/// The points that smallestPoint puts before `point`. A spare column t >= |x| stands for each magnitude.
Disjunction pointsBefore(const Examiner &examiner, std::span<const Var> vars, std::size_t smallCount,
                         std::span<const Int> point) {
  Conjunction alike; // The points of no greater sum that agree with this one so far.
  Row sum{{}, {.hi = 0}};
  for (std::size_t k = 0; k < smallCount; ++k) {
    for (const Int sign : {1, -1})
      alike.push_back({{{examiner.spare(k), 1}, {vars[k], sign}}, {.lo = 0}});
    sum.terms.push_back({examiner.spare(k), 1});
    sum.interval.hi += abs(point[k]);
  }
  alike.push_back(sum);
  Disjunction before;
  const auto addWith = [&](Row row) { before.emplace_back(alike).push_back(std::move(row)); };
  addWith({sum.terms, {.hi = sum.interval.hi - 1}});
  for (std::size_t k = 0; k < vars.size(); ++k) {
    const Int value = point[k];
    const Interval smaller = value > 0 ? Interval{1 - value, value - 1} : Interval{value + 1, -value};
    addWith({{{vars[k], 1}}, k < smallCount ? smaller : Interval{.hi = value - 1}});
    alike.push_back({{{vars[k], 1}}, {value, value}});
  }
  return before;
}

} // namespace

Audit::Audit(Table &table) : table(table), wasAudited(std::exchange(table.audited, false)) {}

Audit::~Audit() { table.audited = wasAudited; }

/// Forms and large numbers are interned, so within one table equal bounds have equal bytes.
bool Audit::isNew(char question, std::span<const Bound> bounds, std::span<const Bound> others) const {
  constexpr std::size_t mostRemembered = 1 << 17;
  auto &asked = table.auditedQuestions;
  if (asked == nullptr || asked->size() > mostRemembered)
    asked = std::make_unique<std::unordered_set<std::string>>();
  std::string key = std::to_string(bounds.size()) + question;
  for (const std::span<const Bound> part : {bounds, others})
    key.append(reinterpret_cast<const char *>(part.data()), part.size_bytes());
  return asked->insert(std::move(key)).second;
}

Bound Audit::bound(const Affine &value, const Interval &interval, const Bound &answer) const {
  if (answer != Bound{value.form, interval} || value.constant != 0)
    Examiner(table, "bound").expectEqual({{rowOf(value, interval)}}, rowsOf(answer));
  return answer;
}

Affine Audit::floorDiv(const Affine &a, Int divisor, const Affine &answer) const {
  Examiner(table, "floorDiv")
      .expect({Disjunction(1)}, {{minus(rowOf(a, {0, divisor - 1}), answer, divisor)}});
  return answer;
}

Affine Audit::substitute(const Affine &a, Var var, const Affine &replacement, const Affine &answer) const {
  const Examiner examiner(table, "substitute", {&var, 1});
  const Disjunction given = examiner.overCopies({{rowOf(a, {})}}, {assignment(examiner, var, replacement)});
  examiner.expect({given}, {{minus(examiner.overCopies(rowOf(a, {0, 0})), answer)}});
  return answer;
}

void Audit::add(const Bound &held, const Bound &added, const Bound &answer) const {
  const Examiner examiner(table, "Disjunct::add");
  const Disjunction both = rowsOf(std::array{held, added});
  if (answer.interval.empty())
    examiner.expect({both}, {});
  else
    examiner.expectEqual(both, rowsOf(answer));
}

bool Audit::feasible(const Disjunct &disjunct, bool answer) const {
  if (!answer)
    Examiner(table, "feasible").expect({rowsOf(disjunct)}, {});
  return answer;
}

bool Audit::inhabited(const Disjunct &disjunct, bool answer) const {
  if (answer)
    Examiner(table, "inhabited").expect({rowsOf(disjunct)}, {}, false);
  return answer;
}

bool Audit::admits(const Disjunct &disjunct, const Bound &bound, bool answer) const {
  if (!answer && isNew('a', disjunct.bounds(), {&bound, 1}))
    Examiner(table, "admits").expect({rowsOf(disjunct), rowsOf(bound)}, {});
  return answer;
}

bool Audit::meets(const Disjunct &a, const Disjunct &b, bool answer) const {
  if (!answer)
    Examiner(table, "meets").expect({rowsOf(a), rowsOf(b)}, {});
  return answer;
}

bool Audit::implies(std::span<const Bound> bounds, const Bound &bound, bool answer) const {
  if (answer && std::ranges::count(bounds, bound) == 0 && isNew('i', bounds, {&bound, 1}))
    Examiner(table, "implies").expect({rowsOf(bounds)}, rowsOf(bound));
  return answer;
}

Interval Audit::range(const Disjunct &disjunct, const Form *form, const Interval &answer) const {
  Examiner(table, "range").expect({rowsOf(disjunct)}, {{rowOf({form}, answer)}});
  return answer;
}

bool Audit::isEmpty(const Disjunct &disjunct, bool answer) const {
  Examiner(table, "isEmpty").expect({rowsOf(disjunct)}, {}, answer);
  return answer;
}

bool Audit::isSubset(const Union &a, const Union &b, bool answer) const {
  Examiner(table, "isSubset").expect({rowsBeyond(a, b)}, rowsOf(b), answer);
  return answer;
}

Union Audit::intersect(const Union &a, const Union &b, Union answer) const {
  const Examiner examiner(table, "intersect");
  examiner.expect({rowsBeyond(a, answer), rowsBeyond(b, answer)}, rowsOf(answer));
  examiner.expect({rowsBeyond(answer, a)}, rowsOf(a));
  examiner.expect({rowsBeyond(answer, b)}, rowsOf(b));
  return answer;
}

Union Audit::subtract(const Union &a, const Union &b, Union answer) const {
  const Examiner examiner(table, "subtract");
  Union either = b;
  either.insert(either.end(), answer.begin(), answer.end());
  examiner.expect({rowsBeyond(a, either)}, rowsOf(either));
  examiner.expect({rowsBeyond(answer, a)}, rowsOf(a));
  examiner.expect({rowsOf(answer), rowsOf(b)}, {});
  return answer;
}

/// The copies are functions of the other columns, so their definitions are premises in both directions.
Union Audit::substitute(std::span<const Disjunct> set, Var var, const Affine &replacement,
                        Union answer) const {
  const Examiner examiner(table, "substitute", {&var, 1});
  Disjunction preimage = rowsOf(set), mentioned(1);
  for (Conjunction &conjunction : preimage)
    for (Row &row : conjunction) {
      mentioned[0].push_back({row.terms, {}});
      row = examiner.overCopies(std::move(row));
    }
  const Disjunction given = examiner.overCopies(mentioned, {assignment(examiner, var, replacement)});
  examiner.expect({given, preimage}, rowsOf(answer));
  examiner.expect({given, rowsOf(answer)}, preimage);
  return answer;
}

/// The copies are in no premise of the second inclusion, so there they are existential.
Union Audit::eliminate(std::span<const Disjunct> set, std::span<const Var> vars, Union answer) const {
  const Examiner examiner(table, "eliminate", vars);
  Conjunction ranges;
  for (const Var var : vars)
    ranges.push_back({{{examiner.copyOf(var), 1}}, table.range(var)});
  examiner.expectEqual(examiner.overCopies(rowsOf(set), ranges), rowsOf(answer));
  return answer;
}

std::optional<std::vector<Int>> Audit::smallestPoint(const Union &set, std::span<const Var> small,
                                                     std::span<const Var> early,
                                                     std::optional<std::vector<Int>> answer) const {
  const Examiner examiner(table, "smallestPoint");
  if (!answer) {
    examiner.expect({rowsOf(set)}, {});
    return answer;
  }
  std::vector<Var> vars(small.begin(), small.end());
  vars.insert(vars.end(), early.begin(), early.end());
  Conjunction point;
  for (std::size_t k = 0; k < vars.size(); ++k)
    point.push_back({{{vars[k], 1}}, {(*answer)[k], (*answer)[k]}});
  examiner.expect({{point}, rowsOf(set)}, {}, false);
  examiner.expect({rowsOf(set), pointsBefore(examiner, vars, small.size(), *answer)}, {});
  return answer;
}

void Audit::keepsProjection(std::span<const Disjunct> before, std::span<const Disjunct> after,
                            std::span<const Var> vars) const {
  const Examiner examiner(table, "dropExistentials", vars);
  examiner.expect({rowsOf(before)}, examiner.overCopies(rowsOf(after), {}));
  examiner.expect({rowsOf(after)}, examiner.overCopies(rowsOf(before), {}));
}

void Audit::keepsPoints(const char *operation, std::span<const Disjunct> before,
                        std::span<const Disjunct> after, std::span<const Disjunct> context) const {
  if (std::ranges::equal(before, after))
    return;
  const Examiner examiner(table, operation);
  examiner.expect({rowsOf(context), rowsBeyond(before, after)}, rowsOf(after));
  examiner.expect({rowsOf(context), rowsBeyond(after, before)}, rowsOf(before));
}

} // namespace presburger
} // namespace polydom
