/// The pages of the manual and the public headers, as lines, and the blocks of code in them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace polydom::manual {

using Lines = std::vector<std::string>;

struct CodeBlock {
  std::string language;
  std::size_t first = 0;   ///< The index of its first line in the page.
  std::size_t section = 0; ///< The number of headings before it.
  Lines lines{};
};

struct Page {
  std::filesystem::path path;
  Lines lines{};
  Lines prose{}; ///< The same lines, with those of blocks left empty.
  std::vector<CodeBlock> blocks{};
};

/// The top of the source tree.
std::filesystem::path root();
/// The files below `folder` with this extension, in order.
std::vector<std::filesystem::path> filesIn(const std::filesystem::path &folder, std::string_view extension);
Lines linesOf(const std::string &text);
std::string joined(const Lines &lines);
/// Throws if the file cannot be read.
std::string textOf(const std::filesystem::path &path);

/// Markdown, whose blocks stand between fences.
Page readPage(const std::filesystem::path &path);
/// README.md, CHANGELOG.md and all of docs/.
std::vector<Page> readManual();
/// A header. Its blocks are the indented paragraphs of its `///` comments, each in a section of its own.
Page readHeader(const std::filesystem::path &path);

} // namespace polydom::manual
