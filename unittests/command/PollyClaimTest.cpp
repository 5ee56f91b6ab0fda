// What Polly's print claims beyond the domains of its statements, and the parameters that it does so in.
#include "Command.h"
#include "polydom/formats/Claims.h"
#include "polydom/llvm/Reader.h"
#include "polydom/llvm/Translate.h"
#include "polydom/verify/Verify.h"

namespace polydom::tool {
namespace {

constexpr const char *hoisting = "-polly-invariant-load-hoisting";

std::string replaced(std::string text, const std::string &from, const std::string &to) {
  EXPECT_THAT(text, HasSubstr(from));
  for (std::size_t at = 0; (at = text.find(from, at)) != text.npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

class PollyClaim : public CommandTest {
protected:
  std::string print(const std::string &file, Words flags = {}) const {
    flags.insert(flags.begin(), {llvmTool("opt"), file, "-passes=polly-custom<scops>", "-polly-print-scops",
                                 "-polly-process-unprofitable", "-polly-use-llvm-names", "-disable-output"});
    return run(flags).output;
  }

  nlohmann::json judged(const std::string &file, const std::string &claims, int status) const {
    return answers({"verify", file, "--claims", write("claims", claims)}, status).at(0);
  }
};

/// A loop whose block `rare` runs `code` if `condition` holds for the i8 %c. `later` follows on both paths.
std::string loopWith(const std::string &condition, const std::string &code, const std::string &later) {
  return R"(define void @f(i8 %c, ptr noalias %A, ptr noalias %B, float %x, <2 x i32> %v) {
entry:
  %local = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  store i32 %i, ptr %A
  %taken = icmp )" +
         condition + R"(
  br i1 %taken, label %rare, label %latch
rare:
  )" + code +
         R"(
  br label %latch
latch:
  )" + later +
         R"(
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
declare void @report()
declare float @pure(float) memory(none)
)";
}

/// Polly reads the constant false as true, and so drops the block.
constexpr const char *misread = "ne i1 true, false";
constexpr const char *understood = "sgt i8 %c, 5";

TEST_F(PollyClaim, ADroppedBlockWithAnEffectRefutes) {
  const std::pair<const char *, const char *> effects[] = {
      {"call void @llvm.memset.p0.i64(ptr %B, i8 0, i64 8, i1 false)", ""},
      {"call void @llvm.memcpy.p0.p0.i64(ptr %B, ptr %A, i64 4, i1 false)", ""},
      {"call void @report()", ""},
      {"store i32 1, ptr %local", ""},
      {"%y = fmul float %x, %x", "%z = phi float [ %x, %loop ], [ %y, %rare ]\n store float %z, ptr %B"},
      {"%y = mul <2 x i32> %v, %v",
       "%z = phi <2 x i32> [ %v, %loop ], [ %y, %rare ]\n store <2 x i32> %z, ptr %B"},
      {"", "%z = phi double [ 1.0, %loop ], [ 2.0, %rare ]\n store double %z, ptr %B"}};
  for (const auto &[code, later] : effects) {
    SCOPED_TRACE(std::string(code) + later);
    const std::string file = write("f.ll", loopWith(misread, code, later));
    EXPECT_EQ(answers({"verify", file, "--polly"}, 1).at(0)["witness"]["block"], "rare");
    EXPECT_EQ(judged(file, print(file), 1)["witness"]["block"], "rare");
    answers({"verify", write("f.ll", loopWith(understood, code, later)), "--polly"});
  }
}

TEST_F(PollyClaim, ABlockWithoutAnEffectNeedsNoStatement) {
  const std::pair<const char *, const char *> idle[] = {
      {"call void @llvm.lifetime.start.p0(ptr %local)\n call void @llvm.assume(i1 true)", ""},
      {"%y = load float, ptr %B\n %z = call float @pure(float %y)", ""},
      {"%y = add i32 %i, 1", "%z = phi i32 [ %i, %loop ], [ %i, %rare ]\n store i32 %z, ptr %B"},
      // Promoting the variable gives the latch a phi, but Polly sees memory.
      {"%y = load i32, ptr %local",
       "%z = load i32, ptr %local\n store i32 %z, ptr %B\n store i32 %i, ptr %local"}};
  for (const auto &[code, later] : idle) {
    SCOPED_TRACE(code);
    const std::string file = write("f.ll", loopWith(understood, code, later)), printed = print(file);
    EXPECT_THAT(printed, Not(HasSubstr("Stmt_rare")));
    judged(file, printed, 0);
  }
}

TEST_F(PollyClaim, JscopClaimsTheBlocksThatFeedAPhi) {
  const std::string file =
      write("f.ll", loopWith(understood, "",
                             "%z = phi float [ %x, %loop ], [ 2.0, %rare ]\n store float %z, ptr %B"));
  const std::string start =
      R"({"name": "%loop---%exit", "context": "[c] -> { : -128 <= c <= 127 }", "statements": [
    {"name": "Stmt_loop", "domain": "[c] -> { Stmt_loop[i0] : 0 <= i0 <= 8 }"},
    {"name": "Stmt_latch", "domain": "[c] -> { Stmt_latch[i0] : 0 <= i0 <= 8 }"})";
  judged(file,
         start +
             R"(, {"name": "Stmt_rare", "domain": "[c] -> { Stmt_rare[i0] : c > 5 and 0 <= i0 <= 8 }"}]})",
         0);
  EXPECT_EQ(judged(file, start + "]}", 1)["witness"]["block"], "rare");
}

