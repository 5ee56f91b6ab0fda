/// Shows a program in the notation of LLVM IR.
///
///   std::cout << program;
///
/// A program of fixed-width integers without memory, counters and choices prints as valid IR, which the
/// command can read back. Unbounded integers have the type `int`.
#pragma once

#include "polydom/program/Program.h"

namespace polydom {

std::string toString(const Program &program);
std::ostream &operator<<(std::ostream &out, const Program &program);

} // namespace polydom
