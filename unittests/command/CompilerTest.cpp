/// C and C++ as input, alone and from a compilation database.
#include "Command.h"

namespace polydom::tool {
namespace {

using Compiling = CommandTest;

/// Ends for every n if STEP is 1, and never for a positive n if it is 0.
constexpr const char *stepping = "void walk(int n, int *a) {\n"
                                 "  for (int i = 0; i < n; i += STEP)\n"
                                 "    ((volatile int *)a)[i] = 0;\n"
                                 "}\n";

TEST_F(Compiling, FlagsReachClang) {
  write("a b;$(x).c", stepping);
  EXPECT_EQ(polydom({"check", "a b;$(x).c", "--assume", "nsw", "--", "-DSTEP=1"}).status, 0);
  EXPECT_EQ(polydom({"check", "a b;$(x).c", "--assume", "nsw", "--", "-DSTEP=0"}).status, 1);
  EXPECT_EQ(polydom({"check", "-", "--assume", "nsw", "--", "-xc", "-O2", "-DSTEP=0"}, stepping).status, 1);
}

TEST_F(Compiling, ReportsHaveSourceLinesAndNames) {
  const TemporaryFolder sibling;
  const std::string path = sibling.path() / "after_loop.c";
  std::filesystem::copy(POLYDOM_SOURCE_DIR "/examples/c/after_loop.c", path);
  const Finished finished = polydom({"check", path});
  EXPECT_EQ(finished.status, 0) << finished.errors;
  EXPECT_THAT(finished.output, HasSubstr("nsw on %inc (i, " + path + ":8:12)"));
}

TEST_F(Compiling, ClangsErrorsAreBadInput) {
  const Finished finished = polydom({"check", write("k.c", stepping)});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.errors, HasSubstr("k.c:2:31: error: use of undeclared identifier 'STEP'"));
}

TEST_F(Compiling, CxxFunctionsGoByTheirSourceNames) {
  write("k.cpp",
        "#include <utility>\n"
        "namespace grid { void turn(int n, int *a) { for (int i = 0; i < n; ++i) std::swap(a[i], *a); } }\n"
        "void other() {}\n");
  EXPECT_EQ(answers({"check", "k.cpp"}).size(), 2U); // Not std::swap.
  EXPECT_THAT(polydom({"check", "k.cpp", "--function", "grid::turn"}).output,
              ::testing::StartsWith("k.cpp: grid::turn(int, int*): proved"));
}

TEST_F(Compiling, AProjectGivesEachFileItsOwnCommand) {
  write("src/one.c", std::string("#include \"step.h\"\n") + stepping);
  write("src/two.c", stepping);
  write("my headers/step.h", "#define STEP 1\n");
  const nlohmann::json database = {
      {{"directory", folder.path() / "build"},
       {"file", "../src/one.c"},
       {"command",
        "ccache gcc -I'../my headers' -fconserve-stack -Werror -MD -MF one.d -o one.o -c ../src/one.c"}},
      {{"directory", folder.path()}, {"file", "start.S"}, {"command", "gcc -c start.S"}},
      {{"directory", folder.path() / "src"},
       {"file", "two.c"},
       {"arguments", Words{"cc", "-DSTEP=0", "-c", "two.c"}}},
  };
  write("build/compile_commands.json", database.dump());

  const std::vector<nlohmann::json> objects = answers({"check", "-p", "build", "--assume", "nsw"}, 1);
  ASSERT_EQ(objects.size(), 2U);
  EXPECT_EQ(objects[0]["verdict"], "proved");
  EXPECT_EQ(objects[1]["verdict"], "refuted");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path() / "build"), {}), 1);
  EXPECT_EQ(answers({"check", "-p", "build/compile_commands.json", "src/one.c"}).size(), 1U);
  EXPECT_THAT(polydom({"check", "-p", "build", "three.c"}).errors,
              HasSubstr("three.c: build has no command"));
}

TEST_F(Compiling, ABadDatabaseNamesTheCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"[{\"directory\": \".\",", "line 1"},
      {"{}", "a list of commands"},
      {R"([{"directory": ".", "command": "cc a.c"}])", "entry 1"},
      {std::string(100'000, '['), "nested deeper"},
  };
  for (const auto &[text, cause] : cases) {
    const Finished finished = polydom({"check", "-p", write("db.json", text)});
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.errors, HasSubstr(cause));
  }
}

} // namespace
} // namespace polydom::tool
