// The members of Translator for floats, which only the interpreter computes with.
#include "llvm/translate/Translator.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace polydom {
namespace {

using llvm::Instruction;
namespace intrinsic = llvm::Intrinsic;

std::optional<FloatOp> floatOpOf(const llvm::User &operation) {
  static constexpr std::pair<unsigned, FloatOp> instructions[] = {
      {Instruction::FAdd, FloatOp::Add},
      {Instruction::FSub, FloatOp::Sub},
      {Instruction::FMul, FloatOp::Mul},
      {Instruction::FDiv, FloatOp::Div},
      {Instruction::FRem, FloatOp::Rem},
      {Instruction::FNeg, FloatOp::Negate},
      {Instruction::FCmp, FloatOp::Compare},
      {Instruction::SIToFP, FloatOp::FromSigned},
      {Instruction::UIToFP, FloatOp::FromUnsigned},
      {Instruction::FPToSI, FloatOp::ToSigned},
      {Instruction::FPToUI, FloatOp::ToUnsigned},
      {Instruction::FPExt, FloatOp::Resize},
      {Instruction::FPTrunc, FloatOp::Resize},
      {Instruction::BitCast, FloatOp::Bits}};
  static constexpr std::pair<unsigned, FloatOp> intrinsics[] = {
      {intrinsic::fabs, FloatOp::Abs},       {intrinsic::sqrt, FloatOp::Sqrt},
      {intrinsic::floor, FloatOp::Floor},    {intrinsic::ceil, FloatOp::Ceil},
      {intrinsic::minnum, FloatOp::Min},     {intrinsic::maxnum, FloatOp::Max},
      {intrinsic::fmuladd, FloatOp::MulAdd}, {intrinsic::fma, FloatOp::MulAdd}};
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&operation);
  for (const auto &[theirs, ours] :
       call != nullptr ? llvm::ArrayRef(intrinsics) : llvm::ArrayRef(instructions))
    if (theirs == (call != nullptr ? call->getIntrinsicID() : llvm::Operator::getOpcode(&operation)))
      return ours;
  return std::nullopt;
}

/// Without flags or attributes that let the result differ from IEEE 754's, or be poison.
bool isStrict(const llvm::User &operation, const llvm::Function &function) {
  const auto *floating = llvm::dyn_cast<llvm::FPMathOperator>(&operation);
  return (floating == nullptr || (floating->getFastMathFlags().none() && floating->getFPAccuracy() == 0)) &&
         function.getDenormalMode(llvm::APFloat::IEEEsingle()) == llvm::DenormalMode::getIEEE() &&
         function.getDenormalMode(llvm::APFloat::IEEEdouble()) == llvm::DenormalMode::getIEEE();
}

} // namespace

void Translator::hideIfFast(const llvm::Instruction &instruction) {
  if (!isFloat(instruction.getType()) || !(instruction.hasNoNaNs() || instruction.hasNoInfs()))
    return;
  current = &instruction;
  graph.values[integer(&instruction)].flags.synthetic = true;
  define(instruction, opaque(instruction));
}

ValueId Translator::floatOperation(const llvm::User &operation) {
  const std::optional<FloatOp> op = floatOpOf(operation);
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&operation);
  const auto sources = call != nullptr ? call->args() : operation.operands();
  const auto fits = [&](const llvm::Value *value) {
    return isFloat(value->getType()) || (value->getType()->isIntegerTy() && bitsOf(value->getType()) <= 64);
  };
  if (!op || !fits(&operation) || !llvm::all_of(sources, fits) || !isStrict(operation, function))
    return none;
  std::vector<ValueId> operands;
  for (const llvm::Value *source : sources)
    operands.push_back(integer(source));
  if (const auto *cast = llvm::dyn_cast<llvm::PossiblyNonNegInst>(&operation); cast && cast->hasNonNeg())
    operands[0] =
        poisonUnless(compare(Predicate::Sge, operands[0], constant(bitsOf(operands[0]))), operands[0]);
  const ValueId id = emit(Op::Float, bitsOf(operation.getType()), std::move(operands));
  graph.values[id].floatOp = *op;
  if (const auto *comparison = llvm::dyn_cast<llvm::FCmpInst>(&operation))
    graph.values[id].constant = static_cast<unsigned>(comparison->getPredicate());
  return id;
}

} // namespace polydom
