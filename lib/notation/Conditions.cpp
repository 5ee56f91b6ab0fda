#include "notation/Conditions.h"

#include <algorithm>
#include <cassert>

namespace polydom {
namespace {

/// A sum of atoms. Its terms are sorted, and none is zero. Unlike the engine's forms it needs no budget, so
/// printing cannot fail.
struct Sum {
  using Term = std::pair<std::uint32_t, Integer>;
  std::vector<Term> terms;
  Integer constant;

  void add(std::uint32_t variable, const Integer &value) {
    if (value == 0)
      return;
    const auto place = std::ranges::lower_bound(terms, variable, {}, &Term::first);
    if (place == terms.end() || place->first != variable)
      terms.emplace(place, variable, value);
    else if ((place->second += value) == 0)
      terms.erase(place);
  }
  void add(const Sum &other, const Integer &factor) {
    for (const auto &[variable, value] : other.terms)
      add(variable, value * factor);
    constant += other.constant * factor;
  }
  void negate() {
    for (Term &term : terms)
      term.second = -term.second;
    constant = -constant;
  }
};

/// A variable, a quotient or a remainder.
struct Atom {
  enum class Kind : std::uint8_t { Variable, Quotient, Remainder };
  Kind kind;
  std::uint32_t column; ///< Of the last variable in it.
  std::string text;
  Sum numerator;
  Integer divisor;
  std::uint32_t quotient = 0; ///< Of a remainder.
  unsigned uses = 0;          ///< Of a quotient, or of its remainder.
};

/// One constraint, as `subject sense other`.
struct SolvedRow {
  enum class Sense : std::uint8_t { AtLeast, AtMost, Equal };
  Condition condition;
  Sense sense;
  bool strict, constantOnly;
  std::string other;
};

class Writer {
public:
  Writer(std::span<const std::string> names, std::uint32_t firstLocal, std::size_t locals)
      : names(names), firstLocal(firstLocal), atoms(locals) {
    for (std::uint32_t k = 0; k < locals; ++k)
      atoms[k] = {Atom::Kind::Variable, firstLocal + k, names[firstLocal + k - 1], {}, {}};
  }

  /// A long quotient keeps its name. Written out in one another, quotients could double in length at each
  /// level.
  void define(std::span<const Entry> entries) {
    constexpr std::size_t longest = 300;
    Atom &local = atoms[entries[0].column - firstLocal];
    Atom quotient = divide(Atom::Kind::Quotient, sumOf(entries.subspan(1)), entries[0].value());
    countUses(quotient.numerator);
    if (quotient.text.size() > longest) {
      declarations.push_back(local.text + " = " + quotient.text);
      quotient.text = local.text;
    }
    local = std::move(quotient);
  }

  /// False if the constraint is plainly false.
  bool constrain(std::span<const Entry> entries, bool equality) {
    Sum sum = sumOf(entries);
    preferRemainders(sum);
    if (sum.terms.empty())
      return equality ? sum.constant == 0 : sum.constant >= 0;
    if (!equality && isBareRemainder(sum) &&
        sum.constant >= (sum.terms[0].second > 0 ? Integer(0) : atom(sum.terms[0].first).divisor - 1))
      return true; // Every remainder satisfies it.
    countUses(sum);
    rows.emplace_back(std::move(sum), equality);
    return true;
  }

  /// Chains a lower and an upper bound of one subject, constant bounds first.
  PrintedDisjunct finish() {
    using Sense = SolvedRow::Sense;
    for (auto &[sum, equality] : rows) {
      if (isBareRemainder(sum) && (equality || atom(atom(sum.terms[0].first).quotient).uses == 1))
        dropOffset(sum, equality);
      solved.push_back(compare(std::move(sum), equality));
    }
    shareSubjects();
    std::ranges::sort(solved, {}, [](const SolvedRow &c) {
      return std::tuple<const std::string &, Sense, bool, const std::string &>(c.condition.subject, c.sense,
                                                                               !c.constantOnly, c.other);
    });
    std::vector<Condition> conditions;
    for (auto group = solved.begin(); group != solved.end();) {
      const auto endOf = [&](Sense sense) {
        return std::find_if(group, solved.end(), [&](const SolvedRow &c) {
          return c.sense > sense || c.condition.subject != group->condition.subject;
        });
      };
      const auto uppers = endOf(Sense::AtLeast), equalities = endOf(Sense::AtMost), end = endOf(Sense::Equal);
      auto upper = uppers;
      for (auto lower = group; lower != uppers; ++lower) {
        lower->condition.text = upper != equalities
                                    ? lower->other + (lower->strict ? " < " : " <= ") + plainly(*upper++)
                                    : plainly(*lower);
        conditions.push_back(std::move(lower->condition));
      }
      for (; upper != end; ++upper) {
        upper->condition.text = plainly(*upper);
        conditions.push_back(std::move(upper->condition));
      }
      group = end;
    }
    std::sort(conditions.begin(), conditions.end());
    for (const Atom &local : atoms)
      if (local.kind == Atom::Kind::Variable)
        declarations.push_back(local.text);
    return {std::move(conditions), std::move(declarations)};
  }

private:
  const Atom &atom(std::uint32_t index) const { return atoms[index - firstLocal]; }
  Atom::Kind kindOf(std::uint32_t index) const {
    return index < firstLocal ? Atom::Kind::Variable : atom(index).kind;
  }
  std::uint32_t columnOf(std::uint32_t index) const {
    return index < firstLocal ? index : atom(index).column;
  }
  const std::string &textOf(std::uint32_t index) const {
    return index < firstLocal ? names[index - 1] : atom(index).text;
  }

