/// The conditions of a set that is being read, multiplied out into a union of conjunctions.
#pragma once

#include "notation/Sum.h"
#include "polydom/sets/Set.h"
#include "support/Budget.h"

#include <deque>

namespace polydom {

class Assembler;

/// Variables are numbered like the columns of a matrix: the parameters from 1, and then the dimensions.
/// Existential variables and quotients come far behind them. Functions throw Abandoned past a limit.
class Formulas {
public:
  /// A linear form lies between two ends, of which one may be missing.
  struct Row {
    std::uint32_t form;
    const Integer *lo, *hi;
  };
  using Conjunction = std::vector<Row>; ///< Sorted by form.
  using Formula = std::vector<Conjunction>;

  /// `tokens` is the length of the text, by which the size of the result is limited.
  Formulas(Budget &budget, std::size_t tokens);

  /// Counts room for this many rows or terms against the limit.
  void spend(std::size_t rows);

  static Formula always() { return Formula(1); }
  Formula atLeastZero(Sum sum) { return compare(std::move(sum), false); }
  Formula isZero(Sum sum) { return compare(std::move(sum), true); }
  Formula both(Formula a, const Formula &b);
  static Formula either(Formula a, Formula b);
  /// `free` is sorted. Every other existential variable is bound within the formula.
  Formula opposite(const Formula &formula, std::span<const std::uint32_t> free);

  std::uint32_t newExistential();
  /// floor(numerator / divisor), for a positive divisor.
  Sum quotient(Sum numerator, const Integer &divisor);

  /// `dimensions` may be Assembler::noTuple.
  Set finish(const Formula &formula, std::span<const std::string> parameters, int dimensions);

private:
  using Terms = std::vector<Sum::Term>;
  struct TermsLess {
    bool operator()(const Terms &a, const Terms &b) const;
  };
  struct Local {
    Terms remainder; ///< numerator - divisor * quotient, without the constant. Empty for an existential.
    Integer lo, hi;
    std::uint64_t paths = 0; ///< See Assembler::mostPaths.
  };

  Formula compare(Sum sum, bool equality);
  std::uint32_t formOf(Terms terms);
  static bool add(Conjunction &conjunction, const Row &row);
  std::vector<std::uint32_t> localsOf(const Conjunction &conjunction,
                                      std::span<const std::uint32_t> free) const;
  Set assemble(const Formula &formula, Assembler &assembler, std::span<const std::uint32_t> free,
               int dimensions);

  Budget &budget;
  std::size_t rowsLeft, cellsLeft;
  std::map<Terms, std::uint32_t, TermsLess> formNumbers;
  std::vector<const Terms *> forms;
  std::deque<Integer> ends;
  std::vector<Local> locals;
  std::map<Terms, std::uint32_t, TermsLess>
      quotients; ///< By numerator, with constant and divisor as last terms.
};

} // namespace polydom
