#include "Compiler.h"

#include "OpenMp.h"
#include "Process.h"
#include "polydom/llvm/Renaming.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace polydom::tool {
namespace {

Words operator+(Words first, const Words &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// For bitcode with names and source lines. Told the current folder, clang would cut what it shares with that
/// off the name of each file. And it would leave out the members of classes that are constructed elsewhere.
Words forBitcode() {
  return {"-g", "-fstandalone-debug", "-fdebug-compilation-dir=.", "-fno-discard-value-names", "-emit-llvm"};
}

Words withoutPasses() { return {"-Xclang", "-disable-llvm-passes"}; }

/// The result of `use` on a new folder, or why there is none.
template <class Use> auto inTemporaryFolder(const Use &use) -> decltype(use(std::filesystem::path())) {
  try {
    const TemporaryFolder folder;
    return use(folder.path());
  } catch (const std::system_error &failure) {
    return Error{failure.what()};
  }
}

/// Polly names each dump after its function. These are other names for those that no file can have.
std::map<std::string, std::string> namesForDumps(const IrModule &module) {
  constexpr std::size_t longest = 100;
  std::map<std::string, std::string> names;
  for (std::size_t index = 0; index < module.size(); ++index)
    if (const std::string &name = module.name(index); name.size() > longest || name.find('/') != name.npos)
      names[name] = fmt::format("{}.polydom.{}", name.substr(0, std::min(longest, name.find('/'))), index);
  return names;
}

/// The words of a rule that clang wrote for make.
Words wordsOfRule(std::string_view rule) {
  Words words(1);
  for (std::size_t at = 0; at < rule.size(); ++at) {
    const std::string_view two = rule.substr(at, 2);
    if (two == "\\ " || two == "\\#" || two == "$$")
      words.back() += rule[++at];
    else if (rule[at] == ' ' || rule[at] == '\n')
      words.emplace_back();
    else
      words.back() += rule[at];
  }
  return words;
}

} // namespace

Words Compiler::clang(const Words &before, const Words &after, const std::string &language,
                      const std::string &file) const {
  const ClangFlags &flags = source.flags;
  Words command = Words{llvmTool("clang")} + flags.clStyle;
  for (const std::string &flag : before + flags.gccStyle + after + Words{"-fno-crash-diagnostics", "-o-"})
    command.push_back(flags.isCl ? "/clang:" + flag : flag);
  return command +
         Words{flags.isCl ? "--driver-mode=cl" : "--driver-mode=gcc", "-w", "-c", "-x", language, "--", file};
}

Result<std::string> Compiler::runOnSource(const Words &before, Words after) const {
  Result<std::string> input = source.path == "-" ? readFile("-", maxIrBytes) : std::string();
  if (!input)
    return input;
  // Clang's front end would take `-a.c` for an option and `@a.c` for a response file.
  const bool misleads = source.path != "-" && source.path.find_first_of("-@") == 0;
  const auto run = [&] {
    return outputOf({clang(before, after, source.language, (misleads ? "./" : "") + source.path), *input,
                     source.flags.directory, timeout});
  };
  if (!source.flags.cachesModules)
    return run();
  return inTemporaryFolder([&](const std::filesystem::path &folder) {
    after.push_back("-fmodules-cache-path=" + folder.string());
    return run();
  });
}

Result<IrModule> Compiler::compile() const {
  // A pragma overrides the first three flags, but not the last one.
  const Words loopsAsWritten = {
      "-fno-unroll-loops", "-fno-vectorize", "-fno-slp-vectorize", "-mllvm",
      "-opt-disable=loop-unroll,loop-unroll-full,loop-unroll-and-jam,loop-vectorize"};
  // -O1 adds the type-based alias facts. Lifetime markers would add a block to each scope.
  const Words asWritten = withoutPasses() + Words{"-O1", "-Xclang", "-disable-lifetime-markers"};
  const Words before = source.flags.optimizes ? Words{} : Words{"-U__OPTIMIZE__", "-D__NO_INLINE__"};
  const Words after =
      (source.flags.optimizes ? loopsAsWritten : asWritten) + Words{"-fno-openmp-simd"} + forBitcode();
  const auto plainly = [&]() -> Result<std::string> {
    const Result<std::string> text = runOnSource(before, {"-E"});
    if (!text)
      return text;
    const std::string language = source.language.starts_with("c++") ? "c++-cpp-output" : "cpp-output";
    return outputOf(
        {clang({}, after, language, "-"), withPlainLoops(*text), source.flags.directory, timeout});
  };
  const Result<std::string> ir = source.flags.openMp ? plainly() : runOnSource(before, after);
  return ir ? IrModule::parse(*ir, source.path) : ir.error();
}

Result<Words> Compiler::dependencies() const {
  if (source.path == "-") // It can be read only once.
    return Words();
  const Result<std::string> rule = runOnSource({}, {"-M"});
  if (!rule)
    return rule.error();
  Words paths;
  for (const std::string &word : wordsOfRule(*rule))
    paths.push_back(source.flags.directory / word);
  return paths;
}

Result<Words> Compiler::dumpEachFunction(std::string_view ir, const Words &level) const {
  // With `-polly-only-func` naming none, Polly is not run here, where it could only cost time or crash.
  const Words polly = {"-mllvm", "-polly", "-mllvm", "-polly-dump-before", "-mllvm", "-polly-only-func=^$"};
  return inTemporaryFolder([&](const std::filesystem::path &folder) -> Result<Words> {
    const Result<Finished> dumped =
        execute({clang({}, level + polly + forBitcode(), "ir", "-"), ir, folder, timeout});
    if (!dumped)
      return dumped.error();
    if (dumped->status != 0 || !dumped->errors.empty())
      return Error{"clang could not dump every function for Polly:\n" + dumped->errors};
    Words dumps;
    const std::filesystem::directory_iterator entries(folder);
    for (const std::filesystem::path &path : std::set<std::filesystem::path>(begin(entries), end(entries))) {
      Result<std::string> dump = readFile(path, maxIrBytes);
      if (!dump)
        return dump.error();
      dumps.push_back(*std::move(dump));
    }
    dumps.push_back(dumped->output);
    return dumps;
  });
}

Result<Compiler::Dumps> Compiler::dumpsBeforePolly() const {
  // Polly dumps into the current folder, and the source must be read in its own. So clang runs in two halves.
  const Words level = source.flags.optimizes ? Words{} : Words{"-O3"};
  Result<std::string> ir = runOnSource({}, level + withoutPasses() + forBitcode());
  const Result<IrModule> module = ir ? IrModule::parse(*ir, source.path) : ir.error();
  if (!module)
    return module.error();
  const std::map<std::string, std::string> names = namesForDumps(*module);
  std::map<std::string, std::string> realNames;
  for (const auto &[real, other] : names)
    realNames[other] = real;
  if (!names.empty())
    ir = withFunctionsRenamed(*std::move(ir), names);
  Result<Words> dumps = ir ? dumpEachFunction(*ir, level) : ir.error();
  if (dumps && dumps->size() == 1 && source.flags.optimizesForSize && module->size() > 0)
    return Error{"clang does not run Polly under -Os or -Oz; give -O3 after --", Error::Kind::Unsupported};
  if (!dumps)
    return dumps.error();
  for (std::string &dump : *dumps) {
    Result<std::string> restored =
        names.empty() ? std::move(dump) : withFunctionsRenamed(std::move(dump), realNames);
    if (!restored)
      return restored.error();
    dump = *std::move(restored);
  }
  const Result<IrModule> whole = IrModule::parse(dumps->back(), source.path);
  if (!whole)
    return whole.error();
  dumps->pop_back();
  return Dumps{*std::move(dumps), *whole};
}

Result<IrModule> Compiler::prepareForPolly(std::string_view dump, const IrModule &whole) const {
  const Result<std::string> ir =
      outputOf({{llvmTool("opt"), "-passes=polly-custom<prepare>", "-S"}, dump, "", timeout});
  return ir ? IrModule::parsePart(*ir, source.path, whole) : ir.error();
}

} // namespace polydom::tool
