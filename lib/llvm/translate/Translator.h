/// Turns one LLVM function into a Graph. Its steps are spread over this folder by kind of instruction.
#pragma once

#include "polydom/llvm/Translate.h"
#include "llvm/translate/Callees.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Instructions.h>

namespace llvm {
class DominatorTree;
class GEPOperator;
class WithOverflowInst;
} // namespace llvm

namespace polydom {

class Clobbers;

/// The signed value.
Integer toInteger(const llvm::APInt &number);
Predicate predicateOf(llvm::CmpInst::Predicate predicate);
/// The floats that are modelled.
inline bool isFloat(const llvm::Type *type) { return type->isFloatTy() || type->isDoubleTy(); }

class Translator {
public:
  Translator(llvm::Function &function, llvm::AAResults *aliases);
  /// Fills the members below. Without `hoists`, no load counts as fixed, which saves the alias analysis.
  void run(bool hoists = true);
  /// Lets `name` find whatever `value` was translated to.
  void addAlias(std::string name, const llvm::Value *value);
  ValueId offsetOf(const llvm::Value *pointer);

  Callees callees;
  Graph graph;
  std::vector<llvm::BasicBlock *> blocks;
  std::vector<const llvm::Value *> origins; ///< By ValueId.
  llvm::DenseMap<const llvm::Value *, ValueId> integers;
  /// An offset of `none` is 0.
  llvm::DenseMap<const llvm::Value *, Address> pointers;
  llvm::DenseMap<llvm::APInt, ValueId> constants;

private:
  // Translator.cpp: blocks, names and the making of values.
  void layOutBlocks();
  void translateArguments();
  void translateArgument(const llvm::Argument &argument);
  void translateBlock(BlockId id);
  void translateTerminator(const llvm::Instruction &terminator);
  void translateReturn(const llvm::ReturnInst &exit);
  void completePhis();
  void markProgress();
  void nameFromDebugInfo();
  std::string nameOf(const llvm::Value &value) const;
  ValueId add(Value value, const llvm::Value *origin);
  /// Appends a step of the current instruction to the current block.
  ValueId emit(Op op, unsigned bits, std::vector<ValueId> operands, Flags flags = {});
  ValueId binary(Op op, ValueId a, ValueId b, Flags flags = {});
  ValueId compare(Predicate predicate, ValueId a, ValueId b, Flags flags = {});
  ValueId select(ValueId condition, ValueId a, ValueId b, Flags flags = {});
  ValueId resize(ValueId id, unsigned bits, Op extension, Flags flags = {});
  ValueId constant(const llvm::APInt &number);
  ValueId constant(unsigned bits, std::int64_t number = 0);
  ValueId leaf(const llvm::Value &value, Op op);
  /// Records that the integer or pointer `value` is just `id`.
  void define(const llvm::Value &value, ValueId id);
  unsigned bitsOf(const llvm::Type *type) const;
  unsigned bitsOf(ValueId id) const { return graph.values[id].bits; }
  ValueId integer(const llvm::Value *value);
  void translateConstant(const llvm::Constant &constant);

  // Operations.cpp: instructions and constant expressions without effects.
  void translateOperation(const llvm::User &operation);
  ValueId integerOperation(const llvm::User &operation);
  ValueId twinOf(const llvm::User &operation, std::span<const ValueId> operands);
  ValueId opaque(const llvm::Value &value);

  // Floats.cpp
  /// `none` if it is no operation on floats, or one that is not modelled.
  ValueId floatOperation(const llvm::User &operation);
  /// Fast-math flags on a phi or a call may make poison of the float that it hands on.
  void hideIfFast(const llvm::Instruction &instruction);

  // Exceptions.cpp
  void findHandlers();

  // Pointers.cpp
  /// What a pointer is derived from by offsets alone, whether they all stay within one object, and whether
  /// they all lead upwards without wrapping around.
  struct Root {
    const llvm::Value *base = nullptr;
    bool inBounds = true, ascends = true;
    bool operator==(const Root &) const = default;
  };
  void findRoots();
  Root rootOf(const llvm::Value *pointer) const;
  Root deriveRoot(const llvm::Instruction &pointer, const llvm::DenseSet<const llvm::Value *> &mixed) const;
  Address address(const llvm::Value *pointer);
  /// An integer as it is, and a pointer as base + offset.
  ValueId asInteger(const llvm::Value *value);
  void translatePointer(const llvm::User &operation);
  void translateLocal(const llvm::AllocaInst &local);
  void promiseStep(const llvm::GEPOperator &step, ValueId own, Address whole);
  ValueId termOf(const llvm::GEPOperator &step, const llvm::Value *index, const llvm::APInt &stride);
  Address translateOffsets(const llvm::GEPOperator &step);
  ValueId comparePointers(const llvm::ICmpInst &comparison, Predicate predicate);
  ValueId subtractPointers(const llvm::User &difference);
  bool isPlainAddress(const llvm::Type *pointer) const;

