// Finds the blocks for which Polly needs a statement.
//
// Polly's ScopBuilder drops a block's statement for two reasons: its domain is empty, or it writes nothing.
// Besides memory, a statement writes each scalar that another one reads or that leaves the region, and the
// incoming values of the phis after it. But no statement reads what ScalarEvolution can recompute. So if a
// block that writes has no statement, Polly says that it never runs.
//
// Where in doubt, a block is taken to write nothing. That claims less, and so refutes no right SCoP.
#include "llvm/Original.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ModuleSlotTracker.h>

namespace polydom {
namespace {

/// The intrinsics that Polly leaves out of the code that it generates.
bool isIgnored(const llvm::Instruction &instruction) {
  namespace id = llvm::Intrinsic;
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call && llvm::is_contained({id::annotation, id::assume, id::donothing, id::invariant_end,
                                     id::invariant_start, id::lifetime_end, id::lifetime_start,
                                     id::ptr_annotation, id::var_annotation},
                                    call->getIntrinsicID());
}

bool writes(const llvm::Instruction &instruction) {
  if (!instruction.mayWriteToMemory() || isIgnored(instruction))
    return false;
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return !call || !call->onlyAccessesArgMemory() || llvm::any_of(call->args(), [](const llvm::Value *value) {
    return value->getType()->isPointerTy() && !llvm::isa<llvm::ConstantPointerNull>(value);
  });
}

/// Whether Polly takes the instruction for the handling of an error, in a block that does not always run.
bool handlesError(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call && !isIgnored(*call) && !llvm::isa<llvm::MemSetInst, llvm::MemTransferInst>(call) &&
         (call->doesNotReturn() || !call->doesNotAccessMemory());
}

class RegionReader {
public:
  RegionReader(llvm::Function &function, BlockId entry, BlockId exit)
      : function(function), target(function.getParent()->getTargetTriple()), library(target, &function),
        assumptions(function), dominators(function), loops(dominators),
        evolution(function, library, assumptions, dominators, loops),
        slots(function.getParent(), /*ShouldInitializeAllMetadata=*/false) {
    for (llvm::BasicBlock &block : function) {
      const BlockId id = ids.size();
      ids[&block] = id;
      first = id == entry ? &block : first;
      after = id == exit ? &block : after;
    }
    llvm::SmallPtrSet<llvm::BasicBlock *, 32> visited;
    if (after)
      visited.insert(after);
    llvm::append_range(blocks, llvm::post_order_ext(first, visited));
    std::ranges::reverse(blocks);
    members.insert_range(blocks);
  }

  RegionCode read(bool hoistsLoads) {
    findErrorBlocks();
    if (hoistsLoads)
      findInvariants();
    findEffects();
    findRecurrences();
    if (!invariantLoads.empty())
      findOverlaps();
    return std::move(code);
  }

private:
  /// The value as an instruction of the region, or null.
  llvm::Instruction *inRegion(llvm::Value *value) const {
    auto *instruction = llvm::dyn_cast<llvm::Instruction>(value);
    return instruction && members.contains(instruction->getParent()) ? instruction : nullptr;
  }
  bool inRegion(const llvm::Loop &loop) const {
    return members.contains(loop.getHeader()) && !(after && loop.contains(after));
  }
  bool isErrorBlock(const llvm::BasicBlock *block) const {
    return code.errorBlocks.contains(ids.lookup(block));
  }
  const llvm::SCEV *expressionOf(llvm::Value *value, const llvm::BasicBlock *place) {
    return evolution.getSCEVAtScope(value, loops.getLoopFor(place));
  }

  void findErrorBlocks() {
    for (llvm::BasicBlock *block : blocks)
      if (after ? llvm::is_contained(llvm::successors(block), after)
                : llvm::isa<llvm::ReturnInst>(block->getTerminator()))
        exiting.push_back(block);
    for (const llvm::BasicBlock *block : blocks) {
      const auto follows = [&](const llvm::BasicBlock *last) { return dominators.dominates(block, last); };
      if (llvm::isa<llvm::UnreachableInst>(block->getTerminator()) ||
          (!loops.isLoopHeader(block) && llvm::any_of(*block, handlesError) &&
           !llvm::all_of(exiting, follows)))
        code.errorBlocks.insert(ids[block]);
    }
  }

