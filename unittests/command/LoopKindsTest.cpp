// Loops whose variables do not grow by a constant, or whose bounds come from calls, as people write them.
#include "command/Command.h"
#include "polydom/sets/Set.h"

namespace polydom::tool {
namespace {

class LoopKinds : public CommandTest {
protected:
  nlohmann::json domainsOf(const std::string &source, const std::string &file = "f.c", Words flags = {}) {
    flags.insert(flags.begin(), {"domains", write(file, source), "--function", "f", "--"});
    return answers(flags).at(0);
  }

  static nlohmann::json block(const nlohmann::json &domains, const std::string &name) {
    for (const nlohmann::json &entry : domains["blocks"])
      if (entry["name"] == name)
        return entry;
    ADD_FAILURE() << "no block " << name << " in " << domains;
    return {{"domain", "{ : false }"}, {"exact", false}};
  }

  /// Whether the block is exact, and has this domain for parameters between -1000 and 1000.
  static ::testing::AssertionResult runs(const nlohmann::json &domains, const std::string &name,
                                         const std::string &expected, bool exact = true) {
    const nlohmann::json entry = block(domains, name);
    Set found = *Set::parse(entry["domain"].get<std::string>()), wanted = *Set::parse(expected);
    for (const std::string &parameter : found.parameters()) {
      const Set near = *Set::parse('[' + parameter + "] -> { : -1000 <= " + parameter + " <= 1000 }");
      found = *found.intersect(near);
      wanted = *wanted.intersect(near);
    }
    if (entry["exact"] == exact && found == wanted)
      return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << entry << " is not " << expected;
  }

  int statusOf(const std::string &source, const std::string &claim) {
    return polydom({"verify", write("f.c", source), "--function", "f", "--claims", "-"}, claim).status;
  }
};

TEST_F(LoopKinds, AStepThatIsAParameterGivesACount) {
  const std::string source =
      "void f(int *a, int n, int s) { if (s > 0) for (int i = 3; i < n; i += s) a[0]++; }";
  EXPECT_TRUE(runs(domainsOf(source), "for.body",
                   "[n, s, for_cond_count] -> { [k] : n > 3 and s > 0 and 0 <= k < for_cond_count }"));
  const auto claim = [](const std::string &bound) {
    return R"({"context": "[s] -> { : s = 5 }", "blocks": [{"name": "for.body", "domain": "[n] -> { [k] : 0 <= 5k )" +
           bound + R"( }"}]})";
  };
  EXPECT_EQ(statusOf(source, claim("< n - 3")), 0);
  EXPECT_EQ(statusOf(source, claim("<= n - 3")), 1);
  EXPECT_EQ(statusOf(source, domainsOf(source).dump()), 0);
  EXPECT_EQ(polydom({"verify", "--scev", "f.c", "--", "-O2"}).status, 0);
}

TEST_F(LoopKinds, AClaimOnTheValuesOfSuchAVariableIsNotReadAsOneOnTheCounter) {
  EXPECT_EQ(
      statusOf(
          "void f(int *a) { for (int i = 1; i < 4; i *= 2) a[0]++; }",
          R"({"dimensions": "variables", "blocks": [{"name": "for.body", "domain": "{ [i] : 1 <= i <= 2 }"}]})"),
      3);
}

TEST_F(LoopKinds, APictureComputesTheCount) {
  write("f.c", "void f(int *a, int n, int s) { for (int i = 0; i < n; i += s) a[0]++; }");
  EXPECT_THAT(polydom({"draw", "f.c", "--block", "for.body", "--at", "n=10,s=3"}).output,
              HasSubstr("for_cond_count = 4"));
}

TEST_F(LoopKinds, SuchAStepMayOverflow) {
  write("f.c", "void f(int *a, int n, int s) { if (s > 0) for (int i = 0; i < n; i += s) a[0]++; }");
  EXPECT_EQ(polydom({"check", "f.c", "--assume", "nsw"}).status, 0);
  EXPECT_NE(polydom({"check", "f.c", "--assume", "none"}).status, 0);
}

