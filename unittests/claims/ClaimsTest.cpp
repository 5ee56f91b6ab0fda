#include "polydom/formats/Claims.h"

#include "claims/polly/Sets.h"
#include "polydom/formats/DomainsJson.h"
#include "polydom/program/Builder.h"
#include "polydom/verify/Verify.h"
#include "support/Budget.h"

#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

namespace polydom {
namespace {

using ::testing::HasSubstr;

Program triangle() {
  ProgramBuilder b("f", 8);
  const Expr n = b.parameter("n"), m = b.parameter("m");
  const CountedLoop i = b.countedLoop(b.block("entry"), "i", {.bound = n});
  const CountedLoop j = b.countedLoop(i.body, "j", {.start = i.index, .bound = m});
  b.conditional(j.body, "if", b.mul(j.index, j.index, Wrap::Wraps) > n);
  return b.finish();
}

std::string stored(const std::string &name) {
  std::ostringstream text;
  text << std::ifstream(POLYDOM_SOURCE_DIR "/unittests/claims/data/" + name).rdbuf();
  return text.str();
}

std::string replaced(std::string text, const std::string &from, const std::string &to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != text.npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

/// The verdicts, or the first error.
std::string outcomeOf(const std::string &text) {
  const Result<std::vector<WrittenClaim>> claims = readClaims(text, "file");
  if (!claims)
    return claims.error().message;
  std::string verdicts;
  for (const WrittenClaim &written : *claims) {
    const Result<Claim> claim = bindClaim(written, triangle());
    if (!claim)
      return claim.error().message;
    verdicts += nameOf(verify(*claim)->verdict);
  }
  return verdicts;
}

const char *const samples[] = {"version1.json", "triangle.scops", "triangle.jscop"};

TEST(Claims, StoredFilesOpenHoweverTheyWereSaved) {
  for (const char *name : samples) {
    const std::string text = stored(name);
    for (const std::string &variant :
         {text, replaced(text, "\n", "\r\n"), "\xEF\xBB\xBF" + text, replaced(text, "\n", " \n\n"),
          "[3/7] Running opt\n" + text + "done in 0.1 s\n"})
      EXPECT_EQ(outcomeOf(variant), "proved") << variant;
    EXPECT_EQ(outcomeOf(text + text), "provedproved");
    EXPECT_EQ(outcomeOf(replaced(text, "0 <= i0 <", "1 <= i0 <")), "refuted") << name;
  }
}

TEST(Claims, SavedSetsKeepTheirMeaning) {
  for (const char *same : {"-2^32 < 0 <= i0 <", "i0 - 1 // 4 >= 0 and i0 <", "2i0 % 4 % 3 != 1 and 0 <= i0 <",
                           "(i0 + 1 % 3 > 0) and i0 <", "-1 // 4 <= i0 <"})
    EXPECT_EQ(outcomeOf(replaced(stored("version1.json"), "0 <= i0 <", same)), "proved") << same;
}

TEST(Claims, NoFileThatIsCutShortIsProved) {
  for (const char *name : samples) {
    const std::string text = stored(name);
    for (std::size_t size = 0; size + 1 < text.size(); ++size)
      if (const std::string outcome = outcomeOf(text.substr(0, size)); !outcome.empty()) {
        EXPECT_THAT(outcome, ::testing::StartsWith("file:")) << name << " cut at " << size;
      }
  }
}

TEST(Claims, WhatIsWrittenIsProved) {
  const Program program = triangle();
  for (const Region &region :
       {Region{}, *Region::named(program, "j.cond", "j.end"), Region::ofLoop(program, 0)})
    EXPECT_EQ(outcomeOf(domainsJson(program, region, *buildDomains(program, {.region = region}))), "proved");
}

TEST(Claims, ErrorsNameThePlaceAndTheCause) {
  const std::string json = stored("version1.json"), print = stored("triangle.scops");
  const std::pair<std::string, std::string> cases[] = {
      {replaced(json, "i.body", "gone"), "file:1: blocks[1]: the function f has no block 'gone'"},
      {replaced(json, "[i0] :", "[i0, i1] :"), "file:1: blocks[1]: the domain of 'i.body' has 2 dimensions"},
      {replaced(json, "\"version\":1", "\"version\":3"), "version 3"},
      {replaced(json, "\"exact\":true", "\"exact\":1"), "blocks[0].exact: expected true or false"},
      {replaced(json, "[n, m] -> { [] }", "[k] -> { [] }"), "'k' names no integer value"},
      {replaced(json, "\"entry\":\"entry\",\"exit\":null", "\"entry\":\"j.cond\",\"exit\":\"j.end\""),
       "outside the region"},
      {"\n\n" + replaced(json, "\"entry\":", "entry:"), "file:3: invalid JSON"},
      {std::string(1000, '['), "nests deeper"},
      {"hello\n", "file:1: this is neither"},
      {replaced(print, "Stmt_j_body", "Stmt_k_body"),
       "file:22: the statement Stmt_k_body__TO__if_end names no block"},
      {replaced(print, "[i0] :", "[] :"), "file:22: "},
      {replaced(print, "p1: (sext", "p2: (sext"), "file:16: expected the parameter p1"},
      {replaced(print, "to i16)", "to"), "file:16: cannot read the expression"},
      {replaced(print, "(0 + %m)", std::string(1000, '(')), "nests deeper"},
      {print.substr(print.find("    Max Loop")), "whose beginning is missing"}};
  for (const auto &[text, message] : cases)
    EXPECT_THAT(outcomeOf(text), HasSubstr(message));
}

TEST(Claims, HandWrittenOnesNeedFewFields) {
  EXPECT_EQ(outcomeOf(R"([{"blocks": [{"name": "%i.body", "domain": "[n] -> { S[i] : 0 <= i < n }"}]}])"),
            "proved");
  EXPECT_EQ(
      outcomeOf(R"x({"parameters": [{"name": "k", "value": "(%n smax 0)"}], "context": "[k] -> { : k < 9 }",
                          "blocks": [{"name": "i.body", "domain": "[k] -> { [i] : 0 <= i < k and i < 8 }"}]})x"),
      "proved");
  EXPECT_EQ(outcomeOf(R"({"blocks": []})"), "unknown");
}

TEST(Claims, JscopCannotNameAnExpression) {
  EXPECT_EQ(outcomeOf(replaced(replaced(stored("triangle.jscop"), "[n]", "[p_0]"), " n ", " p_0 ")),
            "unknown");
}

TEST(Claims, AWidthIsNotGuessedAndReasonsUseTheNamesOfTheProgram) {
  const Program program = triangle();
  const auto plain = [&](const char *block) { return 'b' + std::to_string(program.findBlock(block)); };
  // The loop's counter has 8 bits, so it is not this parameter.
  const WrittenClaim written{.format = ClaimFormat::PollyPrint,
                             .entry = plain("j.cond"),
                             .exit = plain("j.end"),
                             .parameters = {{.value = {"{0,+,1}<%" + plain("i.cond") + '>', ""}}},
                             .promised = PlacedText{"[p_0] -> {  : 0 <= p_0 <= 999 }", ""},
                             .plainNames = true};
  EXPECT_THAT(bindClaim(written, program)->doubt, HasSubstr("{0,+,1}<%i.cond> is not understood"));
}

TEST(PollySets, NamesThatIslCannotReadGoByPosition) {
  const std::pair<const char *, const char *> cases[] = {
      {"[and, or] -> { S[i0] : 0 <= i0 < and and or > 2and or or = 1 }",
       "[_0, _1] -> { [i] : (0 <= i < _0 and _1 > 2 * _0) or _1 = 1 }"},
      {"[mod, floor] -> { S[i0] : (mod) mod 2 = 0 and i0 = floor((floor)/3) }",
       "[_0, _1] -> { [i] : _0 mod 2 = 0 and i = floor(_1 / 3) }"},
      {"[a-b, a, a'] -> { S[i0] : i0 = a-b - a + 3a' }", "[_0, _1, _2] -> { [i] : i = _0 - _1 + 3 * _2 }"},
      {"[i0, 3x] -> { S[i0'] : i0' = i0 + 23x }", "[_0, _1] -> { [i] : i = _0 + 2 * _1 }"},
      {"[false] -> { S[i0] : false }", "{ [i] : false }"}};
  for (const auto &[printed, meant] : cases) {
    const PlacedText text{printed, ""};
    EXPECT_EQ(*Set::parse(formats::respell(text, formats::parametersOf(text), "S").text), *Set::parse(meant))
        << printed;
  }
  const PlacedText ambiguous{"[x, 3x] -> { : 3x > 0 }", ""};
  EXPECT_THROW(formats::respell(ambiguous, formats::parametersOf(ambiguous)), Abandoned);
}

} // namespace
} // namespace polydom
