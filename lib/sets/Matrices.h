/// Reads isl sets as sparse constraint matrices, for code that does not see isl.
///
/// Column 0 is the constant. The parameters follow, then the dimensions, then the disjunct's local variables.
#pragma once

#include "polydom/sets/Set.h"
#include "support/Budget.h"

struct isl_basic_set;

namespace polydom {

/// A coefficient other than zero. The entries of a row come by rising column.
struct Entry {
  std::uint32_t column;
  long small;
  const Integer *large; ///< The value, where it does not fit in `small`; otherwise null.

  Integer value() const { return large != nullptr ? *large : Integer(small); }
};

/// One disjunct. Its locals are quotients of the other variables, or else existential.
struct Matrix {
  enum class Kind : std::uint8_t {
    Quotient, ///< Defines the local of the first entry: the sum of the others, over its value, rounded down.
    Equality, ///< The sum is 0.
    Inequality, ///< The sum is at least 0.
  };
  struct Row {
    Kind kind;
    std::uint32_t begin, end;
  };

  std::size_t locals = 0;
  std::vector<Row> rows; ///< Quotients come first, each after those that it uses.
  std::vector<Entry> entries;
  std::vector<std::unique_ptr<Integer>> numbers; ///< Owns the large values.

  std::span<const Entry> entriesOf(const Row &row) const {
    return std::span(entries).subspan(row.begin, row.end - row.begin);
  }
};

class DisjunctReader {
public:
  /// Asks isl to turn existential variables into quotients, which may take more disjuncts.
  DisjunctReader(Budget &budget, const Set &set);
  /// Asks no question of isl. In a disjunct with an existential variable, no local has a quotient row.
  explicit DisjunctReader(const Set &set);
  DisjunctReader(const DisjunctReader &) = delete;
  DisjunctReader &operator=(const DisjunctReader &) = delete;
  ~DisjunctReader();

  std::size_t size() const;
  /// Whether the set is one disjunct without locals, of at most one constraint.
  bool isHalfSpace() const;
  /// Whether any constraint has a parameter.
  bool usesParameters() const;
  /// Valid until the next call.
  const Matrix &read(std::size_t index);

private:
  friend class Assembler;
  struct Source;

  void collect(isl_set *set);
  isl_basic_set *raw(std::size_t index) const;

  std::vector<Source> disjuncts;
  std::uint32_t parameters = 0, dimensions = 0;
  Integer number; ///< The cell in hand.
  Matrix current;
};

} // namespace polydom
