#include "llvm/translate/Callees.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace polydom {
namespace {

using Kind = CallSite::Kind;

/// A longer chain of calls is taken to return.
constexpr unsigned maxDepth = 8;

/// Declarations of these need not say `noreturn`.
constexpr llvm::StringRef neverReturning[] = {"abort",         "exit",        "_exit",        "_Exit",
                                              "quick_exit",    "longjmp",     "_longjmp",     "siglongjmp",
                                              "__assert_fail", "__cxa_throw", "__cxa_rethrow"};
/// They write nothing that the program can see, and need only pointers that point to something.
constexpr llvm::StringRef reading[] = {"puts",   "printf",  "fprintf", "fputs",  "fputc",   "putc",
                                       "fflush", "perror",  "getc",    "fgetc",  "ferror",  "feof",
                                       "getenv", "strrchr", "strstr",  "strspn", "strcspn", "strpbrk",
                                       "strchr", "atoi",    "atol",    "atof"};
constexpr std::pair<llvm::StringRef, Kind> modelled[] = {
    {"malloc", Kind::Allocate},     {"_Znwm", Kind::Allocate},        {"_Znam", Kind::Allocate},
    {"_Znwj", Kind::Allocate},      {"_Znaj", Kind::Allocate},        {"calloc", Kind::AllocateZeroed},
    {"free", Kind::Free},           {"_ZdlPv", Kind::Free},           {"_ZdaPv", Kind::Free},
    {"_ZdlPvm", Kind::Free},        {"_ZdaPvm", Kind::Free},          {"memset", Kind::Fill},
    {"memcpy", Kind::Copy},         {"memmove", Kind::Move},          {"realloc", Kind::Reallocate},
    {"strlen", Kind::Length},       {"strcmp", Kind::CompareStrings}, {"strncmp", Kind::CompareStrings},
    {"memcmp", Kind::CompareBytes}, {"bcmp", Kind::CompareBytes},     {"strcpy", Kind::CopyString},
    {"strncpy", Kind::Overwrite},   {"snprintf", Kind::Overwrite},    {"getchar", Kind::Read}};

/// Whether it is a call of the printf family that may write through `%n`.
bool mayCount(const llvm::CallBase &call, const llvm::Function &callee) {
  const unsigned fixed = call.getFunctionType()->getNumParams();
  const auto isPointer = [](const llvm::Value *argument) { return argument->getType()->isPointerTy(); };
  if (!callee.getName().ends_with("printf") || llvm::none_of(llvm::drop_begin(call.args(), fixed), isPointer))
    return false;
  llvm::StringRef format;
  if (fixed == 0 || !llvm::getConstantStringInfo(call.getArgOperand(fixed - 1), format))
    return true;
  while (format.contains('%')) {
    format = format.split('%').second.ltrim("0123456789$*.#+- 'IhlLqjztZw");
    if (format.starts_with('n'))
      return true;
    format = format.substr(1);
  }
  return false;
}

/// The interpreter passes integers, pointers and floats, and makes no copies for `byval`.
bool canPassArguments(const llvm::CallBase &call, const llvm::Function &callee) {
  return call.getFunctionType() == callee.getFunctionType() && !callee.isVarArg() &&
         call.getCallingConv() == callee.getCallingConv() &&
         llvm::none_of(callee.args(),
                       [](const llvm::Argument &a) { return a.hasPassPointeeByValueCopyAttr(); });
}

} // namespace

const llvm::Function *fixedCalleeOf(const llvm::CallBase &call) {
  const llvm::Value *called = call.getCalledOperand();
  while (llvm::isa<llvm::GlobalAlias>(called) && !llvm::cast<llvm::GlobalAlias>(called)->isInterposable())
    called = llvm::cast<llvm::GlobalAlias>(called)->getAliasee();
  const auto *callee = llvm::dyn_cast<llvm::Function>(called);
  return callee != nullptr && !callee->isInterposable() && callee->getFunctionType() == call.getFunctionType()
             ? callee
             : nullptr;
}

const llvm::Function *calleeOf(const llvm::CallBase &call) {
  return llvm::dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
}

bool Callees::mayReturn(const llvm::CallBase &call, unsigned depth) {
  if (call.doesNotReturn())
    return false;
  if (call.getIntrinsicID() == llvm::Intrinsic::experimental_guard)
    return call.getArgOperand(0) != llvm::ConstantInt::getFalse(call.getContext());
  const llvm::Function *callee = fixedCalleeOf(call);
  if (callee == nullptr || callee->isIntrinsic() || depth == maxDepth)
    return true;
  if (callee->isDeclaration())
    return !llvm::is_contained(neverReturning, callee->getName());
  // A naked function returns through its assembly. A call that comes back to a function is taken to return.
  if (callee->hasFnAttribute(llvm::Attribute::Naked) || !returning.try_emplace(callee, true).second)
    return returning.lookup_or(callee, true);
  const bool returns = reachesReturn(*callee, depth + 1);
  return returning[callee] = returns;
}

