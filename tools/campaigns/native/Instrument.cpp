#include "native/Instrument.h"

#include "native/HookBuilder.h"
#include "native/Poison.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace polydom::campaign {
namespace {

using llvm::dyn_cast;
using llvm::isa;

class Instrumenter {
public:
  Instrumenter(llvm::Function &function, const Traced *traced, std::vector<Hook> &hooks)
      : function(function), layout(function.getDataLayout()), traced(traced),
        at(*function.getParent(), hooks) {}

  void run() {
    std::vector<llvm::Instruction *> instructions;
    for (llvm::BasicBlock *block : llvm::ReversePostOrderTraversal(&function))
      for (llvm::Instruction &instruction : *block)
        instructions.push_back(&instruction);
    if (traced) {
      findChoosers();
      traceValues();
    }
    traceBlocks();
    for (llvm::Instruction *instruction : instructions) {
      at.SetInsertPoint(instruction);
      visit(*instruction);
    }
    for (llvm::Instruction *instruction : instructions)
      if (auto *phi = dyn_cast<llvm::PHINode>(instruction))
        for (unsigned i = 0; i < phi->getNumIncomingValues(); ++i)
          llvm::cast<llvm::PHINode>(poison[phi])
              ->addIncoming(isPoison(phi->getIncomingValue(i)), phi->getIncomingBlock(i));
    for (const auto &[instruction, result] : replaced) {
      if (result)
        instruction->replaceAllUsesWith(result);
      instruction->eraseFromParent();
    }
    // Runs must repeat, so `undef` is always zero.
    for (llvm::BasicBlock &block : function)
      for (llvm::Instruction &instruction : block)
        for (llvm::Use &operand : instruction.operands())
          if (isa<llvm::UndefValue>(operand))
            operand = llvm::Constant::getNullValue(operand->getType());
  }

private:
  void findChoosers() {
    const Program &program = traced->translation.program();
    for (ValueId id = 0; id < program.graph().values.size(); ++id)
      if (const Op op = program.value(id).op; op == Op::Load || op == Op::Call || op == Op::Freeze)
        choosers.try_emplace(traced->translation.origin(id), id);
  }
  ValueId idOf(const llvm::Value &value) const { return choosers.lookup_or(&value, none); }

  void traceValues() {
    for (const ValueId id : traced->values) {
      llvm::Value *value = traced->translation.value(id);
      auto *instruction = dyn_cast<llvm::Instruction>(value);
      at.SetInsertPoint(instruction ? *instruction->getInsertionPointAfterDef()
                                    : function.getEntryBlock().begin());
      at.call([id](Runtime &runtime,
                   std::int64_t number) { runtime.run.trace.push_back({Event::Kind::Value, 0, id, number}); },
              at.toWord(value, /*isSigned=*/true));
    }
  }

  void traceBlocks() {
    for (llvm::BasicBlock &block : function) {
      at.SetInsertPoint(block.getFirstInsertionPt());
      if (!traced) {
        at.call([](Runtime &runtime) { runtime.step(); });
        continue;
      }
      llvm::Value *state = at.getInt64(0);
      for (llvm::PHINode &phi : block.phis())
        if (HookBuilder::fitsWord(phi.getType()))
          state = at.CreateMul(at.CreateAdd(state, at.toWord(&phi)), at.getInt64(0x9e3779b97f4a7c15));
        else
          giveUp();
      at.call([program = traced->translation.program(), id = traced->translation.blockIdOf(block)](
                  Runtime &runtime, Word hash) { runtime.enter(program, id, hash); },
              state);
    }
  }

  llvm::Value *isPoison(llvm::Value *value) {
    return poison.lookup_or(value, at.getInt1(isa<llvm::PoisonValue>(value)));
  }
  void undefinedIf(llvm::Value *condition, std::string_view reason) {
    if (condition != at.getFalse())
      at.call(
          [reason](Runtime &runtime, Word holds) {
            if (holds)
              runtime.stop(Run::End::Undefined, reason);
          },
          condition);
  }
  void giveUp() {
    at.call([](Runtime &runtime) { runtime.stop(Run::End::Unknown); });
  }
  void replace(llvm::Instruction &instruction, llvm::Value *word = nullptr) {
    replaced.emplace_back(&instruction, word ? at.fromWord(word, instruction.getType()) : nullptr);
  }
  void takePoison(llvm::Instruction &instruction) {
    poison[&instruction] = at.CreateIsNotNull(at.call([](Runtime &runtime) { return runtime.poison; }));
  }
  /// The instruction is poison where an operand is, and where `made` is true.
  void propagate(llvm::Instruction &instruction, llvm::Value *made) {
    if (made != at.getFalse())
      at.call([](Runtime &runtime, Word holds) { runtime.run.madePoison |= holds != 0; }, made);
    for (llvm::Value *operand : instruction.operands())
      made = at.either(made, isPoison(operand));
    poison[&instruction] = made;
  }

