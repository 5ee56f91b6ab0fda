#include "llvm/Original.h"

#include "support/Budget.h"
#include "llvm/Parse.h"

#include <llvm/IR/Module.h>

#include <mutex>

namespace polydom {

class OriginalModule {
public:
  explicit OriginalModule(std::string contents) : contents(std::move(contents)) {}

  RegionCode region(std::size_t index, BlockId entry, BlockId exit, bool hoistsLoads) {
    const std::scoped_lock lock(mutex); // Even analyses write to the LLVMContext.
    if (!module) {
      module = orAbandon(parseModule(contents, "<copy>", context.emplace()));
      for (llvm::Function &function : *module)
        if (!function.isDeclaration())
          definitions.push_back(&function);
    }
    return readRegion(*definitions[index], entry, exit, hoistsLoads);
  }

private:
  std::string contents;
  std::mutex mutex;
  std::optional<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
  std::vector<llvm::Function *> definitions;
};

namespace {

class KeptCode : public OriginalCode {
public:
  KeptCode(std::shared_ptr<OriginalModule> module, std::size_t index)
      : module(std::move(module)), index(index) {}

  RegionCode region(BlockId entry, BlockId exit, bool hoistsLoads) const override {
    return module->region(index, entry, exit, hoistsLoads);
  }

private:
  std::shared_ptr<OriginalModule> module;
  std::size_t index;
};

class BorrowedCode : public OriginalCode {
public:
  explicit BorrowedCode(std::weak_ptr<const llvm::WeakVH> function) : function(std::move(function)) {}

  RegionCode region(BlockId entry, BlockId exit, bool hoistsLoads) const override {
    const std::shared_ptr<const llvm::WeakVH> handle = function.lock();
    auto *code = handle ? llvm::cast_or_null<llvm::Function>(static_cast<llvm::Value *>(*handle)) : nullptr;
    if (!code || entry >= code->size() || (exit != none && exit >= code->size()))
      throw Abandoned{{"Polly's claim needs the function and its Translation, and one of them is gone",
                       Error::Kind::Unsupported}};
    return readRegion(*code, entry, exit, hoistsLoads);
  }

private:
  std::weak_ptr<const llvm::WeakVH> function;
};

} // namespace

std::shared_ptr<OriginalModule> keepOriginal(std::string contents) {
  return std::make_shared<OriginalModule>(std::move(contents));
}

std::shared_ptr<const OriginalCode> originalCode(std::shared_ptr<OriginalModule> module, std::size_t index) {
  return std::make_shared<KeptCode>(std::move(module), index);
}

std::shared_ptr<const OriginalCode> originalCode(std::weak_ptr<const llvm::WeakVH> function) {
  return std::make_shared<BorrowedCode>(std::move(function));
}

} // namespace polydom
