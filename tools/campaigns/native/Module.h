/// An instrumented module, compiled by clang and loaded into this process.
#pragma once

#include "native/Instrument.h"
#include "polydom/llvm/Reader.h"

#include <llvm/Support/DynamicLibrary.h>

namespace llvm {
class Module;
} // namespace llvm

namespace polydom::campaign {

class NativeModule {
public:
  /// Rewrites `module`, which is good for nothing else afterwards. `traced` goes by the functions' names.
  NativeModule(const IrModule &module, const std::map<std::string, Traced> &traced, const Batch &batch);
  NativeModule(const NativeModule &) = delete;
  NativeModule &operator=(const NativeModule &) = delete;
  ~NativeModule();

  Run run(const std::string &function, const Inputs &inputs);
  Word addressOf(const std::string &global) const { return addresses.at(global); }

private:
  void moveGlobals(llvm::Module &module);

  std::vector<Object> globals;
  std::map<std::string, Word> addresses;
  std::vector<Hook> hooks;
  llvm::sys::DynamicLibrary library;
};

} // namespace polydom::campaign