  /// Polly hoists a load only if its address is invariant, and any such load is taken to be hoisted.
  void findInvariants() {
    const auto varies = [&](const llvm::SCEV *term) {
      if (const auto *recurrence = llvm::dyn_cast<llvm::SCEVAddRecExpr>(term))
        return inRegion(*recurrence->getLoop());
      const auto *leaf = llvm::dyn_cast<llvm::SCEVUnknown>(term);
      return leaf && inRegion(leaf->getValue()) && !invariant.contains(leaf->getValue());
    };
    for (llvm::BasicBlock *block : blocks)
      for (llvm::Instruction &instruction : *block) {
        const auto isInvariant = [&](llvm::Value *operand) {
          return !inRegion(operand) || invariant.contains(operand) ||
                 (evolution.isSCEVable(operand->getType()) &&
                  !llvm::SCEVExprContains(expressionOf(operand, block), varies));
        };
        if (llvm::isa<llvm::PHINode>(instruction) || !llvm::all_of(instruction.operands(), isInvariant))
          continue;
        invariant.insert(&instruction);
        if (auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction); load && load->isSimple())
          invariantLoads.push_back(load);
      }
  }

  bool isHoisted(const llvm::Value *value) const {
    return llvm::isa<llvm::LoadInst>(value) && invariant.contains(value);
  }

  /// Whether the value follows from parameters and from the counters of the loops around `place`.
  bool isRecomputed(llvm::Instruction &value, const llvm::BasicBlock *place) {
    const auto isMissing = [&](const llvm::SCEV *term) {
      if (const auto *recurrence = llvm::dyn_cast<llvm::SCEVAddRecExpr>(term))
        return inRegion(*recurrence->getLoop()) && !recurrence->getLoop()->contains(place);
      const auto *leaf = llvm::dyn_cast<llvm::SCEVUnknown>(term);
      return leaf && inRegion(leaf->getValue()) && !isHoisted(leaf->getValue());
    };
    return isHoisted(&value) || (evolution.isSCEVable(value.getType()) &&
                                 !llvm::SCEVExprContains(expressionOf(&value, place), isMissing));
  }

  /// The instruction's block has an effect, and so have those that give it its operands.
  void require(llvm::Instruction &instruction) {
    code.withEffect.insert(ids[instruction.getParent()]);
    if (!isErrorBlock(instruction.getParent()) && !isIgnored(instruction) &&
        required.insert(&instruction).second && !isRecomputed(instruction, instruction.getParent()))
      pending.push_back(&instruction);
  }

  void use(llvm::Value *value, const llvm::BasicBlock *place) {
    if (llvm::Instruction *source = inRegion(value); source && !isRecomputed(*source, place))
      require(*source);
  }

  /// Each predecessor hands the phi its value, even if that is a constant.
  void useIncoming(const llvm::PHINode &phi) {
    for (const llvm::Use &incoming : phi.incoming_values())
      if (const llvm::BasicBlock *from = phi.getIncomingBlock(incoming); members.contains(from)) {
        code.withEffect.insert(ids[from]);
        if (!isErrorBlock(from))
          use(incoming, from);
      }
  }

  /// Polly hands on such a value from its own block, even if it could recompute it. The phis after a region
  /// with several exiting blocks are fed like those within it.
  bool leavesRegion(const llvm::Instruction &instruction) const {
    return llvm::any_of(instruction.uses(), [&](const llvm::Use &use) {
      const auto *user = llvm::cast<llvm::Instruction>(use.getUser());
      const auto *phi = llvm::dyn_cast<llvm::PHINode>(user);
      if (phi && phi->getParent() == after && exiting.size() == 1)
        return true;
      return !members.contains(phi ? phi->getIncomingBlock(use) : user->getParent());
    });
  }

  /// A value counts only if it reaches memory or leaves the region. Polly keeps some dead values too, but not
  /// those that stay within a non-affine part. A branch needs no value, since the domains take its place.
  void findEffects() {
    code.withEffect = code.errorBlocks;
    for (llvm::BasicBlock *block : blocks)
      for (llvm::Instruction &instruction : *block) {
        if (writes(instruction))
          code.writing.insert(ids[block]);
        if (writes(instruction) || (leavesRegion(instruction) && !isHoisted(&instruction)))
          require(instruction);
      }
    if (after && exiting.size() > 1)
      for (const llvm::PHINode &phi : after->phis())
        useIncoming(phi);
    while (!pending.empty()) {
      llvm::Instruction *user = pending.pop_back_val();
      if (const auto *phi = llvm::dyn_cast<llvm::PHINode>(user))
        useIncoming(*phi);
      else
        for (llvm::Value *operand : user->operands())
          use(operand, user->getParent());
    }
  }

