/// What the model, the prover and the front end must agree on about instructions: their kinds, when they give
/// poison, and when they are undefined.
#pragma once

#include "polydom/program/Program.h"

#include <algorithm>
#include <functional>

namespace polydom {

template <class T, class... Others> constexpr bool isOneOf(T value, Others... others) {
  return ((value == others) || ...);
}

inline bool belongsToNoBlock(Op op) { return isOneOf(op, Op::Constant, Op::Argument, Op::Undef, Op::Poison); }
inline bool isShift(Op op) { return isOneOf(op, Op::Shl, Op::LShr, Op::AShr); }
inline bool isDivision(Op op) { return isOneOf(op, Op::SDiv, Op::UDiv, Op::SRem, Op::URem); }
inline bool isMinOrMax(Op op) { return isOneOf(op, Op::SMin, Op::SMax, Op::UMin, Op::UMax); }
inline bool isCast(Op op) { return isOneOf(op, Op::Trunc, Op::ZExt, Op::SExt); }
/// One of LLVM's binary operators, such as `add`. A minimum is an intrinsic.
inline bool isBinaryOperator(Op op) {
  return isOneOf(op, Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor) || isShift(op) || isDivision(op);
}
/// It counts or reorders the bits of its operand.
inline bool isOnBits(Op op) {
  return isOneOf(op, Op::PopCount, Op::LeadingZeros, Op::TrailingZeros, Op::ByteSwap, Op::BitReverse);
}
/// Its number is a function of the numbers of one or two operands, and it is no comparison.
inline bool isArithmetic(Op op) {
  return isBinaryOperator(op) || isMinOrMax(op) || isCast(op) || isOnBits(op) || op == Op::Abs;
}
inline bool isUnsigned(Predicate predicate) {
  return isOneOf(predicate, Predicate::Ult, Predicate::Ule, Predicate::Ugt, Predicate::Uge);
}

/// The signed predicate of the same order.
inline Predicate asSigned(Predicate predicate) {
  constexpr int offset = static_cast<int>(Predicate::Ult) - static_cast<int>(Predicate::Slt);
  return isUnsigned(predicate) ? static_cast<Predicate>(static_cast<int>(predicate) - offset) : predicate;
}
/// The predicate for swapped operands.
inline Predicate mirrored(Predicate predicate) {
  using enum Predicate;
  constexpr Predicate mirrors[] = {Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule};
  return mirrors[static_cast<std::size_t>(predicate)];
}

/// Whether other instructions can use the value.
inline bool hasResult(const Value &value) {
  return isOneOf(value.op, Op::Load, Op::Call)
             ? value.bits != unbounded
             : !isOneOf(value.op, Op::Store, Op::Assume, Op::Use, Op::Promise);
}

/// Whether the model computes the value from its operands. It does not look into loads, calls and floats.
inline bool isComputed(const Value &value) { return !isOneOf(value.op, Op::Load, Op::Call, Op::Float); }

/// Whether the block is the header of a loop.
inline bool headsLoop(const Program &program, BlockId block) {
  return program.loopOf(block) != none && program.loop(program.loopOf(block)).header == block;
}

/// Whether each iteration that takes a back edge has run the block.
inline bool runsInEachIteration(const Program &program, LoopId loop, BlockId block) {
  return std::ranges::all_of(program.loop(loop).latches,
                             [&](BlockId latch) { return program.dominates(block, latch); });
}

/// Whether the program as written has the block.
inline bool isWritten(const Program &program, BlockId block) { return program.block(block).partOf == none; }

/// The amount of a shift, if that is a constant below the width. `values` are those of its graph.
std::optional<unsigned> constantShift(const Value &value, std::span<const Value> values);

/// Whether the operation can give poison although no operand is poison, and no memory holds any. `values`,
/// those of its graph, show that a shift such as `x << 2` cannot.
bool makesPoison(const Value &value, std::span<const Value> values = {});

/// Whether poison can reach `root` from a value that makes it, or from a load, a call or a float. A freeze
/// passes on none. Nor does a value that the caller `trusts`. Past `most` values the answer is yes.
bool mayBePoison(const Program &program, ValueId root, const std::function<bool(ValueId)> &trusts,
                 std::size_t most = SIZE_MAX);

/// An instruction is undefined unless its operands meet this. The rules for addresses and callees come on
/// top. For `a / b` it is: b is not poison, b is not zero and, if signed, the quotient fits.
struct Precondition {
  std::span<const ValueId> notPoison{};
  /// One of those, or `none`. An i1 is not zero just where it is true.
  ValueId notZero = none;
  bool quotientFits = false; ///< It does not divide the least value by -1.
};

inline Precondition preconditionOf(const Value &value) {
  const std::span<const ValueId> operands = value.operands;
  if (isOneOf(value.op, Op::Load, Op::Store))
    return {operands.first(2)};
  if ((isDivision(value.op) && !value.flags.derived) || value.op == Op::Assume)
    return {operands.last(1), operands.back(), isOneOf(value.op, Op::SDiv, Op::SRem)};
  return value.op == Op::Use ? Precondition{operands} : Precondition{};
}

} // namespace polydom