  /// `i0 >= 0` has no upper bound of its own beside `3i0 < n`, and becomes `3i0 >= 0` to be chained to it.
  void shareSubjects() {
    const auto isSingleTerm = [](const std::string &text) { return text.find_first_of(" (") == text.npos; };
    for (SolvedRow &lower : solved) {
      if (lower.sense != SolvedRow::Sense::AtLeast || lower.other != "0" ||
          !isSingleTerm(lower.condition.subject))
        continue;
      const std::string *shortest = nullptr;
      for (const SolvedRow &upper : solved)
        if (const std::string &subject = upper.condition.subject;
            upper.sense == SolvedRow::Sense::AtMost && upper.condition.column == lower.condition.column &&
            isSingleTerm(subject) && (shortest == nullptr || subject.size() < shortest->size()))
          shortest = &subject;
      if (shortest != nullptr)
        lower.condition.subject = *shortest;
    }
  }

  static Sum sumOf(std::span<const Entry> entries) {
    Sum sum;
    sum.terms.reserve(entries.size());
    for (const Entry &entry : entries)
      if (entry.column == 0)
        sum.constant = entry.value();
      else
        sum.terms.emplace_back(entry.column, entry.value());
    return sum;
  }

  Atom divide(Atom::Kind kind, const Sum &numerator, const Integer &divisor) const {
    std::uint32_t column = 0;
    for (const auto &[index, value] : numerator.terms)
      column = std::max(column, columnOf(index));
    const bool bare = numerator.terms.size() == 1 && numerator.terms[0].second == 1 &&
                      numerator.constant == 0 && kindOf(numerator.terms[0].first) == Atom::Kind::Variable;
    const std::string operand = bare ? print(numerator) : "(" + print(numerator) + ")";
    return {kind, column,
            kind == Atom::Kind::Quotient ? "floor(" + operand + "/" + divisor.get_str() + ")"
                                         : operand + " mod " + divisor.get_str(),
            numerator, divisor};
  }

  std::uint32_t addRemainder(const Sum &numerator, const Integer &divisor) {
    atoms.push_back(divide(Atom::Kind::Remainder, numerator, divisor));
    return firstLocal + atoms.size() - 1;
  }

  /// m d floor(e / d) is m e - m (e mod d), which is used wherever it takes fewer terms.
  void preferRemainders(Sum &sum) {
    for (std::size_t k = sum.terms.size(); k-- > 0;) {
      if (k >= sum.terms.size() || kindOf(sum.terms[k].first) != Atom::Kind::Quotient)
        continue;
      const auto [index, value] = sum.terms[k];
      if (value % atom(index).divisor != 0)
        continue;
      const Integer multiple = value / atom(index).divisor;
      Sum rewritten = sum;
      rewritten.add(index, -value);
      rewritten.add(atom(index).numerator, multiple);
      if (rewritten.terms.size() + 1 >= sum.terms.size())
        continue;
      rewritten.add(addRemainder(atom(index).numerator, atom(index).divisor), -multiple);
      atoms.back().quotient = index;
      sum = std::move(rewritten);
      k = sum.terms.size();
    }
  }

  bool isBareRemainder(const Sum &sum) const {
    return sum.terms.size() == 1 && kindOf(sum.terms[0].first) == Atom::Kind::Remainder &&
           abs(sum.terms[0].second) == 1;
  }

  void countUses(const Sum &sum) {
    for (const auto &[index, value] : sum.terms)
      if (index >= firstLocal)
        ++atoms[(kindOf(index) == Atom::Kind::Remainder ? atom(index).quotient : index) - firstLocal].uses;
  }

