#include "sets/Matrices.h"

#include "sets/Isl.h"

#include <isl/val_gmp.h>

#include <algorithm>
#include <cassert>
#include <utility>

// isl exports this, but its headers offer only the form that allocates an isl_val for each cell, with which
// `simplify` takes a quarter more instructions. An isl_int is an mpz_t in an isl that is built on GMP, and no
// Context is made on any other.
extern "C" int isl_mat_get_element(isl_mat *matrix, int row, int column, mpz_ptr value); // NOLINT

namespace polydom {

struct DisjunctReader::Source {
  Owned<isl_basic_set> set;
  std::vector<Owned<isl_aff>> fractions; ///< What each local rounds down.
  bool existential = false;
};

namespace {

class Copier {
public:
  Copier(isl_ctx *ctx, isl_basic_set *source, Matrix &target, Integer &number, std::uint32_t parameters,
         std::uint32_t dimensions)
      : ctx(ctx), source(source), target(target), number(number), parameters(parameters),
        firstLocal(1 + parameters + dimensions) {}

  void copyQuotients(std::span<const Owned<isl_aff>> fractions) {
    for (unsigned local = 0; local < target.locals; ++local) {
      const Owned<isl_aff> &fraction = fractions[local];
      const Owned<isl_val> divisor(isl_aff_get_denominator_val(fraction.get()));
      const auto addScaled = [&](std::uint32_t column, isl_val *value) {
        add(column, isl_val_is_zero(value) == isl_bool_true
                        ? value
                        : isl_val_mul(value, isl_val_copy(divisor.get())));
      };
      add(firstLocal + local, isl_val_copy(divisor.get()));
      addScaled(0, isl_aff_get_constant_val(fraction.get()));
      for (std::uint32_t column = 1; column < firstLocal + target.locals; ++column) {
        const auto [type, position] = variable(column);
        if (column != firstLocal + local)
          addScaled(column,
                    isl_aff_get_coefficient_val(fraction.get(), type == isl_dim_set ? isl_dim_in : type,
                                                static_cast<int>(position)));
      }
      endRow(Matrix::Kind::Quotient);
    }
    if (target.locals > 1)
      orderQuotients();
  }

  void copyConstraints() {
    int rows = isl_basic_set_n_constraint(source);
    if (rows > 0)
      rows -= copyMatrix(isl_basic_set_inequalities_matrix, Matrix::Kind::Inequality);
    if (rows > 0)
      copyMatrix(isl_basic_set_equalities_matrix, Matrix::Kind::Equality);
  }

private:
  std::pair<isl_dim_type, unsigned> variable(std::uint32_t column) const {
    if (column <= parameters)
      return {isl_dim_param, column - 1};
    return column < firstLocal ? std::pair(isl_dim_set, column - 1 - parameters)
                               : std::pair(isl_dim_div, column - firstLocal);
  }

  int copyMatrix(decltype(isl_basic_set_equalities_matrix) *extract, Matrix::Kind kind) {
    const Owned<isl_mat> matrix(extract(source, isl_dim_cst, isl_dim_param, isl_dim_set, isl_dim_div));
    if (!matrix)
      abandonOnIslError(ctx);
    const int rows = isl_mat_rows(matrix.get()), columns = static_cast<int>(firstLocal + target.locals);
    mpz_ptr cell = number.get_mpz_t();
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        isl_mat_get_element(matrix.get(), row, column, cell);
        if (mpz_sgn(cell) != 0)
          addNumber(column);
      }
      endRow(kind);
    }
    return rows;
  }

  void add(std::uint32_t column, isl_val *raw) {
    const Owned<isl_val> value(raw);
    if (!value)
      abandonOnIslError(ctx);
    if (isl_val_sgn(raw) == 0)
      return;
    isl_val_get_num_gmp(raw, number.get_mpz_t());
    addNumber(column);
  }

  void addNumber(std::uint32_t column) {
    const mpz_srcptr raw = number.get_mpz_t();
    Entry entry{column, 0, nullptr};
    if (const mp_limb_t magnitude = mpz_getlimbn(raw, 0);
        mpz_size(raw) == 1 && std::in_range<long>(magnitude))
      entry.small = static_cast<long>(magnitude) * mpz_sgn(raw);
    else
      entry.large = target.numbers.emplace_back(std::make_unique<Integer>(number)).get();
    target.entries.push_back(entry);
  }

  void endRow(Matrix::Kind kind) {
    target.rows.push_back({kind, written, static_cast<std::uint32_t>(target.entries.size())});
    written = target.rows.back().end;
  }