bool Callees::mustReturn(const llvm::CallBase &call, unsigned depth) {
  if (call.willReturn() && call.doesNotThrow())
    return true;
  const llvm::Function *callee = fixedCalleeOf(call);
  if (callee == nullptr || callee->isDeclaration() || depth == maxDepth || !mayReturn(call))
    return false;
  // A call that comes back to a function finds false here.
  if (const auto [known, isNew] = alwaysReturning.try_emplace(callee, false); !isNew)
    return known->second;
  llvm::SmallVector<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>> backEdges;
  llvm::FindFunctionBackedges(*callee, backEdges);
  const auto goesOn = [&](const llvm::Instruction &instruction) {
    const auto *inner = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return inner != nullptr ? mustReturn(*inner, depth + 1)
                            : instruction.willReturn() && !instruction.mayThrow();
  };
  const bool returns = backEdges.empty() && llvm::all_of(llvm::instructions(*callee), goesOn);
  return alwaysReturning[callee] = returns;
}

bool Callees::reachesReturn(const llvm::Function &function, unsigned depth) {
  llvm::SmallVector<const llvm::BasicBlock *> work{&function.getEntryBlock()};
  llvm::SmallPtrSet<const llvm::BasicBlock *, 16> seen{work[0]};
  const auto stops = [&](const llvm::Instruction &instruction) {
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && !mayReturn(*call, depth);
  };
  while (!work.empty()) {
    const llvm::BasicBlock *block = work.pop_back_val();
    const auto stop = llvm::find_if(*block, stops);
    if (stop == block->end() && llvm::isa<llvm::ReturnInst>(block->getTerminator()))
      return true;
    const auto *thrower = stop == block->end() ? nullptr : llvm::dyn_cast<llvm::InvokeInst>(&*stop);
    for (const llvm::BasicBlock *next : llvm::successors(block))
      if ((stop == block->end() || (thrower && next == thrower->getUnwindDest())) && seen.insert(next).second)
        work.push_back(next);
  }
  return false;
}

Kind Callees::kindOf(const llvm::CallBase &call) {
  if (const auto *assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand()))
    return assembly->getAsmString().empty() && call.arg_empty() && call.getType()->isVoidTy()
               ? Kind::Library
               : Kind::Unmodelled;
  const llvm::Function *callee = calleeOf(call);
  if (call.hasFnAttr(llvm::Attribute::ReturnsTwice))
    return Kind::Unmodelled;
  if (callee != nullptr && (!callee->isDeclaration() || isDefinedElsewhere(callee->getName())))
    return canPassArguments(call, *callee) ? Kind::Body : Kind::Unmodelled;
  if (callee != nullptr && !library)
    library.emplace(callee->getParent()->getTargetTriple());
  llvm::LibFunc which{};
  const bool isKnown = callee != nullptr && library->getLibFunc(callee->getName(), which);
  const bool fits =
      isKnown && call.getFunctionType() == callee->getFunctionType() && library->getLibFunc(*callee, which);
  if (isKnown && mayCount(call, *callee))
    return Kind::Unmodelled;
  for (const auto &[name, kind] : modelled)
    if (fits && callee->getName() == name)
      return kind;
  if (call.hasFnAttr(llvm::Attribute::AllocSize) || call.hasFnAttr(llvm::Attribute::AllocKind)) {
    const auto isPointer = [](const llvm::Value *argument) { return argument->getType()->isPointerTy(); };
    if (!call.hasFnAttr(llvm::Attribute::AllocSize) || llvm::any_of(call.args(), isPointer))
      return Kind::Unmodelled;
    const llvm::Attribute how = call.getFnAttr(llvm::Attribute::AllocKind);
    const bool zeroed =
        how.isValid() && (how.getAllocKind() & llvm::AllocFnKind::Zeroed) != llvm::AllocFnKind::Unknown;
    return zeroed ? Kind::AllocateZeroed : Kind::Allocate;
  }
  if (!isKnown)
    return callee != nullptr && callee->getName() == "__errno_location" ? Kind::Library : Kind::External;
  const auto isPlain = [](const llvm::Value *argument) { return !argument->getType()->isPointerTy(); };
  return llvm::is_contained(reading, callee->getName()) || llvm::all_of(call.args(), isPlain)
             ? Kind::Library
             : Kind::Unmodelled;
}

} // namespace polydom
