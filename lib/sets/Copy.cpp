/// Copies a set into another context, row by row. isl cannot move an object between two isl_ctx.
#include "sets/Assembler.h"
#include "sets/Isl.h"
#include "sets/Matrices.h"
#include "sets/Tuple.h"

#include <algorithm>

namespace polydom {
namespace {

void write(Assembler::Matrix &matrix, unsigned row, std::span<const Entry> entries) {
  for (const Entry &entry : entries)
    if (entry.large != nullptr)
      matrix.set(row, entry.column, *entry.large);
    else
      matrix.set(row, entry.column, entry.small);
}

/// q = floor(e / d) takes two rows: e - dq >= 0 and dq - e + d - 1 >= 0.
void writeQuotient(Assembler::Matrix &matrix, unsigned row, std::span<const Entry> entries) {
  const Integer divisor = entries[0].value();
  write(matrix, row, entries.subspan(1));
  matrix.set(row, entries[0].column, Integer(-divisor));
  Integer constant = divisor - 1;
  for (const Entry &entry : entries.subspan(1))
    if (entry.column == 0)
      constant -= entry.value();
    else
      matrix.set(row + 1, entry.column, Integer(-entry.value()));
  matrix.set(row + 1, 0, constant);
  matrix.set(row + 1, entries[0].column, divisor);
}

Assembler::Part copy(const Matrix &disjunct, int dimensions, Assembler &assembler) {
  using Kind = Matrix::Kind;
  const auto count = [&](Kind kind) { return std::ranges::count(disjunct.rows, kind, &Matrix::Row::kind); };
  assembler.begin(dimensions, disjunct.locals, count(Kind::Equality),
                  count(Kind::Inequality) + (2 * count(Kind::Quotient)));
  unsigned equalities = 0, inequalities = 0;
  for (const Matrix::Row &row : disjunct.rows) {
    if (row.kind == Kind::Equality) {
      write(assembler.equalities, equalities++, disjunct.entriesOf(row));
    } else if (row.kind == Kind::Inequality) {
      write(assembler.inequalities, inequalities++, disjunct.entriesOf(row));
    } else {
      writeQuotient(assembler.inequalities, inequalities, disjunct.entriesOf(row));
      inequalities += 2;
    }
  }
  return assembler.finish();
}

} // namespace

Result<Set> Set::in(const Context &target) const {
  if (set != nullptr && context().raw() == target.raw())
    return adopt(toIsl(), target);
  return orError([&] {
    const QuietErrors quiet(target.raw());
    const int shape = isParameterSet() ? Assembler::noTuple : static_cast<int>(dimensions());
    Assembler assembler(target, parameters());
    DisjunctReader reader(*this);
    std::vector<Assembler::Part> parts(reader.size());
    for (std::size_t index = 0; index < parts.size(); ++index)
      parts[index] = copy(reader.read(index), shape, assembler);
    const Set points = assembler.unite(shape, parts);
    return isParameterSet() ? points : withTuple(points, tupleOf(*this), dimensionNames());
  });
}

} // namespace polydom
