/// Reads a file of IR that may be damaged.
#pragma once

#include "polydom/llvm/Reader.h"

#include <chrono>

namespace polydom::tool {

/// The verb, left out of the help, that reads IR from standard input and does nothing with it.
inline constexpr const char *trialVerbName = "try-reading";

/// LLVM's bitcode reader trusts its input, and one flipped bit can crash it. So a child process, running that
/// verb, reads bitcode first.
Result<IrModule> readIr(const std::string &path, std::chrono::milliseconds timeout);

} // namespace polydom::tool