TEST_F(LoopKinds, WhatBothEndsShareCancels) {
  const std::string product = "int j = r * m; j < (r + 1) * m",
                    loaded = "int j = first[r], end = j + m; j < end";
  for (const auto &[ends, level] : {std::pair{product, "-O0"}, {loaded, "-O0"}, {loaded, "-O2"}}) {
    const nlohmann::json domains = domainsOf("void f(float *a, int *first, int n, int m) {\n"
                                             "  for (int r = 0; r < n; r++) for (" +
                                                 ends + "; j++) a[j] += 1;\n}",
                                             "f.c", {level});
    ASSERT_GT(domains["blocks"].size(), 3U);
    for (const nlohmann::json &entry : domains["blocks"])
      EXPECT_EQ(entry["exact"], true) << ends << level << entry;
  }
}

TEST_F(LoopKinds, AScaledVariableHasACaseForEachBit) {
  EXPECT_TRUE(runs(domainsOf("void f(int *a) { for (unsigned char m = 128; m; m >>= 1) a[m]++; }"),
                   "for.body", "{ [k] : 0 <= k < 8 }"));
  EXPECT_TRUE(runs(domainsOf("void f(int *a, int n) { for (; n; n /= 10) a[0]++; }"), "for.body",
                   "[n] -> { [k] : (k = 0 and n != 0) or (k = 1 and (n >= 10 or n <= -10)) or "
                   "(k = 2 and (n >= 100 or n <= -100)) or (k = 3 and (n >= 1000 or n <= -1000)) }"));
  EXPECT_TRUE(runs(domainsOf("void f(int *a, int n) { for (int h = 1; h < n; h = 9 * h + 1) a[0]++; }"),
                   "for.body",
                   "[n] -> { [k] : (k = 0 and n > 1) or (k = 1 and n > 10) or (k = 2 and n > 91) or "
                   "(k = 3 and n > 820) }"));
}

TEST_F(LoopKinds, ClampsFlagsAndCarriedCountersAreSolved) {
  EXPECT_TRUE(runs(domainsOf("void f(int *a, int n) { for (; n > 0; n -= n < 16 ? n : 16) a[0]++; }"),
                   "for.body", "[n] -> { [k] : 0 <= 16k < n }"));
  EXPECT_TRUE(runs(
      domainsOf("void f(int *a, int n) { for (int i = 0; i < n;) for (int j = 0; j < 3; j++) a[i++]++; }"),
      "for.body", "[n] -> { [k] : 0 <= 3k < n }"));
  EXPECT_TRUE(
      runs(domainsOf("void f(int *a, int n) { for (int i = 0, seen = 0; !seen; i++) if (i >= n) seen = 1; }"),
           "for.body", "[n] -> { [k] : k = 0 or 0 <= k <= n }"));
}

TEST_F(LoopKinds, AnUpperBoundKeepsTheLimitOfTheType) {
  EXPECT_TRUE(runs(domainsOf("void f(unsigned char *a) { for (int i = 0; i < a[i]; i++) a[0]++; }"),
                   "for.body", "{ [k] : 0 <= k < 255 }", false));
  EXPECT_TRUE(runs(domainsOf("void f(char *a) { for (int i = 0; a[i]; i++) a[0]++; }"), "for.body",
                   "{ [k] : 0 <= k <= 2^31 }", false));
}

TEST_F(LoopKinds, AnExitIsKnownBehindBranchesThatAreNot) {
  EXPECT_TRUE(
      runs(domainsOf(
               "void f(int *a, int n) { int i = 0; do { if (a[i]) { if (a[0]) break; } } while (++i < n); }"),
           "do.body", "[n] -> { [k] : k = 0 or 0 <= k < n }", false));
}

