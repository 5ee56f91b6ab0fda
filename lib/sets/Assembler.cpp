#include "sets/Assembler.h"

#include "sets/Isl.h"
#include "sets/Matrices.h"

#include <isl/id.h>

#include <algorithm>
#include <bit>
#include <cassert>

namespace polydom {

void Assembler::Matrix::set(unsigned row, unsigned column, long value) {
  markSet(row, column);
  if (std::in_range<int>(value))
    cells = isl_mat_set_element_si(cells, static_cast<int>(row), static_cast<int>(column),
                                   static_cast<int>(value));
  else if (cells != nullptr)
    cells = isl_mat_set_element_val(cells, static_cast<int>(row), static_cast<int>(column),
                                    isl_val_int_from_si(isl_mat_get_ctx(cells), value));
}

void Assembler::Matrix::set(unsigned row, unsigned column, const Integer &value) {
  markSet(row, column);
  if (cells != nullptr)
    cells = isl_mat_set_element_val(cells, static_cast<int>(row), static_cast<int>(column),
                                    toVal(isl_mat_get_ctx(cells), value));
}

void Assembler::Matrix::markSet(unsigned row, unsigned column) {
  assert(row < height && column < width);
  if (unset != 0)
    unset &= ~(std::uint64_t{1} << ((row * width) + column));
}

/// isl's own way to rows of zeros makes a new matrix and allocates a word for each zero. That pays only for
/// large matrices; a small one changes shape in place, and gets its zeros one by one.
void Assembler::Matrix::reshape(isl_ctx *ctx, unsigned rows, unsigned columns) {
  const bool small = std::uint64_t{rows} * columns < 64;
  const unsigned kept = small ? rows : 0;
  if (cells == nullptr) {
    constexpr unsigned spareColumns = 2;
    cells = isl_mat_alloc(ctx, height = kept, width = columns + spareColumns);
  }
  if (kept < height)
    cells = isl_mat_drop_rows(cells, kept, height - kept);
  if (columns < width)
    cells = isl_mat_drop_cols(cells, columns, width - columns);
  if (kept > height || columns > width)
    cells = isl_mat_extend(cells, kept, columns);
  if (!small)
    cells = isl_mat_add_zero_rows(cells, rows);
  height = rows;
  width = columns;
  unset = (std::uint64_t{1} << (kept * columns)) - 1;
}

isl_mat *Assembler::Matrix::complete() {
  for (; unset != 0; unset &= unset - 1) {
    const unsigned cell = std::countr_zero(unset);
    cells = isl_mat_set_element_si(cells, static_cast<int>(cell / width), static_cast<int>(cell % width), 0);
  }
  return isl_mat_copy(cells);
}

Assembler::Assembler(const Context &context, std::span<const std::string> parameters)
    : context(context.pinned()), parameterCount(parameters.size()) {
  constexpr std::size_t usualDepth = 6, usualParts = 16;
  spaces.reserve(usualDepth);
  parts.reserve(usualParts);
  isl_ctx *ctx = context.raw();
  isl_space *base = isl_space_params_alloc(ctx, parameterCount);
  for (unsigned k = 0; k < parameterCount; ++k)
    base = isl_space_set_dim_id(base, isl_dim_param, k, isl_id_alloc(ctx, parameters[k].c_str(), nullptr));
  if (base == nullptr)
    abandonOnIslError(ctx);
  spaces.push_back(base);
}

Assembler::Assembler(const Set &like)
    : context(like.context()), parameterCount(like.parameterCount()),
      spaces(like.isParameterSet() ? 1 : like.dimensions() + 2) {
  assert(SetAccess::raw(like) != nullptr);
  parts.reserve(like.disjuncts());
  spaces.back() = isl_set_get_space(SetAccess::raw(like));
}

Assembler::~Assembler() {
  isl_mat_free(equalities.cells);
  isl_mat_free(inequalities.cells);
  for (isl_space *shape : spaces)
    isl_space_free(shape);
  for (isl_basic_set *part : parts)
    isl_basic_set_free(part);
}

isl_space *Assembler::space(int dimensions) {
  assert(dimensions >= noTuple);
  const std::size_t index = dimensions - noTuple;
  if (index >= spaces.size())
    spaces.resize(index + 1);
  if (spaces[index] == nullptr) {
    spaces[index] = isl_space_set_from_params(isl_space_copy(spaces.front()));
    if (dimensions > 0)
      spaces[index] = isl_space_add_dims(spaces[index], isl_dim_set, dimensions);
  }
  return isl_space_copy(spaces[index]);
}

void Assembler::begin(int dimensions, unsigned existentials, unsigned equalityRows, unsigned inequalityRows) {
  openDimensions = dimensions;
  constrained = equalityRows + inequalityRows > 0;
  if (!constrained)
    return;
  const unsigned columns = 1 + parameterCount + std::max(dimensions, 0) + existentials;
  equalities.reshape(context.raw(), equalityRows, columns);
  inequalities.reshape(context.raw(), inequalityRows, columns);
}

/// isl simplifies each new disjunct, with Gaussian elimination and Hermite normal forms. For a large one that
/// can take long, so there the limits interrupt it.
Assembler::Part Assembler::finish() {
  constexpr std::uint64_t mostCellsUnwatched = 512;
  if (!constrained ||
      std::uint64_t{equalities.height + inequalities.height} * equalities.width <= mostCellsUnwatched)
    return build();
  Budget budget(context);
  const IslQuestion question(budget);
  const Result<Part> part = orError([&] { return build(); });
  question.answer(part ? isl_bool_true : isl_bool_error);
  return *part;
}

Assembler::Part Assembler::build() {
  parts.push_back(nullptr);
  parts.back() = constrained
                     ? isl_basic_set_from_constraint_matrices(space(openDimensions), equalities.complete(),
                                                              inequalities.complete(), isl_dim_cst,
                                                              isl_dim_param, isl_dim_set, isl_dim_div)
                     : isl_basic_set_universe(space(openDimensions));
  if (parts.back() == nullptr)
    abandonOnIslError(context.raw());
  return parts.size() - 1;
}

Assembler::Part Assembler::share(const DisjunctReader &reader, std::size_t index) {
  parts.push_back(nullptr);
  parts.back() = isl_basic_set_copy(reader.raw(index));
  return parts.size() - 1;
}

/// isl_set_union normalizes both operands to see whether they are equal, which costs more than building
/// them. isl_set_union_disjoint only joins the lists, and marks the result as disjoint only if both operands
/// are marked. What isl_basic_set_union returns never is, and every join here has such an operand.
isl_set *Assembler::uniteSome(std::span<const Part> chosen) const {
  const auto part = [&](std::size_t k) { return isl_basic_set_copy(parts[chosen[k]]); };
  if (chosen.size() == 1)
    return isl_set_from_basic_set(part(0));
  if (chosen.size() == 2)
    return isl_basic_set_union(part(0), part(1));
  const std::size_t evenHalf = (chosen.size() + 2) / 4 * 2;
  return isl_set_union_disjoint(uniteSome(chosen.first(evenHalf)), uniteSome(chosen.subspan(evenHalf)));
}

Set Assembler::unite(int dimensions, std::span<const Part> chosen) {
  assert(std::ranges::all_of(chosen, [&](Part part) {
    return isl_basic_set_dim(parts[part], isl_dim_set) == std::max(dimensions, 0);
  }));
  isl_set *set = chosen.empty() ? isl_set_empty(space(dimensions)) : uniteSome(chosen);
  if (set == nullptr)
    abandonOnIslError(context.raw());
  return Set::adopt(set, context);
}

} // namespace polydom
