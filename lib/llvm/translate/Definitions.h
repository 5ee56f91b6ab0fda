/// The globals and functions of an LLVM module, each translated when it is first asked for.
#pragma once

#include "polydom/program/Program.h"

#include <map>

namespace llvm {
class Module;
} // namespace llvm

namespace polydom {

/// Not for several threads at once.
class Definitions {
public:
  /// It translates at most `work` instructions in all; so many bytes of a constant count as one.
  Definitions(llvm::Module &module, std::uint64_t work) : module(&module), work(work) {}
  static constexpr std::uint64_t bytesPerInstruction = 256;

  /// As in Module.
  const Global *global(const std::string &name);
  const Program *function(const std::string &name);

  /// What the graph can reach, as far as the work goes. It does not refer to the LLVM module any more.
  std::shared_ptr<const Module> snapshotFor(const Graph &graph) &&;

private:
  class Snapshot;
  llvm::Module *module;
  std::uint64_t work;
  std::map<std::string, std::optional<Global>> globals;
  std::map<std::string, std::optional<Program>> functions;
};

} // namespace polydom
