#include "llvm/Translator.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IntrinsicInst.h>

namespace polydom {
namespace {

namespace intrinsic = llvm::Intrinsic;

Flags effectsOf(const llvm::CallBase &call) {
  const llvm::MemoryEffects effects = call.getMemoryEffects();
  Flags flags{.mayNotReturn = !call.willReturn() || !call.doesNotThrow(),
              .writes = !effects.getWithoutLoc(llvm::IRMemLocation::InaccessibleMem).onlyReadsMemory()};
  // Calls of a function without memory repeat their results.
  const llvm::Value *callee = call.getCalledOperand();
  flags.determined = llvm::isa<llvm::IntrinsicInst>(call) || call.isInlineAsm() ||
                     call.getReturnedArgOperand() || (effects.doesNotAccessMemory() && !callee->hasOneUse());
  // LLVM counts I/O, volatile accesses and synchronization as writes.
  if (const auto *transfer = llvm::dyn_cast<llvm::MemIntrinsic>(&call))
    flags.observable = transfer->isVolatile();
  else
    flags.observable = !effects.onlyReadsMemory() &&
                       !(effects.onlyAccessesArgPointees() && call.hasFnAttr(llvm::Attribute::NoSync));
  return flags;
}

Op operationOf(const llvm::BinaryOpIntrinsic &call) {
  const llvm::Instruction::BinaryOps opcode = call.getBinaryOp();
  return opcode == llvm::Instruction::Add ? Op::Add : opcode == llvm::Instruction::Sub ? Op::Sub : Op::Mul;
}

} // namespace

void Translator::translateCall(const llvm::CallBase &call) {
  llvm::SmallVector<const llvm::Value *> strict;
  for (unsigned i = 0; i < call.arg_size(); ++i)
    if (call.isPassingUndefUB(i) && call.getIntrinsicID() != intrinsic::assume) {
      strict.push_back(call.getArgOperand(i));
      requireRange(call.getArgOperand(i), call.getParamAttr(i, llvm::Attribute::Range));
    }
  use(strict);
  if (!translateIntrinsic(call))
    translateEffect(call, effectsOf(call));
  if (call.hasRetAttr(llvm::Attribute::NoUndef))
    use({&call});
}

void Translator::translateEffect(const llvm::Instruction &instruction, Flags flags) {
  const unsigned bits = bitsOf(instruction.getType());
  const bool isPure = !flags.mayNotReturn && !flags.writes && !flags.observable;
  if (bits == unbounded && isPure)
    return;
  const ValueId id =
      emit(isPure && llvm::isa<llvm::IntrinsicInst>(instruction) ? Op::Opaque : Op::Call, bits, {}, flags);
  if (bits == unbounded)
    return;
  define(instruction, id);
  if (const llvm::MDNode *range = instruction.getMetadata(llvm::LLVMContext::MD_range))
    setRange(id, *range);
  else if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
    setRange(id, call->getRange());
}

bool Translator::translateIntrinsic(const llvm::CallBase &call) {
  switch (call.getIntrinsicID()) {
  case intrinsic::not_intrinsic:
    return false;
  case intrinsic::assume:
    if (const auto *known = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(0));
        !known || known->isZero())
      emit(Op::Assume, unbounded, {integer(call.getArgOperand(0))});
    return true;
  case intrinsic::lifetime_start:
  case intrinsic::lifetime_end:
  case intrinsic::invariant_end:
  case intrinsic::experimental_noalias_scope_decl:
  case intrinsic::pseudoprobe:
  case intrinsic::prefetch:
  case intrinsic::stackrestore:
  case intrinsic::var_annotation:
  case intrinsic::fake_use:
    return true;
  case intrinsic::invariant_start:
  case intrinsic::stacksave:
    define(call, opaque(call));
    return true;
  case intrinsic::threadlocal_address:
    define(call, asInteger(call.getArgOperand(0)));
    return true;
  default:
    break;
  }
  const auto isInteger = [](const llvm::Value *operand) { return operand->getType()->isIntegerTy(); };
  if (call.arg_empty() || !isInteger(call.getArgOperand(0)))
    return false;
  if (const auto *checked = llvm::dyn_cast<llvm::WithOverflowInst>(&call)) {
    const ValueId a = integer(checked->getLHS()), b = integer(checked->getRHS());
    const unsigned bits = bitsOf(a);
    const ValueId exact = widen(operationOf(*checked), a, b, checked->isSigned());
    const auto beyond = [&](Predicate predicate, const llvm::APInt &limit) {
      const unsigned wide = bitsOf(exact);
      return compare(predicate, exact, constant(checked->isSigned() ? limit.sext(wide) : limit.zext(wide)));
    };
    ValueId overflow = none;
    if (checked->isSigned()) {
      const ValueId below = beyond(Predicate::Slt, llvm::APInt::getSignedMinValue(bits));
      overflow = binary(Op::Or, below, beyond(Predicate::Sgt, llvm::APInt::getSignedMaxValue(bits)));
    } else {
      overflow = beyond(Predicate::Ugt, llvm::APInt::getMaxValue(bits));
    }
    pairs[&call] = {binary(operationOf(*checked), a, b), overflow};
    return true;
  }
  const ValueId result = isInteger(&call) ? expandIntrinsic(call) : none;
  if (result == none)
    return false;
  const std::optional<llvm::ConstantRange> range = call.getRange();
  define(call, range ? poisonUnless(isWithin(result, *range), result) : result);
  return true;
}

