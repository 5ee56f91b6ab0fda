/// The commands of a compilation database: what they mean, and what they must not do.
#include "Command.h"

#include <set>

namespace polydom::tool {
namespace {

namespace fs = std::filesystem;

class Projects : public CommandTest {
protected:
  void describe(const std::string &command, const std::string &file = "k.c") const {
    write("compile_commands.json",
          nlohmann::json::array({{{"directory", "."}, {"file", file}, {"command", command}}}).dump());
  }

  /// Compiles a source that is an error unless the constant `condition` is true.
  Finished holds(const std::string &command, const std::string &condition,
                 const std::string &file = "k.c") const {
    write(file, "enum E { e };\n_Static_assert(" + condition + ", \"\");\nvoid f(void) {}\n");
    describe(command, file);
    return polydom({"domains", "-p", "."});
  }

  std::set<fs::path> files() const { return {fs::recursive_directory_iterator(folder.path()), {}}; }
};

TEST_F(Projects, TheCommandKeepsItsMeaning) {
  write("outer.rsp", "\xEF\xBB\xBF-DA=1\r\n@inner.rsp\r\n");
  write("inner.rsp", "'-DB=1 + 1' -O2");
  write("flags.cfg", "# A comment\n-DA=1 -DB=1\n");
  write("-M.h", "#define A 4\n");
  const std::pair<std::string, std::string> cases[] = {
      {"cc @outer.rsp k.c", "A + B + __OPTIMIZE__ == 4"},
      {"clang -UB -DB=2 --config ./flags.cfg k.c", "A + B == 3"},
      {"cc -include -M.h -MT -DA=5 -o -DA=6 k.c", "A == 4"},
      {"cc -Wp,-MMD,k.d,-DA=2 -Xpreprocessor -DB=1 -Xclang -DC=3 k.c", "A + B == C"},
      {"cc -funsigned-char -m32 -fshort-enums -std=c11 k.c",
       "(char)-1 > 0 && sizeof(long) == 4 && sizeof(enum E) == 1 && __STDC_VERSION__ == 201112"},
      {"cc -c k.c", "sizeof __FILE__ == 4 && __NO_INLINE__"},
      {"CCACHE_DIR=/a/cc ccache /x/aarch64-linux-gnu-gcc-12 -mabi=lp64 k.c", "__aarch64__"},
      {"cmake -E env A=1 distcc i686-linux-gnu-g++ k.c", "__i386__ && __cplusplus"},
      {"aarch64-linux-gnu-clang --target=riscv32 k.c", "__riscv"},
      {"arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb k.c", "sizeof(enum E) == 1"},
      {"musl-gcc -x c++ k.c -x none", "__cplusplus"},
      {"g++ -xc k.c -xc++", "sizeof 'a' == sizeof(int)"},
      {"icx -I g++ -DA=1 k.c", "A && sizeof 'a' == sizeof(int)"},
      {"clang-cl /nologo /DA=3 /J /TP /O2 /Fok.obj /showIncludes /clang:-DB=1 /c -- k.c",
       "A + B == 4 && (char)-1 > 0 && sizeof(long) == 4 && __cplusplus && __OPTIMIZE__"},
      // As in a shell.
      {R"(cc '-DA="\n"' k.c)", "sizeof A == 2"},
      {R"(cc -DA="\"\n\\\\\"" k.c)", "sizeof A == 3"},
      {R"(cc -DA=1\ +\ 2 -D'B'"="3 -I '' -DC=\"$HOME\" k.c # -UA)", "A == B && sizeof C == 6"},
      {"cc -DA=1\\\n2 k.c\r\n", "A == 12"},
  };
  for (const auto &[command, condition] : cases) {
    const Finished finished = holds(command, condition);
    EXPECT_EQ(finished.status, 0) << command;
    EXPECT_EQ(finished.errors, "") << command;
  }
  EXPECT_EQ(holds("cc -DA=1 k.c", "A == 2").status, 2);
  EXPECT_EQ(holds("g++ -c k.h", "__cplusplus", "k.h").status, 0);
  EXPECT_EQ(holds("gcc -x c-header k.inc", "1", "k.inc").status, 0);
}

TEST_F(Projects, FlagsForWrappingAreKept) {
  write("k.c", "void f(int n, volatile int *a) { for (int i = 0; i <= n; i++) *a = 0; }");
  for (const auto &[flag, status] : {std::pair{"", 0}, {"-fwrapv", 1}, {"-fno-strict-overflow", 1}}) {
    describe(std::string("gcc k.c ") + flag);
    EXPECT_EQ(polydom({"check", "-p", ".", "--assume", "nsw"}).status, status) << flag;
  }
}

TEST_F(Projects, ALinkedSourceIncludesFromBesideTheLink) {
  write("real/k.c", "#include \"name.h\"\nvoid NAME(void) {}");
  write("real/name.h", "#define NAME real");
  write("link/name.h", "#define NAME link");
  fs::create_symlink("../real/k.c", folder.path() / "link/k.c");
  describe("cc -c link/k.c", "link/k.c");
  EXPECT_EQ(answers({"domains", "-p", "."}).at(0)["function"], "link");
  EXPECT_EQ(answers({"domains", "-p", ".", "real/k.c"}).at(0)["function"], "link");
}

TEST_F(Projects, NothingIsWrittenRunOrLoaded) {
  write("k.c", "void f(int n, int *a) { for (int i = 0; i < n; i++) a[i] += i; }");
  write("gcc", "#!/bin/sh\ntouch ran\n");
  fs::permissions(folder.path() / "gcc", fs::perms::owner_all);
  write("more.rsp", "-MD -MF a.d -ftime-trace=a.json -fplugin=./missing.so");
  write("front.rsp", "-dependency-file b.d -MT b -load ./missing.so");
  describe("./gcc -O2 @more.rsp -Wp,-MD,c.d -Xclang=@front.rsp -MJ d.json --write-dependencies --coverage "
           "-gsplit-dwarf -save-temps=obj --serialize-diagnostics e.dia -fstack-usage -save-stats -v -H "
           "-fsave-optimization-record -foptimization-record-file=f.yaml -fproc-stat-report=g.csv "
           "-Xclang -stats-file=h.json -Xclang -header-include-file -Xclang i.txt -Xarch_host -MMD "
           "-fmodules -fmodules-cache-path=cache -fpass-plugin=./missing.so -B. -wrapper ./gcc "
           "-mllvm -polly -mllvm -polly-dump-after -mllvm -polly-export -mllvm -exec-on-ir-change=./gcc "
           "-fopenmp --offload-arch=native --offload-arch-tool=./gcc $(./gcc x) --output=k.o -c k.c; ./gcc");
  const std::set<fs::path> before = files();
  for (const Words &verb : {Words{"domains", "-p", "."}, {"verify", "--polly", "-p", "."}}) {
    const Finished finished = polydom(verb);
    EXPECT_EQ(finished.status, 0) << finished.errors;
    EXPECT_EQ(files(), before);
  }
}

TEST_F(Projects, PollyRunsUnderTheProjectsDriverAndLevel) {
  write("k.c", "void f(int n, int *a) { for (int i = 0; i < n; i++) a[i] += i; }");
  describe("cl.exe /MP /GL /Od /c k.c");
  EXPECT_EQ(answers({"verify", "--polly", "-p", "."}).size(), 1U);
  describe("gcc -Os -fdiagnostics-format=json k.c");
  EXPECT_THAT(answers({"verify", "--polly", "-p", "."}, 3).at(0)["reason"], HasSubstr("-Os"));
  EXPECT_EQ(answers({"verify", "--polly", "-p", ".", "--", "-O3"}).size(), 1U);
}

TEST_F(Projects, WhatMightMatterIsNotLeftOutSilently) {
  const Finished finished = holds("gcc -fsso-struct=big-endian -funsigned-bitfields "
                                  "-fsingle-precision-constant -fplugin=a.so $FLAGS -MD k.c",
                                  "1");
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.errors, ::testing::EndsWith("command: -fsso-struct=big-endian -funsigned-bitfields "
                                                   "-fsingle-precision-constant -fplugin=a.so $FLAGS"));
}

TEST_F(Projects, ABadCommandNamesTheCause) {
  write("self.rsp", "@self.rsp");
  const std::pair<std::string, std::string> cases[] = {
      {"cc '-DA k.c", "' at character 4 of the command is not closed"},
      {"cc k.c -include", "-include lacks its value"},
      {"cc @missing.rsp k.c", "missing.rsp: No such file"},
      {"cc @self.rsp k.c", "does one name itself?"},
      {"cc -I@self.rsp k.c", "for a response file"},
      {"sh -c 'cc -DA k.c'", "not one call of a compiler"},
      {"cd . && cc -DA k.c", "not one call of a compiler"},
      {"nios2-elf-gcc k.c", "unknown target"},
  };
  for (const auto &[command, cause] : cases) {
    const Finished finished = holds(command, "1");
    EXPECT_EQ(finished.status, 2) << command;
    EXPECT_THAT(finished.errors, HasSubstr(cause));
  }
}

} // namespace
} // namespace polydom::tool
