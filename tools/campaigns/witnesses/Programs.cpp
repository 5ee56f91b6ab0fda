#include "witnesses/Programs.h"

namespace polydom::campaign {
namespace {

constexpr std::string_view prelude = R"(#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
void use(long), fill(int *);
int get(void);
unsigned char next(void);
int shared[8], limit, total;
unsigned char level;
volatile int port;
void *kept;
jmp_buf resume;
)";

// Helpers read no input but their arguments, since a witness names only the values of the function itself.
// clang-format off
const Grammar::Table globals{
    {"fixed", {"static `type` $fixed = `small`;"}},
    {"mode", {"static int $mode = 4;"}},
    {"table", {"static const `type` $table[4] = {`small`, `small`, `small`, 0};",
               "const int $table[4] = {`small`, `small`, `small`, 0};",
               "static int $table[4] = {`small`, `small`, `small`, 0};"}},
    {"reals", {"static const float $reals[2] = {`small`.5f, `small`};"}},
    {"text", {"static const char $text[] = \"`word`\";"}},
    {"names", {"static const char *const $names[] = {\"`word`\", \"`word`\", \"`word`\", 0};"}},
    {"cells", {"static const int $cells[3] = {`small`, `small`, `small`};"}},
    {"links", {"static const int *const $links[] = {&$cells[2], &$cells[0], 0};"}},
    {"rows", {"static const struct { const char *name; short n; } $rows[] = {{\"a\", `small`}, {\"b\", `small`}, {0, 0}};"}},
    {"least", {"static int $least(int a, int b) { return a < b ? a : b; }",
               "__attribute__((noinline)) static int $least(int a, int b) { return a < b ? a : b; }"}},
    {"even", {"__attribute__((noinline)) static unsigned $even(unsigned a) { return a % 8 * 2; }"}},
    {"sum", {"static int $sum(int a) { int s = 0; for (int k = 0; k < (a & 3); k++) s += k; return s; }"}},
    {"put", {"static void $put(int *to, int a) { *to = a; }",
             "__attribute__((noinline)) static void $put(int *to, int a) { *to = a & 7; }"}},
    {"die", {"static void $die(void) { puts(\"no\"); exit(1); }",
             "__attribute__((noinline)) static void $die(void) { abort(); }"}},
    {"need", {"static void $need(int holds) { if (!holds) exit(1); }"}},
    {"step", {"static inline void $step(int *restrict w, const int *restrict r, int k) {\n"
              "  if (k == 2) *w = 1; else if (*r) port = k;\n}"}},
};

const Grammar::Table locals{
    {"x", {"`type` $x = `argument`;"}},
    {"pair", {"struct { int n; unsigned char c; } $pair; $pair.n = `argument`; $pair.c = `argument`;",
              "struct { int n; unsigned char c; } $pair = {`small`, `small`};"}},
    {"array", {"int $array[4] = {`small`, `small`, `small`, `small`};", "int $array[4] = {0};",
               "int $array[4] = {`argument`, `small`, `argument`};"}},
    {"buffer", {"char $buffer[8] = \"`word`\";"}},
    {"both", {"union { unsigned w; unsigned char b[4]; float f; } $both; $both.w = `argument`;",
              "union { unsigned w; unsigned char b[4]; float f; } $both; $both.f = `small`;"}},
    {"real", {"float $real = `small`;", "double $real = `argument` * 0.5;"}},
    {"heap", {"char *$heap = kept = aligned_alloc(64, 256);"}},
    {"i", {"int $i = 0;"}},
};

const Grammar::Table rules{
    {"head", {"void f@(`type` n, `type` m, int *p, int *q)"}},
    {"body", {"`nest`", "`before``nest`", "`before``nest`", "`before``before``nest`", "`before``nest``nest`",
              "`nest`if (`test`) use(0);\n"}},
    {"type", {"int", "int", "int", "unsigned", "unsigned", "unsigned char", "signed char", "short",
              "unsigned short", "long", "unsigned long"}},
    {"small", {"1", "2", "3", "4", "5", "6", "8", "8", "12"}},
    {"word", {"red", "green", "to", "polygon"}},
    {"argument", {"n", "m", "`small`", "`small`"}},
    {"index", {"0", "1", "3", "n & 3", "m & 1", "n"}},

    {"value", {"n", "m", "`input`", "`stored`", "`stored`", "`constant`", "`computed`"}},
    {"input", {"limit", "level", "shared[`index`]", "*p", "*q", "p[1]", "get()", "next()", "port"}},
    {"stored", {"$x", "$pair.n", "$pair.n", "$pair.c", "$array[`index`]", "$both.b[0]", "$both.b[3] / 8",
                "(int)$real", "(int)strlen($buffer)", "$mode"}},
    {"constant", {"$fixed", "$fixed", "$table[`index`]", "(int)$reals[n & 1]", "$text[n & 1] % 8", "*$links[m & 1]",
                  "$rows[n & 1].n", "(int)strlen($names[n & 1])", "$names[m & 1][1] % 8", "`small`"}},
    {"computed", {"abs(`argument`)", "$least(`argument`, `small`)", "$even(n)", "$sum(m)", "n * m", "n + `small`",
                  "n - m", "24 / n", "n % `small`", "(m >> 1)", "(unsigned char)(n + m)", "(int)(n * 0.25f)",
                  "(int)((unsigned long)$heap & 63)"}},
    {"test", {"`value` `relation` `argument`", "`value` `relation` `argument`", "`value` % 2", "!p", "p == q",
              "q && *q", "$real > `small`", "$heap != 0"}},
    {"relation", {"<", "<", ">", "<=", "==", "!="}},

    {"before", {"`write`\n", "`write`\n", "`write`\n", "if (`test`) `write`\n", "if (`test`) `leave`\n", "`rare`\n"}},
    {"rare", {"$need((`test`) != 0);", "if (setjmp(resume)) { use(1); return; }\nuse(2);", "*p = 0; if (!p) for (;;) {}",
              "if (n % 2) $die();"}},
    {"leave", {"return;", "$die();", "exit(2);"}},
    {"write", {"`place` = `value`;", "`place` = `value`;", "`place` = `small`;", "`place` = $real;", "use(n);",
               "puts(\"x\");", "fill(&$pair.n);", "fill($array);", "$put(&`integer`, `argument`);", "$mode = 6;",
               "$buffer[n & 3] = 0;", "`block`"}},
    {"block", {"memset($array, 0, sizeof $array);", "memset(&$pair, 0, sizeof $pair);", "memset(p, 0, 8);",
               "memset(shared, 0, n & 15);", "memcpy($array, $cells, sizeof $cells);", "memcpy(&$pair.n, p, 4);",
               "memcpy(shared, $array, sizeof $array);", "memcpy(&limit, &$both, 4);"}},
    {"integer", {"$pair.n", "$array[`index`]", "limit", "shared[`index`]", "*p", "*q"}},
    {"place", {"`integer`", "`integer`", "$x", "$pair.c", "$both.b[0]", "$both.f", "level"}},

    {"nest", {"`loop` {\n  `work`\n}\n", "`loop` {\n  `work`\n}\n", "`loop` {\n  `work`\n  `work`\n}\n",
              "`loop` {\n  `work`\n  `inner`\n}\n", "`walk`\n"}},
    {"loop", {"for (int i = 0; i < `value`; i++)", "for (int i = 0; i < `value`; i++)",
              "for (`type` i = 0; i < `value`; i++)", "for (`type` i = `argument`; i <= `value`; i += `stride`)",
              "for (`type` i = 0, e = `value`; i != e; i += `stride`)", "for (`type` i = `value`; i > 0; i -= `stride`)",
              "for (unsigned char i = 0, e = `value`; i != e; i += 2)", "for (`type` i = `value`; i >= 0; i--)"}},
    {"stride", {"1", "1", "2", "3"}},
    {"inner", {"for (`type` j = 0; j < `value`; j++) total = j;", "for (int j = i; j < `value`; j += `stride`) use(j);",
               "for (unsigned char j = 0;; j += 2) if (j == (unsigned char)`value`) break;"}},
    {"work", {"use(i);", "use(i);", "total = 1;", "total = i;", "shared[i] = 0;", "p[i] = 1;", "$array[i & 3] = i;",
              "`write`", "if (`test`) `write`", "if (i `relation` `value`) `jump`", "if (i `relation` `value`) use(i);",
              "if (`test`) `jump`", "$step(p, q, i);", "switch (`value`) { case 2: use(2); break; case 8: continue; }"}},
    {"jump", {"break;", "break;", "continue;", "`leave`"}},
    {"walk", {"for (const char *const *s = $names; *s; s++) puts(*s);", "for (const char *c = $text; *c; c++) use(*c);",
              "for (const int *const *l = $links; *l; l++) use(**l);", "for (int k = 0; $rows[k].name; k++) use(k);",
              "for (int k = 0; $table[k]; k++) use(k);", "for (int *r = p; r < p + (`value`); r++) *r = 0;",
              "for (float t = 0; t < `value`; t += 1.5f) use(0);", "while (get() > `argument`) use($i++);",
              "do use($i); while (++$i < `value`);", "for (int k = 0; k < n; k++) $step(p, q, k);"}},
};
// clang-format on

} // namespace

const Grammar &witnessGrammar() {
  static const Grammar grammar{prelude, rules, globals, locals};
  return grammar;
}

} // namespace polydom::campaign
