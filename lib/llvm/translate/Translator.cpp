#include "llvm/translate/Translator.h"

#include "program/ControlFlow.h"
#include "program/Slice.h"
#include "llvm/translate/Globals.h"
#include "llvm/translate/Understood.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SaveAndRestore.h>

namespace polydom {
namespace {

SourceLocation locate(const llvm::DILocation *place) {
  if (!place || place->getLine() == 0)
    return {};
  return {place->getFilename().str(), place->getLine(), place->getColumn()};
}

const llvm::Instruction *lastToRun(const llvm::BasicBlock &block, Callees &callees) {
  for (const llvm::Instruction &instruction : block)
    if (const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction); call && !callees.mayReturn(*call))
      return call;
  return block.getTerminator();
}

} // namespace

Integer toInteger(const llvm::APInt &number) {
  if (number.isSignedIntN(64))
    return static_cast<long>(number.getSExtValue());
  const llvm::APInt magnitude = number.abs();
  Integer result;
  mpz_import(result.get_mpz_t(), magnitude.getNumWords(), -1, sizeof(std::uint64_t), 0, 0,
             magnitude.getRawData());
  return number.isNegative() ? Integer(-result) : result;
}

Translator::Translator(llvm::Function &function, llvm::AAResults *aliases)
    : function(function), layout(function.getDataLayout()), aliases(aliases) {}

void Translator::run(bool hoists) {
  graph.name = function.getName().str();
  graph.bigEndian = layout.isBigEndian();
  layOutBlocks();
  translateArguments();
  findRoots();
  // After the second return of setjmp, any load may read something new.
  if (hoists && !function.callsFunctionThatReturnsTwice())
    findDecisiveLoads();
  for (const BlockId id : order)
    translateBlock(id);
  completePhis();
  markProgress();
  if (function.hasPersonalityFn())
    findHandlers();
  if (function.getSubprogram())
    nameFromDebugInfo();
  clobbers.reset();
}

/// Blocks that cannot be reached keep their names and stay empty, since LLVM allows anything in them.
void Translator::layOutBlocks() {
  const auto number = [&](const llvm::Value &value) {
    if (!value.hasName() && !value.getType()->isVoidTy())
      slots.try_emplace(&value, slots.size());
  };
  for (const llvm::Argument &argument : function.args())
    number(argument);
  std::size_t size = function.arg_size();
  for (llvm::BasicBlock &source : function) {
    blockIds[&source] = static_cast<BlockId>(blocks.size());
    blocks.push_back(&source);
    number(source);
    for (const llvm::Instruction &instruction : source) {
      number(instruction);
      ++size;
    }
  }
  graph.values.reserve(size + size / 4 + 8);
  graph.blocks.resize(blocks.size());
  for (BlockId id = 0; id < blocks.size(); ++id) {
    graph.blocks[id].name = nameOf(*blocks[id]);
    const llvm::Instruction *last = lasts.emplace_back(lastToRun(*blocks[id], callees));
    std::vector<BlockId> &successors = graph.blocks[id].successors;
    if (const auto *invoke = llvm::dyn_cast<llvm::InvokeInst>(last); invoke && !callees.mayReturn(*invoke))
      successors.push_back(blockIds[invoke->getUnwindDest()]);
    else if (last->isTerminator())
      for (unsigned i = 0; i < last->getNumSuccessors(); ++i)
        successors.push_back(blockIds[last->getSuccessor(i)]);
  }
  order = reversePostorder(blocks.size(),
                           [&](BlockId id) -> const auto & { return graph.blocks[id].successors; });
  positions.assign(blocks.size(), none);
  for (std::uint32_t i = 0; i < order.size(); ++i)
    positions[order[i]] = i;
  for (BlockId id = 0; id < blocks.size(); ++id)
    if (positions[id] == none)
      graph.blocks[id].successors.clear();
}

void Translator::translateArguments() {
  for (const bool floats : {false, true})
    for (const llvm::Argument &argument : function.args())
      if (floats ? isFloat(argument.getType()) : argument.getType()->isIntOrPtrTy())
        translateArgument(argument);
  current = nullptr;
  refuseWitnesses(notUnderstood(function));
}

