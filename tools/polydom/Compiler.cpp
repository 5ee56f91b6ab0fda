#include "Compiler.h"

#include "Process.h"

#include <algorithm>
#include <set>

namespace polydom::tool {
namespace {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Without the flags that choose another output, write further files, or add code that is not the user's.
Words usable(const Words &flags) {
  static constexpr std::string_view alone[] = {"-c", "-S", "-E", "-fsyntax-only", "-pg", "--coverage"};
  static constexpr std::string_view withValue[] = {"-o",  "-MF", "-MT",
                                                   "-MQ", "-MJ", "--serialize-diagnostics"};
  static constexpr std::string_view prefixes[] = {
      "-M",           "-Wp,-M",        "-save-temps",
      "--save-temps", "-gsplit-dwarf", "-flto",
      "-fsanitize",   "-fprofile",     "-ftest-coverage",
      "-fcoverage",   "-ftime-trace",  "-fsave-optimization-record"};
  Words kept;
  for (auto flag = flags.begin(); flag < flags.end(); ++flag) {
    if (std::ranges::count(withValue, *flag) > 0 && flag + 1 < flags.end())
      ++flag;
    else if (std::ranges::count(alone, *flag) == 0 &&
             std::ranges::none_of(prefixes,
                                  [&](std::string_view prefix) { return flag->starts_with(prefix); }))
      kept.push_back(*flag);
  }
  return kept;
}

bool optimizes(const Words &flags) {
  const auto level =
      std::find_if(flags.rbegin(), flags.rend(), [](const auto &f) { return f.starts_with("-O"); });
  return level != flags.rend() && *level != "-O0";
}

/// The start of a command that writes bitcode, with names and source lines. Told the current folder, clang
/// would cut what it shares with that off the name of each file.
Words clang(const Words &flags) {
  return Words{llvmTool("clang")} + flags +
         Words{"-w",
               "-g",
               "-fdebug-compilation-dir=.",
               "-fno-discard-value-names",
               "-fno-crash-diagnostics",
               "-c",
               "-emit-llvm",
               "-o",
               "-"};
}

} // namespace

Result<std::string> Compiler::bitcode(Words &flags) const {
  std::string input;
  if (source.path == "-") {
    Result<std::string> text = readFile("-", maxIrBytes);
    if (!text)
      return text;
    input = *std::move(text);
  }
  while (true) {
    const Result<std::string> result =
        outputOf({clang(flags) + Words{"--", source.path}, input, source.directory, timeout});
    // A project's commands may be written for GCC. A flag that the user typed stays an error.
    const auto unknown = [&](const std::string &flag) {
      const std::string &errors = result.error().message;
      return errors.find("unknown argument: '" + flag + "'") != errors.npos ||
             errors.find("unknown argument '" + flag + "'") != errors.npos;
    };
    if (result || source.directory.empty() || std::erase_if(flags, unknown) == 0)
      return result;
  }
}

Result<IrModule> Compiler::compile() const {
  Words flags = usable(source.flags);
  if (optimizes(flags))
    flags = Words{"-fno-unroll-loops", "-fno-vectorize", "-fno-slp-vectorize"} + flags;
  else // -O1 adds the type-based alias facts. Lifetime markers would add a block to each scope.
    flags = flags + Words{"-O1",     "-U__OPTIMIZE__",           "-Xclang", "-disable-llvm-passes",
                          "-Xclang", "-disable-lifetime-markers"};
  const Result<std::string> ir = bitcode(flags);
  return ir ? IrModule::parse(*ir, source.path) : ir.error();
}

Result<Words> Compiler::dumpsBeforePolly() const {
  // Polly dumps into the current folder, and the source must be read in its own. So clang runs in two halves.
  const Words stop = {"-Xclang", "-disable-llvm-passes"};
  Words flags = usable(source.flags);
  flags = stop + flags + (optimizes(flags) ? Words{} : Words{"-O3"});
  const Result<std::string> ir = bitcode(flags);
  if (!ir)
    return ir.error();
  flags.erase(flags.begin(), flags.begin() + std::ssize(stop));
  // Response files are relative to the source's folder.
  for (std::string &flag : flags)
    if (flag.starts_with('@'))
      flag =
          '@' + std::filesystem::absolute(std::filesystem::path(source.directory) / flag.substr(1)).string();

  const TemporaryFolder folder;
  // With `-polly-only-func` naming none, Polly is not run here, where it could only cost time or crash.
  const Words polly = {"-mllvm", "-polly", "-mllvm", "-polly-dump-before", "-mllvm", "-polly-only-func=^$",
                       "-x",     "ir",     "-"};
  const Result<Finished> dumped = execute({clang(flags) + polly, *ir, folder.path(), timeout});
  if (!dumped)
    return dumped.error();
  if (dumped->status != 0 || !dumped->errors.empty())
    return Error{"clang could not dump every function for Polly:\n" + dumped->errors};

  Words dumps;
  const std::filesystem::directory_iterator entries(folder.path());
  for (const std::filesystem::path &path : std::set<std::filesystem::path>(begin(entries), end(entries))) {
    Result<std::string> dump = readFile(path, maxIrBytes);
    if (!dump)
      return dump.error();
    dumps.push_back(*std::move(dump));
  }
  return dumps;
}

Result<IrModule> Compiler::prepareForPolly(std::string_view dump) const {
  const Result<std::string> ir =
      outputOf({{llvmTool("opt"), "-passes=polly-custom<prepare>", "-S"}, dump, "", timeout});
  return ir ? IrModule::parse(*ir, source.path) : ir.error();
}

} // namespace polydom::tool
