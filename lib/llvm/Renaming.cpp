#include "polydom/llvm/Renaming.h"

#include "llvm/Parse.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>

namespace polydom {

Result<std::string> withFunctionsRenamed(std::string ir, const std::map<std::string, std::string> &names) {
  llvm::LLVMContext context;
  const Result<std::unique_ptr<llvm::Module>> module = parseModule(ir, "<copy>", context);
  if (!module)
    return module.error();
  for (const auto &[before, after] : names)
    if (llvm::Function *function = (*module)->getFunction(before))
      function->setName(after);
  std::string printed;
  llvm::raw_string_ostream out(printed);
  (*module)->print(out, nullptr, /*ShouldPreserveUseListOrder=*/true);
  return printed;
}

} // namespace polydom
