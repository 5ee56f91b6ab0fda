/// The Program of an LLVM function, with the way from each to the other.
///
///   const Result<Translation> translation = Translation::of(function);
///   const Result<Domains> domains = buildDomains(translation->program());
///   std::cout << domains->find(translation->blockIdOf(block))->domain;
///
/// The program is a snapshot. The maps follow deletions: what has been deleted maps to null, and what is
/// new maps to `none`, even at an old address.
#pragma once

#include "polydom/program/Program.h"

namespace llvm {
class AAResults;
class BasicBlock;
class Function;
class Loop;
class LoopInfo;
class Value;
} // namespace llvm

namespace polydom {

/// A pointer is the address `base` plus `offset` bytes.
struct Address {
  ValueId base = none, offset = none;
};

class Translation {
public:
  /// Leaves the function as it is, so its allocas should have been promoted. Without `aliases`, LLVM's basic,
  /// type-based and scoped alias analyses tell which loads can be hoisted.
  static Result<Translation> of(::llvm::Function &function, ::llvm::AAResults *aliases = nullptr);

  const Program &program() const;

  /// `none` for what is no integer, or is new.
  ValueId idOf(const ::llvm::Value &value) const;
  /// Both are `none` for what is no pointer, or is new.
  Address addressOf(const ::llvm::Value &pointer) const;
  BlockId blockIdOf(const ::llvm::BasicBlock &block) const;
  LoopId loopIdOf(const ::llvm::Loop &loop) const;

  /// The integer or pointer that equals the value. Null if it has been deleted, or if the value is only a
  /// step within an instruction, such as the offset of a getelementptr.
  ::llvm::Value *value(ValueId id) const;
  /// The instruction, argument or constant for whose sake the value exists, or null.
  ::llvm::Value *origin(ValueId id) const;
  ::llvm::BasicBlock *block(BlockId id) const;
  /// Null if the header has been deleted, or heads no loop any more.
  ::llvm::Loop *loop(LoopId id, const ::llvm::LoopInfo &loops) const;

private:
  struct State;
  explicit Translation(std::shared_ptr<const State> state) : state(std::move(state)) {}
  std::shared_ptr<const State> state;
};

} // namespace polydom
