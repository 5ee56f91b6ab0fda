#include "Sources.h"

#include "Json.h"
#include "Process.h"

#include <fmt/core.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <set>

namespace polydom::tool {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t maxDatabaseBytes = std::size_t{1} << 30;
constexpr int maxDatabaseNesting = 16;

std::vector<std::string> wordsOf(const Json &entry) {
  if (entry.contains("arguments"))
    return entry.at("arguments").get<std::vector<std::string>>();
  ::llvm::BumpPtrAllocator memory;
  ::llvm::StringSaver saver(memory);
  ::llvm::SmallVector<const char *> words;
  ::llvm::cl::TokenizeGNUCommandLine(entry.at("command").get_ref<const std::string &>(), saver, words);
  return {words.begin(), words.end()};
}

fs::path resolved(const fs::path &path) {
  std::error_code failure;
  const fs::path result = fs::weakly_canonical(fs::absolute(path, failure), failure);
  return failure ? path : result;
}

/// The source of one entry. Its flags leave out the compiler, any launcher before that, and the file itself.
Source sourceOf(const Json &entry, const fs::path &database) {
  const fs::path directory = database.parent_path() / entry.at("directory").get<std::string>();
  const fs::path file = resolved(directory / entry.at("file").get<std::string>());
  Source source{.path = file, .directory = directory};
  bool pastCompiler = false;
  for (const std::string &word : wordsOf(entry)) {
    pastCompiler = pastCompiler || word.starts_with('-') || word.starts_with('@');
    if (!pastCompiler && word.find("++") != word.npos && file.extension() == ".c")
      source.flags.emplace_back("--driver-mode=g++");
    if (pastCompiler && word != "--" && (word.starts_with('-') || resolved(directory / word) != file))
      source.flags.push_back(word);
  }
  return source;
}

Result<std::vector<Source>> readDatabase(fs::path path) {
  if (std::error_code missing; fs::is_directory(path, missing))
    path /= "compile_commands.json";
  const Result<std::string> text = readFile(path, maxDatabaseBytes);
  if (!text)
    return text.error();
  std::vector<Source> sources;
  std::string place = path;
  try {
    const Json entries = Json::parse(*text, [](int depth, Json::parse_event_t, Json &) {
      if (depth > maxDatabaseNesting)
        throw std::length_error(fmt::format("nested deeper than the limit of {}", maxDatabaseNesting));
      return true;
    });
    if (!entries.is_array())
      return Error{place + ": a compilation database is a list of commands"};
    for (const Json &entry : entries) {
      place = fmt::format("{}: entry {}", path.string(), sources.size() + 1);
      sources.push_back(sourceOf(entry, path));
    }
  } catch (const std::exception &failure) {
    return Error{fmt::format("{}: {}", place, failure.what())};
  }
  return sources;
}

} // namespace

bool isSourceCode(const Source &source) {
  static const std::set<fs::path> endings = {".c",   ".i",   ".h",   ".C",  ".cc",
                                             ".cpp", ".cxx", ".c++", ".ii", ".hpp"};
  const fs::path ending = fs::path(source.path).extension();
  return endings.contains(ending) ||
         (ending != ".ll" && ending != ".bc" &&
          std::ranges::any_of(source.flags, [](const std::string &flag) { return flag.starts_with("-x"); }));
}

Result<std::vector<Source>> findSources(const std::vector<std::string> &files, const std::string &project,
                                        const std::vector<std::string> &flags) {
  std::vector<Source> sources;
  if (project.empty()) {
    for (const std::string &file : files)
      sources.push_back({.path = file, .flags = flags});
    if (!flags.empty() && std::ranges::none_of(sources, isSourceCode))
      return Error{"the flags after -- are for clang, but no file is C or C++"};
    return sources;
  }

  Result<std::vector<Source>> listed = readDatabase(project);
  if (!listed)
    return listed.error();
  std::set<fs::path> wanted, seen;
  for (const std::string &file : files)
    wanted.insert(resolved(file));
  for (Source &source : *listed) {
    // A project may also list assembly, or other languages.
    if (!isSourceCode({source.path}) || (!files.empty() && !wanted.contains(source.path)) ||
        !seen.insert(source.path).second)
      continue;
    source.flags.insert(source.flags.end(), flags.begin(), flags.end());
    sources.push_back(std::move(source));
  }
  for (const std::string &file : files)
    if (!seen.contains(resolved(file)))
      return Error{fmt::format("{}: {} has no command that compiles it as C or C++", file, project)};
  return sources;
}

} // namespace polydom::tool
