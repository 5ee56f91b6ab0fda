#include "llvm/ScevValues.h"

#include "support/Budget.h"
#include "llvm/translate/Translator.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace polydom {

ValueId ScevValues::of(const llvm::SCEV *expression) {
  if (const auto found = known.find(expression); found != known.end())
    return found->second;
  if (expression->getExpressionSize() > maxScevTerms)
    unsupported("it is too large");
  std::vector<ValueId> operands;
  for (const llvm::SCEV *operand : expression->operands())
    operands.push_back(of(operand));
  const ValueId id = make(expression, operands);
  return known[expression] = id;
}

ValueId ScevValues::of(const llvm::Value &value) {
  const Address address = translation.addressOf(value);
  const ValueId id = address.base != none ? extension.binary(Op::Add, address.base, address.offset)
                                          : translation.idOf(value);
  if (id == none || llvm::isa<llvm::UndefValue>(value))
    unsupported("it rests on a value that the model does not have");
  return id;
}

ValueId ScevValues::of(const llvm::SCEVPredicate &predicate, const llvm::Loop &loop, ValueId count) {
  if (const auto *comparison = llvm::dyn_cast<llvm::SCEVComparePredicate>(&predicate)) {
    const ValueId left = of(comparison->getLHS());
    return extension.compare(predicateOf(comparison->getPredicate()), left, of(comparison->getRHS()));
  }
  const auto *wrap = llvm::dyn_cast<llvm::SCEVWrapPredicate>(&predicate);
  if (wrap == nullptr || wrap->getExpr()->getLoop() != &loop || !wrap->getExpr()->isAffine())
    unsupported("a predicate speaks of another loop");
  ValueId wraps = extension.constant(0, 1);
  for (const bool isSigned : {false, true})
    if ((wrap->getFlags() &
         (isSigned ? llvm::SCEVWrapPredicate::IncrementNSSW : llvm::SCEVWrapPredicate::IncrementNUSW)) != 0)
      wraps =
          extension.binary(Op::Or, wraps, leavesType(*wrap->getExpr(), count, isSigned, /*signedStep=*/true));
  return extension.compare(Predicate::Eq, wraps, extension.constant(0, 1));
}

ValueId ScevValues::leavesType(const llvm::SCEVAddRecExpr &recurrence, ValueId steps, bool isSigned,
                               bool signedStep) {
  const ValueId start = of(recurrence.getStart()), step = of(recurrence.getOperand(1));
  const unsigned bits = extension.value(start).bits, wide = bits + extension.value(steps).bits + 2;
  const ValueId first = extension.resize(start, wide, isSigned ? Op::SExt : Op::ZExt);
  const ValueId pace = extension.resize(step, wide, signedStep ? Op::SExt : Op::ZExt);
  const ValueId last =
      extension.binary(Op::Add, first, extension.binary(Op::Mul, pace, extension.resize(steps, wide)));
  const Integer least = isSigned ? Integer(-(Integer(1) << (bits - 1))) : Integer(0);
  const ValueId below = extension.compare(Predicate::Slt, last, extension.constant(least, wide));
  const ValueId limit = extension.constant(least + (Integer(1) << bits), wide);
  return extension.binary(Op::Or, below, extension.compare(Predicate::Sge, last, limit));
}

ValueId ScevValues::fold(Op op, std::span<const ValueId> operands) {
  ValueId result = operands.front();
  for (const ValueId next : operands.subspan(1))
    result =
        op == Op::Select ? extension.sequentialMinimum(result, next) : extension.binary(op, result, next);
  return result;
}

ValueId ScevValues::make(const llvm::SCEV *expression, std::span<const ValueId> operands) {
  const auto bits = static_cast<unsigned>(evolution.getTypeSizeInBits(expression->getType()));
  if (const auto *constant = llvm::dyn_cast<llvm::SCEVConstant>(expression))
    return extension.constant(toInteger(constant->getAPInt()), bits);
  if (const auto *unknown = llvm::dyn_cast<llvm::SCEVUnknown>(expression))
    return of(*unknown->getValue());
  if (const auto *recurrence = llvm::dyn_cast<llvm::SCEVAddRecExpr>(expression))
    return extension.recurrence(translation.blockIdOf(*recurrence->getLoop()->getHeader()), operands);
  if (llvm::isa<llvm::SCEVCastExpr>(expression))
    return extension.resize(operands[0], bits,
                            llvm::isa<llvm::SCEVSignExtendExpr>(expression) ? Op::SExt : Op::ZExt);
  for (const auto &[type, op] : {std::pair{llvm::scAddExpr, Op::Add},
                                 {llvm::scMulExpr, Op::Mul},
                                 {llvm::scUDivExpr, Op::UDiv},
                                 {llvm::scSMaxExpr, Op::SMax},
                                 {llvm::scSMinExpr, Op::SMin},
                                 {llvm::scUMaxExpr, Op::UMax},
                                 {llvm::scUMinExpr, Op::UMin},
                                 {llvm::scSequentialUMinExpr, Op::Select}})
    if (expression->getSCEVType() == type)
      return fold(op, operands);
  unsupported("it rests on vscale");
}

} // namespace polydom
