// The members of Translator that write integer intrinsics as plain operations.
#include "llvm/translate/Translator.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/SaveAndRestore.h>

namespace polydom {
namespace {

namespace intrinsic = llvm::Intrinsic;

Op operationOf(const llvm::BinaryOpIntrinsic &call) {
  const llvm::Instruction::BinaryOps opcode = call.getBinaryOp();
  return opcode == llvm::Instruction::Add ? Op::Add : opcode == llvm::Instruction::Sub ? Op::Sub : Op::Mul;
}

} // namespace

bool Translator::translateArithmetic(const llvm::CallBase &call) {
  if (call.arg_empty() || !call.getArgOperand(0)->getType()->isIntegerTy())
    return false;
  if (llvm::isa<llvm::WithOverflowInst>(call))
    return true;
  const ValueId first = static_cast<ValueId>(graph.values.size());
  const ValueId result = call.getType()->isIntegerTy() ? expandIntrinsic(call) : none;
  if (result == none)
    return false;
  // The last step is the intrinsic's value wherever that is not poison, so it goes by its name.
  if (result >= first)
    graph.values[result].flags.synthetic = false;
  const std::optional<llvm::ConstantRange> range = call.getRange();
  define(call, range ? poisonUnless(isWithin(result, *range), result) : result);
  return true;
}

/// Part 0 is the result, and part 1 tells whether that has overflowed.
ValueId Translator::checkedOperation(const llvm::WithOverflowInst &call, unsigned part) {
  const ValueId a = integer(call.getLHS()), b = integer(call.getRHS());
  if (part == 0)
    return binary(operationOf(call), a, b);
  const llvm::SaveAndRestore steps(expanding, true);
  const unsigned bits = bitsOf(a);
  const ValueId exact = widen(operationOf(call), a, b, call.isSigned());
  const auto beyond = [&](Predicate predicate, const llvm::APInt &limit) {
    const unsigned wide = bitsOf(exact);
    return compare(predicate, exact, constant(call.isSigned() ? limit.sext(wide) : limit.zext(wide)));
  };
  if (!call.isSigned())
    return beyond(Predicate::Ugt, llvm::APInt::getMaxValue(bits));
  const ValueId below = beyond(Predicate::Slt, llvm::APInt::getSignedMinValue(bits));
  return binary(Op::Or, below, beyond(Predicate::Sgt, llvm::APInt::getSignedMaxValue(bits)));
}

/// The operation at a width that holds its exact result.
ValueId Translator::widen(Op op, ValueId a, ValueId b, bool isSigned) {
  const unsigned wide = std::max(2 * bitsOf(a), bitsOf(a) + 2);
  const Op extension = isSigned ? Op::SExt : Op::ZExt;
  const ValueId x = resize(a, wide, extension), y = resize(b, wide, extension);
  return binary(op, x, y);
}

/// The intrinsic as plain operations, or `none`.
ValueId Translator::expandIntrinsic(const llvm::CallBase &call) {
  const intrinsic::ID id = call.getIntrinsicID();
  const unsigned bits = bitsOf(call.getType());
  const auto operand = [&](unsigned i) { return integer(call.getArgOperand(i)); };
  const auto unary = [&](Op op) {
    const bool poisons = call.arg_size() > 1 && llvm::cast<llvm::ConstantInt>(call.getArgOperand(1))->isOne();
    return emit(op, bits, {operand(0)}, {.nsw = poisons});
  };
  const auto onBoth = [&](Op op) { return emit(op, bits, {operand(0), operand(1)}); };
  switch (id) {
  case intrinsic::expect:
  case intrinsic::expect_with_probability:
  case intrinsic::annotation:
    return operand(0);
  case intrinsic::smin:
    return onBoth(Op::SMin);
  case intrinsic::smax:
    return onBoth(Op::SMax);
  case intrinsic::umin:
    return onBoth(Op::UMin);
  case intrinsic::umax:
    return onBoth(Op::UMax);
  case intrinsic::abs:
    return unary(Op::Abs);
  case intrinsic::ctpop:
    return unary(Op::PopCount);
  case intrinsic::ctlz:
    return unary(Op::LeadingZeros);
  case intrinsic::cttz:
    return unary(Op::TrailingZeros);
  case intrinsic::bswap:
    return unary(Op::ByteSwap);
  case intrinsic::bitreverse:
    return unary(Op::BitReverse);
  default:
    return expandInSteps(call);
  }
}

/// The intrinsics that take several operations. Those are ours and not the program's, so none counts as a
/// wrap.
ValueId Translator::expandInSteps(const llvm::CallBase &call) {
  const intrinsic::ID id = call.getIntrinsicID();
  const unsigned bits = bitsOf(call.getType());
  const auto operand = [&](unsigned i) { return integer(call.getArgOperand(i)); };
  const auto onBoth = [&](Op op) { return emit(op, bits, {operand(0), operand(1)}); };
  const llvm::APInt least = llvm::APInt::getSignedMinValue(bits), greatest = ~least;
  const llvm::SaveAndRestore steps(expanding, true);
  switch (id) {
  case intrinsic::usub_sat: {
    const ValueId larger = onBoth(Op::UMax);
    return binary(Op::Sub, larger, operand(1));
  }
  case intrinsic::uadd_sat: {
    const ValueId a = operand(0), b = operand(1), room = binary(Op::Xor, b, constant(bits, -1));
    return binary(Op::Add, binary(Op::UMin, a, room), b);
  }
  case intrinsic::sadd_sat:
  case intrinsic::ssub_sat: {
    const ValueId a = operand(0), b = operand(1);
    const ValueId exact = widen(id == intrinsic::sadd_sat ? Op::Add : Op::Sub, a, b, /*isSigned=*/true);
    const ValueId raised = binary(Op::SMax, exact, constant(least.sext(bitsOf(exact))));
    return emit(Op::Trunc, bits, {binary(Op::SMin, raised, constant(greatest.sext(bitsOf(exact))))});
  }
  case intrinsic::sshl_sat:
  case intrinsic::ushl_sat: {
    const bool isSigned = id == intrinsic::sshl_sat;
    const ValueId a = operand(0), shifted = onBoth(Op::Shl);
    const ValueId kept =
        compare(Predicate::Eq, binary(isSigned ? Op::AShr : Op::LShr, shifted, operand(1)), a);
    if (!isSigned)
      return select(kept, shifted, constant(bits, -1));
    const ValueId negative = compare(Predicate::Slt, a, constant(bits)), low = constant(least);
    return select(kept, shifted, select(negative, low, constant(greatest)));
  }
  case intrinsic::scmp:
  case intrinsic::ucmp: {
    const Predicate less = id == intrinsic::scmp ? Predicate::Slt : Predicate::Ult;
    const ValueId a = operand(0), b = operand(1), below = compare(less, a, b);
    const ValueId above = emit(Op::ZExt, bits, {compare(less, b, a)});
    return select(below, constant(bits, -1), above);
  }
  case intrinsic::fshl:
  case intrinsic::fshr: {
    // Shifts the two operands, side by side, at twice the width.
    const unsigned wide = 2 * bits;
    const ValueId width = constant(wide, bits),
                  high = binary(Op::Shl, resize(operand(0), wide, Op::ZExt), width);
    const ValueId both = binary(Op::Or, high, resize(operand(1), wide, Op::ZExt));
    const ValueId amount = binary(Op::URem, resize(operand(2), wide, Op::ZExt), width);
    const ValueId right = id == intrinsic::fshl ? binary(Op::Sub, width, amount) : amount;
    return emit(Op::Trunc, bits, {binary(Op::LShr, both, right)});
  }
  default:
    return none;
  }
}

} // namespace polydom
