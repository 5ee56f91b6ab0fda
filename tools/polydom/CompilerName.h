/// What the start of a project's command says: `ccache aarch64-linux-gnu-g++-12` compiles C++ for AArch64.
#pragma once

#include "Shell.h"

namespace polydom::tool {

/// The flags for clang that say what the compiler's name says, such as `--target=aarch64-linux-gnu` and
/// `--driver-mode=g++`, and then the words after that name. Launchers before it are gone. Variables that they
/// set and that the preprocessor reads are added to `leftOut`.
Words withoutCompiler(const Words &command, Words &leftOut);

} // namespace polydom::tool
