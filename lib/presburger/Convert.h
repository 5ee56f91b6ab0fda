/// Between the engine's unions and isl sets.
#pragma once

#include "polydom/sets/Set.h"
#include "presburger/Disjunct.h"
#include "sets/Assembler.h"
#include "sets/Matrices.h"

#include <string>
#include <unordered_map>

namespace polydom::presburger {

/// Writes unions as finished isl sets over one list of parameters, in the context of the table's budget.
/// It shares the isl spaces, and equal disjuncts, among the sets that it writes.
class SetWriter {
public:
  SetWriter(Table &table, std::span<const Var> parameters, std::span<const std::string> names);
  /// Writes only sets in the space of `like`, with its names.
  SetWriter(const Set &like, Table &table, std::span<const Var> parameters);

  /// [parameters] -> { [dimensions] : ... }, with the ranges of the dimensions and without those of the
  /// parameters. Any other free variable is existential, within its range.
  Set write(const Union &set, std::span<const Var> dimensions);
  /// [parameters] -> { : ... }, likewise.
  Set writeParameters(const Union &set);
  /// Adds a disjunct of the set that this writer is like to the next set that it writes.
  void share(const DisjunctReader &reader, std::size_t index) {
    shared.push_back(assembler.share(reader, index));
  }

private:
  /// A coefficient of a constraint. The constant, in column 0 or `equality`, comes last and ends it.
  struct Cell {
    std::uint32_t column;
    Int value;
    bool operator==(const Cell &) const = default;
  };
  static constexpr std::uint32_t equality = ~std::uint32_t{0};
  /// A dimension or a local variable of the disjunct in hand.
  struct Column {
    Var var;
    bool bounded; ///< Its range or definition has been written.
  };
  template <class Value> struct Known {
    int dimensions;
    std::size_t begin, end; ///< Its key, in `cells` or in `parts`.
    Value value;
  };

  void place(std::span<const Var> parameters);
  Set writeIn(const Union &set, int dimensions);
  Assembler::Part writeDisjunct(const Disjunct &disjunct, int dimensions);
  Assembler::Part assemble(std::span<const Cell> constraints, int dimensions);
  void checkNesting() const;
  std::uint32_t columnOf(Var var);
  Interval definition(Var var) const;
  void writeBound(std::span<const Term> terms, const Interval &interval);
  void writeRow(std::span<const Term> terms, bool negate, Cell constant);
  void keepColumns(std::size_t count);

  Table &table;
  Assembler assembler;
  std::uint32_t firstDimension;
  std::array<std::byte, 8192> firstBlock;
  std::pmr::monotonic_buffer_resource memory{firstBlock.data(), firstBlock.size()};
  std::pmr::vector<std::uint32_t> positions{&memory}; ///< The column of each variable, or 0.
  std::pmr::vector<Column> columns{&memory};          ///< From the first dimension on.
  std::pmr::vector<Cell> cells{&memory};
  std::pmr::vector<Assembler::Part> parts{&memory}, shared{&memory};
  std::pmr::unordered_multimap<std::uint64_t, Known<Assembler::Part>> knownDisjuncts{&memory};
  std::pmr::unordered_multimap<std::uint64_t, Known<Set>> knownSets{&memory};
};

inline Int valueOf(const Entry &entry) {
  return entry.large != nullptr ? Int(*entry.large) : Int(entry.small);
}

/// Whether its locals are existential variables, and not quotients.
inline bool isQuantified(const Matrix &matrix) {
  return matrix.locals != 0 && (matrix.rows.empty() || matrix.rows[0].kind != Matrix::Kind::Quotient);
}

/// Turns isl's disjuncts into the engine's, with their parameters and dimensions replaced, by position, by
/// given values.
class PieceReader {
public:
  PieceReader(Table &table, std::span<const Affine> parameters, std::span<const Affine> dimensions);
  /// For parameters and dimensions that are the table's first `count` variables.
  PieceReader(Table &table, std::size_t count);
  /// Adds the constraints to the disjunct. False if they alone show it to be empty.
  [[nodiscard]] bool read(const Matrix &matrix, Disjunct &disjunct);
  /// The free variables that stand for existential ones, in rising order. All disjuncts share them, which is
  /// exact: (exists e : A) or (exists e : B) is exists e : (A or B).
  std::span<const Var> existentials() const { return spare; }

private:
  Int sum(std::span<const Entry> entries);

  Table &table;
  std::size_t firstValue = 1; ///< The columns between the constant and this one are variables.
  std::size_t firstLocal;
  ShortVector<Affine> values; ///< By column, from `firstValue`.
  ShortVector<Term> terms;
  ShortVector<Var> spare;
  bool quantified = false; ///< Of the matrix in hand.
};

/// The disjuncts of a set, with its parameters and dimensions replaced, by position, by the given values.
Union readSet(Table &table, const Set &set, std::span<const Affine> parameters,
              std::span<const Affine> dimensions);

} // namespace polydom::presburger
