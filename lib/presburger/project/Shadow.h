/// Fourier-Motzkin elimination of one integer variable, as in the Omega test.
///
/// Bounds a k >= L and b k <= U leave an integer k exactly if ceil(L / a) <= floor(U / b), and all bounds
/// leave one exactly if each such pair does. For a = 1 or b = 1 that reads b L <= a U. If L holds no variable
/// that is still to be eliminated, it reads b ceil(L / a) <= U, with a new quotient. Otherwise there is only
/// Pugh's dark shadow a U - b L >= (a - 1)(b - 1), which is sufficient; a point outside it has its k close to
/// both bounds, on one of a few planes called splinters.
#pragma once

#include "presburger/Disjunct.h"

namespace polydom::presburger {

/// Table::bound for a sum of terms, which it may change. It interns only the form that the bound keeps.
Bound boundOnSum(Table &table, std::span<Term> terms, const Interval &interval);

/// Zero if the variable is not a term of the form.
Int coefficientOf(const Form *form, Var var);

/// value = factor * multiple + rest.
struct Factored {
  Int factor;      ///< The greatest common divisor of the coefficients of `vars`.
  Affine multiple; ///< Holds only `vars`.
  Affine rest;     ///< Holds none of them.
};
/// `vars` is sorted, and at least one of them is a term of the value.
Factored factorOut(Table &table, const Affine &value, std::span<const Var> vars);

class Shadow {
public:
  /// `var` is one of the sorted `vars`, and is inside no quotient. Nor are the others, unless every pair of
  /// bounds is exact without a new quotient. The disjunct must outlive the shadow.
  Shadow(Table &table, const Disjunct &disjunct, Var var, std::span<const Var> vars);

  /// How many pairs of bounds need a new quotient.
  std::size_t quotientPairs() const;
  /// Zero if `cast` is exact.
  Int splinterCount() const;
  /// Equalities. The projection of the disjunct is `cast` and the projections of the disjunct with each of
  /// them.
  std::vector<Bound> splinters();
  /// The dark shadow, without the variable. False if that is plainly empty.
  [[nodiscard]] bool cast(Disjunct &result);
  /// The real shadow, which holds the projection and has no new quotient. False if it is plainly empty.
  /// It is the projection if it implies each of `gaps`, the bounds by which the dark shadow is smaller.
  [[nodiscard]] bool castReal(Disjunct &result, ShortVector<Bound> &gaps);

private:
  /// sign * form + constant >= 0.
  struct Side {
    const Form *form;
    bool negated;
    Int constant;
    Int step;   ///< The magnitude of the variable's coefficient.
    Int factor; ///< What divides the coefficients of all of `vars`.

    Int reducedStep() const { return floorDiv(step, factor); }
  };

  bool keepOthers(Disjunct &result) const;
  void addSides(const Form *form, Int coefficient, const Interval &interval);
  static bool isExact(const Side &lower, const Side &upper);
  static Int splintersAt(const Side &side, std::span<const Side> opposite);
  static Int splintersAt(std::span<const Side> sides, std::span<const Side> opposite);
  Side reduced(const Side &side);
  Bound combine(const Side &lower, const Side &upper, bool dark);
  Bound pairCondition(const Side &lower, const Side &upper);

  Table &table;
  const Disjunct &disjunct;
  Var var;
  std::span<const Var> vars;
  std::array<std::byte, 2048> firstBlock;
  std::pmr::monotonic_buffer_resource memory{firstBlock.data(), firstBlock.size()};
  std::pmr::vector<Side> lowers{&memory}, uppers{&memory};
  std::pmr::vector<Term> terms{&memory};
};

} // namespace polydom::presburger
