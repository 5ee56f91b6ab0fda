/// The attributes, metadata and operand bundles that the front end understands: it models them, or they
/// promise nothing that a witness could break. Anything else keeps a run that meets it from being a witness.
#pragma once

#include <string>

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace polydom {

/// The first thing on it that is not understood, such as "the attribute nest". Empty if there is none.
std::string notUnderstood(const llvm::Instruction &instruction);
std::string notUnderstood(const llvm::Function &function);

} // namespace polydom
