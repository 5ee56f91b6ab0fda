#include "Page.h"

#include <algorithm>
#include <fstream>
#include <sstream>

namespace polydom::manual {

namespace fs = std::filesystem;

fs::path root() { return POLYDOM_SOURCE_DIR; }

std::vector<fs::path> filesIn(const fs::path &folder, std::string_view extension) {
  std::vector<fs::path> files;
  for (const fs::path &file : fs::recursive_directory_iterator(folder))
    if (file.extension() == extension)
      files.push_back(file);
  std::ranges::sort(files);
  return files;
}

Lines linesOf(const std::string &text) {
  Lines lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);)
    lines.push_back(line.ends_with('\r') ? line.substr(0, line.size() - 1) : line);
  return lines;
}

std::string joined(const Lines &lines) {
  std::string text;
  for (const std::string &line : lines)
    text += line + '\n';
  return text;
}

std::string textOf(const fs::path &path) {
  const std::ifstream in(path);
  if (!in)
    throw std::runtime_error("cannot read " + path.string());
  return (std::ostringstream() << in.rdbuf()).str();
}

Page readPage(const fs::path &path) {
  constexpr std::string_view fence = "```";
  Page page{path, linesOf(textOf(path))};
  page.prose.resize(page.lines.size());
  std::size_t headings = 0;
  bool inBlock = false;
  for (std::size_t index = 0; index < page.lines.size(); ++index) {
    const std::string &line = page.lines[index];
    if (line.starts_with(fence)) {
      inBlock = !inBlock;
      if (inBlock)
        page.blocks.push_back({line.substr(fence.size()), index + 1, headings});
    } else if (inBlock) {
      page.blocks.back().lines.push_back(line);
    } else {
      page.prose[index] = line;
      headings += line.starts_with('#') ? 1 : 0;
    }
  }
  return page;
}

std::vector<Page> readManual() {
  std::vector<Page> pages{readPage(root() / "README.md"), readPage(root() / "CHANGELOG.md")};
  for (const fs::path &path : filesIn(root() / "docs", ".md"))
    pages.push_back(readPage(path));
  return pages;
}

Page readHeader(const fs::path &path) {
  constexpr std::string_view indent = "///   ";
  Page header{path, linesOf(textOf(path))};
  bool inBlock = false;
  for (std::size_t index = 1; index < header.lines.size(); ++index) {
    const std::string &line = header.lines[index];
    const bool opens = line.starts_with(indent) && header.lines[index - 1] == "///";
    if (opens)
      header.blocks.push_back({"cpp", index, header.blocks.size()});
    inBlock = opens || (inBlock && line.starts_with(indent));
    if (inBlock)
      header.blocks.back().lines.push_back(line.substr(indent.size()));
  }
  return header;
}

} // namespace polydom::manual
