#include "IrFile.h"

#include "Process.h"
#include "Verb.h"

#include <sys/resource.h>

namespace polydom::tool {
namespace {

class TrialVerb : public Verb {
public:
  void declare(Options &) override {}
  /// A damaged count can ask for many gigabytes. That ends this process, like a crash.
  Status run() noexcept override {
    const Result<std::string> contents = readFile("-", maxIrBytes);
    if (!contents)
      return Status::BadInput;
#ifndef POLYDOM_SANITIZED // The sanitizers reserve terabytes.
    const rlim_t bytes = (rlim_t{512} << 20) + (200 * contents->size());
    const rlimit limit = {bytes, bytes};
    setrlimit(RLIMIT_DATA, &limit);
#endif
    return IrModule::parse(*contents) ? Status::Holds : Status::BadInput;
  }
};

/// By the magic number of plain or of wrapped bitcode.
bool isBitcode(std::string_view contents) {
  return contents.starts_with("BC\xC0\xDE") || contents.starts_with("\xDE\xC0\x17\x0B");
}

} // namespace

std::unique_ptr<Verb> trialVerb() { return std::make_unique<TrialVerb>(); }

Result<IrModule> readIr(const std::string &path, std::chrono::milliseconds timeout) {
  const Result<std::string> contents = readFile(path, maxIrBytes);
  if (!contents)
    return contents.error();
  if (isBitcode(*contents)) {
    const Result<Finished> trial =
        execute({{std::filesystem::read_symlink("/proc/self/exe"), trialVerbName}, *contents, "", timeout});
    if (!trial)
      return trial.error();
    if (trial->status != static_cast<int>(Status::Holds) &&
        trial->status != static_cast<int>(Status::BadInput))
      return Error{path + ": the bitcode is damaged: LLVM's reader crashes on it"};
  }
  return IrModule::parse(*contents, path == "-" ? "<stdin>" : path);
}

} // namespace polydom::tool
