/// LangRef's rules for the instructions that make poison, as code that runs beside them.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace polydom::campaign {

/// An i1 that is true where the arithmetic instruction gives poison although no operand is poison.
llvm::Value *makesPoison(llvm::IRBuilder<> &at, llvm::Instruction &instruction);

} // namespace polydom::campaign
