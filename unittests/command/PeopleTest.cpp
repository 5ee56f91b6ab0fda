/// What the verbs print for people: source lines, the loops' variables, and the names and types of the
/// source.
#include "Command.h"

namespace polydom::tool {
namespace {

using ::testing::AllOf;

class People : public CommandTest {
protected:
  /// The output without its title.
  std::string shown(const std::string &verb, const std::string &source, const Words &options = {},
                    const std::string &file = "k.c") const {
    Words arguments = {verb, write(file, source)};
    arguments.insert(arguments.end(), options.begin(), options.end());
    const std::string output = polydom(arguments).output;
    return output.substr(output.find('\n') + 1);
  }
};

TEST_F(People, EachLineThatWorksHasItsDomain) {
  EXPECT_EQ(shown("domains", R"(int f(int *a, int n) {
  int sum = 0;
  for (int i = 2; i < n; i++) {
    sum += i;
    for (int j = i + 1; j < n; j++)
      a[j] = 0;
  }
  return sum;
})"),
            "  parameters: i32 n\n"
            "  line 4  { [i] : 2 <= i < n }\n"
            "  line 6  { [i, j] : i >= 2 and i < j < n }\n"
            "  line 8  { [] }\n");
}

TEST_F(People, ABoundIsNamedAsInTheSource) {
  const std::string types = "struct in { char pad; unsigned n; short all[3][4]; };\n"
                            "struct out { int first; struct in in, *next; } whole; unsigned limit;\n";
  const std::pair<std::string, std::string> cases[] = {
      {"p->first", "i32"},
      {"p->in.n", "u32"},
      {"p->next->n", "u32"},
      {"p[2].first", "i32"},
      {"p->in.all[1][2]", "i16"},
      {"whole.in.n", "u32"},
      {"limit", "u32"},
      {"*q", "i32"},
      {"q[3]", "i32"},
      {"q[k]", "i32"},
      {"k * k", "i32"},
      {"u * u", "u32"},
  };
  std::string source = types;
  for (const auto &[bound, type] : cases)
    source += "void f" + std::to_string(source.size()) +
              "(float *restrict a, struct out *p, int *q, int k, unsigned u) {\n"
              "  for (long i = 0; i < " +
              bound + "; i++) a[i] = 0;\n}\n";
  const std::string text = shown("domains", source);
  for (const auto &[bound, type] : cases)
    EXPECT_THAT(text, AllOf(HasSubstr(type + ' ' + bound + '\n'), HasSubstr("0 <= i < " + bound + " }")));
}

TEST_F(People, MembersAndReferencesAreNamedToo) {
  EXPECT_THAT(shown("domains", R"(struct Base { int rows; };
struct Grid : Base { int columns; void clear(float *__restrict a, const Base &b, const int &n); };
void Grid::clear(float *__restrict a, const Base &b, const int &n) {
  for (int i = rows; i < columns; i++) a[i] = 0;
  for (int i = n; i < b.rows; i++) a[i] = 1;
})",
                    {}, "k.cpp"),
              AllOf(HasSubstr("this->rows <= i < this->columns"), HasSubstr("n <= i < b.rows")));
}

TEST_F(People, AWidenedCounterKeepsItsName) {
  EXPECT_THAT(shown("domains",
                    "void g(int *);\nvoid f(int *a, int n) { for (int k = 0; k < n; k++) g(a + k); }",
                    {"--", "-O2"}),
              HasSubstr("{ [k] : 0 <= k < n }"));
}

TEST_F(People, OnlyTheMachineWrapsOrNeverEnds) {
  EXPECT_EQ(
      shown("domains", "void f(int *a, unsigned long n) { for (unsigned long i = 0; i < n; i++) a[i] = 0; }"),
      "  parameters: u64 n\n"
      "  line 1  { [i] : 0 <= i < n }\n"
      "  excluded: huge values, for which an address overflows at line 1\n");
  EXPECT_THAT(shown("domains", "void f(int *a, int n) { for (int i = 0; i != n; i++) *a = 0; }"),
              AllOf(HasSubstr("excluded: n < 0, for undefined behaviour from i + 1 at line 1"),
                    Not(HasSubstr("endless"))));
  EXPECT_THAT(shown("domains", "void f(int *a, unsigned n) { for (unsigned i = 0; i <= n; i++) *a = 0; }"),
              HasSubstr("excluded: n = 4294967295, for an endless loop at line 1"));
  // The overflow of the counter hides behind that of the address.
  EXPECT_THAT(shown("domains", "void f(int *a, long n) { for (long i = 0; i != n; i++) a[i] = 0; }"),
              AllOf(HasSubstr("excluded: n < 0, for"), Not(HasSubstr("endless"))));
  EXPECT_EQ(shown("domains", "void f(int *a, unsigned n) { for (unsigned i = n; i >= 0; i--) *a = 0; }"),
            "  excluded: every call, for an endless loop at line 1\n");
}

