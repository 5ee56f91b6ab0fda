#include "verify/lemmas/Products.h"

#include "program/Instructions.h"

#include <cassert>

namespace polydom::verification {

using domains::Formula;
using domains::Piecewise;

namespace {

constexpr std::size_t maxMonomials = 64;
constexpr unsigned maxDepth = 8;

/// sum + factor * addend.
template <class Polynomial> Polynomial add(Polynomial sum, const Polynomial &addend, Int factor) {
  for (const auto &[factors, coefficient] : addend)
    sum[factors] += coefficient * factor;
  std::erase_if(sum, [](const auto &term) { return term.second == 0; });
  return sum;
}

template <class Polynomial> Polynomial multiply(const Polynomial &a, const Polynomial &b) {
  Polynomial product;
  for (const auto &[left, x] : a)
    for (const auto &[right, y] : b) {
      std::vector<ValueId> merged;
      std::ranges::merge(left, right, std::back_inserter(merged));
      product[merged] += x * y;
    }
  return add({}, product, 1);
}

} // namespace

Formula congruent(domains::Workspace &space, const Piecewise &a, const Piecewise &b, unsigned bits) {
  domains::Arithmetic &arithmetic = space.arithmetic;
  return bits == unbounded ? arithmetic.equal(a, b)
                           : arithmetic.isMultiple(arithmetic.add(a, b, -1), Int::powerOfTwo(bits));
}

ValueId Products::representative(ValueId id) {
  const Value &value = program.value(id);
  if (!isCast(value.op))
    return id;
  return casts.try_emplace({value.op, value.bits, value.operands[0]}, id).first->second;
}

Products::Polynomial Products::expand(ValueId id, unsigned depth) {
  const Value &value = program.value(id);
  if (value.op == Op::Constant)
    return {{{}, Int(value.constant)}};
  const std::optional<unsigned> shift = constantShift(value, program.graph().values);
  const bool adds = isOneOf(value.op, Op::Add, Op::Sub) || (value.op == Op::Or && value.flags.disjoint);
  if (depth == maxDepth || !(shift || adds || value.op == Op::Mul))
    return {{{representative(id)}, 1}};
  const Polynomial left = expand(value.operands[0], depth + 1);
  const Polynomial right =
      shift ? Polynomial{{{}, Int::powerOfTwo(*shift)}} : expand(value.operands[1], depth + 1);
  const Polynomial result = adds ? add(left, right, value.op == Op::Sub ? -1 : 1) : multiply(left, right);
  space.budget.spend(result.size());
  return result.size() <= maxMonomials ? result : Polynomial{{{id}, 1}};
}

/// Products of one shape differ by a factor, and by an affine part.
void Products::relate(ValueId id, const Polynomial &polynomial, ValueId other, const Polynomial &theirs) {
  const auto isProduct = [](const auto &term) { return term.first.size() > 1; };
  const auto lead = std::ranges::find_if(polynomial, isProduct);
  if (lead == polynomial.end() || !theirs.contains(lead->first))
    return;
  const Int divisor = gcd(lead->second, theirs.at(lead->first));
  const Int ownFactor = floorDiv(theirs.at(lead->first), divisor),
            otherFactor = floorDiv(lead->second, divisor);
  const Polynomial difference = add(add({}, polynomial, ownFactor), theirs, -otherFactor);
  if (std::ranges::any_of(difference, isProduct))
    return;

  domains::Arithmetic &arithmetic = space.arithmetic;
  std::vector<ValueId> involved = {id, other};
  Piecewise right = arithmetic.scale(values.signedValue(other), otherFactor);
  for (const auto &[factors, coefficient] : difference)
    right = arithmetic.add(right,
                           factors.empty() ? Piecewise::constant(1)
                                           : values.signedValue(involved.emplace_back(factors[0])),
                           coefficient);
  const bool same = difference.empty() && ownFactor == otherFactor && abs(ownFactor) == 1;
  Formula identity = congruent(space, arithmetic.scale(values.signedValue(id), ownFactor), right,
                               same ? unbounded : program.value(id).bits);
  // The model has the wrapped value of everything but what it can tell to be poison.
  for (const ValueId value : involved)
    for (const Formula sound : space.logic.conjuncts(!values.value(value).poison))
      if (!sound.isUnknown())
        identity = space.logic.either(!sound, identity);
  lemmas.add(identity, {}, Reach::All, /*urgent=*/true);
}

void Products::describe(ValueId id) {
  assert(program.value(id).op == Op::Mul);
  Polynomial polynomial = expand(id, 0);
  for (const auto &[other, theirs] : products)
    if (program.value(other).bits == program.value(id).bits)
      relate(id, polynomial, other, theirs);
  products.emplace_back(id, std::move(polynomial));
}

} // namespace polydom::verification
