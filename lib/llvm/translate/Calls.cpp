// The members of Translator for calls, and for other instructions with effects.
#include "llvm/translate/Globals.h"
#include "llvm/translate/Translator.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IntrinsicInst.h>

namespace polydom {
namespace {

namespace intrinsic = llvm::Intrinsic;
using Kind = CallSite::Kind;

Flags effectsOf(const llvm::CallBase &call, Callees &callees) {
  const llvm::MemoryEffects effects = call.getMemoryEffects();
  Flags flags{.mayNotReturn = !callees.mustReturn(call),
              .writes = !effects.getWithoutLoc(llvm::IRMemLocation::InaccessibleMem).onlyReadsMemory(),
              .noAlias = call.returnDoesNotAlias()};
  // LLVM counts I/O, volatile accesses and synchronization as writes.
  if (const auto *transfer = llvm::dyn_cast<llvm::MemIntrinsic>(&call))
    flags.observable = transfer->isVolatile();
  else
    flags.observable = !effects.onlyReadsMemory() &&
                       !(effects.onlyAccessesArgPointees() && call.hasFnAttr(llvm::Attribute::NoSync));
  return flags;
}

/// They change nothing that a witness could rest on.
bool hasNoMeaning(intrinsic::ID id) {
  return llvm::is_contained({intrinsic::invariant_end, intrinsic::experimental_noalias_scope_decl,
                             intrinsic::pseudoprobe, intrinsic::prefetch, intrinsic::var_annotation,
                             intrinsic::fake_use, intrinsic::donothing},
                            id);
}

/// Nothing for one that only gives a result.
std::optional<Kind> kindOfIntrinsic(const llvm::CallBase &call) {
  switch (call.getIntrinsicID()) {
  case intrinsic::memset:
  case intrinsic::memset_inline:
    return Kind::Fill;
  case intrinsic::memcpy:
  case intrinsic::memcpy_inline:
    return Kind::Copy;
  case intrinsic::memmove:
    return Kind::Move;
  case intrinsic::experimental_guard:
    return Kind::Guard;
  case intrinsic::sideeffect:
    return Kind::Library;
  default:
    return call.hasFnAttr(llvm::Attribute::Speculatable) && call.doesNotAccessMemory()
               ? std::nullopt
               : std::optional(Kind::Unmodelled);
  }
}

} // namespace

void Translator::translateCall(const llvm::CallBase &call) {
  llvm::SmallVector<const llvm::Value *> strict;
  const llvm::Function *callee = call.getCalledFunction();
  const auto promiseBoth = [&](const llvm::Value *value, unsigned index) {
    promise(value, call.getAttributes().getAttributes(index));
    // A callee with a body is held to its own attributes when it runs.
    if (callee != nullptr && callee->isDeclaration())
      promise(value, callee->getAttributes().getAttributes(index));
  };
  for (unsigned i = 0; i < call.arg_size(); ++i) {
    const llvm::Value *argument = call.getArgOperand(i);
    if (call.isPassingUndefUB(i) && call.getIntrinsicID() != intrinsic::assume) {
      strict.push_back(argument);
      requireRange(argument, call.getParamAttr(i, llvm::Attribute::Range));
    } else if (call.paramHasAttr(i, llvm::Attribute::Range) && callee != nullptr && callee->isIntrinsic()) {
      refuseWitnesses("a range on an operand of an intrinsic");
    }
    promiseBoth(argument, llvm::AttributeList::FirstArgIndex + i);
  }
  use(strict);
  if (!llvm::isa<llvm::IntrinsicInst>(call))
    emitCall(call, callees.mayReturn(call) ? callees.kindOf(call) : Kind::Library);
  else if (!translateIntrinsic(call))
    return;
  if (bitsOf(call.getType()) == unbounded)
    return;
  promiseBoth(&call, llvm::AttributeList::ReturnIndex);
  promiseMetadata(call);
  if (call.hasRetAttr(llvm::Attribute::NoUndef))
    use({&call});
}

/// False if it has no result.
bool Translator::translateIntrinsic(const llvm::CallBase &call) {
  const intrinsic::ID id = call.getIntrinsicID();
  if (hasNoMeaning(id))
    return false;
  switch (id) {
  case intrinsic::assume:
    if (const auto *known = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(0));
        !known || known->isZero())
      emit(Op::Assume, unbounded, {integer(call.getArgOperand(0))});
    promiseBundles(call);
    return false;
  case intrinsic::lifetime_start:
  case intrinsic::lifetime_end:
    if (llvm::isa<llvm::AllocaInst>(call.getArgOperand(0)))
      addSite(emit(Op::Call, unbounded, {asInteger(call.getArgOperand(0))}),
              {id == intrinsic::lifetime_start ? Kind::BeginLifetime : Kind::EndLifetime});
    return false;
  case intrinsic::invariant_start:
    refuseWitnesses("llvm.invariant.start");
    define(call, opaque(call));
    return true;
  case intrinsic::stacksave:
    define(call, emit(Op::Call, bitsOf(call.getType()), {}, {.unmodelled = true}));
    addSite(asInteger(&call), {Kind::SaveStack});
    return true;
  case intrinsic::stackrestore:
    addSite(emit(Op::Call, unbounded, {asInteger(call.getArgOperand(0))}), {Kind::RestoreStack});
    return false;
  case intrinsic::threadlocal_address:
    define(call, asInteger(call.getArgOperand(0)));
    return true;
  default:
    break;
  }
  if (translateArithmetic(call))
    return true;
  if (const ValueId result = floatOperation(call); result != none) {
    define(call, result);
  } else if (const std::optional<Kind> kind =
                 callees.mayReturn(call) ? kindOfIntrinsic(call) : Kind::Library) {
    emitCall(call, *kind);
  } else if (bitsOf(call.getType()) != unbounded) {
    define(call, opaque(call));
    setRange(asInteger(&call), call.getRange());
  }
  return true;
}