void Translator::translateArgument(const llvm::Argument &argument) {
  current = &argument;
  const ValueId id = leaf(argument, Op::Argument);
  if (Value &value = graph.values[id]; value.flags.pointer) {
    value.flags.noAlias = argument.hasNoAliasAttr() || argument.hasByValAttr();
    value.flags.readOnly = argument.onlyReadsMemory();
    value.constant = argument.getPassPointeeByValueCopySize(layout);
  }
  graph.values[id].flags.finite = argument.getNoFPClass() != llvm::fcNone;
  setRange(id, argument.getRange());
  promise(&argument, function.getAttributes().getParamAttrs(argument.getArgNo()));
  if (argument.hasAttribute(llvm::Attribute::NoUndef))
    use({&argument});
}

void Translator::translateBlock(BlockId id) {
  block = id;
  const llvm::Instruction *afterPhis = &*blocks[id]->getFirstNonPHIIt();
  for (const llvm::Instruction &instruction : *blocks[id]) {
    if (&instruction == afterPhis)
      for (const llvm::PHINode &phi : blocks[id]->phis())
        hideIfFast(phi);
    current = &instruction;
    if (SourceLocation &location = graph.blocks[id].location; location.line == 0)
      location = locate(instruction.getDebugLoc());
    if (!llvm::isa<llvm::PHINode>(instruction))
      refuseWitnesses(notUnderstood(instruction));
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      translateCall(*call);
    else if (const auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
      translateLoad(*load);
    else if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
      translateStore(*store);
    else if (instruction.mayWriteToMemory())
      translateEffect(instruction);
    else
      translateOperation(instruction);
    if (&instruction == lasts[id])
      return translateTerminator(instruction);
  }
}

void Translator::translateTerminator(const llvm::Instruction &terminator) {
  BasicBlock &target = graph.blocks[block];
  if (const auto *branch = llvm::dyn_cast<llvm::BranchInst>(&terminator); branch && branch->isConditional()) {
    target.terminator = Terminator::Branch;
    target.condition = integer(branch->getCondition());
  } else if (const auto *table = llvm::dyn_cast<llvm::SwitchInst>(&terminator)) {
    target.terminator = Terminator::Switch;
    target.condition = integer(table->getCondition());
    for (const auto &entry : table->cases())
      target.cases.push_back(toInteger(entry.getCaseValue()->getValue()));
  } else if (const auto *call = llvm::dyn_cast<llvm::InvokeInst>(&terminator);
             call && call->doesNotThrow() && target.successors.size() == 2) {
    target.terminator = Terminator::Branch;
    target.condition = constant(1, -1);
  } else if (!target.successors.empty()) {
    target.terminator = target.successors.size() == 1 ? Terminator::Jump : Terminator::Choice;
    if (target.terminator == Terminator::Choice)
      target.chooser = Chooser::Unmodelled;
    else if (call != nullptr &&
             (call->doesNotThrow() || !calleeOf(*call) || !calleeOf(*call)->isDeclaration()))
      refuseWitnesses("whether a call that never returns throws");
  } else if (const auto *exit = llvm::dyn_cast<llvm::ReturnInst>(&terminator)) {
    translateReturn(*exit);
  } else if (!llvm::isa<llvm::UnreachableInst>(terminator)) {
    target.terminator = Terminator::Return;
    target.abrupt = true;
    if (llvm::isa<llvm::ResumeInst>(terminator) && function.doesNotThrow())
      refuseWitnesses("an exception that leaves a nounwind function");
  }
}

void Translator::translateReturn(const llvm::ReturnInst &exit) {
  if (function.doesNotReturn())
    return;
  graph.blocks[block].terminator = Terminator::Return;
  const llvm::Value *result = exit.getReturnValue();
  if (result == nullptr || bitsOf(result->getType()) == unbounded)
    return;
  graph.blocks[block].returned = asInteger(result);
  promise(result, function.getAttributes().getRetAttrs());
  if (function.hasRetAttribute(llvm::Attribute::NoUndef)) {
    use({result});
    requireRange(result, function.getRetAttribute(llvm::Attribute::Range));
  }
}

void Translator::completePhis() {
  std::vector<ValueId> served(blocks.size(), none);
  for (const auto &[phi, id] : phis) {
    const BlockId home = graph.values[id].block;
    const bool isOffset = phi->getType()->isPointerTy() && rootOf(phi).base != phi;
    for (unsigned i = 0; i < phi->getNumIncomingValues(); ++i) {
      block = blockIds[phi->getIncomingBlock(i)];
      // An edge is gone if its source cannot be reached, or ends in a call that never returns.
      const std::vector<BlockId> &successors = graph.blocks[block].successors;
      if (successors.empty() || (successors.size() == 1 && successors[0] != home) || served[block] == id)
        continue;
      served[block] = id;
      current = phi;
      const llvm::Value *incoming = phi->getIncomingValue(i);
      const ValueId operand = isOffset ? offsetOf(incoming) : asInteger(incoming);
      graph.values[id].operands.push_back(operand);
      graph.values[id].incoming.push_back(block);
    }
  }
}

/// As in LLVM, a loop's metadata counts only if all its latches carry it.
void Translator::markProgress() {
  graph.mustReturn = function.willReturn();
  std::vector<bool> seen(blocks.size());
  for (const BlockId latch : order)
    for (const BlockId id : graph.blocks[latch].successors) {
      if (positions[id] > positions[latch])
        continue;
      BasicBlock &header = graph.blocks[id];
      llvm::MDNode *loop = lasts[latch]->getMetadata(llvm::LLVMContext::MD_loop);
      if (loop && (loop->getNumOperands() == 0 || loop->getOperand(0) != loop))
        loop = nullptr;
      const bool marked =
          function.mustProgress() || llvm::findOptionMDForLoopID(loop, "llvm.loop.mustprogress");
      header.mustProgress = marked && (header.mustProgress || !seen[id]);
      seen[id] = true;
      if (loop && loop->getNumOperands() > 1)
        if (const auto *start = llvm::dyn_cast_or_null<llvm::DILocation>(loop->getOperand(1)))
          header.location = locate(start);
    }
}

std::string Translator::nameOf(const llvm::Value &value) const {
  if (llvm::isa<llvm::UndefValue>(value))
    return llvm::isa<llvm::PoisonValue>(value) ? "poison" : "undef";
  if (llvm::isa<llvm::GlobalValue>(value))
    return nameOfGlobal(llvm::cast<llvm::GlobalValue>(value));
  if (value.hasName())
    return value.getName().str();
  const auto slot = slots.find(&value);
  return slot == slots.end() ? "" : std::to_string(slot->second);
}

ValueId Translator::add(Value value, const llvm::Value *origin) {
  if (origin)
    value.name = nameOf(*origin);
  if (const auto *instruction = llvm::dyn_cast_or_null<llvm::Instruction>(origin))
    value.location = locate(instruction->getDebugLoc());
  mayBePoison.push_back(
      value.op != Op::Freeze &&
      (value.op == Op::Phi || !isComputed(value) || makesPoison(value, graph.values) ||
       llvm::any_of(value.operands, [&](ValueId operand) -> bool { return mayBePoison[operand]; })));
  origins.push_back(origin);
  graph.values.push_back(std::move(value));
  return static_cast<ValueId>(graph.values.size() - 1);
}

ValueId Translator::emit(Op op, unsigned bits, std::vector<ValueId> operands, Flags flags) {
  flags.synthetic = true;
  flags.expanded = expanding;
  const ValueId id =
      add({.op = op, .flags = flags, .bits = bits, .block = block, .operands = std::move(operands)}, current);
  graph.blocks[block].instructions.push_back(id);
  return id;
}

ValueId Translator::binary(Op op, ValueId a, ValueId b, Flags flags) {
  return emit(op, bitsOf(a), {a, b}, flags);
}

ValueId Translator::compare(Predicate predicate, ValueId a, ValueId b, Flags flags) {
  const ValueId id = emit(Op::Compare, 1, {a, b}, flags);
  graph.values[id].predicate = predicate;
  return id;
}

ValueId Translator::select(ValueId condition, ValueId a, ValueId b, Flags flags) {
  return emit(Op::Select, bitsOf(a), {condition, a, b}, flags);
}

ValueId Translator::resize(ValueId id, unsigned bits, Op extension, Flags flags) {
  if (bits == bitsOf(id))
    return id;
  return bits < bitsOf(id) ? emit(Op::Trunc, bits, {id}, flags) : emit(extension, bits, {id});
}

ValueId Translator::constant(const llvm::APInt &number) {
  const auto [entry, isNew] = constants.try_emplace(number, none);
  if (isNew)
    entry->second =
        add({.op = Op::Constant, .bits = number.getBitWidth(), .constant = toInteger(number)}, nullptr);
  return entry->second;
}

ValueId Translator::constant(unsigned bits, std::int64_t number) {
  return constant(llvm::APInt(bits, number, /*isSigned=*/true, /*implicitTrunc=*/true));
}

ValueId Translator::leaf(const llvm::Value &value, Op op) {
  Value made{.op = op, .bits = bitsOf(value.getType())};
  made.flags.global = llvm::isa<llvm::GlobalValue>(value);
  made.flags.local = llvm::isa<llvm::AllocaInst>(value);
  // Such as the address of a block.
  made.flags.unmodelled = op == Op::Argument && llvm::isa<llvm::Constant>(value) && !made.flags.global;
  if (const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&value))
    made.constant = sizeOf(*variable);
  const ValueId id = add(std::move(made), &value);
  define(value, id);
  return id;
}

