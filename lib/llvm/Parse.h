/// From the bytes of a file to a valid LLVM module, or to an error that names the place and the cause.
#pragma once

#include "polydom/sets/Result.h"

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace polydom {

/// The whole file, or standard input for `-`.
Result<std::string> readIrFile(const std::string &path, const std::string &origin);

/// Leaves `contents` as UTF-8 without a byte-order mark, if it is text.
Result<std::unique_ptr<llvm::Module>> parseModule(std::string &contents, const std::string &origin,
                                                  llvm::LLVMContext &context);

} // namespace polydom