  /// A constraint on (e + c) mod d keeps e in a run of residues. It is written with e mod d, where that takes
  /// one comparison too, and otherwise as (e - first) mod d < length.
  void dropOffset(Sum &sum, bool equality) {
    Sum numerator = atom(sum.terms[0].first).numerator;
    const bool low = sum.terms[0].second > 0;
    const Integer divisor = atom(sum.terms[0].first).divisor,
                  end = low ? Integer(-sum.constant) : sum.constant;
    if (end < 0 || end >= divisor || numerator.terms.empty())
      return;
    const Integer length = equality ? Integer(1) : low ? Integer(divisor - end) : Integer(end + 1);
    Integer first = (equality || low ? end : 0) - std::exchange(numerator.constant, 0);
    if (numerator.terms.back().second < 0) {
      numerator.negate();
      first = 1 - first - length;
    }
    mpz_fdiv_r(first.get_mpz_t(), first.get_mpz_t(), divisor.get_mpz_t());
    if (equality || first + length == divisor) {
      sum = {{{addRemainder(numerator, divisor), 1}}, -first};
    } else {
      numerator.constant = first * 2 > divisor ? Integer(divisor - first) : Integer(-first);
      sum = {{{addRemainder(numerator, divisor), -1}}, length - 1};
    }
  }

  /// The subject is the last term, as in `i1 < n - i0`. Terms of its sign join it where the other side would
  /// be left with none to add: `i0 + i1 <= 9`, not `i1 <= 9 - i0`.
  SolvedRow compare(Sum sum, bool equality) const {
    const auto lastTerm = std::ranges::max_element(sum.terms, {}, [&](const Sum::Term &term) {
      return std::tuple(columnOf(term.first), kindOf(term.first) == Atom::Kind::Variable, term.first);
    });
    const bool upper = lastTerm->second < 0;
    if (upper)
      sum.negate();
    const std::uint32_t column = columnOf(lastTerm->first);
    const bool hasQuotients = std::ranges::any_of(
        sum.terms, [&](const Sum::Term &term) { return kindOf(term.first) != Atom::Kind::Variable; });
    Sum subject;
    if (std::ranges::all_of(sum.terms, [](const Sum::Term &term) { return term.second > 0; })) {
      subject.terms.swap(sum.terms);
    } else {
      subject.terms.push_back(std::move(*lastTerm));
      sum.terms.erase(lastTerm);
    }
    sum.negate();
    const Integer constant = sum.constant;
    const int inward = upper ? -1 : 1;
    const bool strict = !equality && (sum.terms.empty() ? constant == inward : sgn(constant) == inward);
    if (strict)
      sum.constant -= inward;
    using Sense = SolvedRow::Sense;
    const Sense side = upper ? Sense::AtMost : Sense::AtLeast;
    return {{column, hasQuotients, print(subject), equality || !upper, constant, {}},
            equality ? Sense::Equal : side,
            strict,
            sum.terms.empty(),
            print(sum)};
  }

  static std::string plainly(const SolvedRow &c) {
    if (c.sense == SolvedRow::Sense::Equal)
      return c.condition.subject + " = " + c.other;
    return c.condition.subject + (c.sense == SolvedRow::Sense::AtMost ? " <" : " >") +
           (c.strict ? " " : "= ") + c.other;
  }

  /// What is added comes before what is taken away, and the constant last unless nothing else is added.
  std::string print(const Sum &sum) const {
    const bool constantFirst =
        sum.terms.empty() || (sum.constant > 0 && std::ranges::none_of(sum.terms, [](const Sum::Term &term) {
                                return term.second > 0;
                              }));
    std::string text = constantFirst ? sum.constant.get_str() : "";
    for (const int sign : {1, -1})
      for (const auto &[index, value] : sum.terms) {
        if (sgn(value) != sign)
          continue;
        if (!text.empty())
          text += sign > 0 ? " + " : " - ";
        else if (sign < 0)
          text += '-';
        if (value != sign)
          text += Integer(abs(value)).get_str() + (kindOf(index) == Atom::Kind::Variable ? "" : "*");
        const bool alone = sum.terms.size() == 1 && value == 1 && sum.constant == 0;
        text += kindOf(index) == Atom::Kind::Remainder && !alone ? "(" + textOf(index) + ")" : textOf(index);
      }
    if (!constantFirst && sum.constant != 0)
      text += (sum.constant > 0 ? " + " : " - ") + Integer(abs(sum.constant)).get_str();
    return text;
  }

  std::span<const std::string> names;
  std::uint32_t firstLocal;
  std::vector<Atom> atoms;                ///< The locals, and then remainders.
  std::vector<std::pair<Sum, bool>> rows; ///< True for an equality.
  std::vector<SolvedRow> solved;
  std::vector<std::string> declarations;
};

} // namespace

std::optional<PrintedDisjunct> conditionsOf(const Matrix &disjunct, std::span<const std::string> names,
                                            std::uint32_t firstLocal) {
  assert(names.size() + 1 >= firstLocal + disjunct.locals);
  Writer writer(names, firstLocal, disjunct.locals);
  for (const Matrix::Row &row : disjunct.rows)
    if (row.kind == Matrix::Kind::Quotient)
      writer.define(disjunct.entriesOf(row));
    else if (!writer.constrain(disjunct.entriesOf(row), row.kind == Matrix::Kind::Equality))
      return std::nullopt;
  return writer.finish();
}

} // namespace polydom
