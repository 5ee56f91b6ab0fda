#include "notation/Expression.h"

#include <algorithm>
#include <cassert>

namespace polydom {

const Int *numberIn(const Expression &value) {
  return value.size() == 1 && value[0].sum.form == nullptr && value[0].denominator == 1
             ? &value[0].sum.constant
             : nullptr;
}

bool isWhole(const Expression &value) {
  return std::ranges::all_of(value, [](const Case &part) { return part.denominator == 1; });
}

Expression scaled(UnionBuilder &unions, Expression value, Int numerator, Int denominator) {
  assert(denominator > 0);
  for (Case &part : value) {
    part.sum = numerator == 1 ? part.sum : unions.add({}, part.sum, numerator);
    part.denominator *= denominator;
  }
  return value;
}

Expression combined(UnionBuilder &unions, Expression a, const Expression &b, int sign) {
  const auto addTo = [&](Case &left, const Case &right) {
    const Int common = gcd(left.denominator, right.denominator),
              missing = floorDiv(right.denominator, common);
    left.sum = unions.add(missing == 1 ? left.sum : unions.add({}, left.sum, missing), right.sum,
                          floorDiv(left.denominator, common) * sign);
    left.denominator *= missing;
  };
  if (b.size() == 1 && !b[0].guard) {
    for (Case &left : a)
      addTo(left, b[0]);
    return a;
  }
  Expression result;
  for (const Case &right : b)
    for (Case &left : guarded(unions, a, right.guard.value_or(UnionBuilder::always()))) {
      addTo(left, right);
      result.push_back(std::move(left));
    }
  return result;
}

Expression floorOf(UnionBuilder &unions, Expression value) {
  for (Case &part : value) {
    unions.spend(part.sum.form != nullptr ? part.sum.form->terms.size() : 0);
    part.sum = unions.table.floorDiv(part.sum, std::exchange(part.denominator, 1));
  }
  return value;
}

Expression guarded(UnionBuilder &unions, Expression value, const Union &condition) {
  for (Case &part : value) {
    unions.spend(1);
    part.guard = unions.both(std::move(part.guard).value_or(UnionBuilder::always()), condition);
  }
  std::erase_if(value, [](const Case &part) { return part.guard->empty(); });
  return value;
}

Expression leastOf(UnionBuilder &unions, std::span<const Expression> values) {
  Expression result;
  for (const Expression &value : values)
    for (const Case &part : value) {
      const Expression bare{{part.sum, part.denominator}};
      Union least = UnionBuilder::always();
      for (const Expression &other : values)
        if (&other != &value)
          least = unions.both(std::move(least), compared(unions, bare, Token::AtMost, other));
      std::ranges::move(guarded(unions, {part}, least), std::back_inserter(result));
    }
  return result;
}

/// a << b holds if the two agree up to some place, and there a is smaller.
Union comparedInOrder(UnionBuilder &unions, std::span<const Expression> a, Token::Kind relation,
                      std::span<const Expression> b) {
  assert(a.size() == b.size());
  const Token::Kind strict =
      relation == Token::Before || relation == Token::NotAfter ? Token::Kind{'<'} : Token::Kind{'>'};
  Union result, agree = UnionBuilder::always();
  for (std::size_t k = 0; k < a.size(); ++k) {
    result =
        UnionBuilder::either(std::move(result), unions.both(compared(unions, a[k], strict, b[k]), agree));
    agree = unions.both(std::move(agree), compared(unions, a[k], Token::Kind{'='}, b[k]));
  }
  if (relation == Token::Before || relation == Token::After)
    return result;
  return UnionBuilder::either(std::move(result), std::move(agree));
}

/// As in isl, a < b is a <= b - 1 for fractions too: i < n/2 is i < floor(n/2).
Union compared(UnionBuilder &unions, const Expression &a, Token::Kind relation, const Expression &b) {
  if (relation == Token::Unequal)
    return UnionBuilder::either(compared(unions, a, Token::Kind{'<'}, b),
                                compared(unions, a, Token::Kind{'>'}, b));
  const bool rising = relation == '<' || relation == Token::AtMost;
  Union result;
  for (const auto &[difference, denominator, guard] : combined(unions, rising ? b : a, rising ? a : b, -1)) {
    Union holds = unions.within(difference, {relation == '<' || relation == '>' ? denominator : 0,
                                             relation == '=' ? 0 : Int::infinity()});
    result = UnionBuilder::either(std::move(result),
                                  guard ? unions.both(std::move(holds), *guard) : std::move(holds));
  }
  return result;
}

} // namespace polydom
