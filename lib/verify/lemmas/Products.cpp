#include "verify/lemmas/Products.h"

#include <cassert>

namespace polydom::verification {

using domains::Formula;
using domains::Piecewise;

namespace {

constexpr std::size_t maxMonomials = 64;
constexpr unsigned maxDepth = 8;

} // namespace

Formula congruent(domains::Workspace &space, const Piecewise &a, const Piecewise &b, unsigned bits) {
  Piecewise difference = space.arithmetic.add(a, b, -1);
  if (bits != unbounded)
    difference = space.arithmetic.add(
        difference, space.arithmetic.floorDiv(difference, Int::powerOfTwo(bits)), -Int::powerOfTwo(bits));
  return space.arithmetic.within(difference, {0, 0});
}

ValueId Products::representative(ValueId id) {
  const Value &value = program.value(id);
  if (value.op != Op::SExt && value.op != Op::ZExt && value.op != Op::Trunc)
    return id;
  return casts.try_emplace({value.op, value.bits, value.operands[0]}, id).first->second;
}

Products::Polynomial Products::expand(ValueId id, unsigned depth) {
  const Value &value = program.value(id);
  if (value.op == Op::Constant)
    return {{{}, Int(value.constant)}};
  const Value *amount = value.op == Op::Shl ? &program.value(value.operands[1]) : nullptr;
  const bool shifts = amount != nullptr && amount->op == Op::Constant && amount->constant >= 0 &&
                      amount->constant < value.bits;
  const bool adds =
      value.op == Op::Add || value.op == Op::Sub || (value.op == Op::Or && value.flags.disjoint);
  if (depth == maxDepth || !(shifts || adds || value.op == Op::Mul))
    return {{{representative(id)}, 1}};
  const Polynomial left = expand(value.operands[0], depth + 1),
                   right =
                       shifts
                           ? Polynomial{{{},
                                         Int::powerOfTwo(static_cast<unsigned>(amount->constant.get_ui()))}}
                           : expand(value.operands[1], depth + 1);
  Polynomial result = adds ? left : Polynomial();
  for (const auto &[factors, coefficient] : right) {
    if (adds)
      result[factors] += value.op == Op::Sub ? -coefficient : coefficient;
    for (auto term = left.begin(); !adds && term != left.end(); ++term) {
      std::vector<ValueId> merged;
      std::ranges::merge(term->first, factors, std::back_inserter(merged));
      result[merged] += term->second * coefficient;
    }
  }
  std::erase_if(result, [](const auto &term) { return term.second == 0; });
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
  Polynomial difference;
  for (const auto &[factors, coefficient] : polynomial)
    difference[factors] += coefficient * ownFactor;
  for (const auto &[factors, coefficient] : theirs)
    difference[factors] -= coefficient * otherFactor;
  std::erase_if(difference, [](const auto &term) { return term.second == 0; });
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
