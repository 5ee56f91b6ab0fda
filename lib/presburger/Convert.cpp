#include "presburger/Convert.h"

#include "presburger/project/Shadow.h"

#include <algorithm>
#include <bit>
#include <cassert>

namespace polydom::presburger {
namespace {

std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  return (hash + value + 1) * 0x9e3779b97f4a7c15U;
}

/// The value made earlier for the key at the end of `pool`, which is then taken off; or else a new value.
template <class Map, class Pool, class Make>
const auto &findOrMake(Map &known, std::uint64_t hash, int dimensions, Pool &pool, std::size_t begin,
                       const Make &make) {
  const std::span key = std::span(pool).subspan(begin);
  for (auto [entry, last] = known.equal_range(hash); entry != last; ++entry)
    if (const auto &old = entry->second;
        old.dimensions == dimensions &&
        std::ranges::equal(key, std::span(pool).subspan(old.begin, old.end - old.begin))) {
      pool.resize(begin);
      return old.value;
    }
  return known.emplace(hash, typename Map::mapped_type{dimensions, begin, pool.size(), make(key)})
      ->second.value;
}

} // namespace

SetWriter::SetWriter(Table &table, std::span<const Var> parameters, std::span<const std::string> names)
    : table(table), assembler(table.budget().context(), names), firstDimension(1 + parameters.size()) {
  assert(parameters.size() == names.size());
  place(parameters);
}

SetWriter::SetWriter(const Set &like, Table &table, std::span<const Var> parameters)
    : table(table), assembler(like), firstDimension(1 + parameters.size()) {
  assert(parameters.size() == like.parameterCount());
  place(parameters);
}

void SetWriter::place(std::span<const Var> parameters) {
  positions.resize(table.variableCount());
  for (std::uint32_t k = 0; k < parameters.size(); ++k)
    positions[parameters[k]] = 1 + k;
  columns.reserve(16);
  cells.reserve(128);
  parts.reserve(32);
}

Set SetWriter::write(const Union &set, std::span<const Var> dimensions) {
  keepColumns(0);
  for (const Var var : dimensions)
    columnOf(var);
  return writeIn(set, static_cast<int>(dimensions.size()));
}

Set SetWriter::writeParameters(const Union &set) {
  keepColumns(0);
  return writeIn(set, Assembler::noTuple);
}

void SetWriter::keepColumns(std::size_t count) {
  if (positions.size() < table.variableCount())
    positions.resize(table.variableCount());
  for (; columns.size() > count; columns.pop_back())
    positions[columns.back().var] = 0;
  for (Column &column : columns)
    column.bounded = false;
}

std::uint32_t SetWriter::columnOf(Var var) {
  if (positions[var] == 0) {
    positions[var] = firstDimension + columns.size();
    columns.push_back({var, false});
  }
  return positions[var];
}

Set SetWriter::writeIn(const Union &set, int dimensions) {
  const std::size_t begin = parts.size();
  std::uint64_t hash = dimensions;
  for (; !shared.empty(); shared.pop_back()) {
    parts.push_back(shared.back());
    hash = mix(hash, parts.back());
  }
  for (const Disjunct &disjunct : set) {
    parts.push_back(writeDisjunct(disjunct, dimensions));
    hash = mix(hash, parts.back());
  }
  return findOrMake(knownSets, hash, dimensions, parts, begin, [&](std::span<const Assembler::Part> chosen) {
    return assembler.unite(dimensions, chosen);
  });
}

/// The values of a free variable, or those of a quotient's remainder.
Interval SetWriter::definition(Var var) const {
  const Quotient *quotient = table.quotient(var);
  if (quotient == nullptr)
    return table.range(var);
  return {quotient->numerator.constant - quotient->divisor + 1, quotient->numerator.constant};
}

/// Disjuncts are compared as matrices, so that two loops of one shape share their sets.
Assembler::Part SetWriter::writeDisjunct(const Disjunct &disjunct, int dimensions) {
  keepColumns(std::max(dimensions, 0));
  const std::size_t begin = cells.size();
  // Each quotient gets its column after those in its numerator, as isl would have it.
  for (const Bound &bound : disjunct.bounds())
    if (bound.form->hasQuotients)
      for (const Var var : table.quotientsOf(bound.form))
        columnOf(var);
  for (const auto &[form, interval] : disjunct.bounds()) {
    const Var last = form->terms.back().var;
    const Quotient *quotient = form->hasQuotients ? table.quotient(last) : nullptr;
    if ((quotient != nullptr ? quotient->remainder == form : form->terms.size() == 1) &&
        columnOf(last) >= firstDimension) {
      columns[positions[last] - firstDimension].bounded = true;
      writeBound(form->terms, meet(interval, definition(last)));
    } else {
      writeBound(form->terms, interval);
    }
  }
  for (std::size_t k = 0; k < columns.size(); ++k)
    if (const auto [var, bounded] = columns[k]; !bounded) {
      const Quotient *quotient = table.quotient(var);
      const Term alone{var, 1};
      writeBound(quotient != nullptr ? quotient->remainder->terms : std::span(&alone, 1), definition(var));
    }

  std::uint64_t hash = dimensions;
  for (const Cell &cell : std::span(cells).subspan(begin))
    hash = mix(hash, cell.value.toInt64() + (std::uint64_t{cell.column} << 20U));
  table.budget().spend(1 + cells.size() - begin);
  return findOrMake(knownDisjuncts, hash, dimensions, cells, begin,
                    [&](std::span<const Cell> constraints) { return assemble(constraints, dimensions); });
}

