/// Holds the #include lines of the library to its layers.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

namespace polydom {
namespace {

namespace fs = std::filesystem;

/// The folders of lib/. Each uses only those before it.
constexpr std::string_view layers[] = {"support", "sets",    "presburger", "notation", "simplify",
                                       "program", "domains", "queries",    "verify",   "compare",
                                       "claims",  "report",  "llvm",       "testing"};

/// Public headers belong to the layer of their folder's name, but for these. The first match counts.
constexpr std::pair<std::string_view, std::string_view> publicLayers[] = {
    {"polydom/sets/Abandoned.h", "support"},  {"polydom/sets/Context.h", "support"},
    {"polydom/sets/Result.h", "support"},     {"polydom/sets/SharedBudget.h", "support"},
    {"polydom/domains/Domains.h", "domains"}, {"polydom/domains/", "queries"},
    {"polydom/formats/Claims.h", "claims"},   {"polydom/formats/", "report"}};

/// Of a file as it is included. Empty for that of another library.
std::string_view layerOf(std::string_view file) {
  for (const auto &[start, layer] : publicLayers)
    if (file.starts_with(start))
      return layer;
  if (file.starts_with("polydom/"))
    file.remove_prefix(file.find('/') + 1);
  const auto *const layer = std::ranges::find(layers, file.substr(0, file.find('/')));
  return layer != std::end(layers) ? *layer : "";
}

/// For each file of the library, by the name under which it is included, the files that it includes.
using Includes = std::map<std::string, std::vector<std::string>>;

Includes includesOfTheLibrary() {
  Includes includes;
  for (const fs::path root : {POLYDOM_SOURCE_DIR "/lib", POLYDOM_SOURCE_DIR "/include"})
    for (const fs::path &path : fs::recursive_directory_iterator(root)) {
      if (path.extension() != ".h" && path.extension() != ".cpp")
        continue;
      std::vector<std::string> &used = includes[path.lexically_relative(root).generic_string()];
      std::ifstream file(path);
      for (std::string line; std::getline(file, line);)
        if (const std::size_t start = line.find_first_of("\"<") + 1; line.starts_with("#include"))
          used.push_back(line.substr(start, line.find_first_of("\">", start) - start));
    }
  return includes;
}

/// Whether `file` is a header under `library`, such as "isl/", or one of ours that includes one.
bool exposes(const Includes &includes, const std::string &file, std::string_view library) {
  const auto ours = includes.find(file);
  if (ours == includes.end())
    return file.starts_with(library);
  return std::ranges::any_of(ours->second,
                             [&](const std::string &used) { return exposes(includes, used, library); });
}

bool mayInclude(const Includes &includes, const std::string &file, const std::string &used) {
  const std::string_view layer = layerOf(file);
  const bool isPublic = file.starts_with("polydom/");
  if ((layer != "sets" || isPublic) && exposes(includes, used, "isl/"))
    return false;
  if (layer != "llvm" && (exposes(includes, used, "llvm/") || exposes(includes, used, "llvm-c/")))
    return false;
  if (!includes.contains(used))
    return used.find("../") == std::string::npos;
  return (!isPublic || used.starts_with("polydom/")) &&
         std::ranges::find(layers, layerOf(used)) <= std::ranges::find(layers, layer);
}

TEST(Layout, EachFolderUsesOnlyThoseBeforeIt) {
  const Includes includes = includesOfTheLibrary();
  ASSERT_TRUE(includes.contains("sets/Isl.h"));
  for (const auto &[file, all] : includes) {
    EXPECT_FALSE(layerOf(file).empty()) << file << " lies in no layer";
    for (const std::string &used : all)
      EXPECT_TRUE(mayInclude(includes, file, used)) << file << " includes " << used;
  }
}

TEST(Layout, FindsEachKindOfBreach) {
  const Includes includes = includesOfTheLibrary();
  for (const auto &[file, used] : std::initializer_list<std::pair<std::string, std::string>>{
           {"sets/New.cpp", "presburger/Table.h"},
           {"domains/New.cpp", "polydom/verify/Verify.h"},
           {"domains/New.cpp", "polydom/domains/Values.h"},
           {"verify/New.cpp", "isl/set.h"},
           {"notation/New.cpp", "sets/Isl.h"},
           {"report/New.cpp", "llvm/IR/Module.h"},
           {"testing/New.cpp", "polydom/llvm/Analysis.h"},
           {"sets/New.cpp", "../presburger/Table.h"},
           {"polydom/verify/New.h", "support/Budget.h"},
       })
    EXPECT_FALSE(mayInclude(includes, file, used)) << file << " includes " << used;
}

} // namespace
} // namespace polydom
