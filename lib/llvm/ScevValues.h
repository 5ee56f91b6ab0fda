/// Turns ScalarEvolution's expressions into values of a program. Their flags are what is being judged, and
/// are ignored. What cannot be turned throws Abandoned.
#pragma once

#include "polydom/llvm/Translate.h"
#include "program/Extension.h"

#include <llvm/Analysis/ScalarEvolution.h>

namespace polydom {

/// An expression with more terms, as a tree, is neither printed nor followed.
inline constexpr unsigned maxScevTerms = 2000;

class ScevValues {
public:
  ScevValues(const Translation &translation, llvm::ScalarEvolution &evolution)
      : extension(translation.program()), translation(translation), evolution(evolution) {}

  ValueId of(const llvm::SCEV *expression);
  /// An integer, or the whole address of a pointer.
  ValueId of(const llvm::Value &value);
  /// An i1 that is true if the predicate holds in a loop that takes `count` back edges.
  ValueId of(const llvm::SCEVPredicate &predicate, const llvm::Loop &loop, ValueId count);
  /// An i1 that is true if start + steps * step is not within the type, as signed or as unsigned.
  ValueId leavesType(const llvm::SCEVAddRecExpr &recurrence, ValueId steps, bool isSigned, bool signedStep);

  Extension extension;

private:
  ValueId fold(Op op, std::span<const ValueId> operands);
  ValueId make(const llvm::SCEV *expression, std::span<const ValueId> operands);

  const Translation &translation;
  llvm::ScalarEvolution &evolution;
  llvm::DenseMap<const llvm::SCEV *, ValueId> known;
};

} // namespace polydom
