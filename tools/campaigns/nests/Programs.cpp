#include "nests/Programs.h"

namespace polydom::campaign {
namespace {

// A row is indexed from its middle, so that counters of 8 bits stay inside it, signed or not.
constexpr std::string_view prelude = R"(#include <string.h>
void note(long);
unsigned grid[8][1024], other[1024][4], last;
float reals[1024], result;
unsigned char width;
#define MID 400
)";

// clang-format off
const Grammar::Table locals{
    {"sum", {"float $sum = 0;"}},
    {"seen", {"unsigned $seen = 0;"}},
};

const Grammar::Table rules{
    {"head", {"float f@(`type` a, `type` b, `narrow` c)"}},
    {"body", {"`nest`return $sum + $seen;\n", "`nest`return $sum + $seen;\n", "if (`guard`)\n`nest`return $sum + $seen;\n"}},
    {"type", {"int", "int", "unsigned", "long", "unsigned long", "short", "`narrow`", "`narrow`"}},
    {"narrow", {"unsigned char", "unsigned char", "signed char", "unsigned short"}},
    {"small", {"1", "2", "3", "5", "7"}},
    {"large", {"100", "127", "128", "130", "200", "250"}},
    {"argument", {"a", "b", "c", "c"}},
    {"bound", {"`argument`", "`argument`", "`argument`", "`argument` + `small`", "`argument` - `large`", "a + b",
               "(`narrow`)(`argument` + r)", "(int)((unsigned)a + b + r)", "2 * `argument`", "`argument` / `small`",
               "(r & 3) + c", "(`argument` & 7)", "(a < b ? a : b)", "width", "`small`"}},
    {"relation", {"<", "<", ">", ">=", "==", "!="}},
    {"guard", {"`argument` `relation` `large`", "`argument` `relation` `small`", "a `relation` b", "c >= 128"}},
    {"test", {"`guard`", "k `relation` `bound`", "k + r `relation` `large`", "k % `small` == 0", "k `relation` r"}},

    {"nest", {"`outer` {\n`part`}\n", "`outer` {\n`plain``part`}\n", "`outer` {\n`plain``part`}\n", "`outer` {\n`part``part`}\n"}},
    {"outer", {"for (int r = 0; r < 3; r++)", "for (int r = 0; r < 4; r++)", "for (long r = 1; r < 8; r += 3)",
               "for (int r = 0; r < (b & 3) + 1; r++)"}},
    {"plain", {"  for (int k = 0; k < 6; k++) grid[r][k] += r + k;\n"}},
    {"part", {"  `inner` `statement`\n", "  `inner` `statement`\n", "  if (`guard`)\n    `inner` `statement`\n"}},
    {"inner", {"for (int k = 0; k < `bound`; k++)", "for (int k = 0; k < `bound`; k++)", "for (int k = 0; k < c; k++)",
               "for (`type` k = 0; k < `bound`; k++)", "for (int k = `bound`; k < `large`; k += `small`)",
               "for (`type` k = `bound`; k > 0; k--)", "for (long k = r; k <= `bound`; k += 2)"}},
    {"statement", {"`work`", "`work`", "if (`test`) `work`", "{ `work` if (`test`) `work` }", "if (`test`) `work` else `work`",
                   "if (k + r == `large`) note(k);", "{ `work` if (`test`) note(r); }", "{ if (`test`) break; `work` }"}},
    {"work", {"grid[r][MID + k] += k + 3;", "grid[r][MID + k] += k + 3;", "other[MID + k][1] ^= grid[r][2];",
              "grid[r + 1][MID + k] = grid[r][MID + k + 1] * 3;", "memcpy(other[MID + k], grid[r], 16);",
              "memset(other[MID + k], r, 12);", "$sum += reals[MID + k];", "result += reals[MID + k];",
              "$seen = grid[r][MID + k];", "$seen += k ^ r;", "last = k;"}},
};
// clang-format on

} // namespace

const Grammar &nestGrammar() {
  static const Grammar grammar{prelude, rules, {}, locals};
  return grammar;
}

} // namespace polydom::campaign
