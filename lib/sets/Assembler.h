/// Builds isl sets from sparse constraint matrices, for code that does not see isl.
///
/// Column 0 is the constant. The parameters follow, then the dimensions, then existential variables.
#pragma once

#include "polydom/sets/Set.h"

struct isl_basic_set;
struct isl_mat;
struct isl_space;

namespace polydom {

class DisjunctReader;

/// Its functions throw Abandoned if isl fails.
class Assembler {
public:
  /// In place of a number of dimensions: a set of parameter values.
  static constexpr int noTuple = -1;
  /// isl follows every path from a quotient through those in its numerator, again and again, and cannot be
  /// interrupted there. The paths can double at each level, so no quotient may have more than this.
  static constexpr std::uint64_t mostPaths = 1 << 14;
  static Error tooManyPaths() { return {"quotients are nested too deeply for isl", Error::Kind::Limit}; }
  /// A finished disjunct, which any number of sets may share.
  using Part = std::uint32_t;

  class Matrix {
  public:
    void set(unsigned row, unsigned column, long value);
    void set(unsigned row, unsigned column, const Integer &value);

  private:
    friend class Assembler;
    void reshape(isl_ctx *ctx, unsigned rows, unsigned columns);
    void markSet(unsigned row, unsigned column);
    /// A new reference, in which the cells that were not set are zero.
    isl_mat *complete();

    isl_mat *cells = nullptr; ///< Kept between disjuncts, since its numbers then keep their memory.
    unsigned height = 0, width = 0;
    std::uint64_t unset = 0; ///< A bit for each cell of a small matrix that has no value yet.
  };

  Assembler(const Context &context, std::span<const std::string> parameters);
  /// For sets in the space of `like`, with its names.
  explicit Assembler(const Set &like);
  Assembler(const Assembler &) = delete;
  Assembler &operator=(const Assembler &) = delete;
  ~Assembler();

  /// Starts a disjunct, with matrices of zeros for the caller to fill.
  void begin(int dimensions, unsigned existentials, unsigned equalityRows, unsigned inequalityRows);
  Matrix equalities, inequalities;
  Part finish();
  /// A disjunct of another set in the same space, as it is.
  Part share(const DisjunctReader &reader, std::size_t index);

  /// The parts must have that many dimensions, and may overlap.
  Set unite(int dimensions, std::span<const Part> chosen);

private:
  /// A new reference.
  isl_space *space(int dimensions);
  Part build();
  isl_set *uniteSome(std::span<const Part> chosen) const;

  Context context;
  unsigned parameterCount;
  int openDimensions = noTuple;
  bool constrained = false;
  std::vector<isl_space *> spaces; ///< By number of dimensions, from noTuple; null until needed.
  std::vector<isl_basic_set *> parts;
};

} // namespace polydom