ValueId Translator::isWithin(ValueId id, const llvm::ConstantRange &range) {
  if (range.isFullSet() || range.isEmptySet())
    return constant(1, range.isFullSet() ? -1 : 0);
  const ValueId from = compare(Predicate::Sge, id, constant(range.getLower()));
  const ValueId upTo = compare(Predicate::Sle, id, constant(range.getUpper() - 1));
  return binary(range.isSignWrappedSet() ? Op::Or : Op::And, from, upTo);
}

ValueId Translator::poisonUnless(ValueId condition, ValueId id) {
  return select(condition, id,
                add({.op = Op::Poison, .flags = {.synthetic = true}, .bits = bitsOf(id)}, current));
}

void Translator::requireRange(const llvm::Value *value, const llvm::Attribute &range) {
  if (range.isValid() && value->getType()->isIntegerTy())
    emit(Op::Assume, unbounded, {isWithin(integer(value), range.getRange())});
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
  const llvm::APInt least = llvm::APInt::getSignedMinValue(bits), greatest = ~least;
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

void Translator::use(llvm::ArrayRef<const llvm::Value *> values) {
  std::vector<ValueId> operands;
  for (const llvm::Value *value : values) {
    if (!value->getType()->isIntOrPtrTy() || llvm::isa<llvm::GlobalValue>(value))
      continue;
    const Address parts = value->getType()->isPointerTy() ? address(value) : Address{integer(value)};
    for (const ValueId id : {parts.base, parts.offset})
      if (id != none && mayBePoison[id])
        operands.push_back(id);
  }
  if (!operands.empty())
    emit(Op::Use, unbounded, std::move(operands));
}

void Translator::setRange(ValueId id, const std::optional<llvm::ConstantRange> &range) {
  if (range && !range->isFullSet() && !range->isEmptySet())
    setRanges(id, *range);
}

void Translator::setRange(ValueId id, const llvm::MDNode &metadata) {
  const auto end = [&](unsigned i) {
    return llvm::mdconst::extract<llvm::ConstantInt>(metadata.getOperand(i))->getValue();
  };
  llvm::SmallVector<llvm::ConstantRange, 2> ranges;
  for (unsigned i = 0; i < metadata.getNumOperands(); i += 2)
    ranges.emplace_back(end(i), end(i + 1));
  setRanges(id, ranges);
}

void Translator::setRanges(ValueId id, llvm::ArrayRef<llvm::ConstantRange> ranges) {
  std::vector<std::pair<Integer, Integer>> intervals;
  for (const llvm::ConstantRange &range : ranges) {
    const bool wraps = range.isSignWrappedSet();
    if (wraps)
      intervals.emplace_back(toInteger(range.getSignedMin()), toInteger(range.getUpper() - 1));
    intervals.emplace_back(toInteger(range.getLower()),
                           toInteger(wraps ? range.getSignedMax() : range.getUpper() - 1));
  }
  llvm::sort(intervals);
  Range &range = graph.values[id].range.emplace(Range{intervals.front().first, intervals.back().second});
  for (std::size_t i = 1; i < intervals.size(); ++i)
    range.gaps.emplace_back(intervals[i - 1].second + 1, intervals[i].first - 1);
  mayBePoison[id] = true;
}

} // namespace polydom
