#include "polydom/sets/Constraints.h"

#include "sets/Matrices.h"

namespace polydom {
namespace {

/// The quotients are numbered in the order of their rows, which need not be that of their columns.
BasicSet basicSetOf(const Matrix &matrix, std::size_t variables) {
  std::vector<std::size_t> placeOfLocal(matrix.locals);
  const auto formOf = [&](std::span<const Entry> entries) {
    LinearForm form{std::vector<Integer>(variables + matrix.locals), 0};
    for (const Entry &entry : entries)
      if (entry.column == 0)
        form.constant = entry.value();
      else if (const std::size_t index = entry.column - 1; index < variables)
        form.coefficients[index] = entry.value();
      else
        form.coefficients[placeOfLocal[index - variables]] = entry.value();
    return form;
  };
  BasicSet result;
  for (const Matrix::Row &row : matrix.rows) {
    const std::span<const Entry> entries = matrix.entriesOf(row);
    if (row.kind == Matrix::Kind::Quotient) {
      placeOfLocal[entries[0].column - 1 - variables] = variables + result.quotients.size();
      result.quotients.push_back({formOf(entries.subspan(1)), entries[0].value()});
    } else {
      (row.kind == Matrix::Kind::Equality ? result.equalities : result.inequalities)
          .push_back(formOf(entries));
    }
  }
  return result;
}

} // namespace

Result<std::vector<BasicSet>> disjunctsOf(const Set &set) {
  return orError([&] {
    Budget budget(set.context());
    DisjunctReader reader(budget, set);
    std::vector<BasicSet> result;
    result.reserve(reader.size());
    for (std::size_t index = 0; index < reader.size(); ++index) {
      const Matrix &matrix = reader.read(index);
      budget.spend(matrix.rows.size());
      result.push_back(basicSetOf(matrix, set.parameterCount() + set.dimensions()));
    }
    return result;
  });
}

} // namespace polydom
