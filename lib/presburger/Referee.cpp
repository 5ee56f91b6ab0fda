#include "presburger/Referee.h"

#include "sets/Assembler.h"

#include <algorithm>
#include <unordered_map>

namespace polydom::presburger {
namespace {

/// isl gives up on a question after so many of its operations, or so much time.
constexpr Limits refereeLimits{.work = 500'000, .timeout = std::chrono::seconds(2), .audit = false};
/// The answers that a thread remembers are dropped when their questions take more room.
constexpr std::size_t mostRememberedBytes = 64 << 20;

/// An inclusion with its columns numbered from 0: first those of the premises, then the existential ones.
class InclusionInIsl {
public:
  explicit InclusionInIsl(const Inclusion &inclusion) : inclusion(inclusion) {
    for (const Disjunction &premise : inclusion.premises)
      read(premise);
    dimensions = columns.size();
    read(inclusion.cover);
  }

  /// Equal only for questions that differ in no more than the numbers of their columns.
  const std::string &key() const { return text; }

  /// The intersection of the premises, and the cover. Throws Abandoned if isl fails.
  std::pair<Set, Set> sides() const {
    Assembler assembler(refereeContext(), {});
    std::optional<Set> common;
    for (const Disjunction &premise : inclusion.premises) {
      const Set set = assemble(assembler, premise, dimensions);
      common = common ? orAbandon(common->intersect(set)) : set;
    }
    return {common ? *common : assemble(assembler, Disjunction(1), 0),
            assemble(assembler, inclusion.cover, columns.size())};
  }

private:
  std::size_t placeOf(Var column) const { return std::ranges::find(columns, column) - columns.begin(); }

  void read(const Disjunction &set) {
    for (const Conjunction &conjunction : set) {
      for (const auto &[terms, interval] : conjunction) {
        for (const auto &[column, coefficient] : terms) {
          const std::size_t place = placeOf(column);
          if (place == columns.size())
            columns.push_back(column);
          append(coefficient, '*');
          append(static_cast<std::int64_t>(place), '+');
        }
        append(interval.lo, ':');
        append(interval.hi, '&');
      }
      text += '|';
    }
    text += ';';
  }

  void append(Int number, char separator) {
    if (-100 < number && number < 100)
      text += {'#', static_cast<char>(number.toInt64())};
    else if (number.fitsInt64())
      text += std::to_string(number.toInt64());
    else if (number.isFinite())
      text += number.toInteger().get_str();
    else
      text += number.sign() < 0 ? '<' : '>';
    text += separator;
  }

  /// Writes sign * (sum - end).
  void write(Assembler::Matrix &matrix, unsigned row, std::span<const Term> terms, Int end, Int sign) const {
    std::vector<Int> cells(1 + columns.size());
    cells[0] = -end * sign;
    for (const auto &[column, coefficient] : terms)
      cells[1 + placeOf(column)] += coefficient * sign;
    for (unsigned k = 0; k < cells.size(); ++k)
      if (!cells[k].fitsInt64())
        matrix.set(row, k, cells[k].toInteger());
      else if (cells[k] != 0)
        matrix.set(row, k, long{cells[k].toInt64()});
  }

  Set assemble(Assembler &assembler, const Disjunction &set, std::size_t width) const {
    std::vector<Assembler::Part> parts;
    for (const Conjunction &conjunction : set) {
      unsigned equalities = 0, inequalities = 0;
      for (const auto &[terms, interval] : conjunction)
        if (interval.isPoint())
          ++equalities;
        else
          inequalities += (interval.lo.isFinite() ? 1 : 0) + (interval.hi.isFinite() ? 1 : 0);
      assembler.begin(static_cast<int>(dimensions), width - dimensions, equalities, inequalities);
      for (const auto &[terms, interval] : conjunction) {
        if (interval.isPoint()) {
          write(assembler.equalities, --equalities, terms, interval.lo, 1);
          continue;
        }
        if (interval.lo.isFinite())
          write(assembler.inequalities, --inequalities, terms, interval.lo, 1);
        if (interval.hi.isFinite())
          write(assembler.inequalities, --inequalities, terms, interval.hi, -1);
      }
      parts.push_back(assembler.finish());
    }
    return assembler.unite(static_cast<int>(dimensions), parts);
  }

  const Inclusion &inclusion;
  std::vector<Var> columns;
  std::size_t dimensions = 0;
  std::string text;
};

} // namespace

const Context &refereeContext() {
  thread_local const Context context = [] {
    Context made;
    made.setLimits(refereeLimits);
    return made;
  }();
  return context;
}

/// Only isl's tests of emptiness and inclusion judge. Its coalesce can add points, and its gist can crash.
std::optional<bool> refereeAnswer(const Inclusion &inclusion) {
  thread_local std::unordered_map<std::string, std::optional<bool>> answers;
  thread_local std::size_t bytes = 0;
  const InclusionInIsl question(inclusion);
  if (const auto known = answers.find(question.key()); known != answers.end())
    return known->second;
  const Result<bool> answer = orError([&] {
    const auto [left, right] = question.sides();
    return orAbandon(inclusion.cover.empty() ? left.isEmpty() : left.isSubset(right));
  });
  if (bytes > mostRememberedBytes) {
    answers.clear();
    bytes = 0;
  }
  bytes += question.key().size();
  return answers[question.key()] = answer.ok() ? std::optional(*answer) : std::nullopt;
}

std::string describe(const Inclusion &inclusion) {
  const Result<std::string> text = orError([&] {
    const auto [left, right] = InclusionInIsl(inclusion).sides();
    const Result<Set> outside = left.subtract(right);
    return "A = " + left.str() + ", B = " + right.str() +
           (outside.ok() ? ", and for isl A - B = " + outside->str() : "");
  });
  return text.ok() ? *text : text.error().message;
}

} // namespace polydom::presburger
