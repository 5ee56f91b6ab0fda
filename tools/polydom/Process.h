/// Runs other programs, without a shell, from any thread.
#pragma once

#include "Interrupts.h"
#include "polydom/sets/Result.h"

#include <chrono>
#include <filesystem>
#include <string_view>
#include <vector>

namespace polydom::tool {

struct Command {
  std::vector<std::string> arguments; ///< The first one is the program.
  std::string_view input{};
  std::string directory{};             ///< Empty for the current one.
  std::chrono::milliseconds timeout{}; ///< Zero for none.
};

struct Finished {
  int status = 0; ///< The exit status, or 128 plus the signal.
  std::string output, errors;
  std::size_t peakBytes = 0; ///< Of resident memory.
};

/// An Invalid error if the program cannot be started, and a Limit error if the time runs out.
Result<Finished> execute(const Command &command);
/// Its standard output. A status other than 0 is an Invalid error that quotes its standard error.
Result<std::string> outputOf(const Command &command);

/// The path of "opt", "clang" or "lli" from the LLVM that polydom was built with, or in $POLYDOM_LLVM_BIN.
std::string llvmTool(std::string_view name);

/// A new folder in $TMPDIR, which is removed with all that it holds. Failure throws a std::system_error.
class TemporaryFolder {
public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder &) = delete;
  TemporaryFolder &operator=(const TemporaryFolder &) = delete;
  ~TemporaryFolder();
  const std::filesystem::path &path() const { return folder; }

private:
  Hold hold;
  std::filesystem::path folder;
};

/// A file's bytes; `-` is standard input. Errors start with the path.
Result<std::string> readFile(const std::string &path, std::size_t maxBytes);

} // namespace polydom::tool
