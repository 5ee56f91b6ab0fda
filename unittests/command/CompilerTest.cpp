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
  EXPECT_THAT(finished.output, HasSubstr("nsw on i + 1 at line 8"));
  EXPECT_THAT(polydom({"domains", path, "--blocks"}).output, HasSubstr("%arrayidx (" + path + ":7:7)"));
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

TEST_F(Compiling, AHeaderIsCompiledAsASource) {
  const char *text = "void clear(int n, int *a) { while (n-- > 0) a[n] = 0; }\n";
  EXPECT_EQ(answers({"domains", write("k.h", text)}).at(0)["function"], "clear");
  EXPECT_EQ(answers({"domains", write("k.hpp", text)}).at(0)["function"], "_Z5cleariPi");
  EXPECT_EQ(answers({"domains", "k.h", "--", "-std=c++17"}).at(0)["function"], "_Z5cleariPi");
  EXPECT_EQ(answers({"verify", "--polly", "k.h"}).at(0)["verdict"], "proved");
}

TEST_F(Compiling, NeitherPragmasNorFlagsUnrollOrVectorize) {
  for (const std::string pragma : {"", "#pragma unroll", "#pragma unroll 4", "#pragma omp simd",
                                   "#pragma clang loop vectorize(enable) interleave_count(2)"}) {
    write("k.c", "void f(int *a) {\n" + pragma + "\n for (int i = 0; i < 24; i++) a[i] += i; }");
    EXPECT_THAT(polydom({"domains", "--json", "k.c", "--", "-O3", "-funroll-loops", "-fopenmp-simd"}).output,
                HasSubstr("0 <= i0 <= 23"))
        << pragma;
  }
}

TEST_F(Compiling, FlagsForPollyReachThePollyThatIsJudged) {
  // The bound wraps for a large n + m. Polly guards against that, unless it is told not to.
  write("k.c", "int cells[300][64];\n"
               "void f(int n, int m) {\n"
               "  for (int y = 0; y < 300; y++)\n"
               "    for (int x = 0; x < 64; x++)\n"
               "      if (x < (int)((unsigned)n + m + y)) cells[y][x] += 1;\n"
               "}\n");
  const std::string flag = "-polly-ignore-integer-wrapping";
  write("polly.rsp", "-mllvm " + flag);
  EXPECT_EQ(polydom({"verify", "--polly", "k.c", "--", "-O3", "-mllvm", "-polly"}).status, 0);
  for (const Words &flags : {Words{"-mllvm", "-polly", "-mllvm", flag},
                             {"-mllvm=-" + flag},
                             {"-Xclang", "-mllvm", "-Xclang", flag},
                             {"@polly.rsp"}}) {
    Words arguments = {"verify", "--polly", "k.c", "--", "-O3"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    EXPECT_EQ(polydom(arguments).status, 1) << flags.front();
  }
  write("db.json", R"([{"directory": ".", "file": "k.c", "command": "clang -O2 @polly.rsp -c k.c"}])");
  EXPECT_EQ(polydom({"verify", "--polly", "-p", "db.json"}).status, 1);
}

TEST_F(Compiling, PollySeesFunctionsWhoseNamesNoFileCanHave) {
  const std::string body = "(int n, int *a) { for (int i = 0; i < n; i++) a[i] += i; }\n";
  const std::string longName(400, 'x');
  write("k.c", "void f(int, int *) __asm__(\"up/down\");\nvoid f" + body + "void " + longName + "1" + body +
                   "void " + longName + "2" + body);
  Words names;
  for (const nlohmann::json &answer : answers({"verify", "--polly", "k.c"}))
    names.push_back(answer["function"]);
  EXPECT_EQ(names, (Words{"up/down", longName + "1", longName + "2"}));
}

TEST_F(Compiling, AMissingTemporaryFolderIsBadInput) {
  const Finished finished =
      run({"env", "TMPDIR=nowhere", commandPath, "verify", "--polly", write("k.c", "void f(void) {}")});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.errors, HasSubstr("nowhere (TMPDIR): No such file"));
}

TEST_F(Compiling, ASignalLeavesNoChildAndNoFolder) {
  // This clang hangs when it is to dump for Polly, which it does in a temporary folder.
  write("bin/clang",
        "#!/bin/sh\ncase \"$*\" in *polly-dump*) echo $$ >\"$TMPDIR/../started\"; exec sleep 100;; "
        "esac\nexec '" +
            llvmTool("clang") + "' \"$@\"\n");
  write("k.c", "void f(void) {}");
  const Finished finished = run({"sh", "-c", R"(chmod +x bin/clang; mkdir tmp; mkfifo started
    TMPDIR=$PWD/tmp POLYDOM_LLVM_BIN=bin "$0" verify --polly k.c &
    read child <started; ls tmp | wc -l; kill -TERM $!; wait $!; echo $?; ls tmp | wc -l
    if kill $child; then echo alive; fi)",
                                 commandPath});
  EXPECT_EQ(finished.output, "1\n143\n0\n");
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