void SetWriter::writeBound(std::span<const Term> terms, const Interval &interval) {
  if (interval.isPoint())
    return writeRow(terms, false, {equality, -interval.lo});
  if (interval.lo.isFinite())
    writeRow(terms, false, {0, -interval.lo});
  if (interval.hi.isFinite())
    writeRow(terms, true, {0, interval.hi});
}

void SetWriter::writeRow(std::span<const Term> terms, bool negate, Cell constant) {
  for (const auto &[var, coefficient] : terms)
    cells.push_back({columnOf(var), negate ? -coefficient : coefficient});
  cells.push_back(constant);
}

void SetWriter::checkNesting() const {
  if (columns.size() < std::bit_width(Assembler::mostPaths))
    return;
  std::vector<std::uint64_t> paths(firstDimension + columns.size()); // By column.
  for (const Column &column : columns)
    if (const Quotient *quotient = table.quotient(column.var)) {
      std::uint64_t &count = paths[positions[column.var]] = 1;
      for (const Term &term : quotient->numerator.form->terms)
        count += paths[positions[term.var]];
      if (count > Assembler::mostPaths)
        throw Abandoned{Assembler::tooManyPaths()};
    }
}

Assembler::Part SetWriter::assemble(std::span<const Cell> constraints, int dimensions) {
  checkNesting();
  std::array<unsigned, 2> rows{}; // Inequalities, then equalities.
  for (const Cell &cell : constraints) {
    rows[0] += cell.column == 0 ? 1 : 0;
    rows[1] += cell.column == equality ? 1 : 0;
  }
  table.budget().spend((rows[0] + rows[1]) * (firstDimension + columns.size()));
  assembler.begin(dimensions, columns.size() - std::max(dimensions, 0), rows[1], rows[0]);
  Assembler::Matrix *matrix = nullptr;
  unsigned row = 0;
  for (auto cell = constraints.rbegin(); cell != constraints.rend(); ++cell) {
    if (cell->column == 0 || cell->column == equality) {
      matrix = cell->column == 0 ? &assembler.inequalities : &assembler.equalities;
      row = --rows[cell->column == 0 ? 0 : 1];
    }
    const unsigned column = cell->column == equality ? 0 : cell->column;
    if (!cell->value.fitsInt64())
      matrix->set(row, column, cell->value.toInteger());
    else if (cell->value != 0)
      matrix->set(row, column, long{cell->value.toInt64()});
  }
  return assembler.finish();
}

PieceReader::PieceReader(Table &table, std::span<const Affine> parameters, std::span<const Affine> dimensions)
    : table(table), firstLocal(1 + parameters.size() + dimensions.size()) {
  values.reserve(firstLocal);

  values.insert(values.end(), parameters.begin(), parameters.end());
  values.insert(values.end(), dimensions.begin(), dimensions.end());
  terms.reserve(firstLocal);
}

PieceReader::PieceReader(Table &table, std::size_t count)
    : table(table), firstValue(1 + count), firstLocal(1 + count) {
  terms.reserve(firstLocal);
}

/// Leaves the terms in `terms`, and returns the constant.
Int PieceReader::sum(std::span<const Entry> entries) {
  terms.clear();
  Int constant;
  for (const Entry &entry : entries) {
    const Int factor = valueOf(entry);
    if (entry.column == 0) {
      constant = factor; // It comes first.
    } else if (entry.column < firstValue) {
      terms.push_back({entry.column - 1, factor});
    } else if (quantified && entry.column >= firstLocal) {
      terms.push_back({spare[entry.column - firstLocal], factor});
    } else {
      const Affine &value = values[entry.column - firstValue];
      constant += value.constant * factor;
      if (value.form != nullptr)
        for (const auto &[var, coefficient] : value.form->terms)
          terms.push_back({var, coefficient * factor});
    }
  }
  return constant;
}

bool PieceReader::read(const Matrix &matrix, Disjunct &disjunct) {
  table.budget().spend(1 + matrix.entries.size());
  quantified = isQuantified(matrix);
  while (quantified && spare.size() < matrix.locals)
    spare.push_back(table.addVariable());
  if (!quantified)
    values.resize(firstLocal + matrix.locals - firstValue);
  return std::ranges::all_of(matrix.rows, [&](const Matrix::Row &row) {
    const std::span<const Entry> entries = matrix.entriesOf(row);
    if (row.kind == Matrix::Kind::Quotient) {
      const Int constant = sum(entries.subspan(1));
      values[entries[0].column - firstValue] =
          table.floorDiv(table.affine(terms, constant), valueOf(entries[0]));
      return true;
    }
    const Int least = -sum(entries);
    return disjunct.add(
        boundOnSum(table, terms, {least, row.kind == Matrix::Kind::Equality ? least : Int::infinity()}));
  });
}

Union readSet(Table &table, const Set &set, std::span<const Affine> parameters,
              std::span<const Affine> dimensions) {
  assert(parameters.size() == set.parameterCount() && dimensions.size() == set.dimensions());
  DisjunctReader disjuncts(table.budget(), set);
  PieceReader reader(table, parameters, dimensions);
  Union result;
  result.reserve(disjuncts.size());
  for (std::size_t index = 0; index < disjuncts.size(); ++index)
    if (Disjunct disjunct; reader.read(disjuncts.read(index), disjunct))
      result.push_back(std::move(disjunct));
  return result;
}

} // namespace polydom::presburger