TEST_F(People, AnUpperBoundNamesItsOwnCause) {
  const std::string text = shown("domains", R"(int g(int);
void f(int *a, int n) {
  for (int i = 0; i < n; i++) {
    if (a[i] > 0)
      a[0] = 1;
    if (g(i))
      a[0] = 2;
    if (i * i < n)
      a[0] = 3;
  }
})");
  const std::string bound = "  at most { [i] : 0 <= i < n }, as it depends on ";
  EXPECT_THAT(text, AllOf(HasSubstr("line 5" + bound + "the load of a[i] at line 4\n"),
                          HasSubstr("line 7" + bound + "the call of g at line 6\n"),
                          HasSubstr("line 9" + bound + "i * i at line 8, which is not affine\n")));
}

TEST_F(People, ALongSetIsSummedUp) {
  std::string parameters, guards;
  for (int k = 0; k < 7; ++k) {
    parameters += ", int p" + std::to_string(k);
    guards += "if (p" + std::to_string(k) + ") n += " + std::to_string(1 << k) + ";\n";
  }
  const std::string source =
      "void f(int *a, int n" + parameters + ") {\n" + guards + "for (int i = 0; i < n; i++) a[i] = 0; }";
  EXPECT_THAT(shown("domains", source), HasSubstr("line 9  { [i] : too long to show, with "));
}

TEST_F(People, ALimitIsSaidWithItsOption) {
  write("f.ll", guardedLoop("f"));
  bool printingRanOut = false;
  for (int work = 10; work < 100'000 && !printingRanOut; work += work / 4) {
    const Finished finished = polydom({"domains", "f.ll", "--json", "--work", std::to_string(work)});
    printingRanOut = finished.status == 0;
    EXPECT_THAT(printingRanOut ? finished.errors : finished.output, HasSubstr("ran out; --work raises it"));
  }
  EXPECT_TRUE(printingRanOut);
  for (const char *verb : {"domains", "check", "regions"})
    EXPECT_THAT(polydom({verb, "f.ll", "--work", "10"}).output, HasSubstr("--work raises it")) << verb;
}

TEST_F(People, AGapAndItsWitnessAreUnsignedAsInTheSource) {
  EXPECT_THAT(shown("check", R"(void f(int *a, unsigned n) {
  for (int k = 5; k < 9; k++)
    for (unsigned i = 0; i <= n; i++) *a = 0;
})",
                    {"--assume", "nsw", "--exact"}),
              AllOf(HasSubstr("parameters: u32 n"), HasSubstr("loop at line 3: refuted"),
                    HasSubstr("{ [i0] : n = 4294967295 and "), HasSubstr("witness    n = 4294967295"),
                    HasSubstr("enters the loop with k = 5")));
}

TEST_F(People, AnInstanceHasTheValuesOfItsVariables) {
  write("claim.json",
        R"({"function": "f", "blocks": [{"name": "for.body", "domain": "{ [i0] : 0 <= i0 < 2 }"}]})");
  EXPECT_THAT(shown("verify", "void f(int *a) { for (int k = 30; k > 0; k -= 10) a[k] = 0; }",
                    {"--claims", "claim.json"}),
              HasSubstr("%for.body [2] at line 1, where k = 10"));
}

TEST_F(People, APictureGoesByVariablesUnlessItIsAskedForCounters) {
  const std::string source = "void f(int *a, unsigned char n) { for (int k = 3; k < n; k++) a[k] = 0; }";
  EXPECT_THAT(shown("draw", source, {"--block", "for.body", "--at", "n=200"}),
              HasSubstr("[k] : 3 &lt;= k &lt; n"));
  EXPECT_THAT(shown("draw", source, {"--block", "for.body", "--axes", "i0,n"}), HasSubstr("[i0] : "));
}

} // namespace
} // namespace polydom::tool