  void visit(llvm::Instruction &instruction) {
    llvm::Value *first = instruction.getNumOperands() > 0 ? instruction.getOperand(0) : nullptr;
    if (auto *phi = dyn_cast<llvm::PHINode>(&instruction)) {
      poison[phi] = at.CreatePHI(at.getInt1Ty(), phi->getNumIncomingValues());
    } else if (auto *select = dyn_cast<llvm::SelectInst>(&instruction)) {
      llvm::Value *taken =
          at.CreateSelect(first, isPoison(select->getTrueValue()), isPoison(select->getFalseValue()));
      poison[select] = at.either(isPoison(first), taken);
    } else if (isa<llvm::FreezeInst>(instruction) && HookBuilder::fitsWord(first->getType())) {
      replace(instruction,
              at.call([id = idOf(instruction)](Runtime &runtime, Word number,
                                               Word isOpen) { return runtime.freeze(id, number, isOpen); },
                      first, isPoison(first)));
    } else if (auto *local = dyn_cast<llvm::AllocaInst>(&instruction)) {
      replace(*local, at.call([size = local->getAllocationSize(layout)->getFixedValue()](Runtime &runtime) {
        return runtime.allocate(size);
      }));
    } else if (isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
      visitAccess(instruction);
    } else if (auto *address = dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
      visitAddress(*address);
    } else if (auto *call = dyn_cast<llvm::CallInst>(&instruction)) {
      visitCall(*call);
    } else if (instruction.isTerminator()) {
      visitTerminator(instruction, first);
    } else {
      visitArithmetic(instruction);
    }
  }

  void visitArithmetic(llvm::Instruction &instruction) {
    if (instruction.mayReadOrWriteMemory())
      giveUp();
    if (instruction.isIntDivRem()) {
      llvm::Value *a = instruction.getOperand(0), *b = instruction.getOperand(1);
      undefinedIf(at.either(isPoison(b), at.CreateIsNull(b)), "a division by zero or poison");
      const unsigned opcode = instruction.getOpcode(), bits = a->getType()->getScalarSizeInBits();
      if (opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::SRem) {
        llvm::Value *isLeast =
            at.either(isPoison(a), at.CreateICmpEQ(a, at.getInt(llvm::APInt::getSignedMinValue(bits))));
        undefinedIf(at.CreateAnd(isLeast, at.CreateIsNull(at.CreateNot(b))), "a division that overflows");
      }
    }
    at.SetInsertPoint(instruction.getNextNode());
    propagate(instruction, makesPoison(at, instruction));
  }

  void visitTerminator(llvm::Instruction &instruction, llvm::Value *first) {
    if (isa<llvm::UnreachableInst>(instruction))
      return undefinedIf(at.getTrue(), "`unreachable` is reached");
    if (!isa<llvm::ReturnInst>(instruction))
      return undefinedIf(isPoison(first), "a branch on poison");
    if (first && function.hasRetAttribute(llvm::Attribute::NoUndef))
      undefinedIf(isPoison(first), "poison is returned as noundef");
    if (first)
      at.call([](Runtime &runtime, Word holds) { runtime.poison = holds; }, isPoison(first));
  }

  void visitAccess(llvm::Instruction &instruction) {
    llvm::Type *type = llvm::getLoadStoreType(&instruction);
    if (!HookBuilder::fitsWord(type))
      return giveUp();
    llvm::Value *pointer = llvm::getLoadStorePointerOperand(&instruction);
    undefinedIf(isPoison(pointer), "an access out of bounds, or through poison");
    const Runtime::Access access{layout.getTypeStoreSize(type),
                                 llvm::getLoadStoreAlignment(&instruction).value(), instruction.isVolatile(),
                                 idOf(instruction)};
    if (isa<llvm::StoreInst>(instruction)) {
      llvm::Value *stored = instruction.getOperand(0);
      at.call([access](Runtime &runtime, Word address, Word number,
                       Word holds) { runtime.store(address, number, holds, access); },
              pointer, stored, isPoison(stored));
      return replace(instruction);
    }
    replace(
        instruction,
        at.call([access](Runtime &runtime, Word address) { return runtime.load(address, access); }, pointer));
    takePoison(instruction);
  }

