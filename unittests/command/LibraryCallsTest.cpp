// Witnesses in C that calls the library, and that needs strings, lists or equal pointers as inputs.
#include "command/Command.h"

namespace polydom::tool {
namespace {

class LibraryCalls : public CommandTest {
protected:
  /// The verdicts on the claims that no function's `if` holds. Each is given by its parameters and its body.
  std::vector<nlohmann::json> verdictsOn(const Words &functions, const std::string &more = "") {
    std::string code =
        "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\nvoid hit(void);\n" + more;
    std::string claims;
    for (std::size_t index = 0; index < functions.size(); ++index) {
      const std::string name = "f" + std::to_string(index);
      code += "\nvoid " + name + functions[index];
      const nlohmann::json claim = {{"function", name},
                                    {"blocks", {{{"name", "if.then"}, {"domain", "{ [] : false }"}}}}};
      claims += claim.dump() + '\n';
    }
    write("t.c", code);
    const auto objects = objectsOf(polydom({"verify", "t.c", "--claims", "-", "--json"}, claims).output);
    EXPECT_EQ(objects.size(), functions.size());
    return {objects.begin(), objects.end()};
  }
};

TEST_F(LibraryCalls, LeaveAWitness) {
  const Words functions = {
      "(char *s) { if (strlen(s) == 5) hit(); }",
      R"((char *s) { if (!strcmp(s, "key")) hit(); })",
      "(char *s, char *t) { if (strncmp(s, t, 2) < 0) hit(); }",
      "(char *s, char *t) { if (memcmp(s, t, 3) > 0) hit(); }",
      R"((void) { char b[4]; strcpy(b, "abc"); if (b[2] == 'c') hit(); })",
      R"((int n) { char b[12]; snprintf(b, sizeof b, "%d%%n%s", n, ""); if (n == 7) hit(); })",
      "(void) { char *p = malloc(1); *p = 5; p = realloc(p, 9); p[8] = 1; if (*p == 5) hit(); }",
      "(void) { if (getchar() == 'q') hit(); }",
      R"((int n) { if (n == 7) hit(); scanf("%d", &n); })",
      "(void) { int k = 0; struct { int *p; } s = {&k}; fill(&s); if (k == 2) hit(); }",
      "(char *s) { int k = 0; while (s[k]) k++; if (k == 2) hit(); }",
      "(void **p) { int k = 0; for (; p; p = *p) k++; if (k == 3) hit(); }",
      "(int *p, int *q) { *p = 0; *q = 1; if (*p) hit(); }",
      "(int (*g)(void)) { if (g() == 2) hit(); }"};
  for (const nlohmann::json &answer : verdictsOn(functions, "void fill(void *);"))
    EXPECT_EQ(answer["verdict"], "refuted") << answer;
}

TEST_F(LibraryCalls, AreNotTakenToDoWhatTheyCannot) {
  const Words functions = {"(char *s) { if (strlen(s) == 5 & s[4] == 0) hit(); }",
                           R"((char *s) { if (!strcmp(s, "key") & *s != 'k') hit(); })",
                           "(char *s) { if (memcmp(s, s, 3)) hit(); }",
                           "(int n) { char a[2] = {1, 1}, b[2] = {1, 1}; memcmp(a, b, 3); if (n) hit(); }",
                           R"((int n) { char b[3]; strcpy(b, "abc"); if (n) hit(); })",
                           R"((int n) { char b[4] = {0}; snprintf(b, 4, "%d", n); if (!b[0]) hit(); })",
                           "(int n) { char *p = malloc(1); realloc(p, 9); *p = 1; if (n) hit(); }",
                           "(void) { if (getchar() > 255) hit(); }",
                           R"((void) { long k = 0; printf("ab%ln", &k); if (!k) hit(); })"};
  for (const nlohmann::json &answer : verdictsOn(functions))
    EXPECT_NE(answer["verdict"], "refuted") << answer;
}

TEST_F(LibraryCalls, AnAliasOfAFunctionThatExitsDoesNotReturn) {
  EXPECT_EQ(verdictsOn({"(int n) { other(); if (n) hit(); }"},
                       "static void die(void) { exit(1); }\n"
                       "static void other(void) __attribute__((alias(\"die\")));")
                .at(0)["verdict"],
            "proved");
}

} // namespace
} // namespace polydom::tool