TEST_F(PollyClaim, ReductionsThatLeaveTheRegionAreClaimed) {
  const std::string file = write("sums.c", R"(int table[50][256];
#define SUM(type, step) type sum_##type(unsigned char width) { type s = 1; \
  for (int r = 0; r < 50; r++) { \
    for (int k = 0; k < 256; k++) table[r][k] ^= k; \
    if (width > 127) for (int k = 0; k < width; k++) s = step; \
  } return s; }
SUM(float, s + table[r][k])
SUM(unsigned, s * 33 + k)
)");
  const auto found = answers({"verify", "--polly", file, "--", "-O2", "-fno-unroll-loops"}, 1);
  ASSERT_EQ(found.size(), 2U);
  for (const nlohmann::json &scop : found)
    EXPECT_EQ(scop["verdict"], "refuted") << scop;
}

TEST_F(PollyClaim, ParametersHaveAnyWidthOrArePointers) {
  const std::string file = write("outer.c", R"(long poll(void);
#define LOW(bits) void low##bits(int n, int *a) { for (int t = 2; t < n; t += 5) { poll(); \
  for (int r = 0; r < 60; r++) for (int k = 0; k < (t & ((1 << bits) - 1)); k++) a[k + 3 * r] += r; } }
LOW(1) LOW(2) LOW(3) LOW(5) LOW(11)
void filled(char *start, int *a) {
  char *end = start;
  for (long step; (step = poll()); end += step)
    for (long i = 0; i < end - start; i++) a[i] *= 3;
}
)");
  EXPECT_GE(answers({"verify", "--polly", file, "--", "-O2", "-fno-unroll-loops"}).size(), 6U);
}

/// `if (k > 2) for (i = 0; i < *n; i++) A[i] = B[i] = 0`, which loads *n twice.
constexpr const char *reloading = R"(define void @f(ptr %n, ptr %A, ptr %B, i32 %k) {
entry:
  br label %test
test:
  %large = icmp sgt i32 %k, 2
  br i1 %large, label %guard, label %exit
guard:
  %first = load i32, ptr %n
  %any = icmp sgt i32 %first, 0
  br i1 %any, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %guard ], [ %next, %loop ]
  %a = getelementptr i32, ptr %A, i32 %i
  store i32 0, ptr %a
  %b = getelementptr i32, ptr %B, i32 %i
  store i32 0, ptr %b
  %next = add nsw i32 %i, 1
  %again = load i32, ptr %n
  %more = icmp slt i32 %next, %again
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
)";

TEST_F(PollyClaim, AHoistedLoadRunsOnlyInItsExecutionContext) {
  const std::string file = write("f.ll", reloading), printed = print(file, {hoisting});
  judged(file, printed, 0);
  const nlohmann::json narrowed = judged(file, replaced(printed, "{  : k >= 3 }\n", "{  : k >= 4 }\n"), 1);
  EXPECT_EQ(narrowed["witness"]["parameters"]["k"], 3);
}

TEST_F(PollyClaim, AnAliasGroupSeparatesOnlyItsOwnArrays) {
  const std::string file = write("f.ll", reloading);
  const std::string unchecked = replaced(print(file, {hoisting}), "{ MemRef_B[(", "{ MemRef_A[(");
  EXPECT_THAT(judged(file, unchecked, 3)["reason"].get<std::string>(), HasSubstr("may change"));
}

TEST_F(PollyClaim, NamesMayHoldAnyCharacter) {
  std::string ir = replaced(reloading, "ptr %n, ptr %A", "ptr %A");
  ir = R"(@"n\0A\22\5C" = global i32 0)" + ('\n' + replaced(ir, "ptr %n", R"(ptr @"n\0A\22\5C")"));
  ir = replaced(replaced(ir, "%loop", R"(%"l\0A}\22\5C")"), "\nloop:", "\n\"l\\0A}\\22\\5C\":");
  ir = replaced(replaced(ir, "%k", R"(%"k\0A\22\5C")"), "@f", R"(@"f\0A\22\5C ")");
  const auto found =
      answers({"verify", write("f.ll", ir), "--polly", std::string("--polly-flag=") + hoisting});
  EXPECT_EQ(found.at(0)["function"], "f\n\"\\ ");
}

TEST_F(PollyClaim, JscopDoesNotSayThatANonAffinePartWithAnErrorBlockIsChecked) {
  const std::string ir = loopWith(understood, R"(store i32 0, ptr %A
  %y = load float, ptr %B
  %bad = fcmp olt float %y, 0.0
  br i1 %bad, label %error, label %join
error:
  call void @report()
  br label %join
join:)",
                                  "");
  const std::string file = write("f.ll", ir);
  judged(file, print(file), 0);
  judged(file, R"({"name": "%loop---%exit", "context": "[c] -> { : -128 <= c <= 127 }", "statements": [
    {"name": "Stmt_loop", "domain": "[c] -> { Stmt_loop[i0] : 0 <= i0 <= 8 }"}]})",
         3);
}

TEST_F(PollyClaim, ATranslationIsJudgedWhileItLives) {
  const std::string ir =
      loopWith(misread, "", "%z = phi float [ %x, %loop ], [ 2.0, %rare ]\n store float %z, ptr %B");
  const WrittenClaim written = readClaims(print(write("f.ll", ir)), "print")->at(0);
  IrModule::parse(ir)->withFunction(0, [&](llvm::Function &function) {
    std::optional<Translation> translation = *Translation::of(function);
    const Program program = translation->program();
    EXPECT_EQ(verify(*bindClaim(written, program))->verdict, Verdict::Refuted);
    translation.reset();
    EXPECT_THAT(verify(*bindClaim(written, program))->reason, HasSubstr("is gone"));
  });
}

} // namespace
} // namespace polydom::tool
