#include "report/DrawChart.h"

#include "polydom/simplify/Simplify.h"
#include "support/Text.h"

#include <fmt/core.h>

#include <algorithm>

namespace polydom {
namespace {

constexpr int pitch = 22, margin = 16, lineHeight = 18, characterWidth = 8;
constexpr std::size_t longestLine = 110;
constexpr const char *ink = "#24292f", *faint = "#6e7781", *blue = "#0969da", *orange = "#e16f00",
                     *red = "#cf222e";

std::string xmlText(std::string_view text) {
  std::string out;
  for (const char c : text)
    out += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
  return out;
}

/// The labels of an axis. Far from zero they count from a round base, which the axis's name then shows.
struct Scale {
  explicit Scale(const Chart::Axis &axis) : name(axis.name), first(axis.first) {
    constexpr int far = 9999;
    if (abs(first) > far) {
      // A power of two is the usual reason to look there.
      Integer base = Integer(1) << (mpz_sizeinbase(Integer(abs(first) + axis.count).get_mpz_t(), 2) - 1);
      if (abs(abs(first) - base) > far)
        base = abs(first);
      name += (first > 0 ? " - " : " + ") + base.get_str();
      first -= sgn(first) * base;
    }
    width = static_cast<int>(std::max(label(0).size(), label(axis.count - 1).size())) * characterWidth;
  }
  std::string label(unsigned index) const { return Integer(first + index).get_str(); }

  std::string name;
  Integer first;
  int width;
};

class Painter {
public:
  explicit Painter(const Chart &chart) : chart(chart), across(chart.x), up(chart.y) {}

  std::string paint() && {
    if (!chart.title.empty())
      writeLine(chart.title, R"( font-weight="bold")");
    for (const std::string &caption : chart.captions)
      writeCaption(caption);
    paintGrid();
    paintLegend();
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
        R"(font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="13" fill="{2}">)"
        "\n<title>{3}</title>\n"
        R"(<rect width="{0}" height="{1}" fill="white"/>)"
        "\n{4}</svg>\n",
        right + margin, bottom + margin, ink, xmlText(escaped(chart.title)), body);
  }

private:
  /// Returns where the text ends, if it starts at x.
  int write(int x, int y, std::string_view content, std::string_view style = "") {
    std::string shown = escaped(content);
    if (shown.size() > longestLine)
      shown.replace(longestLine - 3, shown.npos, "...");
    body += fmt::format(R"(<text x="{}" y="{}" xml:space="preserve"{}>{}</text>)"
                        "\n",
                        x, y, style, xmlText(shown));
    return x + (static_cast<int>(shown.size()) * characterWidth);
  }

  void writeLine(std::string_view content, std::string_view style) {
    bottom += lineHeight;
    right = std::max(right, write(margin, bottom, content, style));
  }

  /// A long one goes on over a few lines, with one disjunct on each.
  void writeCaption(std::string_view caption) {
    constexpr std::size_t shortLine = 80, mostLines = 4;
    const std::string indent(std::min(caption.find('{'), caption.size()), ' ');
    if (caption.size() <= shortLine)
      return writeLine(caption, "");
    for (std::size_t line = 0; !caption.empty(); ++line) {
      const std::string_view part =
          caption.substr(0, line + 1 < mostLines ? caption.find(" or ", 1) : caption.npos);
      writeLine((line > 0 ? indent + ' ' : "") + std::string(part), "");
      caption.remove_prefix(part.size());
    }
  }