  void visitAddress(llvm::GetElementPtrInst &address) {
    llvm::SmallMapVector<llvm::Value *, llvm::APInt, 4> scales;
    llvm::APInt fixed(64, 0);
    if (!address.collectOffset(layout, 64, scales, fixed))
      return giveUp();
    llvm::Type *wide = at.getInt128Ty();
    llvm::Value *exact = at.getInt(fixed.sext(128));
    for (const auto &[index, scale] : scales)
      exact = at.CreateAdd(exact, at.CreateMul(at.CreateSExt(index, wide), at.getInt(scale.sext(128))));
    llvm::Value *offset = at.CreateTrunc(exact, at.getInt64Ty());
    llvm::Value *overflows = at.CreateICmpNE(exact, at.CreateSExt(offset, wide));
    llvm::Value *made = at.call(
        [flags = address.getNoWrapFlags()](Runtime &runtime, Word base, Word step, Word overflowed) {
          return (flags.hasNoUnsignedSignedWrap() && overflowed) ||
                 (flags.hasNoUnsignedWrap() && base + step < base) ||
                 (flags.isInBounds() && !runtime.staysInBounds(base, static_cast<std::int64_t>(step)));
        },
        address.getPointerOperand(), offset, overflows);
    propagate(address, at.CreateIsNotNull(made));
    address.dropPoisonGeneratingFlags();
  }

  void visitCall(llvm::CallInst &call) {
    const llvm::Function *callee = call.getCalledFunction();
    for (unsigned i = 0; i < call.arg_size(); ++i)
      if (call.isPassingUndefUB(i))
        undefinedIf(isPoison(call.getArgOperand(i)), "poison is passed as noundef");
    if (!callee) {
      giveUp();
    } else if (!callee->isDeclaration()) {
      at.SetInsertPoint(call.getNextNode());
      takePoison(call);
    } else if (auto *write = dyn_cast<llvm::MemIntrinsic>(&call)) {
      visitWrite(*write);
    } else if (isa<llvm::AssumeInst>(call)) {
      undefinedIf(at.CreateNot(call.getArgOperand(0)), "an assumption is false");
      replace(call);
    } else if (isa<llvm::LifetimeIntrinsic, llvm::NoAliasScopeDeclInst>(call)) {
      replace(call);
    } else if (callee->isIntrinsic()) {
      visitArithmetic(call);
    } else {
      visitExternal(call, callee->getName());
    }
  }

  void visitWrite(llvm::MemIntrinsic &write) {
    llvm::Value *to = write.getRawDest(), *source = write.getArgOperand(1), *size = write.getLength();
    undefinedIf(isPoison(size), "a copy whose size is poison");
    llvm::Value *lost =
        isa<llvm::MemSetInst>(write) ? isPoison(to) : at.either(isPoison(to), isPoison(source));
    undefinedIf(at.CreateAnd(lost, at.CreateIsNotNull(size)), "an access out of bounds, or through poison");
    if (isa<llvm::MemSetInst>(write))
      at.call(
          [](Runtime &runtime, Word address, Word byte, Word count) {
            for (Word i = 0; i < count; ++i) {
              runtime.step();
              runtime.store(address + i, byte, /*isPoison=*/false, {1, 1, false, none});
            }
          },
          to, source, size);
    else
      at.call([mayOverlap = isa<llvm::MemMoveInst>(write)](
                  Runtime &runtime, Word address, Word from,
                  Word count) { runtime.copy(address, from, count, mayOverlap); },
              to, source, size);
    replace(write);
  }