  /// ScalarEvolution may move a cast into a recurrence, so the widths of the terms around one count too.
  void findRecurrences() {
    llvm::SmallSetVector<const llvm::SCEV *, 32> terms;
    const auto addOperands = [&](llvm::Instruction &user, const llvm::BasicBlock *place) {
      for (llvm::Value *operand : user.operands())
        if (evolution.isSCEVable(operand->getType()))
          terms.insert(expressionOf(operand, place));
    };
    for (llvm::BasicBlock *block : blocks)
      for (llvm::Instruction &instruction : *block)
        addOperands(instruction, block);
    for (std::size_t index = 0; index < terms.size(); ++index) {
      terms.insert_range(terms[index]->operands());
      // Polly also sees into the conditions and signed divisions that are computed before the region.
      if (const auto *leaf = llvm::dyn_cast<llvm::SCEVUnknown>(terms[index]);
          leaf && llvm::isa<llvm::ICmpInst, llvm::BinaryOperator, llvm::SelectInst>(leaf->getValue()))
        addOperands(*llvm::cast<llvm::Instruction>(leaf->getValue()), first);
    }
    for (const llvm::SCEV *term : terms)
      llvm::SCEVExprContains(term, [&](const llvm::SCEV *part) {
        if (const auto *recurrence = llvm::dyn_cast<llvm::SCEVAddRecExpr>(part))
          code.recurrenceWidths[ids[recurrence->getLoop()->getHeader()]].insert(
              evolution.getTypeSizeInBits(evolution.getEffectiveSCEVType(term->getType())));
        return false;
      });
  }

  std::string nameOf(const llvm::Value &value) {
    if (value.hasName())
      return (llvm::isa<llvm::GlobalValue>(value) ? "@" : "") + value.getName().str();
    return llvm::isa<llvm::Constant>(value) ? "" : std::to_string(slots.getLocalSlot(&value));
  }

  /// The array that a load, a store or a memory intrinsic accesses or writes.
  std::string arrayOf(llvm::Instruction &access) {
    const auto *intrinsic = llvm::dyn_cast<llvm::MemIntrinsic>(&access);
    llvm::Value *pointer = intrinsic ? intrinsic->getDest() : llvm::getLoadStorePointerOperand(&access);
    if (!pointer)
      return "";
    const llvm::SCEV *base = evolution.getPointerBase(expressionOf(pointer, access.getParent()));
    const auto *leaf = llvm::dyn_cast<llvm::SCEVUnknown>(base);
    return leaf ? nameOf(*leaf->getValue()) : "";
  }

  void findOverlaps() {
    llvm::BasicAAResult basic(function.getDataLayout(), function, library, assumptions, &dominators);
    llvm::ScopedNoAliasAAResult scoped;
    llvm::TypeBasedAAResult typed(/*UsingTypeSanitizer=*/false);
    llvm::AAResults aliases(library);
    aliases.addAAResult(basic);
    aliases.addAAResult(scoped);
    aliases.addAAResult(typed);
    slots.incorporateFunction(function);
    std::vector<llvm::Instruction *> writers;
    for (llvm::BasicBlock *block : blocks)
      llvm::append_range(writers, llvm::make_pointer_range(llvm::make_filter_range(*block, writes)));
    // The load's address is the same in all iterations, so an answer for one of them holds for all.
    for (llvm::LoadInst *load : invariantLoads) {
      RegionCode::Load entry{.name = nameOf(*load), .array = arrayOf(*load), .overlapping = {}};
      for (llvm::Instruction *writer : writers)
        if (llvm::isModSet(aliases.getModRefInfo(writer, llvm::MemoryLocation::get(load))))
          entry.overlapping.push_back({ids[writer->getParent()], arrayOf(*writer)});
      code.invariantLoads.push_back(std::move(entry));
    }
  }

  llvm::Function &function;
  llvm::TargetLibraryInfoImpl target;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::ScalarEvolution evolution;
  llvm::ModuleSlotTracker slots;

  llvm::DenseMap<const llvm::BasicBlock *, BlockId> ids;
  llvm::BasicBlock *first = nullptr, *after = nullptr;
  std::vector<llvm::BasicBlock *> blocks, exiting; ///< In reverse postorder.
  llvm::DenseSet<const llvm::BasicBlock *> members;
  llvm::DenseSet<const llvm::Value *> invariant, required;
  std::vector<llvm::LoadInst *> invariantLoads;
  llvm::SmallVector<llvm::Instruction *> pending;
  RegionCode code;
};

} // namespace

RegionCode readRegion(llvm::Function &function, BlockId entry, BlockId exit, bool hoistsLoads) {
  return RegionReader(function, entry, exit).read(hoistsLoads);
}

} // namespace polydom
