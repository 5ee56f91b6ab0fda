#include "domains/symbolic/MachineIntegers.h"

#include "program/Instructions.h"

#include <algorithm>
#include <cassert>

namespace polydom::domains {

/// A value that wraps more often than this is reduced by a remainder, not case by case.
constexpr int maxLaps = 16;

Interval unsignedRange(unsigned bits) {
  return {0, bits == unbounded ? Int::infinity() : Int::powerOfTwo(bits) - 1};
}

void MachineIntegers::makeRoom() {
  if (causes.size() < logic.size())
    causes.resize(2 * logic.size() + 32, none);
}

Formula MachineIntegers::blame(Formula hazard, ValueId cause) {
  if (hazard.isFalse() || cause == none)
    return hazard;
  makeRoom();
  if (causes[hazard.index()] == none && !hazard.isUnknown())
    causes[hazard.index()] = cause;
  if (logic.isConjunction(!hazard))
    for (const Formula part : {!logic.node(hazard).a, !logic.node(hazard).b})
      if (causes[part.index()] == none && !part.isUnknown())
        causes[part.index()] = cause;
  return hazard;
}

ValueId MachineIntegers::causeOf(Formula hazard) const {
  while (hazard.index() >= causes.size() || causes[hazard.index()] == none) {
    if (!logic.isConjunction(!hazard))
      return none;
    hazard = !logic.node(hazard).b;
  }
  return causes[hazard.index()];
}

Formula MachineIntegers::chooseHazard(Formula condition, Formula a, Formula b) {
  const Formula hazard = logic.choose(condition, a, b);
  if (hazard != a && hazard != b && hazard != condition && hazard != !condition) {
    makeRoom();
    causes[hazard.index()] = causeOf(a) != none ? causeOf(a) : causeOf(b);
  }
  return hazard;
}

Formula MachineIntegers::outside(const Symbolic &a, const Interval &interval) {
  if (meet(a.range, interval).empty())
    return Formula::constant(true);
  const Formula below =
      a.range.lo < interval.lo ? arithmetic.within(a.value, {.hi = interval.lo - 1}) : Formula();
  const Formula above =
      a.range.hi > interval.hi ? arithmetic.within(a.value, {.lo = interval.hi + 1}) : Formula();
  return logic.either(below, above);
}

void MachineIntegers::narrow(Symbolic &a, const Interval &interval, Formula &hazard, ValueId cause) {
  if (interval.contains(a.range))
    return;
  hazard = logic.either(hazard, blame(outside(a, interval), cause));
  const Interval common = meet(a.range, interval);
  a.range = common.empty() ? interval : common;
}

Symbolic MachineIntegers::sum(const Symbolic &a, const Symbolic &b, Int factor) {
  return {arithmetic.add(a.value, b.value, factor), a.range + b.range * factor};
}

Symbolic MachineIntegers::select(Formula condition, const Symbolic &a, const Symbolic &b) {
  if (condition.isTrue() || condition.isFalse())
    return condition.isTrue() ? a : b;
  // What is always poison has no value to choose.
  const Symbolic &first = a.poison.isTrue() ? b : a, &second = b.poison.isTrue() ? first : b;
  Tree::Kind seen = Tree::Kind::Choice;
  Symbolic result{arithmetic.select(condition, first.value, second.value, seen),
                  hull(first.range, second.range), chooseHazard(condition, a.poison, b.poison),
                  chooseHazard(condition, a.wraps, b.wraps)};
  // A maximum is at least the arm that is not chosen, if that one keeps to its range.
  const auto isPlain = [](const Symbolic &arm) {
    return arm.poison.isFalse() && arm.wraps.isFalse() &&
           (arm.value.tree == nullptr || arm.value.tree->kind != Tree::Kind::Choice);
  };
  if (seen == Tree::Kind::Max && isPlain(a) && isPlain(b))
    result.range.lo = std::max(a.range.lo, b.range.lo);
  if (seen == Tree::Kind::Min && isPlain(a) && isPlain(b))
    result.range.hi = std::min(a.range.hi, b.range.hi);
  return result;
}

static bool isModular(const Symbolic &start, const Recurrence &recurrence, unsigned bits, bool exact) {
  return !recurrence.neverWraps && (exact || bits == 1 || start.value.hasUnknown());
}

Symbolic MachineIntegers::origin(const Symbolic &start, const Recurrence &recurrence, unsigned bits,
                                 bool exact) {
  if (!isModular(start, recurrence, bits, exact) || recurrence.heldBy == Predicate::Slt)
    return asSigned(start, bits);
  return recurrence.unsignedStep || recurrence.heldBy ? asUnsigned(start, bits) : start;
}

/// A progression is monotone, so once it has left a range it stays outside. "Some earlier step overflowed" is
/// therefore just "this value is out of range".
Symbolic MachineIntegers::progression(ValueId phi, const Symbolic &start, const Recurrence &recurrence,
                                      bool exact) {
  const unsigned bits = space.program.value(phi).bits;
  const LoopId loop = space.program.loopOf(space.program.value(phi).block);
  const Symbolic counter{{space.counter(loop)}, {.lo = 0}};
  const ValueId cause = recurrence.increment != none ? recurrence.increment : phi;
  const auto from = [&](const Symbolic &first, Int step) {
    Symbolic atZero = first;
    if (space.isShifted(loop))
      atZero.value = arithmetic.add(first.value, arithmetic.scale(space.first(loop), step), -1);
    Symbolic result = sum(atZero, counter, step);
    result.poison = start.poison;
    result.wraps = start.wraps;
    return result;
  };
  const bool modular = isModular(start, recurrence, bits, exact);
  if (modular && recurrence.heldBy && !recurrence.unsignedStep) {
    Symbolic held = from(origin(start, recurrence, bits, exact), recurrence.step);
    held.range =
        meet(held.range, recurrence.heldBy == Predicate::Slt ? typeRange(bits) : unsignedRange(bits));
    return held;
  }
  Symbolic result = from(modular ? start : asSigned(start, bits), recurrence.step);
  const bool staysPositive = recurrence.neverWraps && result.range.lo >= 0;
  if (recurrence.neverWraps && start.value.hasUnknown() && bits != unbounded) {
    // Wherever it starts, so many steps cross the whole type.
    const Piecewise way = arithmetic.scale(space.iteration(loop), abs(recurrence.step));
    result.poison =
        logic.either(result.poison, blame(arithmetic.within(way, {.lo = Int::powerOfTwo(bits)}), cause));
  }
  if (recurrence.neverWraps)
    poisonOutside(result, typeRange(bits), cause);
  else if (!modular)
    wrapsOutside(result, typeRange(bits), cause);
  if (recurrence.neverWraps && recurrence.unsignedStep == recurrence.step && recurrence.step > 0) {
    // It rises without a signed overflow, so it has an unsigned one just where it passes -1.
    const Formula passed =
        staysPositive ? Formula()
                      : logic.both(outside(asSigned(start, bits), {.lo = 0}), outside(result, {.hi = -1}));
    result.poison = logic.either(result.poison, blame(passed, cause));
  } else if (recurrence.unsignedStep && !(staysPositive && *recurrence.unsignedStep == recurrence.step)) {
    Symbolic positive = from(asUnsigned(start, bits), *recurrence.unsignedStep);
    poisonOutside(positive, unsignedRange(bits), cause);
    if (modular)
      return positive;
    result.poison = logic.either(result.poison, positive.poison);
  }
  return result;
}

Formula MachineIntegers::compare(Predicate predicate, const Symbolic &a, const Symbolic &b, unsigned bits) {
  const auto within = [&](const Symbolic &difference, const Interval &interval) {
    if (difference.value.hasUnknown() && interval.contains(difference.range))
      return Formula::constant(true);
    if (difference.value.hasUnknown() && meet(interval, difference.range).empty())
      return Formula();
    return arithmetic.within(difference.value, interval);
  };
  if (predicate == Predicate::Eq || predicate == Predicate::Ne) {
    const Symbolic difference = sum(a, b, -1);
    const Int most = unsignedRange(bits).hi;
    const bool oneZero = Interval{-most, most}.contains(difference.range);
    const Formula equal = oneZero
                              ? within(difference, {0, 0})
                              : withFirstHit(within(asSigned(difference, bits), {0, 0}), difference, bits);
    return predicate == Predicate::Eq ? equal : !equal;
  }
  using enum Predicate;
  const Symbolic difference = isUnsigned(predicate) ? sum(asUnsigned(a, bits), asUnsigned(b, bits), -1)
                                                    : sum(asSigned(a, bits), asSigned(b, bits), -1);
  const Int gap = isOneOf(predicate, Slt, Ult, Sgt, Ugt) ? 1 : 0;
  return within(difference,
                isOneOf(predicate, Slt, Sle, Ult, Ule) ? Interval{.hi = -gap} : Interval{.lo = gap});
}

/// `zero` says that the difference is 0 modulo 2^bits. If that moves by 1 with a counter, it is first so in
/// one iteration below 2^bits. Saying that apart spares the search for a loop's exit a projection.
Formula MachineIntegers::withFirstHit(Formula zero, const Symbolic &difference, unsigned bits) {
  const LoopId loops = arithmetic.loopsIn(difference.value);
  if (loops == 0 || difference.value.hasUnknown() || logic.node(zero).kind != Logic::Kind::Choice)
    return zero;
  const LoopId loop = loops - 1;
  const Var axis = space.symbols.counter(loop);
  const std::optional<Affine> slope = arithmetic.offsetBetween(
      arithmetic.substitute(difference.value, axis, {{space.counter(loop).form, 1}}), difference.value);
  if (!slope || slope->form != nullptr || abs(slope->constant) != 1)
    return zero;
  const Piecewise first = arithmetic.substitute(difference.value, axis, space.first(loop));
  const Piecewise hit = asUnsigned({arithmetic.scale(first, -slope->constant)}, bits).value;
  const Formula early = arithmetic.equal(space.iteration(loop), hit);
  if (logic.node(early).hasUnknown)
    return zero;
  return logic.either(early, logic.both(space.inIterations(loop, {.lo = Int::powerOfTwo(bits)}), zero));
}

Formula MachineIntegers::truth(const Symbolic &a) {
  const Tree *tree = a.value.tree;
  if (tree != nullptr && tree->kind == Tree::Kind::Choice && tree->a == Piecewise::constant(-1) &&
      tree->b == Piecewise::constant(0))
    return tree->condition;
  return arithmetic.within(asSigned(a, 1).value, {.hi = -1});
}

Symbolic MachineIntegers::reduce(const Symbolic &a, const Interval &window) {
  assert(window.lo.isFinite() && window.hi.isFinite());
  const Int least = window.lo, modulus = window.hi - least + 1;
  const Int lap = floorDiv(a.range.lo - least, modulus);
  if (lap.isFinite() && lap == floorDiv(a.range.hi - least, modulus)) {
    const Symbolic shifted = sum(a, symbolicConstant(-lap * modulus));
    return {shifted.value, shifted.range, a.poison, a.wraps};
  }
  const auto reduced = [&](const Affine &leaf) { return reduceLeaf(leaf, a.range, least, modulus); };
  return {arithmetic.map(a.value, Arithmetic::Slope::Mixed, reduced), window, a.poison, a.wraps};
}

Interval MachineIntegers::expectedRange(const Affine &leaf) const {
  Interval range{leaf.constant, leaf.constant};
  for (const presburger::Term &term : leaf.form->terms) {
    const auto count = expected.find(space.symbols.loopOf(term.var));
    range = range + (count != expected.end() ? space.placesUpTo(count->first, count->second)
                                             : space.table.range(term.var)) *
                        term.coefficient;
  }
  return range;
}

/// Lap l of a value is where it lies in [least + l * modulus, least + (l + 1) * modulus).
Piecewise MachineIntegers::reduceLeaf(const Affine &leaf, const Interval &range, Int least, Int modulus) {
  const auto lapsOf = [&](const Interval &values) {
    return Interval{floorDiv(values.lo - least, modulus), floorDiv(values.hi - least, modulus)};
  };
  const auto onLap = [&](Int lap) { return Piecewise{{leaf.form, leaf.constant - lap * modulus}}; };
  const auto remainder = [&] {
    return arithmetic.add({leaf}, arithmetic.floorDiv({{leaf.form, leaf.constant - least}}, modulus),
                          -modulus);
  };
  const Int home = floorDiv(leaf.constant - least, modulus);
  const Interval possible = meet(range, space.table.range(leaf));
  if (leaf.form == nullptr || possible.empty())
    return onLap(home);
  const Interval laps = lapsOf(possible);
  if (modulus <= 4 && laps.hi > laps.lo + 1)
    return remainder();
  Interval cases = meet(laps, lapsOf(expectedRange(leaf)));
  if (cases.empty() || !cases.lo.isFinite() || !cases.hi.isFinite() || cases.hi > cases.lo + maxLaps)
    cases.lo = cases.hi = std::clamp(home, laps.lo, laps.hi);
  Piecewise result = onLap(cases.hi);
  for (Int lap = cases.hi - 1; lap >= cases.lo; lap -= 1)
    result =
        arithmetic.choose(logic.within(leaf, {.hi = least + (lap + 1) * modulus - 1}), onLap(lap), result);
  if (cases == laps)
    return result;
  Interval covered;
  if (cases.lo > laps.lo)
    covered.lo = least + cases.lo * modulus;
  if (cases.hi < laps.hi)
    covered.hi = least + (cases.hi + 1) * modulus - 1;
  return arithmetic.choose(logic.within(leaf, covered), result, remainder());
}

} // namespace polydom::domains
