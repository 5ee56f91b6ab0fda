// Verdicts on C as people write it: with tables, locals, helpers, floats and exceptions.
#include "command/Command.h"

namespace polydom::tool {
namespace {

class RealCode : public CommandTest {
protected:
  /// The verdict on the claim that the first loop's body runs in just these iterations.
  nlohmann::json verdictOn(const std::string &code, const std::string &domain) {
    write("t.c", "void use(long);\n" + code);
    const nlohmann::json claim = {{"function", "f"},
                                  {"blocks", {{{"name", "for.body"}, {"domain", domain}}}}};
    return objectsOf(polydom({"verify", "t.c", "--claims", "-", "--json"}, claim.dump()).output).at(0);
  }

  nlohmann::json blockOf(const Words &arguments, const std::string &name) {
    const nlohmann::json function = answers(arguments).at(0);
    for (const nlohmann::json &block : function["blocks"])
      if (block["name"] == name)
        return block;
    return {};
  }
};

TEST_F(RealCode, AWitnessComputesWhatIsNoInput) {
  // Each loop runs 6 times, for a reason that the model cannot see.
  for (const char *code : {
           "static const char *const days[] = {\"a\",\"b\",\"c\",\"d\",\"e\",\"f\",0};\n"
           "void f(void) { for (int i = 0; days[i]; i++) use(i); }",
           "static int twice(int a) { return 2 * a; }\nvoid f(void) { for (int i = 0; i < twice(3); i++) "
           "use(i); }",
           "void f(void) { struct { int n; } s; float w = 1.5f; s.n = w * 4; for (int i = 0; i < s.n; i++) "
           "use(i); }",
           "void f(void) { int a[3] = {9, 6, 9}, b[3]; __builtin_memcpy(b, a, sizeof a);\n"
           "  for (int i = 0; i < b[1]; i++) use(i); }",
           "void f(void) { union { unsigned w; unsigned char c[4]; } u = {0x06060606};\n"
           "  for (int i = 0; i < u.c[2]; i++) use(i); }",
           "void *calloc(unsigned long, unsigned long);\n"
           "void f(void) { int *p = calloc(2, 4); p[0] = 6; for (int i = 0; i < p[0] + p[1]; i++) {} }",
           "static void set(int *p) { *p = 6; }\nvoid f(void) { int n; set(&n); for (int i = 0; i < n; i++) "
           "use(i); }",
       }) {
    EXPECT_NE(verdictOn(code, "{ [i] : 0 <= i < 6 }")["verdict"], "refuted") << code;
    const nlohmann::json wrong = verdictOn(code, "{ [i] : 0 <= i < 5 }");
    EXPECT_EQ(wrong["verdict"], "refuted") << code << wrong;
    EXPECT_EQ(wrong["witness"]["iteration"], nlohmann::json({5})) << code;
  }
}

TEST_F(RealCode, AWitnessChoosesWhatIsAnInput) {
  for (const char *code :
       {"int n;\nvoid f(void) { for (int i = 0; i < n; i++) {} }",
        "void get(int *);\nvoid f(void) { int n = 0; get(&n); for (int i = 0; i < n; i++) {} }",
        "void f(float x) { for (int i = 0; i < (int)x; i++) {} }",
        "struct S { int n, m; };\nvoid f(struct S *p) { struct S s = *p; for (int i = 0; i < s.m; i++) {} }"})
    EXPECT_EQ(verdictOn(code, "{ [i] : false }")["verdict"], "refuted") << code;
}

TEST_F(RealCode, WhatIsNotModelledIsNamed) {
  const nlohmann::json answer = verdictOn("int atoi(const char *);\nstatic char s[] = \"3\";\n"
                                          "void f(void) { for (int i = 0; i < atoi(s); i++) {} }",
                                          "{ [i] : 0 <= i < 3 }");
  EXPECT_EQ(answer["why"], "not-modelled");
  EXPECT_THAT(answer["reason"].get<std::string>(), HasSubstr("@atoi"));
}

TEST_F(RealCode, AnAccessOutsideItsObjectIsUndefined) {
  const std::string claim = "[n] -> { [i] : 0 <= i < n and i < 100000 }";
  EXPECT_EQ(
      verdictOn("char a[100000];\nvoid f(int n) { for (int i = 0; i < n; i++) a[i] = 1; }", claim)["verdict"],
      "proved");
  EXPECT_EQ(
      verdictOn("char a[100001];\nvoid f(int n) { for (int i = 0; i < n; i++) a[i] = 1; }", claim)["verdict"],
      "refuted");
  write("null.c", "void f(long *p) { *p = 1; while (!p) {} }");
  EXPECT_NE(polydom({"check", "null.c", "--assume", "nsw"}).status, 1);
}

TEST_F(RealCode, AHelperMayEndTheProgram) {
  write("t.c", "void exit(int); void use(long);\n"
               "static void stop(void) { exit(2); }\nstatic void fail(void) { use(0); stop(); }\n"
               "static void even(unsigned n) { if (n & 1) exit(1); }\n"
               "void f(unsigned n) { if (n & 1) fail(); for (unsigned i = 0; i != n; i += 2) use(i); }\n"
               "void g(unsigned n) { even(n); for (unsigned i = 0; i != n; i += 2) use(i); }\n");
  EXPECT_THAT(blockOf({"domains", "t.c", "--function", "f"}, "for.body")["domain"].get<std::string>(),
              HasSubstr("mod 2"));
  EXPECT_EQ(polydom({"check", "t.c", "--function", "f", "--assume", "nsw", "--exact"}).status, 0);
  EXPECT_EQ(polydom({"check", "t.c", "--function", "g", "--assume", "nsw", "--exact"}).status, 0);
}

TEST_F(RealCode, HandlersHaveUpperBounds) {
  write("t.cpp",
        "void work(int); struct Lock { ~Lock(); };\n"
        "extern \"C\" void catches(int n) { for (int i = 0; i < n; i++) try { work(i); } catch (...) {} }\n"
        "extern \"C\" void cleans(int n) { Lock lock; for (int i = 0; i < n; i++) work(i); }\n");
  for (const char *function : {"catches", "cleans"}) {
    const nlohmann::json pad = blockOf({"domains", "t.cpp", "--function", function}, "lpad");
    EXPECT_EQ(pad["exact"], false) << function;
    EXPECT_THAT(pad["domain"].get<std::string>(), Not(HasSubstr("false"))) << function;
  }
  EXPECT_EQ(blockOf({"domains", "t.cpp", "--function", "cleans"}, "for.body")["exact"], true);
  const char *never = R"({"function": "catches", "blocks": [{"name": "lpad", "domain": "{ [i] : false }"}]})";
  EXPECT_EQ(polydom({"verify", "t.cpp", "--claims", "-"}, never).status, 1);
}

TEST_F(RealCode, SetjmpMayReturnAgain) {
  write("t.c", "#include <setjmp.h>\njmp_buf place; void work(void);\n"
               "void f(void) { int tried = 0; setjmp(place); if (tried) work(); tried = 1; work(); }\n");
  const nlohmann::json again = blockOf({"domains", "t.c"}, "if.then");
  EXPECT_EQ(again["exact"], false);
  EXPECT_THAT(again["domain"].get<std::string>(), Not(HasSubstr("false")));
}

TEST_F(RealCode, ScopesOfInlinedCallsHoldForOneIteration) {
  write("t.c", "int seen[9];\n"
               "static void step(int *restrict to, const int *restrict from, int i) {\n"
               "  if (i == 1) *to = 5; else if (*from) seen[i] = 1; }\n"
               "void f(int *to, int *from, int n) { for (int i = 0; i < n; i++) step(to, from, i); }\n");
  const nlohmann::json function = answers({"domains", "t.c", "--", "-O2"}).at(0);
  EXPECT_EQ(function["parameters"].size(), 1U) << function;
}

TEST_F(RealCode, AStuckLoopIsRefutedWhateverIsAssumed) {
  write("t.c", "void tick(void);\n"
               "void down(char *a, unsigned long n) { for (unsigned long i = n; i >= 0; i--) a[0] = 0; }\n"
               "void narrow(char *a) { for (signed char i = 0; i < 200; i++) a[0] = 0; }\n"
               "void forgets(int n) { int i = 0; while (i < n) {} }\n"
               "void overflows(void) { for (int i = 1; i > 0; i++) {} }\n"
               "void forever(char *a) { do a[0] = 0; while (1); }\n"
               "void waits(int n) { while (n) tick(); }\n"
               "void polls(volatile int *ready) { while (!*ready) {} }\n");
  for (const nlohmann::json &function : answers({"check", "t.c", "--assume", "nsw,finite,nowrap"}, 1)) {
    const std::string name = function["function"];
    const bool stuck = name == "down" || name == "narrow" || name == "forgets" || name == "overflows";
    EXPECT_EQ(function["verdict"], stuck ? "refuted" : "proved") << name;
    EXPECT_EQ(function["loops"][0]["witness"].is_object() &&
                  function["loops"][0]["witness"]["kind"] == "stuck",
              stuck)
        << name;
  }
}

TEST_F(RealCode, UndefinedBehaviourFarAheadLeavesAGap) {
  write("t.c", "void down(int *a, unsigned long n) { for (unsigned long i = n; i >= 0; i--) a[i] = 1; }\n"
               "void bytes(int *a) { for (unsigned char i = 0; i < 256; i++) *a++ = 1; }\n"
               "void all(int *a) { for (unsigned long i = 0; i != -1UL; i++) a[i] = 1; }\n"
               "void upTo(int *a, unsigned n) { for (unsigned i = 0; i <= n; i++) *a++ = 1; }\n");
  for (const nlohmann::json &function : answers({"check", "t.c"}, 1))
    if (const nlohmann::json &loop = function["loops"][0]; function["function"] == "upTo")
      EXPECT_EQ(loop["needs"], nlohmann::json({"nsw"}));
    else
      EXPECT_EQ(loop["witness"]["kind"], "stuck") << function["function"];
  EXPECT_EQ(polydom({"check", "t.c", "--function", "upTo", "--assume", "none"}).status, 1);
}

TEST_F(RealCode, ALoopWhoseExitsAreInvariantIsStuck) {
  write("stuck.c", "int g, t[4];\n"
                   "void doubles(int n) { for (int i = 0; i < n; i *= 2) g = i; }\n"
                   "void skips(int n) { for (int i = 0; i < n;) { if (i < 1) continue; i++; } }\n"
                   "void global(void) { for (g = 1; g < 5;) t[1] = 1; }\n"
                   "static inline int half(int x) { return x / 2; }\n"
                   "void calls(unsigned n) { for (unsigned i = n; i >= 0; i--) g = half(4); }\n"
                   "void absorbs(void) { for (float x = 1e9f; x < 2e9f; x++) g = 1; }\n");
  for (const nlohmann::json &function : answers({"check", "stuck.c"}, 1))
    for (const nlohmann::json &loop : function["loops"])
      EXPECT_EQ(loop["witness"].is_object() ? loop["witness"]["kind"] : loop["verdict"], "stuck") << function;
  write("ends.c", "int g;\n"
                  "void doubles(int n) { for (int i = 1; i < n; i *= 2) g = i; }\n"
                  "void writes(int *p) { for (g = 1; g < 5;) *p = 7; }\n"
                  "void later(int *p, double x) { for (;; p++) if (*p && x > 0) break; }\n"
                  "void inner(int n) { for (int i = 0; i * i < n;) for (int j = 0; j < 2; j++) i += j; }\n");
  EXPECT_EQ(polydom({"check", "ends.c"}).status, 0);
}

TEST_F(RealCode, ForwardProgressIsTheAssumptionFinite) {
  write("t.c", "void f(int *a, unsigned n) { for (unsigned i = 0; i <= n; i++) a[0] = 0; }\n"
               "void g(int n) { for (int i = 0; i < n; i++) {} }\n"
               "void h(int *a) { while (*a) a++; }\n");
  const nlohmann::json loop = answers({"check", "t.c", "--function", "f", "--exact"}).at(0)["loops"][0];
  EXPECT_EQ(loop["needs"], nlohmann::json({"finite"}));
  EXPECT_EQ(loop["example"]["parameters"]["n"], -1);
  EXPECT_EQ(polydom({"check", "t.c", "--function", "f", "--assume", "nsw", "--exact"}).status, 1);
  EXPECT_THAT(
      polydom({"check", "t.c", "--exact"}).errors,
      HasSubstr("3 loops: 1 with no gap, 1 with an exact gap that an assumption closes, 1 assumed to end"));
}

TEST_F(RealCode, AReplayComputesFloats) {
  write("t.c", "void use(long);\nvoid f(float x) { for (int i = 0; i < (int)(x * 2.5); i++) use(i); }");
  const char *claim = R"({"blocks": [{"name": "for.body", "domain": "{ [i] : false }"}]})";
  const Finished refuted = polydom({"verify", "t.c", "--claims", "-", "--emit-replay", "r.ll"}, claim);
  EXPECT_THAT(refuted.output, HasSubstr("float x = 1.0"));
  EXPECT_EQ(run({llvmTool("lli"), "r.ll"}).status, 0);
}

} // namespace
} // namespace polydom::tool
