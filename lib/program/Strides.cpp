#include "program/Strides.h"

#include "program/Instructions.h"
#include "program/Polynomial.h"

#include <algorithm>

namespace polydom {
namespace {

/// A quick look for a phi of the header that takes a sum with something that is no constant.
bool mayHaveStride(const Program &program, LoopId loop) {
  constexpr unsigned deepest = 4;
  const auto addsVariable = [&](const auto &self, ValueId id, unsigned depth) -> bool {
    const Value &value = program.value(id);
    const bool adds = isOneOf(value.op, Op::Add, Op::Sub);
    if (depth == deepest || !(adds || isCast(value.op)))
      return false;
    return std::ranges::any_of(value.operands, [&](ValueId operand) {
      return (adds && program.value(operand).op != Op::Constant && isInvariant(program, loop, operand)) ||
             self(self, operand, depth + 1);
    });
  };
  for (const ValueId id : program.block(program.loop(loop).header).instructions) {
    const Value &phi = program.value(id);
    for (std::size_t index = 0; index < phi.incoming.size(); ++index)
      if (program.contains(loop, phi.incoming[index]) && addsVariable(addsVariable, phi.operands[index], 0))
        return true;
  }
  return false;
}

class StrideFinder {
public:
  StrideFinder(const Program &program, Extension &extension, LoopId loop, ValueId test)
      : program(program), extension(extension), loop(loop), test(test), comparison(program.value(test)),
        bits(program.value(comparison.operands[0]).bits),
        expander(program, [this](ValueId id) { return isAvailable(id); }) {}

  std::optional<Stride> find() {
    const bool equality = isOneOf(comparison.predicate, Predicate::Eq, Predicate::Ne);
    const bool natural = isUnsigned(comparison.predicate);
    std::optional<Stride> found;
    if (!natural || comparison.flags.sameSign)
      found = withoutWraps(Reading::Signed);
    if (!found && (natural || equality) && bits != unbounded)
      found = withoutWraps(Reading::Unsigned);
    if (!found && !equality && bits != unbounded)
      found = withWraps(natural);
    if (found)
      addCounts(*found);
    return found;
  }

private:
  /// The derived values can be computed from it, wherever the test runs.
  bool isAvailable(ValueId id) const {
    const BlockId home = program.value(id).block;
    return (home == none || program.dominates(home, comparison.block)) && isInvariant(program, loop, id);
  }

  /// Nothing unless the step is no constant, and both parts are sums of values that are available.
  std::optional<Progression> progressionOf(const Polynomial &polynomial) const {
    const auto isSum = [&](const Polynomial &part) {
      return std::ranges::all_of(part, [&](const auto &term) {
        const std::vector<Factor> &factors = term.first;
        return factors.empty() || (factors.size() == 1 && factors[0].loop == none &&
                                   isAvailable(factors[0].value) && term.second.fitsInt64());
      });
    };
    std::optional<Progression> parts = alongLoop(polynomial, loop);
    const bool strides = parts && parts->step.size() > parts->step.count({}) && !expander.metUndef();
    return strides && isSum(parts->first) && isSum(parts->step) ? parts : std::nullopt;
  }

  /// A width that holds the sum and its magnitude with room to spare.
  unsigned widthFor(const Polynomial &sum) const {
    const Interval range = rangeOf(program, sum);
    const Int most = std::max(range.hi, -range.lo);
    return most.isFinite() ? std::max<unsigned>(64, mpz_sizeinbase(most.toInteger().get_mpz_t(), 2) + 3)
                           : unbounded;
  }

  ValueId valueOf(const Polynomial &sum, unsigned width) {
    ValueId total = extension.constant(0, width);
    for (const auto &[factors, coefficient] : sum) {
      ValueId term = extension.constant(coefficient.toInteger(), width);
      if (!factors.empty())
        term = extension.binary(
            Op::Mul, term,
            extension.resize(factors[0].value, width, factors[0].isUnsigned ? Op::ZExt : Op::SExt));
      total = extension.binary(Op::Add, total, term);
    }
    return total;
  }

