// The members of Translator for loads and stores.
#include "llvm/translate/Clobbers.h"
#include "llvm/translate/Globals.h"
#include "llvm/translate/Translator.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace polydom {

/// Marks what control flow, an assumption or an address is computed from. Only such loads are worth an alias
/// query.
void Translator::findDecisiveLoads() {
  std::vector<const llvm::Instruction *> work;
  const auto mark = [&](const llvm::Value *value) {
    if (const auto *source = llvm::dyn_cast_or_null<llvm::Instruction>(value))
      if (!source->getType()->isFPOrFPVectorTy() && decisive.insert(source).second)
        work.push_back(source);
  };
  for (const BlockId id : order)
    for (const llvm::Instruction &instruction : *blocks[id])
      if (llvm::isa<llvm::BranchInst, llvm::SwitchInst, llvm::AssumeInst, llvm::MemIntrinsic>(instruction))
        mark(&instruction);
      else
        mark(llvm::getLoadStorePointerOperand(&instruction));
  while (!work.empty()) {
    const llvm::Instruction *user = work.back();
    work.pop_back();
    if (!llvm::isa<llvm::CallBase>(user) || llvm::isa<llvm::IntrinsicInst>(user))
      for (const llvm::Value *operand : user->operands())
        mark(operand);
  }
}

ValueId Translator::access(Op op, const llvm::Instruction &instruction, const llvm::Value *pointer,
                           llvm::Type *type) {
  const llvm::TypeSize size = layout.getTypeStoreSize(type);
  if (size.isScalable())
    refuseWitnesses("an access of a scalable vector");
  checkEffect(pointer, op == Op::Load, op == Op::Store);
  const std::uint32_t aliasing = aliasingOf(instruction);
  const ValueId base = address(pointer).base, offset = offsetOf(pointer);
  const ValueId id = emit(
      op, op == Op::Load ? bitsOf(type) : unbounded, {base, offset},
      {.observable = instruction.isVolatile() || instruction.isAtomic(),
       .noUndef = instruction.hasMetadata(llvm::LLVMContext::MD_noundef),
       .otherSpace = llvm::NullPointerIsDefined(&function, pointer->getType()->getPointerAddressSpace())});
  graph.values[id].aliasing = aliasing;
  graph.values[id].constant = size.getKnownMinValue();
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction))
    graph.values[id].alignment = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(llvm::getLoadStoreAlignment(&instruction).value(), 1U << 31));
  return id;
}

/// The constant that a load from a fixed place in memory that never changes gives, or `none`.
ValueId Translator::loadOfConstant(const llvm::LoadInst &load) {
  const llvm::Value *pointer = load.getPointerOperand();
  if (!llvm::isa<llvm::Constant>(pointer) || load.hasMetadata(llvm::LLVMContext::MD_range))
    return none;
  llvm::APInt offset(bitsOf(pointer->getType()), 0);
  const auto *global = llvm::dyn_cast<llvm::GlobalVariable>(
      pointer->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true));
  if (global == nullptr || offset.isNegative() || offset.uge(sizeOf(*global)) ||
      (offset + layout.getTypeStoreSize(load.getType())).ugt(sizeOf(*global)))
    return none;
  const auto [known, isNew] = unchanging.try_emplace(global);
  if (isNew)
    known->second = neverChanges(*global);
  auto *contents = known->second ? const_cast<llvm::Constant *>(global->getInitializer()) : nullptr;
  const auto *number = llvm::dyn_cast_or_null<llvm::ConstantInt>(
      contents ? llvm::ConstantFoldLoadFromConst(contents, load.getType(), offset, layout) : nullptr);
  return number != nullptr ? constant(number->getValue()) : none;
}

void Translator::translateLoad(const llvm::LoadInst &load) {
  const llvm::Value *pointer = load.getPointerOperand();
  BlockId lastWrite = block;
  if (load.getType()->isIntOrPtrTy() && load.isSimple() && decisive.contains(&load)) {
    if (const ValueId number = loadOfConstant(load); number != none)
      return define(load, number);
    if (!clobbers)
      clobbers = std::make_shared<Clobbers>(function, aliases);
    const llvm::MemoryAccess *write = clobbers->of(load);
    if (const llvm::LoadInst *twin = clobbers->findTwin(load, address(pointer), write)) {
      define(load, asInteger(twin));
      return promiseMetadata(load);
    }
    lastWrite = write ? blockIds[write->getBlock()] : none;
  }
  const ValueId id = access(Op::Load, load, pointer, load.getType());
  graph.values[id].lastWrite = lastWrite;
  if (graph.values[id].bits == unbounded)
    return;
  define(load, id);
  graph.values[id].flags.unmodelled = load.getType()->isPointerTy() && !isPlainAddress(load.getType());
  if (const auto *global = llvm::dyn_cast<llvm::GlobalVariable>(pointer);
      global && global->getValueType() == load.getType())
    graph.values[id].sourceName = global->getName().str();
  if (const llvm::MDNode *range = load.getMetadata(llvm::LLVMContext::MD_range))
    setRange(id, *range);
  promiseMetadata(load);
}

void Translator::translateStore(const llvm::StoreInst &store) {
  const llvm::Value *stored = store.getValueOperand();
  const bool isUndef = llvm::isa<llvm::UndefValue>(stored) && !llvm::isa<llvm::PoisonValue>(stored);
  const ValueId value = bitsOf(stored->getType()) != unbounded && !isUndef ? asInteger(stored) : none;
  const ValueId id = access(Op::Store, store, store.getPointerOperand(), stored->getType());
  if (value != none)
    graph.values[id].operands.push_back(value);
  graph.values[id].flags.unmodelled = value == none && !isUndef;
}

} // namespace polydom
