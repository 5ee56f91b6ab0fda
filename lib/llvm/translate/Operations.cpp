#include "program/Instructions.h"
#include "llvm/translate/Translator.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace polydom {
namespace {

using llvm::Instruction;

Flags flagsOf(const llvm::User &operation) {
  Flags flags;
  if (const auto *overflowing = llvm::dyn_cast<llvm::OverflowingBinaryOperator>(&operation)) {
    flags.nsw = overflowing->hasNoSignedWrap();
    flags.nuw = overflowing->hasNoUnsignedWrap();
  } else if (const auto *trunc = llvm::dyn_cast<llvm::TruncInst>(&operation)) {
    flags.nsw = trunc->hasNoSignedWrap();
    flags.nuw = trunc->hasNoUnsignedWrap();
  } else if (const auto *division = llvm::dyn_cast<llvm::PossiblyExactOperator>(&operation)) {
    flags.exact = division->isExact();
  } else if (const auto *bitwise = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&operation)) {
    flags.disjoint = bitwise->isDisjoint();
  } else if (const auto *extension = llvm::dyn_cast<llvm::ZExtInst>(&operation)) {
    flags.nneg = extension->hasNonNeg();
  } else if (const auto *comparison = llvm::dyn_cast<llvm::ICmpInst>(&operation)) {
    flags.sameSign = comparison->hasSameSign();
  }
  return flags;
}

/// The operation that takes the same integer operands, if there is one.
std::optional<Op> counterpartOf(unsigned opcode) {
  static constexpr std::pair<unsigned, Op> table[] = {
      {Instruction::Add, Op::Add},   {Instruction::Sub, Op::Sub},       {Instruction::Mul, Op::Mul},
      {Instruction::Shl, Op::Shl},   {Instruction::LShr, Op::LShr},     {Instruction::AShr, Op::AShr},
      {Instruction::SDiv, Op::SDiv}, {Instruction::UDiv, Op::UDiv},     {Instruction::SRem, Op::SRem},
      {Instruction::URem, Op::URem}, {Instruction::And, Op::And},       {Instruction::Or, Op::Or},
      {Instruction::Xor, Op::Xor},   {Instruction::Trunc, Op::Trunc},   {Instruction::ZExt, Op::ZExt},
      {Instruction::SExt, Op::SExt}, {Instruction::Select, Op::Select}, {Instruction::Freeze, Op::Freeze}};
  for (const auto &[theirs, ours] : table)
    if (theirs == opcode)
      return ours;
  return {};
}

} // namespace

Predicate predicateOf(llvm::CmpInst::Predicate predicate) {
  // In the order of LLVM's enumeration.
  static constexpr Predicate table[] = {Predicate::Eq,  Predicate::Ne,  Predicate::Ugt, Predicate::Uge,
                                        Predicate::Ult, Predicate::Ule, Predicate::Sgt, Predicate::Sge,
                                        Predicate::Slt, Predicate::Sle};
  return table[predicate - llvm::CmpInst::FIRST_ICMP_PREDICATE];
}

void Translator::translateOperation(const llvm::User &operation) {
  if (operation.getType()->isPointerTy())
    translatePointer(operation);
  else if (bitsOf(operation.getType()) != unbounded)
    define(operation, integerOperation(operation));
  else if (Instruction::isIntDivRem(llvm::Operator::getOpcode(&operation)))
    refuseWitnesses("a division of vectors");
}

/// An operation that is not affine may become a parameter. Two that are bound to be equal must be one, as
/// they are after optimization. So this gives the same one, on the same operands, that has run before.
ValueId Translator::twinOf(const llvm::User &operation, std::span<const ValueId> operands) {
  const auto *instruction = llvm::dyn_cast<llvm::BinaryOperator>(&operation);
  if (instruction == nullptr || isOneOf(instruction->getOpcode(), Instruction::Add, Instruction::Sub) ||
      llvm::any_of(instruction->operands(), llvm::IsaPred<llvm::Constant>) || bitsOf(operands[0]) == 1)
    return none;
  const auto keyOf = [&](ValueId id) {
    const Value &value = graph.values[id];
    const bool extends = isOneOf(value.op, Op::SExt, Op::ZExt) && !value.flags.nneg;
    return extends ? std::uint64_t{value.operands[0]} << 8 | static_cast<unsigned>(value.op)
                   : std::uint64_t{id} << 8;
  };
  const Instruction *&latest = operations[{instruction->getOpcode(), keyOf(operands[0]), keyOf(operands[1])}];
  if (latest != nullptr && latest->isSameOperationAs(instruction) &&
      latest->getRawSubclassOptionalData() == instruction->getRawSubclassOptionalData()) {
    if (!dominators)
      dominators = std::make_shared<llvm::DominatorTree>(function);
    if (dominators->dominates(latest->getParent(), instruction->getParent()))
      return integer(latest);
  }
  latest = instruction;
  return none;
}

ValueId Translator::integerOperation(const llvm::User &operation) {
  const unsigned opcode = llvm::Operator::getOpcode(&operation), bits = bitsOf(operation.getType());
  // Fast-math flags allow other results, even for a select.
  if (const auto *floating = llvm::dyn_cast<llvm::FPMathOperator>(&operation);
      floating && floating->getFastMathFlags().any() && opcode != Instruction::PHI)
    return opaque(operation);
  if (opcode == Instruction::Sub)
    if (const ValueId difference = subtractPointers(operation); difference != none)
      return difference;
  if (const std::optional<Op> op = counterpartOf(opcode)) {
    std::vector<ValueId> operands;
    operands.reserve(operation.getNumOperands());
    for (const llvm::Value *operand : operation.operands())
      operands.push_back(integer(operand));
    if (const ValueId earlier = twinOf(operation, operands); earlier != none)
      return earlier;
    return emit(*op, bits, std::move(operands), flagsOf(operation));
  }
  if (const auto *phi = llvm::dyn_cast<llvm::PHINode>(&operation))
    return phis.emplace_back(phi, emit(Op::Phi, bits, {})).second;
  const llvm::Value *first = operation.getNumOperands() > 0 ? operation.getOperand(0) : nullptr;
  if (const auto *comparison = llvm::dyn_cast<llvm::ICmpInst>(&operation)) {
    if (first->getType()->isPointerTy())
      return comparePointers(*comparison, predicateOf(comparison->getPredicate()));
    const ValueId a = integer(first), b = integer(comparison->getOperand(1));
    return compare(predicateOf(comparison->getPredicate()), a, b, flagsOf(operation));
  }
  if ((opcode == Instruction::PtrToInt || opcode == Instruction::PtrToAddr) &&
      isPlainAddress(first->getType()))
    return resize(asInteger(first), bits, Op::ZExt);
  if (opcode == Instruction::BitCast && first->getType() == operation.getType())
    return integer(first);
  if (const auto *part = llvm::dyn_cast<llvm::ExtractValueInst>(&operation))
    if (const auto *checked = llvm::dyn_cast<llvm::WithOverflowInst>(first))
      return checkedOperation(*checked, part->getIndices()[0]);
  const ValueId computed = floatOperation(operation);
  return computed != none ? computed : opaque(operation);
}

ValueId Translator::opaque(const llvm::Value &value) {
  return emit(Op::Opaque, bitsOf(value.getType()), {}, {.unmodelled = true});
}

} // namespace polydom
