#include "Sources.h"

#include "CompilerName.h"
#include "Json.h"
#include "Process.h"

#include <fmt/core.h>

#include <map>
#include <set>

namespace polydom::tool {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t maxDatabaseBytes = std::size_t{1} << 30;
constexpr int maxDatabaseNesting = 16;

struct Entry {
  fs::path directory, file;
  Result<ShellCommand> command;
};

fs::path resolved(const fs::path &path) {
  std::error_code failure;
  const fs::path result = fs::weakly_canonical(fs::absolute(path, failure), failure);
  return failure ? path : result;
}

/// The file in its real folder. If it is a link it stays one, since `#include "a.h"` looks beside the link.
fs::path placed(const fs::path &path) { return resolved(path.parent_path() / ".") / path.filename(); }

Entry entryOf(const Json &object, const fs::path &database) {
  const fs::path directory = database.parent_path() / object.at("directory").get<std::string>();
  return {directory, placed(directory / object.at("file").get<std::string>()),
          object.contains("arguments") ? ShellCommand{object.at("arguments").get<Words>()}
                                       : splitCommand(object.at("command").get_ref<const std::string &>())};
}

Result<std::vector<Entry>> readDatabase(const fs::path &path) {
  const Result<std::string> text = readFile(path, maxDatabaseBytes);
  if (!text)
    return text.error();
  std::vector<Entry> entries;
  std::string place = path;
  try {
    const Json list = Json::parse(*text, [](int depth, Json::parse_event_t, Json &) {
      if (depth > maxDatabaseNesting)
        throw std::length_error(fmt::format("nested deeper than the limit of {}", maxDatabaseNesting));
      return true;
    });
    if (!list.is_array())
      return Error{place + ": a compilation database is a list of commands"};
    for (const Json &object : list) {
      place = fmt::format("{}: entry {}", path.string(), entries.size() + 1);
      entries.push_back(entryOf(object, path));
    }
  } catch (const std::exception &failure) {
    return Error{fmt::format("{}: {}", place, failure.what())};
  }
  return entries;
}

/// By `-x` or by the ending. A header is compiled as a source, since clang would otherwise precompile it.
std::string languageOf(const fs::path &file, const ClangFlags &flags) {
  static const std::set<fs::path> cxx = {".C",   ".cc", ".cp", ".cpp", ".CPP", ".cxx",
                                         ".c++", ".H",  ".hh", ".hpp", ".hxx"};
  const fs::path ending = file.extension();
  if (ending == ".ll" || ending == ".bc")
    return "";
  if (!flags.language.empty())
    return flags.language.substr(0, flags.language.find("-header"));
  if (ending == ".c" || ending == ".h")
    return flags.isCxx || (ending == ".h" && flags.hasCxxStandard) ? "c++" : "c";
  if (ending == ".i" || ending == ".ii")
    return flags.isCxx || ending == ".ii" ? "c++-cpp-output" : "cpp-output";
  return cxx.contains(ending) ? "c++" : "";
}

std::optional<Error> readCommand(const Entry &entry, ClangFlags &flags) {
  if (!entry.command)
    return entry.command.error();
  flags.directory = entry.directory;
  // GCC accepts, with a warning, some code that clang refuses by default.
  flags.gccStyle = {"-Wno-everything"};
  if (auto problem = flags.addFromProject(withoutCompiler(entry.command->words, flags.leftOut), entry.file))
    return problem;
  const std::string &rest = entry.command->rest;
  // As with `cd sub && cc ...` and `sh -c 'cc ...'`, the flags are then somewhere else.
  if (flags.sourceSpelling.empty() && (!flags.otherInputs.empty() || !rest.empty()))
    return Error{"its command is not one call of a compiler on this file"};
  for (const std::string &word : flags.otherInputs)
    if (std::error_code missing; !fs::exists(flags.directory / word, missing))
      flags.leftOut.push_back(word);
  if (!rest.empty())
    flags.leftOut.push_back(rest);
  // Clang gets the whole path, for the reports. `__FILE__` stays as the project has it.
  if (!flags.sourceSpelling.empty() && flags.sourceSpelling != entry.file)
    flags.gccStyle.push_back(
        fmt::format("-fmacro-prefix-map={}={}", entry.file.string(), flags.sourceSpelling));
  return std::nullopt;
}

/// Nothing for assembly and other languages, or for a call that clang's driver made of its own front end.
std::optional<Source> sourceOf(const Entry &entry, const Words &userFlags) {
  static const std::set<std::string> languages = {"c", "c++", "cpp-output", "c++-cpp-output"};
  if (entry.command && entry.command->words.size() > 1 && entry.command->words[1] == "-cc1")
    return std::nullopt;
  Source source{.path = entry.file};
  source.problem = readCommand(entry, source.flags);
  if (!languages.contains(languageOf(entry.file, source.flags)))
    return std::nullopt;
  if (!source.problem)
    source.problem = source.flags.addFromUser(userFlags);
  source.language = languageOf(entry.file, source.flags);
  return source;
}

Result<std::vector<Source>> sourcesOfProject(const Words &files, const std::string &project,
                                             const Words &userFlags) {
  const Result<std::vector<Entry>> entries = readDatabase(databaseOf(project));
  if (!entries)
    return entries.error();
  // A name stands for the entry with that name or, failing that, for one that is the same file through a
  // link.
  std::set<fs::path> listed, seen;
  for (const Entry &entry : *entries)
    listed.insert(entry.file);
  std::map<fs::path, std::string> wanted;
  for (const std::string &file : files) {
    auto same = listed.find(placed(file));
    if (same == listed.end())
      same = std::ranges::find(listed, resolved(file), resolved);
    wanted.emplace(same == listed.end() ? fs::path(file) : *same, file);
  }
  std::vector<Source> sources;
  for (const Entry &entry : *entries) {
    if (seen.contains(entry.file) || (!files.empty() && !wanted.contains(entry.file)))
      continue;
    if (std::optional<Source> source = sourceOf(entry, userFlags)) {
      sources.push_back(*std::move(source));
      seen.insert(entry.file);
    }
  }
  for (const auto &[file, name] : wanted)
    if (!seen.contains(file))
      return Error{fmt::format("{}: {} has no command that compiles it as C or C++", name, project)};
  return sources;
}

} // namespace

fs::path databaseOf(const std::string &project) {
  std::error_code missing;
  return fs::is_directory(project, missing) ? fs::path(project) / "compile_commands.json" : fs::path(project);
}

Result<std::vector<Source>> findSources(const std::vector<std::string> &files, const std::string &project,
                                        const std::vector<std::string> &flags) {
  ClangFlags typed;
  if (const std::optional<Error> problem = typed.addFromUser(flags))
    return *problem;
  if (!project.empty())
    return sourcesOfProject(files, project, flags);
  std::vector<Source> sources;
  for (const std::string &file : files)
    sources.push_back({file, languageOf(file, typed), typed});
  if (!flags.empty() && std::ranges::all_of(sources, &std::string::empty, &Source::language))
    return Error{"the flags after -- are for clang, but no file is C or C++"};
  return sources;
}

} // namespace polydom::tool