void Translator::define(const llvm::Value &value, ValueId id) {
  const bool isPointer = value.getType()->isPointerTy();
  if (isPointer)
    pointers[&value] = {id, none};
  else
    integers[&value] = id;
  if (origins[id] != &value)
    return addAlias(nameOf(value), &value);
  graph.values[id].flags.synthetic = false;
  graph.values[id].flags.pointer = isPointer;
  graph.values[id].flags.floating = isFloat(value.getType());
}

void Translator::addAlias(std::string name, const llvm::Value *value) {
  if (name.empty() || !value->getType()->isIntOrPtrTy())
    return;
  const Address address = pointers.lookup(value);
  const auto *number = llvm::dyn_cast<llvm::ConstantInt>(value);
  const ValueId id = number ? constant(number->getValue())
                            : integers.lookup_or(value, address.offset == none ? address.base : none);
  if (id != none)
    graph.aliases.emplace_back(std::move(name), id);
  else if (address.base != none && !llvm::isa<llvm::GetElementPtrInst>(value))
    graph.splitPointers.push_back({std::move(name), address.base, address.offset, rootOf(value).inBounds});
}

unsigned Translator::bitsOf(const llvm::Type *type) const {
  if (type->isPointerTy())
    return layout.getIndexSizeInBits(type->getPointerAddressSpace());
  return type->isIntegerTy() || isFloat(type) ? type->getScalarSizeInBits() : unbounded;
}

