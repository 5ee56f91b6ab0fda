/// Many files, bad input, limits and interrupts.
#include "Command.h"

#include <csignal>

#include <fmt/core.h>

namespace polydom::tool {
namespace {

using Batches = CommandTest;

/// One loop more than a nest may have.
std::string tooDeep() {
  constexpr int depth = 129;
  std::string ir = "define void @deep(i1 %c) {\nentry:\n  br label %h0\n";
  for (int k = 0; k < depth; ++k)
    ir += fmt::format("h{0}:\n  br label %h{1}\nl{1}:\n  br i1 %c, label %h{0}, label %l{0}\n", k, k + 1);
  return ir + fmt::format("h{0}:\n  br label %l{0}\nl0:\n  ret void\n}}\n", depth);
}

std::string manyFunctions(int count) {
  std::string ir;
  for (int k = 0; k < count; ++k)
    ir += guardedLoop("f" + std::to_string(k), k % 3 == 0 ? "" : "nsw");
  return ir;
}

TEST_F(Batches, BadInputAndUsageNameTheCause) {
  write("f.ll", guardedLoop("f"));
  write("broken.ll", "define void @f() {\n  frobnicate\n}\n");
  write("binary", std::string("\x7f"
                              "ELF\2\1\1\0\0\0\xff",
                              11));
  write("folder/file", "");
  write("cut.bc", run({llvmTool("opt"), "f.ll"}).output.substr(0, 600));
  write("deep.txt", "{ [i] : " + std::string(100'000, '(') + "i" + std::string(100'000, ')') + " > 0 }");
  const std::pair<Words, std::string> cases[] = {
      {{"domains", "missing.ll"}, "missing.ll: No such file"},
      {{"domains", "broken.ll"}, "broken.ll:2:"},
      {{"check", "binary"}, "binary"},
      {{"check", "folder"}, "folder: Is a directory"},
      {{"check", "cut.bc"}, "cut.bc: "},
      {{"domains", "f.ll", "--function", "g"}, "f.ll: no function 'g'"},
      {{"domains", "f.ll", "--region", "nowhere:after"}, "nowhere"},
      {{"domains", "f.ll", "--region", "loop:"}, "after"},
      {{"check", "f.ll", "--assume", "nsw,fast"}, "'fast' is no assumption"},
      {{"check", "f.ll", "-j", "0"}, "'0' is no whole number"},
      {{"check", "f.ll", "--timeout", "nan"}, "'nan' is no number of seconds"},
      {{"check", "f.ll", "--", "-DN=8"}, "no file is C or C++"},
      {{"check", "f.ll", "--frobnicate"}, "--frobnicate"},
      {{"check"}, "no input"},
      {{"frobnicate", "f.ll"}, "'frobnicate' is no verb"},
      {{}, "Verbs:"},
      {{"simplify", "deep.txt"}, "deep.txt:1:"},
      {{"simplify", "binary"}, "binary: not a text"},
      {{"simplify", "folder"}, "folder: Is a directory"},
  };
  for (const auto &[arguments, cause] : cases) {
    SCOPED_TRACE(::testing::PrintToString(arguments));
    const Finished finished = polydom(arguments);
    EXPECT_EQ(finished.status, 2);
    EXPECT_EQ(finished.output, "");
    EXPECT_THAT(finished.errors, HasSubstr(cause));
  }
}

TEST_F(Batches, DamagedBitcodeNeverCrashesTheCommand) {
  const std::string source = write("f.c", "void f(int n, int *a) { while (n--) a[n] = 0; }");
  const std::string bitcode =
      run({llvmTool("clang"), "-g", "-O1", "-c", "-emit-llvm", source, "-o", "-"}).output;
  Words arguments = {"domains", write("whole.bc", bitcode)};
  for (std::size_t at = 8; at < bitcode.size(); at += 37) {
    std::string damaged = bitcode;
    damaged[at] ^= 4;
    arguments.push_back(write(std::to_string(at) + ".bc", damaged));
  }
  const Finished finished = polydom(arguments);
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.output, HasSubstr("whole.bc: f\n"));
  EXPECT_THAT(finished.errors, HasSubstr("LLVM's reader crashes on it"));
}

TEST_F(Batches, NothingToDoIsNoSuccess) {
  for (const auto &[verb, input] :
       {std::pair{"domains", ""}, {"check", "declare void @f()"}, {"simplify", "\n"}}) {
    const Finished finished = polydom({verb, "-"}, input);
    EXPECT_EQ(finished.status, 3) << verb;
    EXPECT_THAT(finished.errors, HasSubstr("nothing to do"));
  }
}

TEST_F(Batches, AnUnsupportedFunctionDoesNotStopTheRest) {
  for (const char *verb : {"domains", "check"}) {
    const std::vector<nlohmann::json> objects = answers({verb, "-"}, 3, tooDeep() + guardedLoop("f"));
    ASSERT_EQ(objects.size(), 2U);
    EXPECT_EQ(objects[0]["verdict"], "unknown");
    EXPECT_THAT(objects[0]["reason"], HasSubstr("nested more than"));
    EXPECT_EQ(objects[1]["function"], "f");
  }
}

TEST_F(Batches, ABadFileDoesNotStopTheRest) {
  const Finished finished = polydom({"check", "--json", "--assume", "nsw", write("a.ll", manyFunctions(3)),
                                     "missing.ll", write("b.ll", tooDeep())});
  EXPECT_EQ(finished.status, 2);
  EXPECT_EQ(objectsOf(finished.output).size(), 4U);
  EXPECT_THAT(finished.errors,
              HasSubstr("4 functions: 2 proved, 1 refuted, 1 unknown; 1 bad input\n      1 unknown: "));
}

TEST_F(Batches, ARefutationOutranksAnUnknown) {
  EXPECT_EQ(polydom({"check", "-", "--assume", "none"}, tooDeep() + guardedLoop("f")).status, 1);
}

TEST_F(Batches, PastTheBudgetEachFunctionIsUnknown) {
  for (const nlohmann::json &answer : answers({"check", "-", "--work", "1"}, 3, manyFunctions(2)))
    EXPECT_THAT(answer["reason"], HasSubstr("work budget"));
}

TEST_F(Batches, TheOutputDoesNotDependOnTheThreads) {
  const Words files = {write("a.ll", manyFunctions(20)), "missing.ll", write("b.ll", tooDeep()),
                       write("c.ll", manyFunctions(5))};
  const auto with = [&](const char *threads) {
    Words arguments = {"check", "--assume", "nsw", "-j", threads};
    arguments.insert(arguments.end(), files.begin(), files.end());
    const Finished finished = polydom(arguments);
    return finished.output + finished.errors;
  };
  EXPECT_THAT(with("1"), HasSubstr("26 functions"));
  EXPECT_EQ(with("7"), with("1"));
}

TEST_F(Batches, AnInterruptLeavesWholeLines) {
  // The line is longer than a pipe holds, so the command is in the middle of it when its first byte arrives.
  write("f.ll", guardedLoop("f"));
  std::string chain = "define void @chain() {\n";
  for (int k = 0; k < 10'000; ++k)
    chain += "b" + std::to_string(k) + ":\n  br label %b" + std::to_string(k + 1) + '\n';
  write("chain.ll", chain + "b10000:\n  ret void\n}\n");
  const Finished finished = run({"sh", "-c", R"(mkfifo pipe; "$0" domains --json chain.ll f.ll >pipe &
    exec <pipe; dd bs=1 count=1 2>/dev/null; kill -TERM $!; cat; wait $!)",
                                 commandPath});
  EXPECT_EQ(finished.status, 128 + SIGTERM);
  EXPECT_EQ(objectsOf(finished.output).size(), 1U);
}

TEST_F(Batches, AnOutputNeverReplacesAnInput) {
  const std::pair<std::string, std::string> inputs[] = {
      {"k.c", "#include \"the body.inc\"\n"},
      {"the body.inc", "void f(int n, int *a) { for (int i = 0; i < n; i++) a[i] = 0; }"},
      {"claims.json", R"({"blocks": [{"name": "for.body", "domain": "{ [i] : false }"}]})"},
      {"flags.rsp", "-DA"},
      {"db.json", R"([{"directory": ".", "file": "k.c", "command": "cc @flags.rsp k.c"}])"}};
  const auto replayInto = [&](const std::string &output) {
    return polydom({"verify", "-p", "db.json", "--claims", "claims.json", "--emit-replay", output});
  };
  for (const auto &[name, text] : inputs)
    write(name, text);
  std::filesystem::create_symlink("k.c", folder.path() / "soft");
  std::filesystem::create_hard_link(folder.path() / "claims.json", folder.path() / "hard");
  for (const char *output :
       {"k.c", "the body.inc", "./claims.json", "flags.rsp", "db.json", "soft", "hard"}) {
    const Finished finished = replayInto(output);
    EXPECT_EQ(finished.status, 2) << output;
    EXPECT_THAT(finished.errors, HasSubstr("would replace the input"));
  }
  EXPECT_EQ(
      run({"sh", "-c", R"("$0" verify k.c --claims - --emit-replay hard <claims.json)", commandPath}).status,
      2);
  for (const auto &[name, text] : inputs)
    EXPECT_EQ(*readFile(folder.path() / name, 1000), text);
  EXPECT_EQ(replayInto(write("old.ll", "old")).status, 1);
  EXPECT_THAT(*readFile(folder.path() / "old.ll", 1 << 20), HasSubstr("define"));
}

TEST_F(Batches, JsonRefusesANameThatIsNotUtf8) {
  const char *ir = "define void @f() {\n\"a\\FF\":\n  ret void\n}\n";
  const Finished finished = polydom({"domains", "--json", "-"}, ir);
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.errors, HasSubstr(R"("a\FF" is not UTF-8)"));
  EXPECT_EQ(polydom({"domains", "-"}, ir).status, 0);
}

TEST_F(Batches, AFullDiskIsAnError) {
  const Finished finished = run({"sh", "-c", R"("$0" domains - >/dev/full)", commandPath}, guardedLoop("f"));
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.errors, HasSubstr("cannot write the output"));
}

} // namespace
} // namespace polydom::tool
