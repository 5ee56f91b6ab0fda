// The members of Translator that hold a function, and a call of one with a body, to what they say that they
// do to memory. What LLVM infers passes these tests, so they seldom cost a witness.
#include "llvm/translate/Translator.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/GlobalVariable.h>

namespace polydom {
namespace {

using llvm::Attribute;
using llvm::IRMemLocation;
using llvm::ModRefInfo;
using Kind = CallSite::Kind;

bool covers(ModRefInfo allowed, ModRefInfo done) { return (allowed & done) == done; }

ModRefInfo allowedBy(llvm::AttributeSet attributes) {
  return attributes.hasAttribute(Attribute::ReadNone)    ? ModRefInfo::NoModRef
         : attributes.hasAttribute(Attribute::ReadOnly)  ? ModRefInfo::Ref
         : attributes.hasAttribute(Attribute::WriteOnly) ? ModRefInfo::Mod
                                                         : ModRefInfo::ModRef;
}

/// What the attributes of a call say that those of its callee do not, or nothing.
std::string beyondCallee(const llvm::CallBase &call, const llvm::Function &callee) {
  if ((call.getAttributes().getMemoryEffects() & callee.getMemoryEffects()) != callee.getMemoryEffects() ||
      (call.getAttributes().hasFnAttr(Attribute::NoFree) && !callee.doesNotFreeMemory()))
    return "the effects that a call states";
  for (unsigned i = 0; i < call.arg_size(); ++i) {
    const llvm::AttributeSet own = call.getParamAttributes(i),
                             theirs = callee.getAttributes().getParamAttrs(i);
    const auto adds = [&](Attribute::AttrKind kind) {
      return own.hasAttribute(kind) && own.getAttribute(kind) != theirs.getAttribute(kind);
    };
    if (!covers(allowedBy(own),
                allowedBy(theirs) & callee.getMemoryEffects().getModRef(IRMemLocation::ArgMem)) ||
        adds(Attribute::NoAlias) || adds(Attribute::NoFree) ||
        (adds(Attribute::Range) && !call.isPassingUndefUB(i)))
      return "an attribute of an argument that the callee does not repeat";
  }
  return {};
}

} // namespace

void Translator::checkEffect(const llvm::Value *pointer, bool reads, bool writes) {
  const llvm::Value *base = rootOf(pointer).base;
  const auto *argument = llvm::dyn_cast<llvm::Argument>(base);
  const auto *global = llvm::dyn_cast<llvm::GlobalVariable>(base);
  if (llvm::isa<llvm::AllocaInst, llvm::ConstantPointerNull>(base) || llvm::isNoAliasCall(base) ||
      (argument != nullptr && argument->hasByValAttr()) || (global != nullptr && global->isConstant()))
    return;
  const llvm::MemoryEffects effects = function.getMemoryEffects();
  ModRefInfo allowed = effects.getModRef(argument != nullptr ? IRMemLocation::ArgMem : IRMemLocation::Other);
  if (argument != nullptr)
    allowed &= allowedBy(argument->getAttributes());
  else if (llvm::isa<llvm::PHINode, llvm::SelectInst>(base))
    allowed |= effects.getModRef(IRMemLocation::ArgMem);
  if ((reads && !llvm::isRefSet(allowed)) || (writes && !llvm::isModSet(allowed)))
    refuseWitnesses("an access that the attributes of the function rule out");
}

/// A callee without a body may always leave memory as it is.
void Translator::checkEffects(const llvm::CallBase &call, Kind kind) {
  if (kind == Kind::Body)
    refuseWitnesses(beyondCallee(call, *calleeOf(call)));
  const llvm::MemoryEffects effects = call.getMemoryEffects();
  const bool frees = kind == Kind::Free || kind == Kind::Reallocate;
  if (!covers(function.getMemoryEffects().getModRef(IRMemLocation::Other),
              effects.getModRef(IRMemLocation::Other)) ||
      (function.doesNotFreeMemory() &&
       (frees || (kind == Kind::Body && !call.hasFnAttr(Attribute::NoFree) && !call.onlyReadsMemory()))))
    refuseWitnesses("a call that the attributes of the function rule out");
  const ModRefInfo through = effects.getModRef(IRMemLocation::ArgMem);
  for (unsigned i = 0; i < call.arg_size() && kind != Kind::External && kind != Kind::Library; ++i) {
    const llvm::Value *pointer = call.getArgOperand(i);
    if (!pointer->getType()->isPointerTy())
      continue;
    checkEffect(pointer, llvm::isRefSet(through) && !call.onlyWritesMemory(i),
                llvm::isModSet(through) && !call.onlyReadsMemory(i));
    if (const auto *argument = llvm::dyn_cast<llvm::Argument>(rootOf(pointer).base);
        frees && argument != nullptr && argument->hasNoFreeAttr())
      refuseWitnesses("the attribute nofree");
  }
}

} // namespace polydom
