/// Reads a compiler's flags with the option table of clang's driver, and keeps those that say what the
/// program is. What is kept writes no file, and what is kept from a project runs and loads nothing.
#pragma once

#include "Shell.h"

#include <filesystem>
#include <optional>

namespace polydom::tool {

struct ClangFlags {
  /// Adds what the user typed. A flag that clang does not know stays, and is clang's error.
  std::optional<Error> addFromUser(const Words &words);
  /// Adds the words that follow the compiler in a project's command for `source`.
  std::optional<Error> addFromProject(const Words &words, const std::filesystem::path &source);

  std::filesystem::path directory; ///< Where the compiler runs. Empty for the current one.
  Words gccStyle;                  ///< As `clang` takes them.
  Words clStyle;                   ///< As `clang-cl` takes them.
  Words forPolly;                  ///< Those of `-mllvm` that steer Polly's analysis, as `opt` takes them.
  std::string language;            ///< From `-x`; empty if the ending decides.
  bool isCl = false;               ///< The driver is clang-cl.
  bool isCxx = false;              ///< The driver is g++, which takes C files for C++.
  bool hasCxxStandard = false;
  bool optimizes = false;
  bool optimizesForSize = false;
  bool cachesModules = false;
  bool openMp = false;

  Words leftOut;              ///< The project's flags that might have mattered.
  Words filesRead;            ///< Response and configuration files.
  std::string sourceSpelling; ///< The source as the project's command names it, if it does.
  Words otherInputs;          ///< The other words of that command that are no flags.
};

} // namespace polydom::tool
