#include "polydom/llvm/RuntimeCheck.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

namespace polydom {
namespace {

using Step = RuntimeCheck::Step;
using Comparison = RuntimeCheck::Comparison;

::llvm::Value *emit(const Comparison &comparison, std::span<::llvm::Value *const> operands,
                    ::llvm::IRBuilderBase &builder) {
  // A parameter that is compared as it stands keeps its width, which the limit lies within.
  const unsigned bits = comparison.steps.size() == 1
                            ? operands[comparison.steps[0].left]->getType()->getIntegerBitWidth()
                            : comparison.bits;
  const auto constant = [&](const Integer &value) {
    return builder.getInt(::llvm::APInt(bits, value.get_str(), 10));
  };
  std::vector<::llvm::Value *> values;
  const auto valueOf = [&](const Step &step) -> ::llvm::Value * {
    switch (step.kind) {
    case Step::Kind::Parameter:
      return builder.CreateSExt(operands[step.left], builder.getIntNTy(bits));
    case Step::Kind::Constant:
      return constant(step.constant);
    case Step::Kind::Add:
      return builder.CreateNSWAdd(values[step.left], values[step.right]);
    case Step::Kind::Subtract:
      return builder.CreateNSWSub(values[step.left], values[step.right]);
    case Step::Kind::Multiply:
      return builder.CreateNSWMul(values[step.left], values[step.right]);
    case Step::Kind::Divide:
      return builder.CreateUDiv(values[step.left], values[step.right]);
    case Step::Kind::Remainder:
      break;
    }
    return builder.CreateURem(values[step.left], values[step.right]);
  };
  for (const Step &step : comparison.steps)
    values.push_back(valueOf(step));
  static constexpr std::array predicates{::llvm::CmpInst::ICMP_SLE, ::llvm::CmpInst::ICMP_SGE,
                                         ::llvm::CmpInst::ICMP_NE};
  return builder.CreateICmp(predicates[static_cast<std::size_t>(comparison.relation)], values.back(),
                            constant(comparison.limit));
}

} // namespace

Result<::llvm::Value *> emitRuntimeCheck(const RuntimeCheck &check, std::span<::llvm::Value *const> operands,
                                         ::llvm::IRBuilderBase &builder) {
  std::vector<std::size_t> read;
  for (std::size_t k = 0; k < check.parameters.size(); ++k) {
    if (!check.reads(k))
      continue;
    const Parameter &parameter = check.parameters[k];
    if (k >= operands.size() || operands[k] == nullptr)
      return Error{"the parameter '" + parameter.name + "' is not available where the check runs",
                   Error::Kind::Unsupported};
    if (!operands[k]->getType()->isPointerTy() && !operands[k]->getType()->isIntegerTy(parameter.bits))
      return Error{"the operand for '" + parameter.name + "' is no integer of " +
                   std::to_string(parameter.bits) + " bits"};
    read.push_back(k);
  }

  std::vector<::llvm::Value *> integers(operands.size());
  for (const std::size_t k : read) {
    ::llvm::Value *value = operands[k];
    if (value->getType()->isPointerTy())
      value = builder.CreatePtrToInt(value, builder.getIntNTy(check.parameters[k].bits));
    integers[k] = ::llvm::isGuaranteedNotToBeUndefOrPoison(value) ? value : builder.CreateFreeze(value);
  }
  ::llvm::Value *all = nullptr;
  for (const std::vector<Comparison> &clause : check.clauses) {
    ::llvm::Value *any = builder.getFalse();
    for (const Comparison &comparison : clause) {
      ::llvm::Value *holds = emit(comparison, integers, builder);
      any = &comparison == clause.data() ? holds : builder.CreateOr(any, holds);
    }
    all = all == nullptr ? any : builder.CreateAnd(all, any);
  }
  return all != nullptr ? all : builder.getTrue();
}

Result<::llvm::Value *> emitRuntimeCheck(const RuntimeCheck &check, const Translation &translation,
                                         const ::llvm::DominatorTree &dominators,
                                         ::llvm::IRBuilderBase &builder) {
  const ::llvm::BasicBlock *block = builder.GetInsertBlock();
  const auto isAvailable = [&](const ::llvm::Instruction &definition) {
    if (builder.GetInsertPoint() != block->end())
      return dominators.dominates(&definition, &*builder.GetInsertPoint());
    return definition.getParent() == block || dominators.dominates(&definition, block);
  };
  std::vector<::llvm::Value *> operands;
  for (const Parameter &parameter : check.parameters) {
    ::llvm::Value *value = translation.value(parameter.value);
    const auto *definition = ::llvm::dyn_cast_or_null<::llvm::Instruction>(value);
    operands.push_back(definition == nullptr || isAvailable(*definition) ? value : nullptr);
  }
  return emitRuntimeCheck(check, operands, builder);
}

} // namespace polydom