  /// The flags say that the variable does not wrap.
  std::optional<Stride> withoutWraps(Reading reading) {
    const Polynomial left = expander.expand(comparison.operands[0], reading);
    const std::optional<Progression> parts =
        progressionOf(add(left, expander.expand(comparison.operands[1], reading), -1));
    if (!parts)
      return std::nullopt;
    const unsigned first = widthFor(parts->first), step = widthFor(parts->step);
    if ((first == unbounded || step == unbounded) && bits != unbounded)
      return std::nullopt;
    const unsigned width = bits == unbounded ? unbounded : std::max(first, step);
    const ValueId distance = valueOf(parts->first, width);
    Stride stride{test, loop, asSigned(comparison.predicate), distance, valueOf(parts->step, width)};
    stride.bits = bits;
    stride.isUnsigned = reading == Reading::Unsigned;
    if (const std::optional<Progression> own = progressionOf(left); own && widthFor(own->first) == width)
      stride.first = valueOf(own->first, width);
    return stride;
  }

  /// It may wrap, so nothing is known after the outcome has changed. The test must end the loop by then.
  std::optional<Stride> withWraps(bool natural) {
    const BasicBlock &code = program.block(comparison.block);
    const bool swapped = isAvailable(comparison.operands[0]);
    ValueId variable = comparison.operands[swapped ? 1 : 0];
    const ValueId bound = comparison.operands[swapped ? 0 : 1];
    // A narrow variable is compared after its extension, and wraps in its own type.
    const Op extending = program.value(variable).op;
    if (extending == Op::ZExt || (extending == Op::SExt && !natural))
      variable = program.value(variable).operands[0];
    const bool isNatural = natural || extending == Op::ZExt;
    const unsigned own = program.value(variable).bits;
    if (code.terminator != Terminator::Branch || code.condition != test ||
        program.loopOf(comparison.block) != loop || !runsInEachIteration(program, loop, comparison.block) ||
        program.contains(loop, code.successors[0]) == program.contains(loop, code.successors[1]) ||
        !isAvailable(bound))
      return std::nullopt;
    const std::optional<Progression> parts = progressionOf(expander.expand(variable, Reading::Congruent));
    if (!parts)
      return std::nullopt;
    const unsigned width = std::max(64U, bits + 4);
    const ValueId limit = extension.resize(bound, width, natural ? Op::ZExt : Op::SExt);
    const ValueId first =
        extension.resize(valueOf(parts->first, own), width, isNatural ? Op::ZExt : Op::SExt);
    const ValueId distance = extension.binary(Op::Sub, first, limit);
    return Stride{.test = test,
                  .loop = loop,
                  .predicate = asSigned(swapped ? mirrored(comparison.predicate) : comparison.predicate),
                  .distance = distance,
                  .step = extension.resize(valueOf(parts->step, own), width, Op::SExt),
                  .bound = limit,
                  .leavesIf = !program.contains(loop, code.successors[0]),
                  .isUnsigned = isNatural,
                  .bits = own};
  }

  /// With d for the distance from t, the outcome stays for a stretch of d, or of -d - 1 if d is negative.
  void addCounts(Stride &stride) {
    using enum Predicate;
    const unsigned width = extension.value(stride.step).bits;
    const auto apply = std::bind_front(&Extension::binary, &extension);
    const auto number = [&](int n) { return extension.constant(n, width); };
    for (const int t : {0, 1}) {
      if (t == 0 ? isOneOf(stride.predicate, Sle, Sgt) : isOneOf(stride.predicate, Slt, Sge))
        continue;
      const ValueId magnitude = apply(Op::SMax, stride.step, apply(Op::Sub, number(0), stride.step));
      const ValueId pace = apply(Op::SMax, magnitude, number(1));
      const ValueId above = apply(Op::Add, stride.distance, number(-t));
      const ValueId stretch = apply(Op::SMax, above, apply(Op::Sub, number(t - 1), stride.distance));
      stride.counts[t] = extension.count(apply(Op::Add, stretch, pace), pace, test);
    }
  }

  const Program &program;
  Extension &extension;
  const LoopId loop;
  const ValueId test;
  const Value &comparison;
  const unsigned bits;
  Expander expander;
};

} // namespace

std::vector<Stride> findStrides(const Program &program, Extension &extension) {
  const Int::Lease lease;
  std::map<ValueId, Stride> found;
  for (LoopId loop = 0; loop < program.loops().size(); ++loop) {
    if (!mayHaveStride(program, loop))
      continue;
    const Loop &shape = program.loop(loop);
    for (const BlockId block : program.order().subspan(shape.begin, shape.end - shape.begin))
      for (const ValueId id : program.block(block).instructions)
        if (program.value(id).op == Op::Compare && !found.contains(id))
          if (const std::optional<Stride> stride = StrideFinder(program, extension, loop, id).find())
            found.emplace(id, *stride);
  }
  std::vector<Stride> strides;
  for (const auto &[test, stride] : found)
    strides.push_back(stride);
  return strides;
}

} // namespace polydom
