#include "Recurrences.h"

#include "Grammar.h"

#include <fmt/core.h>

namespace polydom::campaign {
namespace {

constexpr std::string_view prelude = R"(
volatile unsigned sink;
unsigned char cells[64] = {3, 1, 4, 1, 5, 9, 2, 6, 0, 3, 5};
struct span { int from, to; };
static int least(int x, int y) { if (x < y) return x; return y; }
static const int *greater(const int *x, const int *y) { return *x < *y ? y : x; }
static int length(const struct span *s) { return s->to - s->from; }
static void advance(int *i, int by) { *i += by; }
)";

// The arguments a and b lie between -20 and 100, and s between 1 and 9.
// clang-format off
const Grammar::Table rules{
    {"head", {"void f@(int a, int b, int s)"}},
    {"body", {"int e = 0;\n`loop``loop`", "int e = 0;\n`search``loop``search``loop`", "int e = 0;\n`search``search``loop``plain`",
              "int e = 0;\n`loop`for (int r = 0; r < 3; r++) {\n`search``loop`}\n"}},
    // These leave their ends in e, between 0 and 200.
    {"search", {"for (e = 0; e < 12 && cells[e] > s - 2; e++) sink++;\n", "for (e = 0; cells[e]; e++) sink++;\n",
                "for (; e % 3 != 2; e++) sink++;\n", "for (; e < `natural`; e += `small`) sink++;\n",
                "for (int n = b + 20; n; n /= 3) e++;\n", "for (e = 0; e < 30; e++) if (e == a) break;\n"}},
    {"plain", {"for (int i = e; i < `value`; i++) { `work` }\n", "for (int i = 0; i < (e > `small` ? a : b); i++) sink++;\n"}},
    {"type", {"int", "int", "long", "unsigned", "unsigned long", "short", "unsigned char"}},
    {"signed", {"int", "int", "long", "short"}},
    {"unsigned", {"unsigned", "unsigned long", "unsigned char", "unsigned short"}},
    {"small", {"2", "3", "4", "8"}},
    {"value", {"a", "b", "a + b", "b - `small`", "`small`", "40", "e", "(e > `small` ? a : b)"}},
    {"natural", {"(a & 63)", "(b + 20)", "`small`", "50"}},
    {"step", {"s", "s", "2 * s", "s + 1", "(b & 3) + 1"}},
    {"work", {"sink++;", "sink++;", "if (i > `natural`) sink++;", "if (cells[i & 7] == 9) break;", "if (i == `natural`) break;",
              "for (int j = 0; j < (i & 3); j++) sink++;"}},
    {"loop", {
        "for (`signed` i = `value`; i < `value`; i += `step`) { `work` }\n",
        "for (`signed` i = `value`; `value` <= i; i -= `step`) { `work` }\n",
        "for (`unsigned` i = `natural`; i <= `natural`; i += `step`) { `work` }\n",
        "for (int i = 0; i != `natural` * s; i += s) { `work` }\n",
        "{ int i = a; do { `work` } while ((i += `step`) < b); }\n",
        "for (int t = 0; t < `small`; t++) for (`signed` i = t * s; i < t * s + `value`; i++) { `work` }\n",
        "for (int t = 0; t < b; t += s) for (int i = t; i < b && i < t + s; i++) { `work` }\n",
        "for (int t = 0; t < 4; t++) for (int i = cells[t]; i <= cells[t] + `small`; i++) { `work` }\n",
        "for (unsigned char *p = cells, *end = cells + (a & 31); p < end; p += s) sink += *p;\n",
        "for (`signed` i = `step`; i < `value`; i *= `small`) { `work` }\n",
        "for (`unsigned` i = `step`; i; i <<= `small` / 2) { `work` }\n",
        "for (`type` i = `value`; i; i /= `small`) { `work` }\n",
        "for (`type` i = `natural`; i > 1; i >>= 1) { `work` }\n",
        "{ int h = 1; while (h < `value`) h = 3 * h + 1; for (int i = 0; i < h; i++) sink++; }\n",
        "for (`type` n = `natural`; n > 0;) { `type` k = n < `small` ? n : 2; for (int i = 0; i < k; i++) sink++; n -= k; }\n",
        "for (`type` n = `natural`; n > 0; n -= n < 8 ? n : 8) sink++;\n",
        "for (int i = a; i < b; i += least(4, b - i)) { `work` }\n",
        "for (int i = 0, j = a; i < `natural`; i++) { if (j < b) j++; if (j > i) sink++; }\n",
        "for (`signed` i = a; i < b;) for (int j = 0; j < `small`; j++) sink += i++;\n",
        "{ int i = a; for (_Bool over = 0; !over;) if (i < `value`) i++; else over = 1; }\n",
        "for (int i = 0, seen = 0; i < 30 && !seen; i++) if (i >= `value`) seen = 1;\n",
        "for (int i = 0; i < least(`value`, `value`); i++) { `work` }\n",
        "{ int x = a, y = `value`; for (int i = 0; i < *greater(&x, &y); advance(&i, `small`)) { `work` } }\n",
        "{ struct span range = {a, b}; for (int i = 0; i < length(&range); i++) { `work` } }\n",
        "{ __label__ in; int i = a; if (`value` > s) goto in; while (i < b) { sink++; in: i += `small`;\n  for (int j = 0; j < s; j++) sink++; } }\n"}},
};
// clang-format on

} // namespace

std::string recurrences(Seed seed) {
  Dice dice(seed);
  std::string calls;
  for (int call = 0; call < 6; ++call) {
    const long a = static_cast<long>(dice.below(60)) - 20, b = static_cast<long>(dice.below(121)) - 20;
    calls += fmt::format("  call({}, {}, {});\n", a, b, 1 + dice.below(9));
  }
  return Grammar{prelude, rules, {}, {}}.file({&seed, 1}) +
         fmt::format("__attribute__((constructor)) static void run(void) {{\n"
                     "  void (*volatile call)(int, int, int) = {};\n{}}}\n",
                     functionOf(seed), calls);
}

} // namespace polydom::campaign
