/// Holds what the pages show against the command and the source tree.
///
/// With POLYDOM_UPDATE_MANUAL=1 in the environment, the outputs of commands are written into the pages.
#include "Page.h"
#include "Process.h"

#include <gmock/gmock.h>

#include <fstream>
#include <regex>
#include <set>

namespace polydom::manual {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

/// A folder in which the commands of one page run, one after another. It has a copy of examples/.
class Terminal {
public:
  Terminal() {
    fs::copy(root() / "examples", folder.path() / "examples", fs::copy_options::recursive);
    fs::create_symlink(POLYDOM_BINARY_DIR "/bin/polydom", folder.path() / "polydom");
    fs::create_symlink(tool::llvmTool("lli"), folder.path() / "lli-22");
  }

  /// The block with what its commands really print: standard output, then standard error.
  Lines replay(const Lines &block) const {
    std::string text;
    for (const std::string &line : block) {
      if (!line.starts_with("$ "))
        continue;
      const tool::Finished finished =
          *tool::execute({{"/bin/sh", "-c", "PATH=$PWD:$PATH; " + line.substr(2)}, {}, folder.path()});
      text += line + '\n' + finished.output + finished.errors;
    }
    return linesOf(text);
  }

private:
  tool::TemporaryFolder folder;
};

/// The page as it should be, and the number of its blocks of commands.
std::pair<Lines, unsigned> replayed(const Page &page) {
  const Terminal terminal;
  Lines lines;
  unsigned count = 0;
  auto next = page.lines.begin();
  for (const CodeBlock &block : page.blocks) {
    if (block.lines.empty() || !block.lines.front().starts_with("$ "))
      continue;
    const auto first = page.lines.begin() + static_cast<std::ptrdiff_t>(block.first);
    lines.insert(lines.end(), next, first);
    std::ranges::copy(terminal.replay(block.lines), std::back_inserter(lines));
    next = first + std::ssize(block.lines);
    ++count;
  }
  lines.insert(lines.end(), next, page.lines.end());
  return {lines, count};
}

/// The first two groups of each match in the page's prose.
std::vector<std::pair<std::string, std::string>> matchesIn(const Page &page, const char *pattern) {
  const std::string text = joined(page.prose);
  const std::regex expression(pattern);
  std::vector<std::pair<std::string, std::string>> matches;
  for (std::sregex_iterator match(text.begin(), text.end(), expression), end; match != end; ++match)
    matches.emplace_back(match->str(1), match->str(2));
  return matches;
}

/// "## What a proof rests on?" has the anchor "what-a-proof-rests-on".
std::set<std::string> anchorsOf(const Page &page) {
  std::set<std::string> anchors;
  for (const auto &[marks, heading] : matchesIn(page, "\n(#+) (.*)")) {
    std::string anchor;
    for (const unsigned char letter : heading)
      if (std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == ' ')
        anchor += letter == ' ' ? '-' : static_cast<char>(std::tolower(letter));
    anchors.insert(anchor);
  }
  return anchors;
}

TEST(Manual, ShowsWhatItsCommandsPrint) {
  const char *update = std::getenv("POLYDOM_UPDATE_MANUAL");
  const bool updates = update != nullptr && std::string_view(update) == "1";
  unsigned blocks = 0;
  for (const Page &page : readManual()) {
    const auto [lines, count] = replayed(page);
    blocks += count;
    if (updates && lines != page.lines)
      std::ofstream(page.path) << joined(lines);
    EXPECT_EQ(joined(readPage(page.path).lines), joined(lines))
        << page.path << " shows another output; POLYDOM_UPDATE_MANUAL=1 rewrites it";
  }
  EXPECT_GT(blocks, 0U);
}

TEST(Manual, QuotesItsCFromTheExamples) {
  std::string sources;
  for (const fs::path &file : filesIn(root() / "examples", ".c"))
    sources += joined(linesOf(textOf(file)));
  for (const Page &page : readManual())
    for (const CodeBlock &block : page.blocks)
      EXPECT_TRUE(block.language != "c" || sources.find(joined(block.lines)) != std::string::npos)
          << page.path << ':' << block.first;
}

TEST(Manual, LinksToWhatExists) {
  for (const Page &page : readManual())
    for (const auto &[file, anchor] : matchesIn(page, R"(\]\((?!https?:)([^)#]*)#?([^)]*)\))")) {
      const fs::path target = file.empty() ? page.path : page.path.parent_path() / file;
      EXPECT_TRUE(fs::exists(target) && (anchor.empty() || anchorsOf(readPage(target)).contains(anchor)))
          << page.path << " links to " << file << '#' << anchor;
    }
}

TEST(Manual, ListsEachPageInTheReadme) {
  const std::string readme = textOf(root() / "README.md");
  for (const fs::path &page : filesIn(root() / "docs", ".md"))
    EXPECT_THAT(readme, HasSubstr('(' + page.lexically_relative(root()).string() + ')'));
}

TEST(Manual, NamesPathsThatExist) {
  constexpr const char *path = "`(polydom|lib|include|tools|unittests|bench|fuzz|examples|docs)(/[^` ]*)";
  for (const Page &page : readManual())
    for (const auto &[top, rest] : matchesIn(page, path))
      EXPECT_TRUE(fs::exists((top == "polydom" ? root() / "include" : root()) / (top + rest)))
          << page.path << " names " << top << rest;
}

/// A page points at a function by writing "`name` in `lib/folder/File.cpp`".
TEST(Manual, PointsAtFunctionsThatAreDefinedThere) {
  unsigned count = 0;
  for (const Page &page : readManual())
    for (const auto &[name, file] : matchesIn(page, R"(`([\w:]+)`\s+in\s+`((?:lib|tools)/[^`]*)`)")) {
      // A definition has a type before the name, and a body after the parameters.
      const std::regex definition(R"(\n *(?!return|if|for|while)[\w\[][^\n=(]*[ &*])" + name +
                                  R"(\([^;{]*\{)");
      EXPECT_TRUE(std::regex_search(textOf(root() / file), definition))
          << page.path << ": " << file << " does not define " << name;
      ++count;
    }
  EXPECT_GT(count, 0U);
}

TEST(Manual, PlacesEachFolderInTheArchitecture) {
  const std::string page = textOf(root() / "docs/internals/architecture.md");
  for (const fs::path &folder : fs::directory_iterator(root() / "lib"))
    EXPECT_TRUE(!fs::is_directory(folder) ||
                page.find("`lib/" + folder.filename().string()) != std::string::npos)
        << folder;
}

} // namespace
} // namespace polydom::manual
