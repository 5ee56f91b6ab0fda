/// The files of a run, from the command line or from a compilation database.
#pragma once

#include "polydom/sets/Result.h"

#include <vector>

namespace polydom::tool {

struct Source {
  std::string path;
  std::string directory{};          ///< Where the compiler runs. Empty for the current one.
  std::vector<std::string> flags{}; ///< For the compiler.
};

/// Whether it is C or C++, by its ending or by `-x`. Everything else is taken for IR.
bool isSourceCode(const Source &source);

/// Without a `project`, the given files. With one, those of its compile_commands.json, or only the given
/// ones, each with its first command. `flags` follow the project's own.
Result<std::vector<Source>> findSources(const std::vector<std::string> &files, const std::string &project,
                                        const std::vector<std::string> &flags);

} // namespace polydom::tool
