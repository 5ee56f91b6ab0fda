/// Every arithmetic instruction on 4 bits, and the value of a symbolic expression at a point.
#pragma once

#include "domains/symbolic/Piecewise.h"
#include "program/interpret/Arithmetic.h"
#include "verify/lemmas/Lemmas.h"

namespace polydom::tests {

using Instruction = arithmetic::Operation;

/// Each operation on operands of that width, with each combination of the flags that it may carry.
inline std::vector<Instruction> allInstructions(unsigned bits) {
  std::vector<Instruction> all;
  const auto add = [&](std::initializer_list<Op> ops, std::initializer_list<Flags> flagged, unsigned width) {
    for (const Op op : ops) {
      all.push_back({.op = op, .bits = width, .operandBits = bits});
      for (const Flags flags : flagged)
        all.push_back({.op = op, .flags = flags, .bits = width, .operandBits = bits});
    }
  };
  const std::initializer_list<Flags> noWrap{{.nsw = true}, {.nuw = true}, {.nsw = true, .nuw = true}};
  add({Op::Add, Op::Sub, Op::Mul, Op::Shl}, noWrap, bits);
  add({Op::LShr, Op::AShr, Op::SDiv, Op::UDiv}, {Flags{.exact = true}}, bits);
  add({Op::SRem, Op::URem, Op::And, Op::Xor, Op::SMin, Op::SMax, Op::UMin, Op::UMax}, {}, bits);
  add({Op::Or}, {Flags{.disjoint = true}}, bits);
  add({Op::Abs, Op::LeadingZeros, Op::TrailingZeros}, {Flags{.nsw = true}}, bits);
  add({Op::PopCount, Op::BitReverse}, {}, bits);
  for (unsigned width = 1; width < bits; ++width)
    add({Op::Trunc}, noWrap, width);
  add({Op::ZExt}, {Flags{.nneg = true}}, bits + 1);
  add({Op::SExt}, {}, bits + 1);
  using enum Predicate;
  for (const Predicate predicate : {Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge})
    for (const bool sameSign : {false, true})
      all.push_back({Op::Compare, predicate, {.sameSign = sameSign}, 1, bits});
  return all;
}

inline bool isUnary(Op op) {
  return std::ranges::count(std::array{Op::Abs, Op::Trunc, Op::ZExt, Op::SExt, Op::PopCount, Op::LeadingZeros,
                                       Op::TrailingZeros, Op::BitReverse},
                            op) > 0;
}

/// What the interpreter computes.
inline arithmetic::Answer<arithmetic::Int128> run(const Instruction &how, std::int64_t a, std::int64_t b) {
  return arithmetic::evaluate<arithmetic::Int128>(how,
                                                  arithmetic::wrap(arithmetic::Int128{a}, how.operandBits),
                                                  arithmetic::wrap(arithmetic::Int128{b}, how.operandBits));
}

inline std::string nameOf(const Instruction &how) {
  const Flags flags = how.flags;
  return "operation " + std::to_string(static_cast<int>(how.op)) + ", predicate " +
         std::to_string(static_cast<int>(how.predicate)) + (flags.nsw ? " nsw" : "") +
         (flags.nuw ? " nuw" : "") +
         (flags.exact || flags.disjoint || flags.nneg || flags.sameSign ? " flagged" : "") + ", from i" +
         std::to_string(how.operandBits) + " to i" + std::to_string(how.bits);
}

/// A program of one block, with no value shared or folded.
class StraightLine {
public:
  StraightLine() {
    BasicBlock &block = graph.blocks.emplace_back();
    block.name = "entry";
    block.terminator = Terminator::Return;
  }

  ValueId argument(unsigned bits, std::optional<Range> range = {}) {
    return add({.op = Op::Argument, .bits = bits, .range = std::move(range)});
  }
  ValueId constant(unsigned bits, int number) {
    return add({.op = Op::Constant, .bits = bits, .constant = number});
  }
  /// An operation with one operand ignores `b`.
  ValueId apply(const Instruction &how, ValueId a, ValueId b) {
    graph.blocks[0].instructions.push_back(static_cast<ValueId>(graph.values.size()));
    return add({.op = how.op,
                .predicate = how.predicate,
                .flags = how.flags,
                .bits = how.bits,
                .block = 0,
                .operands = isUnary(how.op) ? std::vector{a} : std::vector{a, b}});
  }
  Program finish() { return orAbandon(Program::create(std::move(graph))); }

private:
  ValueId add(Value value) {
    graph.values.push_back(std::move(value));
    return static_cast<ValueId>(graph.values.size() - 1);
  }
  Graph graph;
};

/// Nothing where the value is unknown.
inline std::optional<Int> valueAt(verification::Lemmas &lemmas, const domains::Piecewise &value,
                                  const verification::Valuation &point) {
  using Kind = domains::Tree::Kind;
  if (value.tree == nullptr)
    return point.of(value.leaf);
  const domains::Tree &tree = *value.tree;
  if (tree.kind == Kind::Unknown)
    return std::nullopt;
  if (tree.kind == Kind::Choice) {
    const bool first = lemmas.mayHold(tree.condition, point);
    if (first && tree.hasUnknown && lemmas.mayHold(!tree.condition, point))
      return std::nullopt;
    return valueAt(lemmas, first ? tree.a : tree.b, point);
  }
  const std::optional<Int> a = valueAt(lemmas, tree.a, point), b = valueAt(lemmas, tree.b, point);
  if (!a || !b)
    return std::nullopt;
  return tree.kind == Kind::Min ? std::min(*a, *b) : std::max(*a, *b);
}

} // namespace polydom::tests