/// The arguments that the interpreter needs, in the order in which it takes them.
std::vector<const llvm::Value *> Translator::argumentsOf(const llvm::CallBase &call, CallSite &site) {
  std::vector<const llvm::Value *> taken;
  const auto take = [&](const auto &wants) { llvm::copy_if(call.args(), std::back_inserter(taken), wants); };
  const auto isPointer = [](const llvm::Value *value) { return value->getType()->isPointerTy(); };
  switch (site.kind) {
  case Kind::Unmodelled:
    break;
  case Kind::Library:
    if (callees.mayReturn(call))
      take(isPointer);
    break;
  case Kind::Overwrite:
    taken.push_back(call.getArgOperand(0));
    taken.push_back(*llvm::find_if_not(call.args(), isPointer));
    llvm::copy_if(llvm::drop_begin(call.args()), std::back_inserter(taken), isPointer);
    break;
  case Kind::Allocate:
  case Kind::AllocateZeroed:
    if (const llvm::Attribute size = call.getFnAttr(llvm::Attribute::AllocSize); size.isValid()) {
      const auto [first, second] = size.getAllocSizeArgs();
      taken.push_back(call.getArgOperand(first));
      if (second)
        taken.push_back(call.getArgOperand(*second));
      break;
    }
    [[fallthrough]];
  default:
    take([](const llvm::Value *value) { return value->getType()->isIntOrPtrTy(); });
    take([](const llvm::Value *value) { return isFloat(value->getType()); });
    break;
  case Kind::External: {
    const llvm::MemoryEffects effects = call.getMemoryEffects();
    site.repeats = effects.onlyReadsMemory();
    site.writesOthers = llvm::isModSet(effects.getModRef(llvm::IRMemLocation::Other));
    site.indirect = calleeOf(call) == nullptr;
    const bool writesArguments = llvm::isModSet(effects.getModRef(llvm::IRMemLocation::ArgMem));
    for (unsigned i = 0; i < call.arg_size(); ++i) {
      const llvm::Value *argument = call.getArgOperand(i);
      if (isPointer(argument) && taken.size() < 64 && !call.isByValArgument(i)) {
        site.written |= std::uint64_t{writesArguments && !call.onlyReadsMemory(i)} << taken.size();
        site.captured |= std::uint64_t{site.writesOthers && llvm::capturesAll(call.getCaptureInfo(i))}
                         << taken.size();
      }
      if (isPointer(argument) || (site.repeats && bitsOf(argument->getType()) != unbounded))
        taken.push_back(argument);
    }
    if (site.indirect)
      taken.push_back(call.getCalledOperand());
  }
  }
  return taken;
}

void Translator::emitCall(const llvm::CallBase &call, Kind kind) {
  const llvm::Function *callee = calleeOf(call);
  CallSite site{kind, callee != nullptr ? nameOfGlobal(*callee) : ""};
  Flags flags = effectsOf(call, callees);
  checkEffects(call, kind);
  flags.unmodelled =
      (kind != Kind::External && kind != Kind::Read) || call.getReturnedArgOperand() != nullptr;
  std::vector<ValueId> operands;
  for (const llvm::Value *argument : argumentsOf(call, site))
    operands.push_back(asInteger(argument));
  if (kind == Kind::Fill || kind == Kind::Copy || kind == Kind::Move)
    for (unsigned i = 0; i < (kind == Kind::Fill ? 1U : 2U); ++i) {
      promise(call.getArgOperand(i), {}, call.getArgOperand(2));
      flags.otherSpace |=
          llvm::NullPointerIsDefined(&function, call.getArgOperand(i)->getType()->getPointerAddressSpace());
    }
  const ValueId id = emit(Op::Call, bitsOf(call.getType()), std::move(operands), flags);
  addSite(id, std::move(site));
  if (graph.values[id].bits == unbounded)
    return;
  define(call, id);
  if (const llvm::MDNode *range = call.getMetadata(llvm::LLVMContext::MD_range))
    setRange(id, *range);
  else if (kind == Kind::Read && !call.getRange())
    setRange(id, llvm::ConstantRange(llvm::APInt::getAllOnes(bitsOf(id)), llvm::APInt(bitsOf(id), 256)));
  else
    setRange(id, call.getRange());
  if (kind == Kind::Body)
    hideIfFast(call);
}

void Translator::addSite(ValueId call, CallSite site) {
  graph.values[call].site = static_cast<std::uint32_t>(graph.callSites.size());
  graph.callSites.push_back(std::move(site));
}

/// What an atomic update reads is an input, as for an atomic load.
void Translator::translateEffect(const llvm::Instruction &instruction) {
  const bool updates = llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction);
  if (updates) {
    const ValueId store =
        access(Op::Store, instruction, instruction.getOperand(0), instruction.getOperand(1)->getType());
    graph.values[store].flags.unmodelled = true;
  }
  const bool understood = updates || llvm::isa<llvm::FenceInst>(instruction);
  const ValueId id = emit(Op::Call, bitsOf(instruction.getType()), {},
                          {.writes = true, .observable = true, .unmodelled = !understood});
  addSite(id, {understood ? Kind::External : Kind::Unmodelled, instruction.getOpcodeName()});
  if (graph.values[id].bits != unbounded)
    define(instruction, id);
}

} // namespace polydom
