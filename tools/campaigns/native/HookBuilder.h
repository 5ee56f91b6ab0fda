/// Emits calls from instrumented code to C++ functions of the campaign.
#pragma once

#include "native/Runtime.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace polydom::campaign {

/// The module's pointer to `Word dispatch(Word hook, Word, Word, Word)`.
inline constexpr const char *dispatcherName = "polydom_dispatch";

class HookBuilder : public llvm::IRBuilder<> {
public:
  HookBuilder(llvm::Module &module, std::vector<Hook> &hooks)
      : llvm::IRBuilder<>(module.getContext()), hooks(hooks),
        dispatcher(module.getNamedGlobal(dispatcherName)) {}

  static bool fitsWord(llvm::Type *type) {
    return type->isPointerTy() ||
           ((type->isIntegerTy() || type->isFloatingPointTy()) && type->getScalarSizeInBits() <= 64);
  }
  llvm::Value *toWord(llvm::Value *value, bool isSigned = false) {
    if (value->getType()->isPointerTy())
      return CreatePtrToInt(value, getInt64Ty());
    return CreateIntCast(CreateBitCast(value, getIntNTy(value->getType()->getScalarSizeInBits())),
                         getInt64Ty(), isSigned);
  }
  llvm::Value *fromWord(llvm::Value *word, llvm::Type *type) {
    if (type->isPointerTy())
      return CreateIntToPtr(word, type);
    return CreateBitCast(CreateTrunc(word, getIntNTy(type->getScalarSizeInBits())), type);
  }
  llvm::Value *either(llvm::Value *a, llvm::Value *b) {
    return a == getFalse() ? b : b == getFalse() ? a : CreateOr(a, b);
  }

  /// Emits a call of `action`, which takes the runtime and a Word for each operand, and may give a Word.
  template <class Action, class... Operands> llvm::Value *call(Action action, Operands... operands) {
    std::vector<llvm::Value *> words{getInt64(hooks.size()), toWord(operands)...};
    words.resize(4, getInt64(0));
    hooks.push_back([action](Runtime &runtime, Word a, Word b, Word c) -> Word {
      const std::array all{a, b, c};
      const auto invoke = [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        return action(runtime, all[Index]...);
      };
      constexpr std::index_sequence_for<Operands...> used;
      if constexpr (std::is_void_v<decltype(invoke(used))>)
        return invoke(used), 0;
      else
        return invoke(used);
    });
    llvm::Type *word = getInt64Ty();
    return CreateCall(llvm::FunctionType::get(word, {word, word, word, word}, false),
                      CreateLoad(getPtrTy(), dispatcher), words);
  }

private:
  std::vector<Hook> &hooks;
  llvm::Value *dispatcher;
};

} // namespace polydom::campaign