TEST_F(LoopKinds, ALoopMayStartWhereOneOnDataEnded) {
  const nlohmann::json domains =
      domainsOf("void f(int *a) { int i = 0; while (a[i]) i++; for (; i % 3 != 2; i++) a[0]++; }");
  for (const int k : {0, 1})
    EXPECT_TRUE(*Set::parse(block(domains, "for.body")["domain"].get<std::string>())->contains({}, {k}))
        << domains;
}

TEST_F(LoopKinds, AChoiceOnWhereALoopOnDataEndedMayGoEitherWay) {
  const nlohmann::json domains = domainsOf("void f(int *a, int n, int m) { int i = 0; while (a[i]) i++;\n"
                                           "  int e = i > 3 ? n : m; for (int j = 0; j < e; j++) a[0]++; }");
  const Set body = *Set::parse(block(domains, "for.body")["domain"].get<std::string>());
  EXPECT_TRUE(*body.contains({{"n", 5}, {"m", 0}}, {4}) && *body.contains({{"n", 0}, {"m", 5}}, {4})) << body;
}

TEST_F(LoopKinds, SmallFunctionsAreFollowedAndKeepNoBlocks) {
  const std::string loop = "{ for (int i = 0; i < least(n, 9); i++) a[i]++; }";
  const std::string least = "int least(int x, int y) { if (x < y) return x; return y; }\n";
  const nlohmann::json followed = domainsOf(least + "void f(int *a, int n) " + loop),
                       replaceable =
                           domainsOf("__attribute__((weak)) " + least + "void f(int *a, int n) " + loop);
  EXPECT_TRUE(runs(followed, "for.body", "[n] -> { [k] : 0 <= k < n and k < 9 }"));
  EXPECT_EQ(block(replaceable, "for.body")["exact"], false);
  EXPECT_EQ(followed["blocks"].size(), replaceable["blocks"].size());

  EXPECT_TRUE(runs(domainsOf("#include <algorithm>\nextern \"C\" void f(int *a, int n, int m) {\n"
                             "  for (int i = std::max(m, 0); i < std::min(n, 9); i++) a[i]++; }",
                             "f.cpp"),
                   "for.body", "[n, m] -> { [k] : 0 <= k < min(n, 9) - max(m, 0) }"));
}

TEST_F(LoopKinds, ACalleeThatExitsForSomeArgumentsGuardsWhatFollows) {
  EXPECT_TRUE(runs(domainsOf("void exit(int); static void need(int holds) { if (!holds) exit(1); }\n"
                             "void f(int *a, int n) { need(n > 4); for (int i = 0; i < n; i++) a[i]++; }"),
                   "for.body", "[n] -> { [k] : n > 4 and 0 <= k < n }"));
}

TEST_F(LoopKinds, ACycleWithTwoEntriesLeavesTheRestExact) {
  const std::string source =
      "int more(void);\nvoid f(int *a, int n, int c) {\n  if (c) goto in;\n"
      "  while (more()) { a[0]++; in: a[1]++; }\n  for (int i = 0; i < n; i++) a[i]++;\n}";
  const nlohmann::json domains = domainsOf(source);
  EXPECT_TRUE(runs(domains, "for.body", "[n] -> { [k] : 0 <= k < n }"));
  EXPECT_EQ(block(domains, "in")["exact"], false);
  EXPECT_EQ(
      statusOf(source, R"({"blocks": [{"name": "for.body", "domain": "[n] -> { [k] : 0 <= k <= n }"}]})"), 1);
  EXPECT_NE(statusOf(source, polydom({"domains", "f.c", "--json", "--variables"}).output), 2);
  for (const char *claims : {"--polly", "--scev"})
    EXPECT_EQ(polydom({"verify", claims, "f.c"}).status, 0) << claims;
}

TEST_F(LoopKinds, AParallelLoopIsReportedAsWritten) {
  EXPECT_TRUE(runs(domainsOf("#ifdef _OPENMP\nvoid f(int *a, int n) {\n#pragma omp parallel for\n"
                             "for (int i = 0; i < n; i += 2) a[i]++; }\n#endif",
                             "f.c", {"-fopenmp"}),
                   "for.body", "[n] -> { [k] : 0 <= 2k < n }"));
}

