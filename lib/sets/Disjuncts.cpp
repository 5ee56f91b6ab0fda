#include "sets/Disjuncts.h"

#include "sets/Isl.h"

#include <isl/val_gmp.h>

#include <algorithm>

namespace polydom {

struct DisjunctReader::Source {
  Owned<isl_basic_set> set;
  bool existential = false;
};

namespace {

/// isl hands out each coefficient as a new object, so the cost of reading is the number of cells visited.
class Copier {
public:
  Copier(isl_ctx *ctx, isl_basic_set *source, Disjunct &target)
      : ctx(ctx), source(source), target(target), parameters(isl_basic_set_dim(source, isl_dim_param)),
        firstLocal(1 + parameters + isl_basic_set_dim(source, isl_dim_set)) {}

  void copyQuotients() {
    for (unsigned local = 0; local < target.locals; ++local) {
      const Owned<isl_aff> fraction(isl_basic_set_get_div(source, static_cast<int>(local)));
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
      endRow(Disjunct::Kind::Quotient);
    }
    if (target.locals > 1)
      orderQuotients();
  }

  bool isWide() const {
    constexpr unsigned narrow = 7;
    return firstLocal + target.locals > narrow;
  }

  void copyConstraints() {
    std::vector<Owned<isl_constraint>> rows;
    rows.reserve(isl_basic_set_n_constraint(source));
    const auto keep = [](isl_constraint *row, void *list) {
      static_cast<std::vector<Owned<isl_constraint>> *>(list)->emplace_back(row);
      return row != nullptr ? isl_stat_ok : isl_stat_error;
    };
    if (isl_basic_set_foreach_constraint(source, keep, &rows) != isl_stat_ok)
      abandonOnIslError(ctx);
    if (rows.empty())
      return;
    const Owned<isl_constraint> zero(
        isl_constraint_alloc_inequality(isl_constraint_get_local_space(rows[0].get())));
    for (Owned<isl_constraint> &row : rows)
      copyConstraint(std::move(row), zero.get());
  }

  void copyMatrices(std::vector<std::uint32_t> &columns) {
    int rows = isl_basic_set_n_constraint(source);
    if (rows == 0)
      return;
    columns.assign(1, 0);
    for (std::uint32_t column = 1; column < firstLocal + target.locals; ++column)
      if (const auto [type, position] = variable(column);
          type != isl_dim_param || isl_basic_set_involves_dims(source, type, position, 1) != isl_bool_false)
        columns.push_back(column);
    rows -= copyMatrix(isl_basic_set_inequalities_matrix, Disjunct::Kind::Inequality, columns);
    if (rows > 0)
      copyMatrix(isl_basic_set_equalities_matrix, Disjunct::Kind::Equality, columns);
  }

private:
  std::pair<isl_dim_type, unsigned> variable(std::uint32_t column) const {
    if (column <= parameters)
      return {isl_dim_param, column - 1};
    return column < firstLocal ? std::pair(isl_dim_set, column - 1 - parameters)
                               : std::pair(isl_dim_div, column - firstLocal);
  }

  /// Skips the zeros. Compared with a row of zeros, a row gives the place of its last coefficient, which is
  /// then read and cleared.
  void copyConstraint(Owned<isl_constraint> constraint, isl_constraint *zero) {
    const bool equality = isl_constraint_is_equality(constraint.get()) == isl_bool_true;
    if (add(0, isl_constraint_get_constant_val(constraint.get())))
      constraint.reset(isl_constraint_set_constant_si(constraint.release(), 0));
    const std::ptrdiff_t first = std::ssize(target.entries);
    while (const int column = isl_constraint_cmp_last_non_zero(constraint.get(), zero)) {
      const auto [type, position] = variable(column);
      if (!add(column,
               isl_constraint_get_coefficient_val(constraint.get(), type, static_cast<int>(position))))
        throw Abandoned{
            {"this version of isl compares constraints in another way", Error::Kind::Unsupported}};
      constraint.reset(
          isl_constraint_set_coefficient_si(constraint.release(), type, static_cast<int>(position), 0));
    }
    std::reverse(target.entries.begin() + first, target.entries.end());
    endRow(equality ? Disjunct::Kind::Equality : Disjunct::Kind::Inequality);
  }