ValueId Translator::integer(const llvm::Value *value) {
  if (const auto *number = llvm::dyn_cast<llvm::ConstantInt>(value))
    return constant(number->getValue());
  if (const auto *real = llvm::dyn_cast<llvm::ConstantFP>(value))
    return constant(real->getValue().bitcastToAPInt());
  if (const auto known = integers.find(value); known != integers.end())
    return known->second;
  translateConstant(*llvm::cast<llvm::Constant>(value));
  return integers[value];
}

/// Constant expressions are computed in the entry block, operands first.
void Translator::translateConstant(const llvm::Constant &constant) {
  if (llvm::isa<llvm::ConstantPointerNull>(constant))
    return define(constant, this->constant(bitsOf(constant.getType())));
  if (!llvm::isa<llvm::ConstantExpr>(constant)) {
    const Op undefined = llvm::isa<llvm::PoisonValue>(constant) ? Op::Poison : Op::Undef;
    leaf(constant, llvm::isa<llvm::UndefValue>(constant) ? undefined : Op::Argument);
    return;
  }
  const auto isPending = [&](const llvm::Value *value) {
    return llvm::isa<llvm::ConstantExpr>(value) && bitsOf(value->getType()) != unbounded &&
           !integers.contains(value) && !pointers.contains(value);
  };
  const BlockId outerBlock = std::exchange(block, 0);
  const llvm::SaveAndRestore own(expanding, false);
  const llvm::Value *outer = current;
  for (std::vector<const llvm::User *> work{&constant}; !work.empty();) {
    const llvm::User *next = work.back();
    if (const auto *operand = llvm::find_if(next->operands(), isPending); operand != next->op_end()) {
      work.push_back(llvm::cast<llvm::User>(*operand));
      continue;
    }
    current = next;
    translateOperation(*next);
    work.pop_back();
  }
  block = outerBlock;
  current = outer;
}

} // namespace polydom
