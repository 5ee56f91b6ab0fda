#include "native/Module.h"

#include "Process.h"
#include "native/HookBuilder.h"
#include "polydom/sets/Abandoned.h"

#include <llvm/Analysis/ConstantFolding.h>

#include <atomic>
#include <csetjmp>

namespace polydom::campaign {
namespace {

struct Running {
  Runtime runtime;
  const std::vector<Hook> &hooks;
  std::jmp_buf end{};
};
thread_local Running *running;

/// The generated code has no unwind tables and no destructors, so a run that stops jumps over it.
Word dispatch(Word hook, Word a, Word b, Word c) {
  try {
    return running->hooks[hook](running->runtime, a, b, c);
  } catch (const Runtime::Stop &) {
  }
  std::longjmp(running->end, 1);
}

void callUntilStopped(void (*function)()) {
  if (setjmp(running->end) == 0)
    function();
}

std::string callerOf(llvm::StringRef function) { return "polydom_call_" + function.str(); }

/// Writes a constant, whose pointers are numbers by now, at the start of `bytes`.
void writeConstant(llvm::Constant *constant, const llvm::DataLayout &layout, std::span<char> bytes) {
  llvm::Type *type = constant->getType();
  if (constant->isNullValue() || llvm::isa<llvm::UndefValue>(constant))
    return;
  if (type->isAggregateType()) {
    auto *record = llvm::dyn_cast<llvm::StructType>(type);
    for (unsigned i = 0; llvm::Constant *element = constant->getAggregateElement(i); ++i)
      writeConstant(element, layout,
                    bytes.subspan(record ? layout.getStructLayout(record)->getElementOffset(i)
                                         : layout.getTypeAllocSize(element->getType()) * i));
    return;
  }
  const unsigned size = layout.getTypeStoreSize(type);
  const auto *number = llvm::dyn_cast_or_null<llvm::ConstantInt>(llvm::ConstantFoldCastOperand(
      type->isPointerTy() ? llvm::Instruction::PtrToInt : llvm::Instruction::BitCast,
      llvm::ConstantFoldConstant(constant, layout), llvm::Type::getIntNTy(type->getContext(), 8 * size),
      layout));
  if (!number)
    throw Abandoned{{"the initializer of a global is no number"}};
  for (unsigned i = 0; i < size; ++i)
    bytes[i] = static_cast<char>(number->getValue().extractBitsAsZExtValue(8, 8 * i));
}

} // namespace

/// Each global becomes an Object, and each use of it that object's address.
void NativeModule::moveGlobals(llvm::Module &module) {
  const llvm::DataLayout &layout = module.getDataLayout();
  llvm::IRBuilder<> at(module.getContext());
  for (llvm::GlobalVariable &global : module.globals()) {
    const Word address = addresses[global.getName().str()] = Object::addressOf(globals.size());
    global.replaceAllUsesWith(at.CreateIntToPtr(at.getInt64(address), global.getType()));
    const Object::Kind kind = global.isConstant()        ? Object::Kind::Constant
                              : global.hasLocalLinkage() ? Object::Kind::Private
                                                         : Object::Kind::Shared;
    globals.push_back({kind, layout.getTypeAllocSize(global.getValueType()), ""});
  }
  for (Object &object : globals) {
    llvm::GlobalVariable &global = *module.global_begin();
    if (object.kind != Object::Kind::Shared) {
      object.contents.resize(object.size);
      writeConstant(global.getInitializer(), layout, object.contents);
    }
    global.eraseFromParent();
  }
  module.getOrInsertGlobal(dispatcherName, at.getPtrTy())
      ->setInitializer(llvm::ConstantPointerNull::get(at.getPtrTy()));
}

NativeModule::NativeModule(const IrModule &module, const std::map<std::string, Traced> &traced,
                           const Batch &batch) {
  std::string text;
  module.withFunction(0, [&](llvm::Function &first) {
    llvm::Module &code = *first.getParent();
    moveGlobals(code);
    std::vector<llvm::Function *> defined;
    for (llvm::Function &function : code)
      if (!function.isDeclaration())
        defined.push_back(&function);
    for (llvm::Function *function : defined) {
      const auto found = traced.find(function->getName().str());
      instrument(*function, found == traced.end() ? nullptr : &found->second, hooks);
      if (!function->hasLocalLinkage())
        addCaller(*function, callerOf(function->getName()), hooks);
      function->setLinkage(llvm::Function::InternalLinkage);
      // The hooks break what attributes such as `memory(none)` and `willreturn` promise.
      function->setAttributes(function->getAttributes().removeFnAttributes(code.getContext()));
    }
    llvm::raw_string_ostream(text) << code;
  });
  // The loader tells libraries apart by their paths.
  static std::atomic<unsigned> libraries;
  const std::string path = batch.folder / (std::to_string(libraries++) + ".so");
  batch.run({tool::llvmTool("clang"), "-x", "ir", "-w", "-O0", "-fPIC", "-shared", "-", "-o", path}, text);
  std::string error;
  library = llvm::sys::DynamicLibrary::getLibrary(path.c_str(), &error);
  if (!library.isValid())
    throw Abandoned{{error}};
  *static_cast<decltype(&dispatch) *>(library.getAddressOfSymbol(dispatcherName)) = dispatch;
}

NativeModule::~NativeModule() { llvm::sys::DynamicLibrary::closeLibrary(library); }

Run NativeModule::run(const std::string &function, const Inputs &inputs) {
  Running state{{globals, inputs}, hooks};
  running = &state;
  callUntilStopped(reinterpret_cast<void (*)()>(library.getAddressOfSymbol(callerOf(function).c_str())));
  running = nullptr;
  Run run = state.runtime.finish();
  if (run.end == Run::End::Returns || run.end == Run::End::Exits)
    run.trace.push_back({Event::Kind::Return, 0, 0, 0});
  return run;
}

} // namespace polydom::campaign
