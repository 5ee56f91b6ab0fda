#include "CompilerName.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Regex.h>
#include <llvm/TargetParser/Triple.h>

#include <algorithm>
#include <filesystem>

namespace polydom::tool {
namespace {

std::string nameOf(const std::string &program) { return std::filesystem::path(program).filename(); }

bool isAssignment(const std::string &word) { return word.find('=') < word.find('/'); }

struct Name {
  std::string prefix; ///< "arm-none-eabi" in "arm-none-eabi-gcc-12".
  std::string family; ///< "gcc" there. Empty if the word names no compiler that we know.
};

Name split(const std::string &program) {
  static const llvm::Regex pattern(R"(^((.*)-)?(clang-cl|clang\+\+|clang|gcc|g\+\+|cc|c\+\+|emcc|em\+\+|cl))"
                                   R"((-?[0-9.]+)?(-posix|-win32)?(\.exe)?$)",
                                   llvm::Regex::IgnoreCase);
  const std::string name = nameOf(program);
  llvm::SmallVector<llvm::StringRef> parts;
  if (program.starts_with('-') || isAssignment(program) || !pattern.match(name, &parts))
    return {};
  return {parts[2].str(), parts[3].lower()};
}

/// The place of the compiler. One whose name we do not know is the first word that is no launcher.
Words::const_iterator findCompiler(const Words &command) {
  static const llvm::Regex launcher(
      "^(s?ccache|buildcache|distcc|icecc|env|time|nice|cmake|libtool|(ba|da)?sh)$");
  const auto launches = [](const std::string &word) {
    return isAssignment(word) || launcher.match(nameOf(word));
  };
  // After any other program, an option is the compiler's own, and so are all later words.
  bool launching = true;
  for (auto word = command.begin(); word != command.end(); ++word) {
    if (!split(*word).family.empty())
      return word;
    if (word->starts_with('-') && !launching)
      break;
    if (!word->starts_with('-'))
      launching = launches(*word) || (launching && word != command.begin() && word[-1].starts_with('-'));
  }
  return std::ranges::find_if_not(command, launches);
}

/// `musl` and `afl` are no targets. `nios2-elf` is one, which clang will refuse.
bool isTarget(const std::string &prefix) {
  const llvm::Triple triple(llvm::Triple::normalize(prefix));
  return triple.getArch() != llvm::Triple::UnknownArch || prefix.find("-linux") != prefix.npos ||
         prefix.ends_with("-elf");
}

Words flagsOfName(const std::string &program) {
  const auto [prefix, family] = split(program);
  const std::string name = nameOf(program);
  Words flags;
  if (family == "cl" || family == "clang-cl")
    flags.emplace_back("--driver-mode=cl");
  else if (name.find("++") != name.npos || name.ends_with("cxx") || name.ends_with("CC"))
    flags.emplace_back("--driver-mode=g++");
  if (family.starts_with("em"))
    flags.emplace_back("--target=wasm32-unknown-emscripten");
  if (!isTarget(prefix))
    return flags;
  flags.push_back("--target=" + prefix);
  // GCC for bare-metal Arm gives an enum its smallest type, and clang does not.
  if (prefix.starts_with("arm") && prefix.ends_with("-none-eabi") && !family.starts_with("clang"))
    flags.emplace_back("-fshort-enums");
  return flags;
}

} // namespace

Words withoutCompiler(const Words &command, Words &leftOut) {
  const auto compiler = findCompiler(command);
  if (compiler == command.end() || compiler->starts_with('-'))
    return {compiler, command.end()};
  std::copy_if(command.begin(), compiler, std::back_inserter(leftOut), [](const std::string &word) {
    return word.starts_with("CPATH=") || word.find("_INCLUDE_PATH=") != word.npos;
  });
  Words flags = flagsOfName(*compiler);
  // GCC's name for the default of AArch64, which clang refuses.
  const bool isArm64 = split(*compiler).prefix.starts_with("aarch64");
  std::copy_if(compiler + 1, command.end(), std::back_inserter(flags),
               [&](const std::string &word) { return !isArm64 || word != "-mabi=lp64"; });
  return flags;
}

} // namespace polydom::tool
