#include "notation/Expression.h"

#include <cassert>

namespace polydom {
namespace {

using Formula = Formulas::Formula;

void multiply(Sum &sum, const Integer &factor) {
  if (factor == 1)
    return;
  if (factor == 0)
    sum.terms.clear();
  for (auto &[variable, coefficient] : sum.terms)
    coefficient *= factor;
  sum.constant *= factor;
}

Formula within(Formulas &formulas, const std::optional<Formula> &guard, Formula condition) {
  return guard ? formulas.both(std::move(condition), *guard) : std::move(condition);
}

} // namespace

Expression expressionOf(Sum sum) {
  Expression value;
  value.push_back({std::move(sum)});
  return value;
}

const Integer *numberIn(const Expression &value) {
  return value.size() == 1 && value[0].sum.terms.empty() && value[0].denominator == 1 ? &value[0].sum.constant
                                                                                      : nullptr;
}

bool isWhole(const Expression &value) {
  return std::ranges::all_of(value, [](const Case &part) { return part.denominator == 1; });
}

Expression scaled(Expression value, const Integer &numerator, const Integer &denominator) {
  assert(denominator > 0);
  for (Case &part : value) {
    multiply(part.sum, numerator);
    part.denominator *= denominator;
  }
  return value;
}

Expression combined(Formulas &formulas, Expression a, const Expression &b, int sign) {
  const auto addTo = [&](Case &left, const Case &right) {
    if (left.denominator == right.denominator)
      return left.sum.add(right.sum, sign);
    const Integer common = lcm(left.denominator, right.denominator);
    multiply(left.sum, common / left.denominator);
    left.sum.add(right.sum, sign * common / right.denominator);
    left.denominator = common;
  };
  if (b.size() == 1 && !b[0].guard) {
    for (Case &left : a)
      addTo(left, b[0]);
    return a;
  }
  Expression result;
  for (const Case &right : b)
    for (Case &left : guarded(formulas, a, right.guard.value_or(Formulas::always()))) {
      addTo(left, right);
      result.push_back(std::move(left));
    }
  return result;
}

Expression floorOf(Formulas &formulas, Expression value) {
  for (Case &part : value)
    part.sum = formulas.quotient(std::move(part.sum), std::exchange(part.denominator, 1));
  return value;
}

Expression guarded(Formulas &formulas, Expression value, const Formula &condition) {
  for (Case &part : value) {
    formulas.spend(1 + part.sum.terms.size());
    part.guard = formulas.both(std::move(part.guard).value_or(Formulas::always()), condition);
  }
  std::erase_if(value, [](const Case &part) { return part.guard->empty(); });
  return value;
}

Expression leastOf(Formulas &formulas, std::span<const Expression> values) {
  Expression result;
  for (const Expression &value : values)
    for (const Case &part : value) {
      const Expression bare{{part.sum, part.denominator}};
      Formula least = Formulas::always();
      for (const Expression &other : values)
        if (&other != &value)
          least = formulas.both(std::move(least), compared(formulas, bare, Token::AtMost, other));
      std::ranges::move(guarded(formulas, {part}, least), std::back_inserter(result));
    }
  return result;
}

/// a << b holds if the two agree up to some place, and there a is smaller.
Formula comparedInOrder(Formulas &formulas, std::span<const Expression> a, Token::Kind relation,
                        std::span<const Expression> b) {
  assert(a.size() == b.size());
  const Token::Kind strict =
      relation == Token::Before || relation == Token::NotAfter ? Token::Kind{'<'} : Token::Kind{'>'};
  Formula result, agree = Formulas::always();
  for (std::size_t k = 0; k < a.size(); ++k) {
    result =
        Formulas::either(std::move(result), formulas.both(compared(formulas, a[k], strict, b[k]), agree));
    agree = formulas.both(std::move(agree), compared(formulas, a[k], Token::Kind{'='}, b[k]));
  }
  if (relation == Token::Before || relation == Token::After)
    return result;
  return Formulas::either(std::move(result), std::move(agree));
}

/// As in isl, a < b is a <= b - 1 for fractions too: i < n/2 is i < floor(n/2).
Formula compared(Formulas &formulas, const Expression &a, Token::Kind relation, const Expression &b) {
  if (relation == Token::Unequal)
    return Formulas::either(compared(formulas, a, Token::Kind{'<'}, b),
                            compared(formulas, a, Token::Kind{'>'}, b));
  const bool rising = relation == '<' || relation == Token::AtMost;
  Formula result;
  for (Case &difference : combined(formulas, rising ? b : a, rising ? a : b, -1)) {
    if (relation == '<' || relation == '>')
      difference.sum.constant -= difference.denominator;
    Formula holds = relation == '=' ? formulas.isZero(std::move(difference.sum))
                                    : formulas.atLeastZero(std::move(difference.sum));
    result = Formulas::either(std::move(result), within(formulas, difference.guard, std::move(holds)));
  }
  return result;
}

} // namespace polydom