  /// The library functions that the generators use are computed. What any other one does is an input.
  void visitExternal(llvm::CallInst &call, llvm::StringRef name) {
    if (name == "strlen")
      return replace(call, at.call(
                               [](Runtime &runtime, Word address) {
                                 Word length = 0;
                                 for (; runtime.load(address + length, {1, 1, false, none}) != 0; ++length)
                                   runtime.step();
                                 return length;
                               },
                               call.getArgOperand(0)));
    if (name == "aligned_alloc")
      return replace(call, at.call(
                               [](Runtime &runtime, Word size) {
                                 runtime.run.guessed = true;
                                 return runtime.inputs.guess() % 4 == 3 ? 0 : runtime.allocate(size);
                               },
                               call.getArgOperand(1)));
    if (call.canReturnTwice())
      return replace(call, at.call([](Runtime &runtime) {
        const bool jumps = runtime.inputs.mayJump && runtime.inputs.guess() % 2 == 1;
        runtime.run.partial |= jumps;
        return jumps;
      }));
    if (call.doesNotReturn()) {
      const bool couldReturn = !traced && llvm::any_of(function, [](const llvm::BasicBlock &block) {
        return isa<llvm::ReturnInst>(block.getTerminator());
      });
      at.call([couldReturn](Runtime &runtime) {
        runtime.run.partial |= couldReturn;
        runtime.stop(Run::End::Exits);
      });
      return replace(call);
    }
    for (llvm::Value *argument : call.args())
      at.call(
          [isPointer = argument->getType()->isPointerTy()](Runtime &runtime, Word number) {
            isPointer ? runtime.escape(number) : runtime.observe(number);
          },
          argument);
    const bool writes = !call.onlyReadsMemory() && !call.onlyAccessesInaccessibleMemory();
    llvm::Value *result = at.call([writes, id = idOf(call), isUsed = !call.use_empty(),
                                   alignment = call.getRetAlign().valueOrOne().value()](Runtime &runtime) {
      runtime.observe(0);
      if (writes)
        runtime.shareMemory();
      const Word number = isUsed ? runtime.input(id) : 0;
      if (number % alignment != 0)
        runtime.stop(Run::End::Undefined, "a result that breaks its `align`");
      return number;
    });
    replace(call, call.getType()->isVoidTy() ? nullptr : result);
  }

  llvm::Function &function;
  const llvm::DataLayout &layout;
  const Traced *traced;
  HookBuilder at;
  llvm::DenseMap<const llvm::Value *, llvm::Value *> poison;
  llvm::DenseMap<const llvm::Value *, ValueId> choosers;
  std::vector<std::pair<llvm::Instruction *, llvm::Value *>> replaced;
};

} // namespace

void Traced::require(const Program &program, std::span<const Parameter> parameters) {
  std::set<ValueId> seen;
  std::vector<ValueId> pending;
  for (const Parameter &parameter : parameters)
    pending.push_back(parameter.value);
  while (!pending.empty()) {
    const ValueId id = pending.back();
    pending.pop_back();
    if (!seen.insert(id).second)
      continue;
    const llvm::Value *value =
        id < translation.program().graph().values.size() ? translation.value(id) : nullptr;
    if (value && !isa<llvm::ConstantInt>(value) && HookBuilder::fitsWord(value->getType()))
      values.insert(id);
    // A run need not reach the instruction that computes a parameter, which then follows from its operands.
    if (const Op op = program.value(id).op; op != Op::Phi && op != Op::Load)
      llvm::append_range(pending, program.value(id).operands);
  }
}

void instrument(llvm::Function &function, const Traced *traced, std::vector<Hook> &hooks) {
  Instrumenter(function, traced, hooks).run();
}

void addCaller(llvm::Function &function, const std::string &name, std::vector<Hook> &hooks) {
  HookBuilder at(*function.getParent(), hooks);
  auto *caller = llvm::Function::Create(llvm::FunctionType::get(at.getVoidTy(), false),
                                        llvm::Function::ExternalLinkage, name, function.getParent());
  at.SetInsertPoint(llvm::BasicBlock::Create(at.getContext(), "", caller));
  std::vector<llvm::Value *> arguments;
  for (const llvm::Argument &argument : function.args())
    arguments.push_back(at.fromWord(at.call([index = argument.getArgNo()](Runtime &runtime) {
      return runtime.inputs.arguments.at(index);
    }),
                                    argument.getType()));
  llvm::CallInst *result = at.CreateCall(&function, arguments);
  result->setAttributes(function.getAttributes().removeFnAttributes(at.getContext()));
  if (!result->getType()->isVoidTy())
    at.call([](Runtime &runtime, Word number) { runtime.observe(number); }, result);
  at.CreateRetVoid();
}

} // namespace polydom::campaign
