// The members of Evaluator for comparisons whose operands are not known, or have many cases, but whose
// difference may be simple.
#include "domains/symbolic/Evaluator.h"
#include "program/Instructions.h"
#include "program/Strides.h"

namespace polydom::domains {

/// `plain` is the comparison as its operands give it. Its hazards stay, so the rest speaks only of operands
/// that are not poison, whose flags hold.
Symbolic Evaluator::closerComparison(ValueId id, Symbolic plain) {
  const Value &test = program.value(id);
  if (!scope.contains(test.block))
    return plain;
  if (const Stride *stride = strideOf(program, id); stride != nullptr && scope.containsLoop(stride->loop) &&
                                                    scope.isFixed(stride->distance) &&
                                                    scope.isFixed(stride->step))
    return stridedComparison(*stride, plain);
  const auto isData = [&](ValueId operand) {
    return !isComputed(program.value(operand)) || program.value(operand).op == Op::Constant;
  };
  if (std::ranges::all_of(test.operands, isData))
    return plain;
  const bool equality = isOneOf(test.predicate, Predicate::Eq, Predicate::Ne);
  const bool natural = isUnsigned(test.predicate) && !test.flags.sameSign;
  for (const Reading reading : {natural ? Reading::Unsigned : Reading::Signed, Reading::Congruent}) {
    if (reading == Reading::Congruent && !equality)
      break;
    const std::optional<Difference> difference = differenceOf(test, reading);
    if (!difference)
      continue;
    const Symbolic &known = difference->known;
    Formula truth = operations.truth(plain);
    const std::size_t cases = value(test.operands[0]).value.leaves() * value(test.operands[1]).value.leaves();
    if (!plain.value.hasUnknown() && (!difference->rest.isPoint() || known.value.leaves() >= cases))
      continue;
    if (difference->rest.isPoint()) {
      truth = operations.compare(asSigned(test.predicate), known, symbolicConstant(0),
                                 reading == Reading::Congruent ? program.value(test.operands[0]).bits
                                                               : unbounded);
    } else if (difference->counts && !equality) {
      // The comparison is monotone, so it lies between those for the least and the greatest rest.
      const auto with = [&](Int rest) {
        return operations.compare(asSigned(test.predicate), known, symbolicConstant(-rest), unbounded);
      };
      const Formula a = with(difference->rest.lo), b = with(difference->rest.hi);
      truth = space.logic.either(space.logic.both(a, b), space.logic.both(space.logic.either(a, b), truth));
    } else {
      continue;
    }
    if (difference->cancels && plain.value.hasUnknown())
      trustFlags(id);
    plain.value = operations.fromTruth(truth).value;
    plain.wraps = space.logic.either(plain.wraps, known.wraps);
    break;
  }
  return plain;
}

/// Nothing if it has no bounds.
std::optional<Evaluator::Difference> Evaluator::differenceOf(const Value &test, Reading reading) {
  Expander expander(program, [&](ValueId id) {
    const Value &value = program.value(id);
    const auto isConstant = [&](ValueId operand) { return program.value(operand).op == Op::Constant; };
    // A product of fixed values is a symbol, and so is a phi before the region.
    return isOneOf(value.op, Op::Phi, Op::Counter)
               ? !scope.defines(id) || scope.isFixed(id)
               : value.op == Op::Mul && std::ranges::none_of(value.operands, isConstant) && scope.isFixed(id);
  });
  const Polynomial left = expander.expand(test.operands[0], reading);
  const Polynomial polynomial = add(left, expander.expand(test.operands[1], reading), -1);
  space.budget.spend(16 * (left.size() + polynomial.size()));
  if (expander.metUndef())
    return std::nullopt;
  Difference made{symbolicConstant(0), {0, 0}};
  Formula wraps;
  const auto numberOf = [&](const Factor &factor) -> Symbolic {
    if (factor.loop != none)
      return {space.iteration(factor.loop), {.lo = 0}};
    const unsigned bits = program.value(factor.value).bits;
    wraps = space.logic.either(wraps, value(factor.value).wraps);
    return factor.isUnsigned ? operations.asUnsigned(value(factor.value), bits)
                             : operations.asSigned(value(factor.value), bits);
  };
  for (const auto &[factors, coefficient] : polynomial) {
    if (factors.size() > 1)
      return std::nullopt;
    const Symbolic term = factors.empty() ? symbolicConstant(1) : numberOf(factors[0]);
    if (term.value.hasUnknown()) {
      made.rest = made.rest + term.range * coefficient;
      continue;
    }
    made.known = operations.sum(made.known, term, coefficient);
    made.counts |= space.arithmetic.loopsIn(term.value) > 0;
  }
  // An unknown value that is a point has its one number.
  if (made.rest.isPoint())
    made.known = operations.sum(made.known, symbolicConstant(std::exchange(made.rest, {0, 0}).lo));
  made.known.wraps = wraps;
  made.cancels = made.rest.isPoint() || std::ranges::all_of(test.operands, [&](ValueId operand) {
                   return value(operand).value.hasUnknown();
                 });
  const bool bounded = made.rest.lo.isFinite() && made.rest.hi.isFinite() && !made.known.value.hasUnknown();
  return bounded ? std::optional(made) : std::nullopt;
}

/// `distance + k * step >= t` starts out true or false. It changes once, at the count, if the step leads
/// towards t.
Symbolic Evaluator::stridedComparison(const Stride &stride, Symbolic plain) {
  using enum Predicate;
  Logic &logic = space.logic;
  Arithmetic &arithmetic = space.arithmetic;
  const auto number = [&](ValueId id) {
    plain.wraps = logic.either(plain.wraps, value(id).wraps);
    return signedValue(id);
  };
  const Piecewise distance = number(stride.distance), step = number(stride.step);
  const Formula rises = arithmetic.within(step, {.lo = 1}), falls = arithmetic.within(step, {.hi = -1});
  const auto startsFrom = [&](int t) { return arithmetic.within(distance, {.lo = t}); };
  const auto atLeast = [&](int t) {
    const Formula counted = arithmetic.atMost(number(stride.counts[t]), space.iteration(stride.loop));
    return logic.choose(startsFrom(t), !logic.both(falls, counted), logic.both(rises, counted));
  };
  const int t = stride.counts[0] != none ? 0 : 1;
  Formula truth = atLeast(t);
  if (isOneOf(stride.predicate, Eq, Ne))
    truth = logic.both(truth, !atLeast(1));
  const bool negated = isOneOf(stride.predicate, Slt, Sle, Ne);
  const Interval type = stride.isUnsigned ? unsignedRange(stride.bits) : typeRange(stride.bits);
  if (stride.first != none) {
    const Formula overflows =
        logic.both(space.inIterations(stride.loop, {.hi = 0}), operations.outside(value(stride.first), type));
    plain.poison = logic.either(plain.poison, operations.blame(overflows, stride.test));
  }
  if (stride.bound != none) {
    // The loop stays while the variable is on one side. It is at most one step past the bound when it leaves.
    const bool staysBelow = stride.leavesIf != negated;
    const Piecewise past = arithmetic.add(number(stride.bound), step);
    const Formula overshoots = staysBelow ? arithmetic.within(past, {.lo = type.hi + 2 - t})
                                          : arithmetic.within(past, {.hi = type.lo - 1 - t});
    const Formula mayWrap = logic.both(staysBelow ? !startsFrom(t) : startsFrom(t),
                                       logic.either(staysBelow ? falls : rises, overshoots));
    if (isExact(stride.test))
      truth = logic.choose(mayWrap, Formula::unknown(), truth);
    else
      plain.wraps = logic.either(plain.wraps, logic.both(mayWrap, Formula::unknown()));
  }
  trustFlags(stride.test);
  plain.value = operations.fromTruth(negated ? !truth : truth).value;
  return plain;
}

void Evaluator::trustFlags(ValueId test) {
  if (trials.empty() && std::ranges::count(trusting, test) == 0)
    trusting.push_back(test);
}

} // namespace polydom::domains
