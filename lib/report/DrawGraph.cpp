/// The control-flow graph with its domains, as DOT.
#include "polydom/formats/Draw.h"
#include "program/Instructions.h"
#include "report/DrawChart.h"
#include "support/Text.h"

#include <fmt/core.h>

namespace polydom {
namespace {

/// The inside of a quoted string. Graphviz reads HTML entities there too.
std::string dotText(std::string_view text) {
  std::string out;
  for (const char c : escaped(text))
    out += c == '&' ? "&amp;" : (c == '"' || c == '\\' ? "\\" : "") + std::string(1, c);
  return out;
}

/// Left-aligned lines: one for each disjunct, and only the first few.
std::string domainLines(const Set &domain, bool inVariables) {
  constexpr std::size_t mostLines = 8, longestLine = 200;
  const std::string printed = shortText(domain, inVariables);
  std::string_view rest = printed;
  std::string out;
  for (std::size_t line = 0; !rest.empty() && line < mostLines; ++line) {
    const std::string_view part = rest.substr(0, rest.find(" or ", 1));
    out += dotText(part.substr(0, longestLine)) + (part.size() > longestLine ? "...\\l" : "\\l");
    rest.remove_prefix(part.size());
  }
  return rest.empty() ? out : out + " or ...\\l";
}

std::string edgeLabel(const BasicBlock &block, std::size_t index) {
  if (block.terminator == Terminator::Branch)
    return index == 0 ? "true" : "false";
  if (block.terminator == Terminator::Switch)
    return index == 0 ? "default" : block.cases[index - 1].get_str();
  return "";
}

/// To the blocks as they are written, past those that are only parts of one.
std::vector<std::pair<BlockId, std::string>> edgesFrom(const Program &program, BlockId from) {
  std::vector<std::pair<BlockId, std::string>> edges;
  std::vector<BlockId> parts{from};
  for (std::size_t at = 0; at < parts.size(); ++at) {
    const BasicBlock &block = program.block(parts[at]);
    for (std::size_t index = 0; index < block.successors.size(); ++index) {
      const BlockId next = block.successors[index], whole = program.block(next).partOf;
      if (whole == none || !program.dominates(whole, next))
        edges.emplace_back(whole == none ? next : whole, edgeLabel(block, index));
      else if (std::ranges::count(parts, next) == 0)
        parts.push_back(next);
    }
  }
  return edges;
}

} // namespace

std::string drawControlFlow(const Program &program, const Domains &domains) {
  const bool inVariables = !domains.variables.empty();
  std::string nodes, edges;
  std::vector<LoopId> open; // The blocks of each loop are adjacent, with the header first.
  for (const BlockDomain &entry : domains.blocks) {
    const BasicBlock &block = program.block(entry.block);
    for (; !open.empty() && !program.contains(open.back(), entry.block); open.pop_back())
      nodes += "  }\n";
    if (headsLoop(program, entry.block) && entry.domain.dimensions() > open.size()) {
      const LoopId loop = program.loopOf(entry.block);
      nodes += fmt::format(
          "  subgraph cluster_{} {{ label=\"{}\"; labeljust=l; color=\"#8c959f\"; style=rounded\n", loop,
          inVariables ? dotText(entry.domain.dimensionNames().back()) : 'i' + std::to_string(open.size()));
      open.push_back(loop);
    }
    nodes += fmt::format("  b{} [label=\"%{}{}\\l{}\"{}]\n", entry.block, dotText(block.name),
                         entry.exact ? "" : ", at most", domainLines(entry.domain, inVariables),
                         entry.exact ? "" : ", style=dashed");
    for (const auto &[next, label] : edgesFrom(program, entry.block)) {
      if (domains.find(next) == nullptr)
        edges +=
            fmt::format("  b{} [label=\"%{}\", shape=plaintext]\n", next, dotText(program.block(next).name));
      const bool back = program.position(next) <= program.position(entry.block);
      edges += fmt::format("  b{} -> b{} [label=\"{}\"{}]\n", entry.block, next, label,
                           back ? ", color=\"#0969da\", constraint=false" : "");
    }
  }
  for (; !open.empty(); open.pop_back())
    nodes += "  }\n";
  return fmt::format("digraph {{\n  label=\"{}\"; labelloc=t; fontname=monospace\n"
                     "  node [shape=box, fontname=monospace, fontsize=11]\n"
                     "  edge [fontname=monospace, fontsize=9]\n{}{}}}\n",
                     dotText(program.name()), nodes, edges);
}

} // namespace polydom
