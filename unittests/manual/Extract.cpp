/// Writes the C++ examples of the manual and of the public headers as one source file.
///
/// The blocks under one heading are one function, in which each block sees the names of those before it. All
/// other names come from Prelude.h. On a page, `std::cout << x; // text` shows an output, and then the
/// function runs as a test. So a section that shows an output must make its own objects.
#include "Page.h"

#include <fmt/format.h>
#include <fmt/os.h>

#include <algorithm>
#include <iostream>
#include <optional>
#include <set>
#include <span>

namespace polydom::manual {
namespace {

namespace fs = std::filesystem;

/// The test for a line that shows an output.
std::optional<std::string> expectationOf(const std::string &line) {
  constexpr std::string_view printing = "std::cout", comment = " // ";
  const std::size_t shown = line.find(comment), end = line.rfind(';', shown);
  if (!line.starts_with(printing) || shown == std::string::npos || end == std::string::npos)
    return std::nullopt;
  return fmt::format("{{ std::ostringstream printed; printed{}; EXPECT_EQ(printed.str(), {:?}); }}",
                     line.substr(printing.size(), end - printing.size()),
                     line.substr(shown + comment.size()));
}

class Source {
public:
  void add(const Page &page) {
    std::vector<CodeBlock> blocks = page.blocks;
    std::erase_if(blocks, [](const CodeBlock &block) { return block.language != "cpp"; });
    for (auto first = blocks.begin(); first != blocks.end();) {
      const auto last = std::ranges::upper_bound(blocks, first->section, {}, &CodeBlock::section);
      addSection(page.path, {first, last});
      first = last;
    }
  }
  void include(const fs::path &header) { includes.insert(fmt::format("#include {:?}", header.string())); }
  bool runsNothing() const { return tests.empty(); }
  std::string text() const {
    return fmt::format("{}\n#include \"Prelude.h\"\n{}{}", fmt::join(includes, "\n"), functions,
                       "#pragma pop_macro(\"TEST\")\n" + tests);
  }

private:
  void addSection(const fs::path &path, std::span<const CodeBlock> blocks) {
    std::string body;
    bool runs = false;
    for (const CodeBlock &block : blocks) {
      body += fmt::format("{{\n#line {} {:?}\n", block.first + 1, path.string());
      for (const std::string &line : block.lines) {
        const std::optional<std::string> test =
            path.extension() == ".md" ? expectationOf(line) : std::nullopt;
        runs |= test.has_value();
        if (line.starts_with("#include"))
          includes.insert(line);
        else if (line != "...")
          body += test.value_or(line);
        body += '\n';
      }
    }
    const bool onLlvm = path.stem() == "llvm" || path.parent_path().filename() == "llvm";
    const std::string scope = onLlvm ? "polydom::manual::on_llvm" : "polydom::manual::on_programs";
    // An inline function that nothing calls is checked but not emitted, so its context needs no definitions.
    functions += fmt::format("namespace {} {{ inline void example{}() {{\n{}{} }} }}\n", scope, ++count, body,
                             std::string(blocks.size(), '}'));
    if (runs)
      tests += fmt::format("TEST(Example, PrintsWhatIsShown{0}) {{ {1}::example{0}(); }}\n", count, scope);
  }

  std::set<std::string> includes;
  std::string functions, tests;
  unsigned count = 0;
};

void extract(const std::string &output) {
  Source source;
  for (const fs::path &header : filesIn(root() / "include", ".h")) {
    source.include(header.lexically_relative(root() / "include"));
    source.add(readHeader(header));
  }
  for (const Page &page : readManual())
    source.add(page);
  if (source.runsNothing())
    throw std::runtime_error("no example in the manual shows an output");
  fmt::output_file(output).print("{}", source.text());
}

} // namespace
} // namespace polydom::manual

int main(int count, char **arguments) try {
  if (count != 2)
    throw std::invalid_argument("usage: manual-extract OUTPUT");
  polydom::manual::extract(arguments[1]);
  return 0;
} catch (const std::exception &failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
