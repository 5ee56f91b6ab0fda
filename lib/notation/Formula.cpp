#include "notation/Formula.h"

#include "sets/Assembler.h"
#include "sets/Matrices.h"

#include <cassert>
#include <numeric>
#include <set>
#include <utility>

namespace polydom {
namespace {

constexpr std::uint32_t firstLocal = 1 + Set::maxVariables;
/// Multiplying out `and` over `or` can take exponential room. A plain union never comes near this.
constexpr std::size_t rowsForAnyText = 2'000'000, rowsForEachToken = 4;
/// isl keeps a number of 16 bytes for each variable of each constraint.
constexpr std::size_t mostCells = 50'000'000;

Abandoned tooLarge(const std::string &cause) {
  return {{"the set is too large: " + cause, Error::Kind::Limit}};
}

Integer floorOf(const Integer &a, const Integer &b) {
  Integer result;
  mpz_fdiv_q(result.get_mpz_t(), a.get_mpz_t(), b.get_mpz_t());
  return result;
}

void put(Assembler::Matrix &matrix, unsigned row, unsigned column, const Integer &value, int sign) {
  if (value.fits_sint_p())
    matrix.set(row, column, value.get_si() * sign);
  else
    matrix.set(row, column, Integer(value * sign));
}

} // namespace

bool Formulas::TermsLess::operator()(const Terms &a, const Terms &b) const {
  return std::ranges::lexicographical_compare(a, b, [](const Sum::Term &x, const Sum::Term &y) {
    return x.first != y.first ? x.first < y.first : x.second < y.second;
  });
}

Formulas::Formulas(Budget &budget, std::size_t tokens)
    : budget(budget), rowsLeft(rowsForAnyText + (rowsForEachToken * tokens)), cellsLeft(mostCells) {}

void Formulas::spend(std::size_t rows) {
  if (rows > rowsLeft)
    throw tooLarge("it multiplies out to millions of constraints");
  rowsLeft -= rows;
  budget.spend(rows);
}

std::uint32_t Formulas::formOf(Terms terms) {
  const auto [entry, added] = formNumbers.try_emplace(std::move(terms), forms.size());
  if (added)
    forms.push_back(&entry->first);
  return entry->second;
}

/// Forms are primitive, with a positive last coefficient, so that parallel rows meet.
Formulas::Formula Formulas::compare(Sum sum, bool equality) {
  spend(1);
  if (sum.terms.empty())
    return (equality ? sum.constant == 0 : sum.constant >= 0) ? always() : Formula();
  const bool upper = sum.terms.back().second < 0;
  if (std::ranges::none_of(sum.terms,
                           [](const Sum::Term &term) { return term.second == 1 || term.second == -1; })) {
    Integer factor;
    for (const auto &[variable, coefficient] : sum.terms)
      factor = gcd(factor, coefficient);
    if (equality && sum.constant % factor != 0)
      return {};
    for (auto &[variable, coefficient] : sum.terms)
      coefficient /= factor;
    sum.constant = floorOf(sum.constant, factor);
  }
  if (upper)
    sum.negate();
  const Integer *end = &ends.emplace_back(-sum.constant);
  return {{{formOf(std::move(sum.terms)), equality || !upper ? end : nullptr,
            equality || upper ? end : nullptr}}};
}

bool Formulas::add(Conjunction &conjunction, const Row &row) {
  const auto place = std::ranges::lower_bound(conjunction, row.form, {}, &Row::form);
  if (place == conjunction.end() || place->form != row.form) {
    conjunction.insert(place, row);
    return true;
  }
  if (row.lo != nullptr && (place->lo == nullptr || *place->lo < *row.lo))
    place->lo = row.lo;
  if (row.hi != nullptr && (place->hi == nullptr || *row.hi < *place->hi))
    place->hi = row.hi;
  return place->lo == nullptr || place->hi == nullptr || *place->lo <= *place->hi;
}

Formulas::Formula Formulas::both(Formula a, const Formula &b) {
  Formula result;
  for (Conjunction &left : a)
    for (const Conjunction &right : b) {
      const bool last = &right == &b.back();
      spend(1 + right.size() + (last ? 0 : left.size()));
      Conjunction joined = last ? std::exchange(left, {}) : left;
      if (std::ranges::all_of(right, [&](const Row &row) { return add(joined, row); }))
        result.push_back(std::move(joined));
    }
  return result;
}

Formulas::Formula Formulas::either(Formula a, Formula b) {
  a.insert(a.end(), std::make_move_iterator(b.begin()), std::make_move_iterator(b.end()));
  return a;
}

std::uint32_t Formulas::newExistential() {
  locals.emplace_back();
  return firstLocal + locals.size() - 1;
}

/// Whole multiples of the divisor are moved out. isl takes a pair of rows for the definition of the first
/// local variable whose coefficient exceeds their distance, which is then the right one.
Sum Formulas::quotient(Sum numerator, const Integer &divisor) {
  assert(divisor > 0);
  Sum whole{{}, floorOf(numerator.constant, divisor)};
  const Integer half = (divisor - 1) / 2;
  for (const auto &[variable, coefficient] : numerator.terms)
    whole.add(variable, floorOf(coefficient + half, divisor));
  numerator.add(whole, -divisor);
  if (numerator.terms.empty())
    return whole;
  Terms key = numerator.terms;
  key.emplace_back(0, numerator.constant);
  key.emplace_back(0, divisor);
  spend(key.size());
  const auto [entry, added] = quotients.try_emplace(std::move(key), firstLocal + locals.size());
  if (added) {
    std::uint64_t paths = 1;
    for (const auto &[variable, coefficient] : numerator.terms)
      paths += variable >= firstLocal ? locals[variable - firstLocal].paths : 0;
    if (paths > Assembler::mostPaths)
      throw Abandoned{Assembler::tooManyPaths()};
    numerator.terms.emplace_back(entry->second, -divisor);
    locals.push_back(
        {std::move(numerator.terms), -numerator.constant, divisor - 1 - numerator.constant, paths});
  }
  whole.add(entry->second, 1);
  return whole;
}

/// Sorted, with those that their definitions use.
std::vector<std::uint32_t> Formulas::localsOf(const Conjunction &conjunction,
                                              std::span<const std::uint32_t> free) const {
  std::set<std::uint32_t> found;
  const auto collect = [&](const Terms &terms) {
    for (const auto &[variable, coefficient] : terms)
      if (variable >= firstLocal && !std::ranges::binary_search(free, variable))
        found.insert(variable);
  };
  for (const Row &row : conjunction)
    collect(*forms[row.form]);
  // A definition uses only earlier variables, which this walk has yet to reach.
  for (auto local = found.end(); local != found.begin() && found.size() <= Set::maxVariables;)
    collect(locals[*--local - firstLocal].remainder);
  if (found.size() > Set::maxVariables)
    throw tooLarge("a disjunct has more than " + std::to_string(Set::maxVariables) + " local variables");
  return {found.begin(), found.end()};
}

/// `free` gives the variable of each parameter and dimension.
Set Formulas::assemble(const Formula &formula, Assembler &assembler, std::span<const std::uint32_t> free,
                       int dimensions) {
  const auto reserveCells = [this](std::size_t cells) {
    if (cells > cellsLeft)
      throw tooLarge("its constraints have more than " + std::to_string(mostCells) + " coefficients");
    cellsLeft -= cells;
  };
  // Each bound may be two rows, and isl keeps a few more for each disjunct.
  for (const Conjunction &conjunction : formula)
    reserveCells(2 * (1 + conjunction.size()) * (1 + free.size()));

  std::vector<Assembler::Part> parts;
  std::vector<std::tuple<const Terms *, const Integer *, const Integer *>> rows;
  for (const Conjunction &conjunction : formula) {
    const std::vector<std::uint32_t> own = localsOf(conjunction, free);
    rows.clear();
    for (const std::uint32_t variable : own)
      if (const Local &local = locals[variable - firstLocal]; !local.remainder.empty())
        rows.emplace_back(&local.remainder, &local.lo, &local.hi);
    for (const Row &row : conjunction)
      rows.emplace_back(forms[row.form], row.lo, row.hi);

    const auto isEquality = [](const Integer *lo, const Integer *hi) {
      return lo != nullptr && hi != nullptr && *lo == *hi;
    };
    unsigned equalities = 0, inequalities = 0;
    for (const auto &[terms, lo, hi] : rows) {
      equalities += isEquality(lo, hi) ? 1 : 0;
      inequalities += isEquality(lo, hi) ? 0 : (lo != nullptr ? 1 : 0) + (hi != nullptr ? 1 : 0);
    }
    reserveCells((equalities + inequalities + own.size()) * own.size() + (3 * own.size() * free.size()));
    budget.spend(1 + rows.size());

    assembler.begin(dimensions, own.size(), equalities, inequalities);
    equalities = inequalities = 0;
    const auto write = [&](Assembler::Matrix &matrix, unsigned row, const Terms &terms, const Integer &end,
                           int sign) {
      if (end != 0)
        put(matrix, row, 0, end, -sign);
      for (const auto &[variable, coefficient] : terms) {
        const auto place = std::ranges::lower_bound(free, variable);
        const bool isFree = place != free.end() && *place == variable;
        put(matrix, row,
            1 + (isFree ? place - free.begin()
                        : std::ssize(free) + (std::ranges::lower_bound(own, variable) - own.begin())),
            coefficient, sign);
      }
    };
    for (const auto &[terms, lo, hi] : rows) {
      if (isEquality(lo, hi)) {
        write(assembler.equalities, equalities++, *terms, *lo, 1);
        continue;
      }
      if (lo != nullptr)
        write(assembler.inequalities, inequalities++, *terms, *lo, 1);
      if (hi != nullptr)
        write(assembler.inequalities, inequalities++, *terms, *hi, -1);
    }
    parts.push_back(assembler.finish());
  }
  return assembler.unite(dimensions, parts);
}

/// Only isl can negate an existential variable, so it does all negation, with the free variables as
/// dimensions.
Formulas::Formula Formulas::opposite(const Formula &formula, std::span<const std::uint32_t> free) {
  assert(std::ranges::is_sorted(free));
  Assembler assembler(budget.context(), {});
  const Set outside =
      orAbandon(assemble(formula, assembler, free, static_cast<int>(free.size())).complement());
  Formula result;
  DisjunctReader reader(budget, outside);
  for (std::size_t index = 0; index < reader.size(); ++index) {
    const Matrix &disjunct = reader.read(index);
    std::vector<Sum> values{{{}, 1}};
    for (const std::uint32_t variable : free)
      values.push_back({{{variable, 1}}, 0});
    values.resize(values.size() + disjunct.locals);
    Formula all = always();
    for (const Matrix::Row &row : disjunct.rows) {
      const std::span<const Entry> entries = disjunct.entriesOf(row);
      const bool defines = row.kind == Matrix::Kind::Quotient;
      Sum sum;
      for (const Entry &entry : entries.subspan(defines ? 1 : 0))
        sum.add(values[entry.column], entry.value());
      if (defines)
        values[entries[0].column] = quotient(std::move(sum), entries[0].value());
      else
        all = both(std::move(all), compare(std::move(sum), row.kind == Matrix::Kind::Equality));
    }
    result = either(std::move(result), std::move(all));
  }
  return result;
}

Set Formulas::finish(const Formula &formula, std::span<const std::string> parameters, int dimensions) {
  std::vector<std::uint32_t> free(parameters.size() + std::max(dimensions, 0));
  std::iota(free.begin(), free.end(), 1);
  Assembler assembler(budget.context(), parameters);
  return assemble(formula, assembler, free, dimensions);
}

} // namespace polydom
