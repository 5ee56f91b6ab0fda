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

  struct Dumps {
    /// Each function as it reaches Polly inside `clang -O3`, in a module of its own, ordered by name.
    Words functions;
    IrModule whole; ///< It defines what those modules only declare.
  };
  Result<Dumps> dumpsBeforePolly() const;
  /// One of those after Polly's `prepare` phase: the IR that Polly's SCoPs describe.
  Result<IrModule> prepareForPolly(std::string_view dump, const IrModule &whole) const;

  /// The files that clang reads for the source: itself, and all that it includes.
  Result<Words> dependencies() const;

private:
  /// A command with the source's flags between `before` and `after`.
  Words clang(const Words &before, const Words &after, const std::string &language,
              const std::string &file) const;
  /// The output of such a command on the source.
  Result<std::string> runOnSource(const Words &before, Words after) const;
  /// The whole module comes last.
  Result<Words> dumpEachFunction(std::string_view ir, const Words &level) const;

  const Source &source;
  std::chrono::milliseconds timeout;
};

} // namespace polydom::tool
