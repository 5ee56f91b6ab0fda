#include "native/Poison.h"

#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

namespace polydom::campaign {
namespace {

using llvm::Instruction;
using Conditions = std::vector<llvm::Value *>;

/// Without its flags the instruction wraps. So a flag is broken where twice the width gives another number.
void addOverflows(llvm::IRBuilder<> &at, llvm::BinaryOperator &operation, Conditions &broken) {
  llvm::Value *a = operation.getOperand(0), *b = operation.getOperand(1);
  llvm::Type *wide = operation.getType()->getExtendedType();
  for (const bool isSigned : {false, true})
    if (isSigned ? operation.hasNoSignedWrap() : operation.hasNoUnsignedWrap()) {
      const auto widen = [&](llvm::Value *value) { return at.CreateIntCast(value, wide, isSigned); };
      llvm::Value *left = widen(a), *right = widen(b);
      llvm::Value *exact = at.CreateBinOp(operation.getOpcode(), left, right);
      broken.push_back(at.CreateICmpNE(exact, widen(&operation)));
    }
}

void addBinary(llvm::IRBuilder<> &at, llvm::BinaryOperator &operation, Conditions &broken) {
  llvm::Value *a = operation.getOperand(0), *b = operation.getOperand(1);
  if (llvm::isa<llvm::OverflowingBinaryOperator>(operation))
    addOverflows(at, operation, broken);
  if (operation.isShift())
    broken.push_back(
        at.CreateICmpUGE(b, llvm::ConstantInt::get(b->getType(), b->getType()->getScalarSizeInBits())));
  if (llvm::isa<llvm::PossiblyExactOperator>(operation) && operation.isExact())
    broken.push_back(
        at.CreateICmpNE(a, operation.isShift() ? at.CreateShl(&operation, b) : at.CreateMul(&operation, b)));
  if (const auto *either = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&operation);
      either && either->isDisjoint())
    broken.push_back(at.CreateIsNotNull(at.CreateAnd(a, b)));
}

void addCast(llvm::IRBuilder<> &at, llvm::CastInst &cast, Conditions &broken) {
  llvm::Value *a = cast.getOperand(0);
  if (llvm::isa<llvm::PossiblyNonNegInst>(cast) && cast.hasNonNeg())
    broken.push_back(at.CreateIsNeg(a));
  if (llvm::isa<llvm::TruncInst>(cast))
    for (const bool isSigned : {false, true})
      if (isSigned ? cast.hasNoSignedWrap() : cast.hasNoUnsignedWrap())
        broken.push_back(at.CreateICmpNE(a, at.CreateIntCast(&cast, a->getType(), isSigned)));
  if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(cast)) {
    const bool isSigned = llvm::isa<llvm::FPToSIInst>(cast);
    const double end = std::ldexp(1, static_cast<int>(cast.getType()->getScalarSizeInBits()) - int{isSigned});
    const double below = std::min(isSigned ? -end - 1 : -1, std::nextafter(isSigned ? -end : 0, -INFINITY));
    llvm::Value *real = at.CreateFPExt(a, at.getDoubleTy());
    broken.push_back(at.CreateFCmpUGE(real, llvm::ConstantFP::get(at.getDoubleTy(), end)));
    broken.push_back(at.CreateFCmpULE(real, llvm::ConstantFP::get(at.getDoubleTy(), below)));
  }
}

void addIntrinsic(llvm::IRBuilder<> &at, llvm::IntrinsicInst &call, Conditions &broken) {
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  if (id != llvm::Intrinsic::abs && id != llvm::Intrinsic::ctlz && id != llvm::Intrinsic::cttz)
    return;
  llvm::Value *edge =
      id == llvm::Intrinsic::abs ? at.CreateIsNeg(&call) : at.CreateIsNull(call.getOperand(0));
  broken.push_back(at.CreateAnd(edge, call.getOperand(1)));
  call.setOperand(1, at.getFalse());
}

} // namespace

llvm::Value *makesPoison(llvm::IRBuilder<> &at, Instruction &instruction) {
  Conditions broken;
  if (auto *operation = llvm::dyn_cast<llvm::BinaryOperator>(&instruction))
    addBinary(at, *operation, broken);
  else if (auto *cast = llvm::dyn_cast<llvm::CastInst>(&instruction))
    addCast(at, *cast, broken);
  else if (auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
    addIntrinsic(at, *call, broken);
  else if (auto *compare = llvm::dyn_cast<llvm::ICmpInst>(&instruction); compare && compare->hasSameSign()) {
    llvm::Value *first = at.CreateIsNeg(compare->getOperand(0));
    broken.push_back(at.CreateXor(first, at.CreateIsNeg(compare->getOperand(1))));
  }
  instruction.dropPoisonGeneratingAnnotations();
  return broken.empty() ? at.getFalse() : at.CreateOr(broken);
}

} // namespace polydom::campaign
