#include "program/Polynomial.h"

#include "program/Instructions.h"

#include <algorithm>

namespace polydom {
namespace {

/// Past these, a value is a factor as it stands.
constexpr std::size_t mostMonomials = 64, mostSteps = 160;

Polynomial multiply(const Polynomial &a, const Polynomial &b) {
  Polynomial product;
  for (const auto &[left, x] : a)
    for (const auto &[right, y] : b) {
      std::vector<Factor> merged;
      std::ranges::merge(left, right, std::back_inserter(merged));
      product[merged] += x * y;
    }
  return add({}, product);
}

Polynomial constant(Int number) { return add({}, {{{}, number}}); }

/// Whether the reading of the result is computed from that of the operands, over the integers.
bool keeps(const Value &value, Reading reading) {
  return reading == Reading::Congruent ||
         (reading == Reading::Signed ? value.flags.nsw || value.bits == unbounded : value.flags.nuw);
}

} // namespace

Polynomial add(Polynomial sum, const Polynomial &addend, Int factor) {
  for (const auto &[factors, coefficient] : addend)
    sum[factors] += coefficient * factor;
  std::erase_if(sum, [](const auto &term) { return term.second == 0; });
  return sum;
}

std::optional<Progression> alongLoop(const Polynomial &polynomial, LoopId loop) {
  Progression parts;
  for (const auto &[factors, coefficient] : polynomial) {
    std::vector<Factor> others = factors;
    const std::size_t power = std::erase(others, Factor{.loop = loop});
    if (power > 1)
      return std::nullopt;
    (power == 0 ? parts.first : parts.step)[others] = coefficient;
  }
  return parts;
}

Interval rangeOf(const Program &program, const Polynomial &polynomial) {
  Interval sum{0, 0};
  for (const auto &[factors, coefficient] : polynomial) {
    Interval product{coefficient, coefficient};
    for (const Factor &factor : factors) {
      if (factor.loop != none || program.value(factor.value).bits == unbounded)
        return {};
      const Int half = Int::powerOfTwo(program.value(factor.value).bits - 1),
                least = factor.isUnsigned ? 0 : -half;
      product = hull(product * least, product * (least + 2 * half - 1));
    }
    sum = sum + product;
  }
  return sum;
}

bool isInvariant(const Program &program, LoopId loop, ValueId root) {
  constexpr std::size_t mostValues = 32;
  const auto isInside = [&](BlockId block) { return block != none && program.contains(loop, block); };
  std::vector<ValueId> seen{root};
  for (std::size_t next = 0; next < seen.size(); ++next) {
    const Value &value = program.value(seen[next]);
    if (value.op == Op::Undef)
      return false;
    if (!isInside(value.block))
      continue;
    const bool repeats = value.op == Op::Load
                             ? !value.flags.observable && !isInside(value.lastWrite)
                             : isArithmetic(value.op) || isOneOf(value.op, Op::Compare, Op::Select);
    if (!repeats || seen.size() > mostValues)
      return false;
    seen.insert(seen.end(), value.operands.begin(), value.operands.end());
  }
  return true;
}

Polynomial Expander::expand(ValueId id, Reading reading) {
  steps = 0;
  return expand(id, reading, program.value(id).bits);
}

/// A congruence is modulo 2^bits, which is at most the value's own width.
Polynomial Expander::expand(ValueId id, Reading reading, unsigned bits) {
  const Value &value = program.value(id);
  if (value.op == Op::Constant)
    return constant(reading == Reading::Unsigned ? mod(Int(value.constant), Int::powerOfTwo(value.bits))
                                                 : Int(value.constant));
  undef |= value.op == Op::Undef;
  if (++steps <= mostSteps && (trustsFlags || reading == Reading::Congruent) &&
      std::ranges::count(open, id) == 0 && !stops(id))
    if (std::optional<Polynomial> found = lookThrough(id, reading, bits);
        found && found->size() <= mostMonomials)
      return *std::move(found);
  return {{{Factor{.value = representative(id), .isUnsigned = reading == Reading::Unsigned}}, 1}};
}

std::optional<Polynomial> Expander::lookThrough(ValueId id, Reading reading, unsigned bits) {
  const Value &value = program.value(id);
  const auto operand = [&](std::size_t index) { return expand(value.operands[index], reading, bits); };
  const auto combined = [&](Int factor) {
    const Polynomial left = operand(0);
    return factor == 0 ? multiply(left, operand(1)) : add(left, operand(1), factor);
  };
  switch (value.op) {
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
    return keeps(value, reading) ? std::optional(combined(value.op == Op::Mul   ? 0
                                                          : value.op == Op::Add ? 1
                                                                                : -1))
                                 : std::nullopt;
  case Op::Or: // Without common bits there is no carry.
    return value.flags.disjoint ? std::optional(combined(1)) : std::nullopt;
  case Op::Shl: {
    const std::optional<unsigned> shift = constantShift(value, program.graph().values);
    return shift && keeps(value, reading) ? std::optional(add({}, operand(0), Int::powerOfTwo(*shift)))
                                          : std::nullopt;
  }
  case Op::Trunc:
    return keeps(value, reading) ? std::optional(operand(0)) : std::nullopt;
  case Op::SExt:
  case Op::ZExt:
    if (reading == Reading::Congruent && bits != unbounded && program.value(value.operands[0]).bits >= bits)
      return operand(0);
    if (value.op == Op::SExt && reading == Reading::Unsigned)
      return std::nullopt;
    if (value.op == Op::SExt || (value.flags.nneg && reading != Reading::Unsigned))
      return expand(value.operands[0], Reading::Signed, unbounded);
    return expand(value.operands[0], Reading::Unsigned, unbounded);
  case Op::Counter:
    return keeps(value, reading)
               ? std::optional(Polynomial{{{Factor{.loop = program.loopOf(value.block)}}, 1}})
               : std::nullopt;
  case Op::Phi:
    return headsLoop(program, value.block) ? induction(id, reading, bits)
                                           : common(value, /*backEdges=*/false, reading, bits);
  default:
    return std::nullopt;
  }
}

/// The one polynomial that comes over all the back edges, or over all the other edges. Only on the way to a
/// step may they bring different values, since a factor must stand for a value that has been computed.
std::optional<Polynomial> Expander::common(const Value &phi, bool backEdges, Reading reading, unsigned bits) {
  std::optional<Polynomial> found;
  ValueId last = none;
  for (std::size_t index = 0; index < phi.operands.size(); ++index) {
    if ((program.position(phi.incoming[index]) >= program.position(phi.block)) != backEdges ||
        std::exchange(last, phi.operands[index]) == phi.operands[index])
      continue;
    if (found && open.empty())
      return std::nullopt;
    Polynomial next = expand(phi.operands[index], reading, bits);
    if (found && *found != next)
      return std::nullopt;
    found = std::move(next);
  }
  return found;
}

/// If each back edge brings the phi plus the same invariant step, it is its start plus so many steps. A phi
/// that is not poison was none before, so no step has broken its flags.
std::optional<Polynomial> Expander::induction(ValueId id, Reading reading, unsigned bits) {
  const Value &phi = program.value(id);
  const LoopId loop = program.loopOf(phi.block);
  open.push_back(id);
  const Polynomial own = expand(id, reading, bits);
  const std::optional<Polynomial> next = common(phi, /*backEdges=*/true, reading, bits);
  open.pop_back();
  if (!next)
    return std::nullopt;
  const Polynomial step = add(*next, own, -1);
  const auto varies = [&](const Factor &factor) {
    return factor.loop != none ? program.contains(loop, program.loop(factor.loop).header)
                               : !isInvariant(program, loop, factor.value);
  };
  if (std::ranges::any_of(step, [&](const auto &term) { return std::ranges::any_of(term.first, varies); }))
    return std::nullopt;
  const std::optional<Polynomial> start = common(phi, /*backEdges=*/false, reading, bits);
  return start ? std::optional(add(*start, multiply(step, {{{Factor{.loop = loop}}, 1}}))) : std::nullopt;
}

/// The first of the values that one operation makes of the same operands.
ValueId Expander::representative(ValueId id, unsigned depth) {
  constexpr unsigned deepest = 4;
  const Value &value = program.value(id);
  if (value.op == Op::Constant)
    return constants.try_emplace({value.bits, value.constant}, id).first->second;
  if (!isArithmetic(value.op) || depth == deepest ||
      std::ranges::any_of(value.operands,
                          [&](ValueId operand) { return program.value(operand).op == Op::Undef; }))
    return id;
  const ValueId left = representative(value.operands.front(), depth + 1);
  return firsts
      .try_emplace({value.op, value.bits, left, representative(value.operands.back(), depth + 1)}, id)
      .first->second;
}

} // namespace polydom