  // Memory.cpp
  void translateLoad(const llvm::LoadInst &load);
  void translateStore(const llvm::StoreInst &store);
  ValueId access(Op op, const llvm::Instruction &instruction, const llvm::Value *pointer, llvm::Type *type);
  ValueId loadOfConstant(const llvm::LoadInst &load);
  void findDecisiveLoads();

  // Aliasing.cpp
  /// An index into Graph::aliasing, or `none`.
  std::uint32_t aliasingOf(const llvm::Instruction &access);

  // Effects.cpp
  void checkEffect(const llvm::Value *pointer, bool reads, bool writes);
  void checkEffects(const llvm::CallBase &call, CallSite::Kind kind);

  // Calls.cpp
  void translateCall(const llvm::CallBase &call);
  bool translateIntrinsic(const llvm::CallBase &call);
  std::vector<const llvm::Value *> argumentsOf(const llvm::CallBase &call, CallSite &site);
  void emitCall(const llvm::CallBase &call, CallSite::Kind kind);
  void addSite(ValueId call, CallSite site);
  void translateEffect(const llvm::Instruction &instruction);

  // Intrinsics.cpp
  /// False if it is no intrinsic of integer arithmetic.
  bool translateArithmetic(const llvm::CallBase &call);
  ValueId checkedOperation(const llvm::WithOverflowInst &call, unsigned part);
  ValueId expandIntrinsic(const llvm::CallBase &call);
  ValueId expandInSteps(const llvm::CallBase &call);
  ValueId widen(Op op, ValueId a, ValueId b, bool isSigned);

  // Attributes.cpp
  struct Promised {
    bool nonNull = false;
    std::uint64_t bytes = 0, alignment = 1;
  };
  /// No run that gets here is a witness, unless `what` is empty.
  void refuseWitnesses(std::string what);
  void promise(const llvm::Value *pointer, const Promised &promised, const llvm::Value *length = nullptr);
  void promise(const llvm::Value *value, llvm::AttributeSet attributes);
  void promiseMetadata(const llvm::Instruction &result);
  void promiseBundles(const llvm::CallBase &assumption);
  /// Makes it undefined for any of the values to be poison.
  void use(llvm::ArrayRef<const llvm::Value *> values);
  ValueId isWithin(ValueId id, const llvm::ConstantRange &range);
  ValueId poisonUnless(ValueId condition, ValueId id);
  /// For a `noundef` value: makes it undefined to lie outside the range attribute, if there is one.
  void requireRange(const llvm::Value *value, const llvm::Attribute &range);
  void setRange(ValueId id, const std::optional<llvm::ConstantRange> &range);
  void setRange(ValueId id, const llvm::MDNode &metadata);
  /// The value lies in one of the ranges, which do not touch.
  void setRanges(ValueId id, llvm::ArrayRef<llvm::ConstantRange> ranges);

  llvm::Function &function;
  const llvm::DataLayout &layout;
  llvm::AAResults *aliases;
  llvm::DenseMap<const llvm::BasicBlock *, BlockId> blockIds;
  llvm::DenseMap<const llvm::Value *, unsigned> slots; ///< The numbers of unnamed values.
  std::vector<BlockId> order;                          ///< The reachable blocks, in reverse postorder.
  std::vector<std::uint32_t> positions;                ///< In `order`, or `none`.
  std::vector<const llvm::Instruction *> lasts; ///< Each block's terminator, or call that never returns.
  std::vector<bool> mayBePoison;                ///< By ValueId.
  std::vector<std::pair<const llvm::PHINode *, ValueId>> phis;
  llvm::DenseMap<const llvm::Value *, Root> roots;
  llvm::DenseSet<const llvm::Value *> decisive;
  llvm::DenseMap<const llvm::Value *, bool> unchanging; ///< By global.
  llvm::DenseMap<llvm::AAMDNodes, std::uint32_t> aliasings;
  llvm::DenseMap<const llvm::Metadata *, unsigned> scopes; ///< Their numbers.
  std::shared_ptr<Clobbers> clobbers;
  /// By opcode and operands, the latest one.
  llvm::DenseMap<std::tuple<unsigned, std::uint64_t, std::uint64_t>, const llvm::Instruction *> operations;
  std::shared_ptr<llvm::DominatorTree> dominators; ///< Made when it is first needed.
  BlockId block = 0;
  const llvm::Value *current = nullptr;
  bool expanding = false; ///< The steps that are emitted are Flags::expanded.
};

} // namespace polydom