  int copyMatrix(decltype(isl_basic_set_equalities_matrix) *extract, Disjunct::Kind kind,
                 std::span<const std::uint32_t> columns) {
    const Owned<isl_mat> matrix(extract(source, isl_dim_cst, isl_dim_param, isl_dim_set, isl_dim_div));
    if (!matrix)
      abandonOnIslError(ctx);
    const int rows = isl_mat_rows(matrix.get());
    for (int row = 0; row < rows; ++row) {
      for (const std::uint32_t column : columns)
        add(column, isl_mat_get_element_val(matrix.get(), row, static_cast<int>(column)));
      endRow(kind);
    }
    return rows;
  }

  /// False for zero.
  bool add(std::uint32_t column, isl_val *raw) {
    const Owned<isl_val> value(raw);
    if (!value)
      abandonOnIslError(ctx);
    if (isl_val_sgn(raw) == 0)
      return false;
    isl_val_get_num_gmp(raw, number.get_mpz_t());
    if (number.fits_slong_p())
      target.entries.push_back({column, number.get_si(), nullptr});
    else
      target.entries.push_back(
          {column, 0, target.numbers.emplace_back(std::make_unique<Integer>(number)).get()});
    return true;
  }

  void endRow(Disjunct::Kind kind) {
    target.rows.push_back({kind, written, static_cast<std::uint32_t>(target.entries.size())});
    written = target.rows.back().end;
  }

  /// isl usually keeps them in order already, but does not promise it.
  void orderQuotients() {
    std::vector<bool> defined(target.locals);
    const auto isReady = [&](const Disjunct::Row &row) {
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
  Disjunct &target;
  std::uint32_t parameters, firstLocal, written = 0;
  Integer number;
};

bool hasExistentials(isl_basic_set *disjunct) {
  const int locals = isl_basic_set_dim(disjunct, isl_dim_div);
  if (locals == 0)
    return false;
  const QuietErrors quiet(isl_basic_set_get_ctx(disjunct));
  for (int local = 0; local < locals; ++local)
    if (!Owned<isl_aff>(isl_basic_set_get_div(disjunct, local)))
      return true;
  return false;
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
  const IslQuestion question(own);
  collect(SetAccess::raw(question.set(isl_set_compute_divs(set.toIsl()))));
  if (std::ranges::any_of(disjuncts, &Source::existential))
    throw Abandoned{{"isl left an existential variable in a set", Error::Kind::Unsupported}};
}

void DisjunctReader::collect(isl_set *set) {
  disjuncts.clear();
  disjuncts.reserve(isl_set_n_basic_set(set));
  const auto add = [](isl_basic_set *disjunct, void *list) {
    static_cast<std::vector<Source> *>(list)->push_back(
        {Owned<isl_basic_set>(disjunct), hasExistentials(disjunct)});
    return isl_stat_ok;
  };
  isl_set_foreach_basic_set(set, add, &disjuncts);
}

DisjunctReader::~DisjunctReader() = default;

std::size_t DisjunctReader::size() const { return disjuncts.size(); }

const Disjunct &DisjunctReader::read(std::size_t index) {
  isl_basic_set *source = disjuncts[index].set.get();
  constexpr std::size_t usualRows = 12, usualEntries = 40;
  current.locals = isl_basic_set_dim(source, isl_dim_div);
  current.rows.clear();
  current.rows.reserve(usualRows);
  current.entries.clear();
  current.entries.reserve(usualEntries);
  current.numbers.clear();
  Copier copier(isl_basic_set_get_ctx(source), source, current);
  if (!disjuncts[index].existential)
    copier.copyQuotients();
  if (disjuncts[index].existential || !copier.isWide())
    copier.copyMatrices(usedColumns);
  else
    copier.copyConstraints();
  return current;
}

} // namespace polydom
