/// The numeric expressions of a set that is being read: fractions of sums, by cases.
#pragma once

#include "notation/Formula.h"
#include "notation/Scanner.h"

namespace polydom {

/// sum / denominator, where `guard` holds. Without a guard it holds everywhere.
struct Case {
  Sum sum;
  Integer denominator = 1;
  std::optional<Formulas::Formula> guard{};
};
/// Its cases cover every point, and agree where they overlap.
using Expression = std::vector<Case>;

Expression expressionOf(Sum sum);
/// Null unless the expression is one whole number.
const Integer *numberIn(const Expression &value);
/// Whether no case is written as a fraction.
bool isWhole(const Expression &value);

/// The factor is numerator / denominator, with a positive denominator.
Expression scaled(Expression value, const Integer &numerator, const Integer &denominator = 1);
/// a + sign * b.
Expression combined(Formulas &formulas, Expression a, const Expression &b, int sign);
Expression floorOf(Formulas &formulas, Expression value);
Expression leastOf(Formulas &formulas, std::span<const Expression> values);
/// The cases of `value` within `condition`, which are to be joined with those of another within its opposite.
Expression guarded(Formulas &formulas, Expression value, const Formulas::Formula &condition);
Formulas::Formula compared(Formulas &formulas, const Expression &a, Token::Kind relation,
                           const Expression &b);
/// The lexicographic comparison of two lists of one length.
Formulas::Formula comparedInOrder(Formulas &formulas, std::span<const Expression> a, Token::Kind relation,
                                  std::span<const Expression> b);

} // namespace polydom
