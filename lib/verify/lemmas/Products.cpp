#include "verify/lemmas/Products.h"

#include "program/Instructions.h"

#include <cassert>

namespace polydom::verification {

using domains::Formula;
using domains::Piecewise;

Formula congruent(domains::Workspace &space, const Piecewise &a, const Piecewise &b, unsigned bits) {
  domains::Arithmetic &arithmetic = space.arithmetic;
  return bits == unbounded ? arithmetic.equal(a, b)
                           : arithmetic.isMultiple(arithmetic.add(a, b, -1), Int::powerOfTwo(bits));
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
                                           : values.signedValue(involved.emplace_back(factors[0].value)),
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

/// A lemma also holds of a value that is poison, for which the flags promise nothing. So it looks through no
/// cast and no phi.
Products::Products(domains::Workspace &space, domains::Evaluator &values, Lemmas &lemmas)
    : space(space), program(space.program), values(values), lemmas(lemmas),
      expander(program, [this](ValueId id) { return !isBinaryOperator(program.value(id).op); }) {}

void Products::describe(ValueId id) {
  assert(program.value(id).op == Op::Mul);
  Polynomial polynomial = expander.expand(id, Reading::Congruent);
  space.budget.spend(polynomial.size());
  if (expander.metUndef())
    return;
  for (const auto &[other, theirs] : products)
    if (program.value(other).bits == program.value(id).bits)
      relate(id, polynomial, other, theirs);
  products.emplace_back(id, std::move(polynomial));
}

} // namespace polydom::verification
