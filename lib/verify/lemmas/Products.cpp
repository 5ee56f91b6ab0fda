#include "verify/lemmas/Products.h"

#include "program/Instructions.h"

namespace polydom::verification {

using domains::Formula;
using domains::Piecewise;

static bool isProduct(const Polynomial::value_type &term) { return term.first.size() > 1; }

Formula congruent(domains::Workspace &space, const Piecewise &a, const Piecewise &b, unsigned bits) {
  domains::Arithmetic &arithmetic = space.arithmetic;
  return bits == unbounded ? arithmetic.equal(a, b)
                           : arithmetic.isMultiple(arithmetic.add(a, b, -1), Int::powerOfTwo(bits));
}

/// Products of one shape differ by a factor, and by an affine part.
void Products::relate(ValueId id, const Polynomial &polynomial, ValueId other, const Polynomial &theirs) {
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
  const auto numberOf = [&](const Factor &factor) {
    if (factor.loop != none)
      return Piecewise{space.counter(factor.loop)};
    const domains::Symbolic &value = values.value(involved.emplace_back(factor.value));
    const unsigned bits = program.value(factor.value).bits;
    return (factor.isUnsigned ? values.machine().asUnsigned(value, bits)
                              : values.machine().asSigned(value, bits))
        .value;
  };
  for (const auto &[factors, coefficient] : difference)
    right =
        arithmetic.add(right, factors.empty() ? Piecewise::constant(1) : numberOf(factors[0]), coefficient);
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

/// The symbol of a phi in a loop of the region is its first value, and not the one that a polynomial gives.
Products::Products(domains::Workspace &space, const domains::Scope &region, domains::Evaluator &values,
                   Lemmas &lemmas)
    : space(space), program(space.program), values(values), lemmas(lemmas),
      expander(
          program,
          [this, &region](ValueId id) {
            return isOneOf(program.value(id).op, Op::Phi, Op::Counter) && region.defines(id);
          },
          /*trustsFlags=*/false) {}

void Products::describe(ValueId id) {
  Polynomial polynomial = expander.expand(id, Reading::Congruent);
  space.budget.spend(polynomial.size());
  if (expander.metUndef() || std::ranges::none_of(polynomial, isProduct))
    return;
  for (const auto &[other, theirs] : products)
    if (program.value(other).bits == program.value(id).bits)
      relate(id, polynomial, other, theirs);
  products.emplace_back(id, std::move(polynomial));
}

} // namespace polydom::verification
