/// The files of a run, from the command line or from a compilation database.
#pragma once

#include "ClangFlags.h"

namespace polydom::tool {

struct Source {
  std::string path;
  std::string language{}; ///< As clang's `-x` takes it. Empty for IR.
  ClangFlags flags{};
  std::optional<Error> problem{}; ///< Why the project's command for it cannot be used.
};

/// The file that `-p project` names.
std::filesystem::path databaseOf(const std::string &project);

/// Without a `project`, the given files. With one, those of its compile_commands.json, or only the given
/// ones, each with its first command. `flags` follow the project's own.
Result<std::vector<Source>> findSources(const std::vector<std::string> &files, const std::string &project,
                                        const std::vector<std::string> &flags);

} // namespace polydom::tool
