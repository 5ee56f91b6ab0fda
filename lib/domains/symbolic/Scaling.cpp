// The members of Evaluator for variables that each iteration multiplies, divides or shifts by a constant.
// Such a variable overflows or comes to rest within about as many iterations as it has bits. So it has a case
// for each of those.
#include "domains/symbolic/Evaluator.h"
#include "domains/symbolic/Operation.h"
#include "program/Instructions.h"

#include <array>

namespace polydom::domains {

namespace {

constexpr std::size_t longestChain = 8, mostLeaves = 4;
constexpr unsigned widest = 128;

/// The value in each iteration up to the last case, which holds from then on.
struct Cases {
  std::vector<Piecewise> values;
  Interval range;
  Formula poison;
};

Piecewise chooseAmong(Workspace &space, LoopId loop, std::span<const Piecewise> values, std::size_t first) {
  if (values.size() == 1)
    return values[0];
  const std::size_t half = values.size() / 2;
  const Piecewise early = chooseAmong(space, loop, values.first(half), first);
  return space.arithmetic.choose(
      space.inIterations(loop, {.hi = static_cast<std::int64_t>(first + half) - 1}), early,
      chooseAmong(space, loop, values.subspan(half), first + half));
}

/// A multiple of a number that exceeds the length of its range can have only one value there. If it has none,
/// it is poison, and any will do.
void pinDown(Arithmetic &arithmetic, Symbolic &a) {
  const auto pinned = [&](const Affine &leaf) {
    if (leaf.form == nullptr || abs(leaf.form->scale) <= a.range.hi - a.range.lo)
      return Piecewise{leaf};
    return Piecewise::constant(
        std::min(a.range.hi, a.range.lo + mod(leaf.constant - a.range.lo, abs(leaf.form->scale))));
  };
  if (a.range.isPoint())
    a.value = Piecewise::constant(a.range.lo);
  else if (!a.value.hasUnknown())
    a.value = arithmetic.map(a.value, Arithmetic::Slope::Mixed, pinned);
  if (a.value.isConstant())
    a.range = {a.value.leaf.constant, a.value.leaf.constant};
}

/// Whether each comparison in the loop has a constant operand.
bool comparesWithConstants(const Program &program, const Loop &loop) {
  for (const BlockId block : program.order().subspan(loop.begin, loop.end - loop.begin))
    for (const ValueId id : program.block(block).instructions)
      if (const Value &test = program.value(id); test.op == Op::Compare &&
                                                 !isClosed(program, test.operands[0]) &&
                                                 !isClosed(program, test.operands[1]))
        return false;
  return true;
}

} // namespace

/// The instructions from the phi to its back edges, each with one operand that is no constant. Empty unless
/// one of them scales.
std::vector<ValueId> Evaluator::scalingChain(ValueId id) const {
  const Value &phi = program.value(id);
  std::vector<ValueId> chain;
  bool scales = false;
  ValueId link = carriedValue(program, id);
  while (link != none && link != id && chain.size() < longestChain) {
    const Value &value = program.value(link);
    const bool adds = isOneOf(value.op, Op::Add, Op::Sub),
               scalesHere = isShift(value.op) || isOneOf(value.op, Op::Mul, Op::SDiv, Op::UDiv);
    if (!isCast(value.op) && !adds && !scalesHere)
      return {};
    const bool second = isOneOf(value.op, Op::Add, Op::Mul) && isClosed(program, value.operands[0]);
    if (!isCast(value.op) && !second && !isClosed(program, value.operands[1]))
      return {};
    scales |= scalesHere;
    chain.insert(chain.begin(), link);
    link = value.operands[second ? 1 : 0];
  }
  return link == id && scales && phi.bits != unbounded && phi.bits <= widest ? chain : std::vector<ValueId>();
}

bool Evaluator::hasScaledVariable(LoopId loop) const {
  return std::ranges::any_of(program.block(program.loop(loop).header).instructions, [&](ValueId id) {
    return program.value(id).op == Op::Phi && scope.decidesControl(id) && !scalingChain(id).empty();
  });
}

/// The cases of two such loops would multiply, so within one of them no other is followed.
bool Evaluator::isScaled(ValueId id) const {
  if (scalingChain(id).empty())
    return false;
  for (LoopId outer = scope.parentOf(program.loopOf(program.value(id).block)); outer != none;
       outer = scope.parentOf(outer))
    if (hasScaledVariable(outer))
      return false;
  return true;
}

std::optional<Symbolic> Evaluator::scaled(ValueId id, const Symbolic &entering) {
  const unsigned bits = program.value(id).bits;
  const LoopId loop = program.loopOf(program.value(id).block);
  const std::vector<ValueId> chain = scalingChain(id);
  Logic &logic = space.logic;
  constexpr unsigned narrow = 8;
  const bool followsLaps = bits <= narrow || comparesWithConstants(program, program.loop(loop));
  const auto step = [&](Symbolic now) {
    ValueId previous = id;
    for (const ValueId link : chain) {
      const std::vector<ValueId> &given = program.value(link).operands;
      std::array<const Symbolic *, 2> operands{};
      for (std::size_t index = 0; index < given.size(); ++index)
        operands[index] = given[index] == previous ? &now : &value(given[index]);
      now = applyOperation(operations, link, std::span(operands).first(given.size()), /*exact=*/true);
      previous = link;
    }
    pinDown(space.arithmetic, now);
    return now;
  };
  const auto casesFrom = [&](Symbolic now) -> std::optional<Symbolic> {
    Cases cases{{now.value}, now.range};
    while (cases.values.size() <= 2 * bits + 2 && now.value.leaves() <= mostLeaves) {
      const Symbolic next = step({now.value, now.range});
      const Formula after = space.inIterations(loop, {.lo = static_cast<std::int64_t>(cases.values.size())});
      const ValueId cause = operations.causeOf(next.poison);
      cases.poison = logic.either(cases.poison, operations.blame(logic.both(after, next.poison),
                                                                 cause != none ? cause : chain.back()));
      if (next.poison.isTrue() || (!next.value.hasUnknown() && next.value == now.value))
        return Symbolic{chooseAmong(space, loop, cases.values, 0), cases.range, cases.poison};
      // One that may have wrapped gets a remainder. Cases for its laps would multiply with those of the
      // iterations.
      const bool laps = !hull(typeRange(bits), unsignedRange(bits)).contains(next.range);
      cases.values.push_back(!laps         ? next.value
                             : followsLaps ? space.arithmetic.mod(next.value, Int::powerOfTwo(bits))
                                           : Piecewise::unknown());
      cases.range = hull(cases.range, laps ? unsignedRange(bits) : next.range);
      now = next;
    }
    return std::nullopt;
  };

  // A signed division and an arithmetic shift treat negative numbers differently, so each sign goes alone.
  Symbolic start = entering;
  std::optional<Symbolic> result;
  const bool bySign = std::ranges::any_of(
      chain, [&](ValueId link) { return isOneOf(program.value(link).op, Op::SDiv, Op::AShr); });
  if (bySign)
    start = operations.asSigned(start, bits);
  if (start.value.leaves() > mostLeaves)
    return std::nullopt;
  if (bySign && start.range.lo < 0 && start.range.hi >= 0) {
    const std::optional<Symbolic> above = casesFrom({start.value, {0, start.range.hi}}),
                                  below = casesFrom({start.value, {start.range.lo, -1}});
    const Formula natural = space.arithmetic.within(start.value, {.lo = 0});
    if (above && below)
      result = Symbolic{space.arithmetic.choose(natural, above->value, below->value),
                        hull(above->range, below->range),
                        operations.blame(logic.choose(natural, above->poison, below->poison), chain.back())};
  } else {
    result = casesFrom({start.value, start.range});
  }
  if (result) {
    space.unrolled.insert(loop);
    result->poison = logic.either(start.poison, result->poison);
    result->wraps = start.wraps;
  }
  return result;
}

} // namespace polydom::domains
