#include "polydom/formats/Claims.h"
#include "polydom/llvm/Claims.h"
#include "llvm/Parse.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>

namespace polydom {

Result<std::string> withPlainNames(const IrModule &module) {
  llvm::LLVMContext context;
  std::string text(module.contents());
  const Result<std::unique_ptr<llvm::Module>> copy = parseModule(text, "<copy>", context);
  if (!copy)
    return copy.error();
  std::size_t definition = 0;
  for (llvm::Function &function : **copy) {
    if (function.isDeclaration())
      continue;
    function.setName(module.name(definition++));
    // All names go before any comes, since LLVM would change one that is still taken.
    std::vector<std::pair<llvm::Value *, std::string>> renamed;
    llvm::StringMap<unsigned> uses;
    unsigned slot = 0, blocks = 0;
    const auto take = [&](llvm::Value &value) {
      if (value.getType()->isVoidTy())
        return;
      const std::string name = plainName(value.hasName() ? value.getName().str() : std::to_string(slot++));
      ++uses[renamed
                 .emplace_back(&value,
                               llvm::isa<llvm::BasicBlock>(value) ? 'b' + std::to_string(blocks++) : name)
                 .second];
      value.setName("");
    };
    llvm::for_each(function.args(), take);
    for (llvm::BasicBlock &block : function) {
      take(block);
      llvm::for_each(block, take);
    }
    // The model cannot tell %"2" from %2, so Polly gets for both a name that the model does not have.
    for (const auto &[value, name] : renamed)
      value->setName(uses[name] == 1 ? name : name + "Z00");
  }
  for (llvm::GlobalValue &global : (*copy)->global_values())
    if (!global.getName().starts_with("llvm."))
      global.setName(plainGlobalName(global.getName()));
  std::string printed;
  llvm::raw_string_ostream out(printed);
  (*copy)->print(out, nullptr, /*ShouldPreserveUseListOrder=*/true);
  return printed;
}

} // namespace polydom
