#include "IrFile.h"

#include "Process.h"
#include "Verb.h"

namespace polydom::tool {
namespace {

class TrialVerb : public Verb {
public:
  void declare(Options &) override {}
  Status run() override { return IrModule::read("-") ? Status::Holds : Status::BadInput; }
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
