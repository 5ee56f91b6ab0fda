/// Sorts the options of clang's driver, of its front end and of LLVM by what they do besides compiling.
#pragma once

#include <cstdint>
#include <string_view>

namespace llvm::opt {
class Option;
} // namespace llvm::opt

namespace polydom::tool {

enum class FlagKind : std::uint8_t {
  Meaning, ///< It may say what the program is. All options that are not listed are of this kind.
  Aside,   ///< It chooses an output, writes a file, prints, links, or adds code that is not the user's.
  Foreign, ///< It can run or load something, or clang cannot honour it. It is not taken from a project.
};

/// The option must not be an alias.
FlagKind kindOf(const llvm::opt::Option &option);
/// For `-name` or `-name=value` after `-mllvm`. Some of LLVM's thousands of options write files and run
/// programs, so all are Foreign but those of Polly and ScalarEvolution.
FlagKind kindOfLlvmFlag(std::string_view flag);

} // namespace polydom::tool
