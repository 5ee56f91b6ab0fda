/// Turns C and C++ into IR, by running clang.
#pragma once

#include "Sources.h"
#include "polydom/llvm/Reader.h"

#include <chrono>

namespace polydom::tool {

class Compiler {
public:
  /// The timeout is for each run of clang or opt.
  Compiler(const Source &source, std::chrono::milliseconds timeout) : source(source), timeout(timeout) {}

  /// The program as it is written or, if its flags ask for that, optimized. It has source lines and names.
  Result<IrModule> compile() const;

  /// Each function as it reaches Polly inside `clang -O3`, in a module of its own, ordered by name.
  Result<std::vector<std::string>> dumpsBeforePolly() const;
  /// One of those after Polly's `prepare` phase: the IR that Polly's SCoPs describe.
  Result<IrModule> prepareForPolly(std::string_view dump) const;

private:
  /// Runs clang on the source. `flags` loses what only another compiler knows.
  Result<std::string> bitcode(std::vector<std::string> &flags) const;

  const Source &source;
  std::chrono::milliseconds timeout;
};

} // namespace polydom::tool