  /// isl usually keeps them in order already, but does not promise it.
  void orderQuotients() {
    std::vector<bool> defined(target.locals);
    const auto isReady = [&](const Matrix::Row &row) {
      return std::ranges::all_of(target.entriesOf(row).subspan(1), [&](const Entry &entry) {
        return entry.column < firstLocal || defined[entry.column - firstLocal];
      });
    };
    for (auto row = target.rows.begin(); row != target.rows.end(); ++row) {
      const auto ready = std::find_if(row, target.rows.end(), isReady);
      if (ready == target.rows.end())
        throw Abandoned{{"isl defines a quotient by itself", Error::Kind::Unsupported}};
      std::iter_swap(row, ready);
      defined[target.entries[row->begin].column - firstLocal] = true;
    }
  }

  isl_ctx *ctx;
  isl_basic_set *source;
  Matrix &target;
  Integer &number;
  std::uint32_t parameters, firstLocal, written = 0;
};

/// False if some local is existential.
bool findFractions(isl_basic_set *disjunct, std::vector<Owned<isl_aff>> &fractions) {
  const int locals = isl_basic_set_dim(disjunct, isl_dim_div);
  if (locals == 0)
    return true;
  const QuietErrors quiet(isl_basic_set_get_ctx(disjunct));
  for (int local = 0; local < locals; ++local)
    if (!fractions.emplace_back(isl_basic_set_get_div(disjunct, local)))
      return false;
  return true;
}

} // namespace

DisjunctReader::DisjunctReader(const Set &set) {
  if (isl_set *raw = SetAccess::raw(set))
    collect(raw);
}

DisjunctReader::DisjunctReader(Budget &budget, const Set &set) : DisjunctReader(set) {
  if (std::ranges::none_of(disjuncts, &Source::existential))
    return;
  // The set may belong to another context than the budget, whose clock could then not interrupt isl.
  Budget own(set.context().raw() == budget.context().raw() ? budget.context() : set.context());
  // Here most operations are pivots of a large tableau.
  constexpr unsigned stepsOfAPivot = 512;
  const IslQuestion question(own, stepsOfAPivot);
  collect(SetAccess::raw(question.set(isl_set_compute_divs(set.toIsl()))));
  if (std::ranges::any_of(disjuncts, &Source::existential))
    throw Abandoned{{"isl left an existential variable in a set", Error::Kind::Unsupported}};
}

void DisjunctReader::collect(isl_set *set) {
  parameters = isl_set_dim(set, isl_dim_param);
  dimensions = isl_set_dim(set, isl_dim_set);
  disjuncts.clear();
  disjuncts.reserve(isl_set_n_basic_set(set));
  const auto add = [](isl_basic_set *disjunct, void *list) {
    Source &source = static_cast<std::vector<Source> *>(list)->emplace_back();
    source.set.reset(disjunct);
    source.existential = !findFractions(disjunct, source.fractions);
    return isl_stat_ok;
  };
  isl_set_foreach_basic_set(set, add, &disjuncts);
}

DisjunctReader::~DisjunctReader() = default;

std::size_t DisjunctReader::size() const { return disjuncts.size(); }

bool DisjunctReader::isHalfSpace() const {
  return size() == 1 && disjuncts[0].fractions.empty() && isl_basic_set_n_constraint(raw(0)) <= 1;
}

bool DisjunctReader::usesParameters() const {
  return parameters != 0 && std::ranges::any_of(disjuncts, [&](const Source &source) {
           return isl_basic_set_involves_dims(source.set.get(), isl_dim_param, 0, parameters) !=
                  isl_bool_false;
         });
}

isl_basic_set *DisjunctReader::raw(std::size_t index) const { return disjuncts[index].set.get(); }

const Matrix &DisjunctReader::read(std::size_t index) {
  assert(index < size());
  isl_basic_set *source = disjuncts[index].set.get();
  constexpr std::size_t usualRows = 12, usualEntries = 32;
  current.locals = disjuncts[index].existential ? isl_basic_set_dim(source, isl_dim_div)
                                                : disjuncts[index].fractions.size();
  current.rows.clear();
  current.rows.reserve(usualRows);
  current.entries.clear();
  current.entries.reserve(usualEntries);
  current.numbers.clear();
  Copier copier(isl_basic_set_get_ctx(source), source, current, number, parameters, dimensions);
  if (!disjuncts[index].existential)
    copier.copyQuotients(disjuncts[index].fractions);
  copier.copyConstraints();
  return current;
}

} // namespace polydom
