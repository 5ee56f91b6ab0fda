#include "polydom/formats/Draw.h"

#include "polydom/program/Builder.h"

#include <gtest/gtest.h>

#include <map>
#include <sstream>

namespace polydom {
namespace {

/// The marks of a picture's grid as text, top row first: o runs, ^ missing or gap, x extra, # excluded. The
/// witness is in brackets.
std::string gridOf(const Result<std::string> &svg) {
  if (!svg)
    return svg.error().message;
  std::map<int, std::map<int, std::string>> rows;
  std::istringstream lines(*svg);
  bool framed = false; // The legend follows the frame.
  for (std::string line; std::getline(lines, line);) {
    const auto has = [&](const char *text) { return line.find(text) != line.npos; };
    const auto after = [&](std::string_view key) {
      return std::stod(line.substr(line.find(key) + key.size()));
    };
    const auto put = [&](double x, double y, const char *mark) {
      rows[static_cast<int>(y)][static_cast<int>(x)] = mark;
    };
    const auto pathY = [&] { return std::stod(line.substr(line.find(' ', line.find("\"M")))); };
    if (has("r=\"10\"")) {
      std::string &mark = rows[static_cast<int>(after("cy=\""))][static_cast<int>(after("cx=\""))];
      mark = '(' + mark + ')';
      break;
    }
    framed |= has("stroke=\"#6e7781\"");
    if (framed && has("<text"))
      break;
    if (has("<circle"))
      put(after("cx=\""), after("cy=\""), has("r=\"5\"") ? "o" : ".");
    else if (has("l7 7"))
      put(after("\"M"), pathY() + 7, "^");
    else if (has("l9 9"))
      put(after("\"M") + 4.5, pathY() + 4.5, "x");
    else if (has("<rect x"))
      put(after("x=\"") + 11, after("y=\"") + 11, "#");
  }
  std::string text;
  for (const auto &[y, row] : rows) {
    text += text.empty() ? "" : " ";
    for (const auto &[x, mark] : row)
      text += mark;
  }
  return text;
}

TEST(Draw, ShowsThePointsOfASet) {
  const Set triangle = *Set::parse("[n] -> { [i, j] : 0 <= j <= i < n }");
  EXPECT_EQ(gridOf(drawSet(triangle, {.at = {{"n", 3}}})), ".... ooo. oo.. o...");
  EXPECT_EQ(gridOf(drawSet(triangle, {.x = "i0", .y = "n", .at = {{"n", 2}, {"i1", 1}}, .rows = 3})),
            ".oo. .o.. ....");
  const Result<std::string> far = drawSet(*Set::parse("{ [i] : i >= 2^40 and i mod 2 = 0 }"), {.columns = 6});
  EXPECT_EQ(gridOf(far), ".o.o.o");
  EXPECT_NE(far->find(">i0 - 1099511627776<"), far->npos);
  EXPECT_EQ(gridOf(drawSet(*Set::parse("{ [] }"))), "o");
  EXPECT_EQ(gridOf(drawSet(triangle, {.x = "k"})),
            "there is no parameter or counter 'k'; there are n, i0, i1");
  EXPECT_EQ(gridOf(drawSet(triangle, {.x = "n", .y = "n"})), "both axes are 'n'");
}

/// if (count > 0) for (i = 0; i != end; ++i);
Program guardedLoop(const std::string &name = "guarded") {
  ProgramBuilder b(name);
  const Expr count = b.parameter("count"), end = b.parameter("end");
  const Conditional guard = b.conditional(b.block("entry"), name, count > 0);
  b.countedLoop(guard.then, "i", {.bound = end, .test = Predicate::Ne});
  return b.finish();
}

TEST(Draw, ShowsTheGapWithItsWitness) {
  const LoopChecks checks = *checkLoops(guardedLoop(), {}, {});
  EXPECT_EQ(gridOf(drawGap(checks.loops[0], checks.parameters, {.columns = 3, .rows = 3})), ".oo .(^)^ .^^");
}

TEST(Draw, ShowsAClaimOverTheTruth) {
  const Program program = guardedLoop();
  const BlockId body = program.findBlock("i.body");
  const Claim claim{.program = program, .blocks = {{body, *Set::parse("[end] -> { [i] : 0 < i <= end }")}}};
  const Verification result{.verdict = Verdict::Refuted,
                            .witness = Witness{.parameters = {{"count", program.findValue("count"), 1},
                                                              {"end", program.findValue("end"), 1}},
                                               .block = body,
                                               .iteration = {0}},
                            .actual = *Set::parse("[count, end] -> { [i] : count > 0 and 0 <= i < end }")};
  EXPECT_EQ(gridOf(drawRefutation(claim, result, {.rows = 3})), "^ox. (^)x.. ....");
  EXPECT_EQ(gridOf(drawRefutation(claim, result, {.at = {{"end", 0}}, .rows = 3})), "(^)x. ... ###");
  EXPECT_FALSE(drawRefutation(claim, {.verdict = Verdict::Proved}));
}

TEST(Draw, NamesStayText) {
  const std::string name = "</text><a>&lt;\"]\\N\n\xFF";
  const std::string svg = *drawSet(*Set::parse("{ [] }"), {.title = name});
  EXPECT_NE(svg.find(R"(>&lt;/text&gt;&lt;a&gt;&amp;lt;"]\N\0A\FF</text>)"), svg.npos) << svg;
  const Program program = guardedLoop(name);
  const std::string dot = drawControlFlow(program, *buildDomains(program));
  EXPECT_NE(dot.find(R"(label="%</text><a>&amp;lt;\"]\\N\\0A\\FF.then\l{ [] : count > 0 }\l")"), dot.npos)
      << dot;
  EXPECT_EQ(std::ranges::count(dot, '{'), std::ranges::count(dot, '}'));
}

} // namespace
} // namespace polydom
