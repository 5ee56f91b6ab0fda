/// Runs a witness natively, to see whether it shows what it is said to show.
#pragma once

#include "Grammar.h"
#include "native/Module.h"
#include "polydom/verify/Verify.h"

namespace polydom::campaign {

/// An address in no object of the module, and far from that of any other number.
inline Word memoryOfItsOwn(Word number) { return (number + 1) << 40; }

/// A function in a native module, with what instrumenting it has overwritten.
struct Subject {
  Subject(const llvm::Function &function, const Translation &translation);

  struct Argument {
    ValueId id;
    bool isPointer;
    /// Control flow compares this pointer with null or with another one.
    bool isTested;
  };
  std::string name;
  std::vector<Argument> arguments;
};

/// Gives the fault, or "" if the witness shows itself or runs too long to tell. A witness of `check` is held
/// against a claim about the whole function that names no block.
std::string replay(NativeModule &module, const Subject &subject, const Claim &claim,
                   const Verification &result, Dice &dice, Report &report);

} // namespace polydom::campaign
