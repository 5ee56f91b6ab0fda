/// Shows a program in the notation of LLVM IR.
///
///   std::cout << program;
///
/// A program of fixed-width integers without memory, counters and choices prints as valid IR, which the
/// command can read back. Unbounded integers have the type `int`.
#pragma once

#include "polydom/program/Program.h"

#include <map>

namespace polydom {

/// An opaque value that is listed in `callees` prints as a call of that function, which is not declared.
std::string toString(const Program &program, const std::map<ValueId, std::string> &callees = {});
std::ostream &operator<<(std::ostream &out, const Program &program);

} // namespace polydom
