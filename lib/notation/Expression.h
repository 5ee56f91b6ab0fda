/// The numeric expressions of a set that is being read: fractions of sums, by cases.
#pragma once

#include "notation/Scanner.h"
#include "notation/UnionBuilder.h"

namespace polydom {

/// sum / denominator, where `guard` holds. Without a guard it holds everywhere.
struct Case {
  Affine sum;
  Int denominator = 1;
  std::optional<Union> guard{};
};
/// Its cases cover every point, and agree where they overlap.
using Expression = std::vector<Case>;

inline Expression expressionOf(const Affine &sum) { return {{sum}}; }
/// Null unless the expression is one whole number.
const Int *numberIn(const Expression &value);
/// Whether no case is written as a fraction.
bool isWhole(const Expression &value);

/// The factor is numerator / denominator, with a positive denominator.
Expression scaled(UnionBuilder &unions, Expression value, Int numerator, Int denominator = 1);
/// a + sign * b.
Expression combined(UnionBuilder &unions, Expression a, const Expression &b, int sign);
Expression floorOf(UnionBuilder &unions, Expression value);
Expression leastOf(UnionBuilder &unions, std::span<const Expression> values);
/// The cases of `value` within `condition`, which are to be joined with those of another within its opposite.
Expression guarded(UnionBuilder &unions, Expression value, const Union &condition);
Union compared(UnionBuilder &unions, const Expression &a, Token::Kind relation, const Expression &b);
/// The lexicographic comparison of two lists of one length.
Union comparedInOrder(UnionBuilder &unions, std::span<const Expression> a, Token::Kind relation,
                      std::span<const Expression> b);

} // namespace polydom