  void paintMark(Mark mark, int x, int y) {
    switch (mark) {
    case Mark::Nothing:
      body += fmt::format(R"(<circle cx="{}" cy="{}" r="1.5" fill="#d0d7de"/>)", x, y);
      break;
    case Mark::Inside:
      body += fmt::format(R"(<circle cx="{}" cy="{}" r="5" fill="{}"/>)", x, y, blue);
      break;
    case Mark::Missing:
      body += fmt::format(R"(<path d="M{} {}l7 7-7 7-7-7z" fill="{}"/>)", x, y - 7, orange);
      break;
    case Mark::Extra:
      body += fmt::format(R"(<path d="M{} {}l9 9m0-9l-9 9" stroke="{}" stroke-width="2.5"/>)", x - 4.5,
                          y - 4.5, red);
      break;
    case Mark::Unspoken:
      body += fmt::format(R"(<rect x="{0}" y="{1}" width="{2}" height="{2}" fill="#eaeef2"/>)",
                          x - (pitch / 2), y - (pitch / 2), pitch);
      break;
    }
    body += '\n';
  }

  void paintRing(int x, int y) {
    body += fmt::format(R"(<circle cx="{}" cy="{}" r="10" fill="none" stroke="{}" stroke-width="2"/>)"
                        "\n",
                        x, y, ink);
  }

  /// A side is dashed where points lie beyond it.
  void paintSide(int x, int y, char direction, int length, bool open) {
    body += fmt::format(R"(<path d="M{} {}{}{}" stroke="{}"{}/>)"
                        "\n",
                        x, y, direction, length, faint, open ? R"( stroke-dasharray="2 5")" : "");
  }

  void paintGrid() {
    const bool tall = !chart.y.name.empty();
    const std::string quiet = fmt::format(R"( fill="{}" font-size="11" text-anchor=)", faint);
    bottom += lineHeight / 2;
    if (tall)
      writeLine(up.name, R"( font-style="italic")");
    const int left = margin + (tall ? up.width + 8 : 0), top = bottom + 8;
    const int width = static_cast<int>(chart.x.count) * pitch,
              height = static_cast<int>(chart.y.count) * pitch;
    const auto xOf = [&](unsigned column) { return left + (static_cast<int>(column) * pitch) + (pitch / 2); };
    const auto yOf = [&](unsigned row) {
      return top + height - (static_cast<int>(row) * pitch) - (pitch / 2);
    };
    for (unsigned row = 0; row < chart.y.count; ++row) {
      if (tall)
        write(left - 6, yOf(row) + 4, up.label(row), quiet + R"("end")");
      for (unsigned column = 0; column < chart.x.count; ++column)
        paintMark(chart.marks[(row * chart.x.count) + column], xOf(column), yOf(row));
    }
    paintSide(left, top, 'v', height, chart.x.moreBefore);
    paintSide(left + width, top, 'v', height, chart.x.moreAfter);
    paintSide(left, top + height, 'h', width, chart.y.moreBefore);
    paintSide(left, top, 'h', width, chart.y.moreAfter);
    if (chart.witness)
      paintRing(xOf(chart.witness->column), yOf(chart.witness->row));
    bottom = top + height;
    right = std::max(right, left + width);
    if (chart.x.name.empty())
      return;
    bottom += lineHeight - 2;
    for (unsigned column = 0; column < chart.x.count; ++column)
      if (Integer(across.first + column) % ((across.width / (pitch - 4)) + 1) == 0)
        write(xOf(column), bottom, across.label(column), quiet + R"("middle")");
    right = std::max(right, write(left + width + 8, bottom, across.name, R"( font-style="italic")"));
  }

  void paintLegend() {
    bottom += lineHeight / 2;
    const auto addLine = [&](const std::string &label) {
      bottom += pitch + 2;
      right = std::max(right, write(margin + pitch + 6, bottom, label));
    };
    for (const auto &[mark, label] : chart.legend)
      if (std::ranges::find(chart.marks, mark) != chart.marks.end()) {
        addLine(label);
        paintMark(mark, margin + (pitch / 2), bottom - 4);
      }
    if (chart.witness) {
      addLine(chart.witnessLabel);
      paintRing(margin + (pitch / 2), bottom - 4);
    }
  }

  const Chart &chart;
  Scale across, up;
  std::string body;
  int right = 0, bottom = margin / 2; ///< Of what has been painted.
};

} // namespace

std::string shortText(const Set &set, bool keepsNames) {
  const std::string text = simplify(keepsNames ? set : set.withoutNames()).str();
  return text.substr(text.find('{'));
}

std::string svgOf(const Chart &chart) { return Painter(chart).paint(); }

} // namespace polydom
