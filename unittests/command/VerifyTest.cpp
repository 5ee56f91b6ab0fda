#include "Command.h"

namespace polydom::tool {
namespace {

class Verify : public CommandTest {
protected:
  static std::vector<std::string> cases(const std::string &kind) {
    std::vector<std::string> paths;
    for (const auto &entry :
         std::filesystem::directory_iterator(POLYDOM_SOURCE_DIR "/unittests/command/polly/" + kind))
      paths.push_back(entry.path());
    std::ranges::sort(paths);
    return paths;
  }

  /// Saves what Polly prints under these flags, and returns the name of the file.
  std::string print(const std::string &path, Words flags) const {
    flags.insert(flags.begin(), {llvmTool("opt"), path, "-passes=polly-custom<scops>", "-polly-print-scops",
                                 "-polly-process-unprofitable", "-disable-output"});
    return write("print", run(flags).output);
  }
};

TEST_F(Verify, ProvesWhatPollyGetsRight) {
  for (const std::string &path : cases("right")) {
    SCOPED_TRACE(path);
    EXPECT_EQ(answers({"verify", path, "--polly"}).size(), 1U);
    answers({"verify", path, "--claims", print(path, {"-polly-use-llvm-names"})});
  }
}

TEST_F(Verify, RefutesWhatPollyGetsWrongWithAProgramThatShowsIt) {
  for (const std::string &path : cases("wrong")) {
    SCOPED_TRACE(path);
    const nlohmann::json witness =
        answers({"verify", path, "--polly", "--emit-replay", "replay.ll"}, 1).at(0)["witness"];
    EXPECT_TRUE(witness["replayed"] && witness["smallest"]) << witness;
    const Finished replay = run({llvmTool("lli"), "replay.ll"});
    EXPECT_EQ(replay.status, 0) << replay.output << replay.errors;
    EXPECT_EQ(
        answers({"verify", path, "--claims", print(path, {"-polly-use-llvm-names"})}, 1).at(0)["witness"],
        witness);
  }
}

constexpr const char *unnamed = R"(define void @f(ptr %n, ptr %A, i32 range(i32 2, 0) %and) {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %latch ]
  %1 = load i32, ptr %n
  %more = icmp slt i32 %i, %1
  br i1 %more, label %2, label %exit
2:
  %at = getelementptr i32, ptr %A, i32 %i
  %3 = load i32, ptr %at
  %small = icmp slt i32 %3, 4
  br i1 %small, label %4, label %5
4:
  store i32 1, ptr %at
  br label %5
5:
  %early = icmp slt i32 %i, %and
  br i1 %early, label %6, label %latch
6:
  store i32 2, ptr %at
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  br label %loop
exit:
  ret void
}
)";

TEST_F(Verify, ReadsNumberedStatementsAndHoistedLoads) {
  const std::string file = write("f.ll", unnamed), hoisting = "-polly-invariant-load-hoisting";
  EXPECT_EQ(answers({"verify", file, "--polly", "--polly-flag=" + hoisting}).at(0)["entry"], "loop");
  answers({"verify", file, "--claims", print(file, {hoisting, "-polly-use-llvm-names"})});
  answers({"verify", file, "--claims", print(file, {hoisting})});
}

TEST_F(Verify, JscopIsRefutedOnlyWhereNoRunTimeCheckCouldHelp) {
  const std::pair<const char *, int> expected[] = {{"right/header_continue_block", 0},
                                                   {"wrong/header_self_edge", 1},
                                                   {"right/wrapping_iv_checked", 3},
                                                   {"right/error_block", 3}};
  for (const auto &[name, status] : expected) {
    SCOPED_TRACE(name);
    const std::string path = POLYDOM_SOURCE_DIR "/unittests/command/polly/" + std::string(name) + ".ll";
    const TemporaryFolder exported;
    run({llvmTool("opt"), path, "-passes=polly-custom<export-jscop>", "-polly-process-unprofitable",
         "-polly-use-llvm-names", "-polly-import-jscop-dir=" + exported.path().string(), "-disable-output"});
    answers({"verify", path, "--claims", std::filesystem::directory_iterator(exported.path())->path()},
            status);
  }
}

TEST_F(Verify, RefutesTheMiscompiledCProgram) {
  const char *source = POLYDOM_SOURCE_DIR "/examples/c/uchar_bound.c";
  const auto found = answers({"verify", "--polly", source, "--function", "add_three"}, 1);
  EXPECT_EQ(found.at(0)["witness"]["parameters"]["columns"], -1);
}

TEST_F(Verify, JudgesScalarEvolution) {
  for (const char *flag : {"nsw", ""}) {
    const nlohmann::json loop = answers({"verify", write("f.ll", guardedLoop("f", flag)), "--scev"}).at(0);
    EXPECT_EQ(loop["header"], "loop");
    EXPECT_EQ(loop["counts"][0]["count"], "(-1 + %count2)");
  }
}

TEST_F(Verify, BadClaimsAreBadInputAndNoClaimsAreUnknown) {
  const std::string file = write("f.ll", guardedLoop("f"));
  const std::tuple<const char *, int, const char *> expected[] = {
      {R"({"blocks": [{"name": "gone", "domain": "{ [] }"}]})", 2, "claims:1: blocks[0]"},
      {R"({"function": "g", "blocks": [{"name": "loop", "domain": "{ [] }"}]})", 2, "no function 'g'"},
      {R"({"blocks": [{"name": "loop", "domain": "{ [] }"}]})", 2, "has 0 dimensions"},
      {"{\"blocks\": [\n", 2, "cut short"},
      {"", 3, "nothing to do"}};
  for (const auto &[claims, status, message] : expected) {
    const Finished finished = polydom({"verify", file, "--claims", write("claims", claims)});
    EXPECT_EQ(finished.status, status) << claims;
    EXPECT_THAT(finished.errors, HasSubstr(message));
  }
  EXPECT_EQ(polydom({"verify", file}).status, 2);
  answers({"verify", file, "--claims", "-"}, 0, polydom({"domains", file, "--json"}).output);
}

} // namespace
} // namespace polydom::tool