TEST_F(LoopKinds, WhatIsPrivateToAParallelLoopStaysInIt) {
  for (const char *file : {"f.c", "f.cpp"}) {
    const nlohmann::json domains = domainsOf(
        "#ifdef __cplusplus\nextern \"C\"\n#endif\nvoid f(int *a, int n) {\n  int i = 1, m = n, k = 3;\n"
        "#pragma omp parallel for private(m) firstprivate(k)\n"
        "  for (i = 0; i < n; i++) if (a[i]) m = 2; else do a[k++] = ';'; while (0);\n"
        "  for (int j = i; j < m + k; j++) a[j]++;\n}",
        file, {"-fopenmp"});
    const nlohmann::json &blocks = domains["blocks"];
    EXPECT_TRUE(runs(domains, blocks[blocks.size() - 3]["name"], "[n] -> { [k] : 0 <= k < n + 2 }")) << file;
  }
}

TEST_F(LoopKinds, EachKindOfClaimOfScalarEvolutionIsJudged) {
  write(
      "f.c",
      "void f(int *a, int n, int m) { for (int i = 0; i < 4 * n; i++) { if (i >= 8 * m) break; a[i]++; } }\n"
      "void g(int *a, unsigned n) { for (unsigned char i = 0; i < n; i++) a[i]++; }\n"
      "void h(int *a, int n) { for (int i = 0; i < 4 * n; i++) a[i]++; }");
  std::set<std::string> kinds;
  for (const char *level : {"-O0", "-O2"})
    for (const nlohmann::json &loop : answers({"verify", "--scev", "f.c", "--", level}))
      for (const nlohmann::json &count : loop["counts"])
        kinds.insert(count["kind"].get<std::string>());
  EXPECT_THAT(kinds, ::testing::IsSupersetOf(
                         {"exact", "exit", "exit maximum", "predicated", "trip multiple", "nuw"}));
}

// LLVM 22 gives the flag of %unused, which is poison from the fourth iteration on, to the recurrence of %i
// too.
TEST_F(LoopKinds, AFalseFlagOfScalarEvolutionIsRefuted) {
  write("f.ll", R"(define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %unused = phi i8 [ -6, %entry ], [ %unused.next, %loop ]
  %i = phi i8 [ -6, %entry ], [ %i.next, %loop ]
  store i8 %i, ptr %p
  %unused.next = add nuw i8 %unused, 2
  %i.next = add i8 %i, 2
  %done = icmp eq i8 %i, 10
  br i1 %done, label %out, label %loop
out:
  ret void
})");
  EXPECT_THAT(polydom({"verify", "--scev", "f.ll"}).output,
              HasSubstr("nuw flag: %i = {-6,+,2}<nuw><nsw><%loop> is refuted"));
}

TEST_F(LoopKinds, ALoopThatStartsAtPoisonIsUndefinedAndNotEndless) {
  write("f.ll", R"(define void @f(i6 %m) {
entry:
  %start = shl nuw i6 %m, 2
  br label %loop
loop:
  %i = phi i6 [ %start, %entry ], [ %next, %loop ]
  %next = add i6 %i, 1
  %done = icmp sge i6 %i, %m
  br i1 %done, label %out, label %loop
out:
  ret void
})");
  const nlohmann::json domains = answers({"domains", "f.ll", "--exact"}).at(0);
  bool covered = false;
  for (const nlohmann::json &exclusion : domains["excluded"]) {
    EXPECT_EQ(exclusion["reason"], "undefined");
    covered |= *Set::parse(exclusion["set"].get<std::string>())->contains({{"m", -2}}, {});
  }
  EXPECT_TRUE(covered) << domains;
}

} // namespace
} // namespace polydom::tool
