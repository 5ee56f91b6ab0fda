#include "llvm/Translator.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/MemorySSA.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace polydom {

/// Finds what may last have changed the memory that a load reads.
class Clobbers {
public:
  Clobbers(llvm::Function &function, llvm::AAResults *given)
      : dominators(function), own(given ? nullptr : std::make_unique<OwnAliases>(function, dominators)),
        batch(given ? *given : own->results), memory(function, given ? given : &own->results, &dominators) {}

  /// It dominates the load. Null if the memory is as the function found it.
  const llvm::MemoryAccess *of(const llvm::LoadInst &load) {
    llvm::MemorySSAWalker &walker = *memory.getWalker();
    llvm::MemoryAccess *write = memory.getMemoryAccess(&load);
    if (!write)
      return nullptr;
    write = walker.getClobberingMemoryAccess(write, batch);
    while (!memory.isLiveOnEntryDef(write)) {
      const auto *definition = llvm::dyn_cast<llvm::MemoryDef>(write);
      if (!definition || !definition->getMemoryInst()->isLifetimeStartOrEnd())
        return write;
      write = walker.getClobberingMemoryAccess(definition->getDefiningAccess(),
                                               llvm::MemoryLocation::get(&load), batch);
    }
    return nullptr;
  }

  /// A load that has certainly read the same value before; otherwise remembers this one and gives null.
  const llvm::LoadInst *findTwin(const llvm::LoadInst &load, Address address,
                                 const llvm::MemoryAccess *write) {
    const llvm::MDNode *range = load.getMetadata(llvm::LLVMContext::MD_range);
    const llvm::LoadInst *&latest = loads[{address.base, address.offset, load.getType(), write, range}];
    if (latest && dominators.dominates(latest->getParent(), load.getParent()))
      return latest;
    latest = &load;
    return nullptr;
  }

private:
  struct OwnAliases {
    OwnAliases(llvm::Function &function, llvm::DominatorTree &dominators)
        : target(function.getParent()->getTargetTriple()), library(target, &function), assumptions(function),
          basic(function.getDataLayout(), function, library, assumptions, &dominators), results(library) {
      results.addAAResult(basic);
      results.addAAResult(scoped);
      results.addAAResult(typed);
    }
    llvm::TargetLibraryInfoImpl target;
    llvm::TargetLibraryInfo library;
    llvm::AssumptionCache assumptions;
    llvm::BasicAAResult basic;
    llvm::ScopedNoAliasAAResult scoped;
    llvm::TypeBasedAAResult typed{/*UsingTypeSanitizer=*/false};
    llvm::AAResults results;
  };
  llvm::DominatorTree dominators;
  std::unique_ptr<OwnAliases> own;
  llvm::BatchAAResults batch;
  llvm::MemorySSA memory;
  llvm::DenseMap<std::tuple<ValueId, ValueId, const void *, const void *, const void *>,
                 const llvm::LoadInst *>
      loads;
};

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

ValueId Translator::access(Op op, const llvm::Value *pointer, llvm::Type *type, bool observable) {
  const ValueId base = address(pointer).base, offset = offsetOf(pointer);
  const ValueId id =
      emit(op, op == Op::Load ? bitsOf(type) : unbounded, {base, offset}, {.observable = observable});
  graph.values[id].constant = layout.getTypeStoreSize(type).getKnownMinValue();
  return id;
}

void Translator::translateLoad(const llvm::LoadInst &load) {
  const llvm::Value *pointer = load.getPointerOperand();
  const bool isInteger = load.getType()->isIntOrPtrTy();
  BlockId lastWrite = block;
  if (isInteger && load.isUnordered() && decisive.contains(&load)) {
    if (const auto *fixed = llvm::dyn_cast<llvm::Constant>(pointer))
      if (const auto *number = llvm::dyn_cast_or_null<llvm::ConstantInt>(llvm::ConstantFoldLoadFromConstPtr(
              const_cast<llvm::Constant *>(fixed), load.getType(), layout)))
        return define(load, constant(number->getValue()));
    keepConstantMemory(rootOf(pointer).base);
    if (!clobbers)
      clobbers = std::make_shared<Clobbers>(function, aliases);
    const llvm::MemoryAccess *write = clobbers->of(load);
    if (const llvm::LoadInst *twin = clobbers->findTwin(load, address(pointer), write))
      return define(load, asInteger(twin));
    lastWrite = write ? blockIds[write->getBlock()] : none;
  }
  const ValueId id = access(Op::Load, pointer, load.getType(), !load.isUnordered());
  graph.values[id].lastWrite = lastWrite;
  if (!isInteger)
    return;
  define(load, id);
  if (const auto *global = llvm::dyn_cast<llvm::GlobalVariable>(pointer);
      global && global->getValueType() == load.getType())
    graph.values[id].sourceName = global->getName().str();
  if (const llvm::MDNode *range = load.getMetadata(llvm::LLVMContext::MD_range))
    setRange(id, *range);
  if (load.hasMetadata(llvm::LLVMContext::MD_noundef))
    use({&load});
  graph.values[id].flags.determined =
      load.hasMetadata(llvm::LLVMContext::MD_nonnull) || load.hasMetadata(llvm::LLVMContext::MD_align);
}

void Translator::translateStore(const llvm::StoreInst &store) {
  const llvm::Value *stored = store.getValueOperand();
  // Storing undef leaves the bytes open, as storing a float does.
  const bool isInteger = stored->getType()->isIntOrPtrTy() && !llvm::isa<llvm::UndefValue>(stored);
  const ValueId value = isInteger ? asInteger(stored) : none;
  const ValueId id = access(Op::Store, store.getPointerOperand(), stored->getType(), !store.isUnordered());
  if (isInteger)
    graph.values[id].operands.push_back(value);
  graph.values[id].flags.determined = !isInteger && !llvm::isa<llvm::UndefValue>(stored);
}

/// The interpreter must not choose what a constant table holds.
void Translator::keepConstantMemory(const llvm::Value *base) {
  const auto *global = llvm::dyn_cast<llvm::GlobalVariable>(base);
  if (!global || !global->isConstant() || !layout.isLittleEndian() || !constantMemory.insert(global).second)
    return;
  const llvm::Constant *bytes = llvm::ReadByteArrayFromGlobal(global, 0);
  if (!bytes)
    return;
  const auto *data = llvm::dyn_cast<llvm::ConstantDataSequential>(bytes);
  const ValueId id = address(global).base;
  graph.constantMemory.emplace_back(id, data ? data->getRawDataValues().str()
                                             : std::string(bytes->getType()->getArrayNumElements(), '\0'));
}

} // namespace polydom
