#include "Process.h"

#include <gmock/gmock.h>

namespace polydom::tool {
namespace {

using ::testing::HasSubstr;

const std::string plugin = POLYDOM_BINARY_DIR "/lib/PolydomPlugin.so";

constexpr const char *countingUp = R"(
  define void @f(i32 %n) {
  entry:
    br label %loop
  loop:
    %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    %next = add nsw i32 %i, 1
    %done = icmp eq i32 %next, %n
    br i1 %done, label %exit, label %loop
  exit:
    ret void
  })";

Finished opt(const std::string &passes) {
  return *execute(
      {{llvmTool("opt"), "-load-pass-plugin", plugin, "-passes=" + passes, "-disable-output"}, countingUp});
}

TEST(Plugin, PrintsDomains) {
  const Finished run = opt("require<polydom>,invalidate<polydom>,print<polydom>");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.errors, HasSubstr("Domains of function 'f':\n  parameter n: i32 %n\n"));
  EXPECT_THAT(run.errors, HasSubstr("  %loop: [n] -> { [i0] : "));
  EXPECT_THAT(run.errors, HasSubstr("  excluded, undefined at %loop: [n] -> { : n <= 0 }"));
}

TEST(Plugin, FailsOnARefutedLoop) {
  const Finished proved = opt("polydom-check"), refuted = opt("polydom-check<none;exact>");
  EXPECT_EQ(proved.status, 0);
  EXPECT_THAT(proved.errors, HasSubstr("loop %loop: proved, needs nsw; gap { [] : n <= 0 }"));
  EXPECT_EQ(refuted.status, 1);
  EXPECT_THAT(refuted.errors, HasSubstr("witness n = 0"));
  EXPECT_THAT(opt("polydom-check<nsv>").errors, HasSubstr("unknown pass name"));
}

TEST(Plugin, RemarksOnSourceLines) {
  constexpr const char *source = "void f(int rows, float *a, const char *s) {\n"
                                 "  for (int i = 0; i < rows; i++) a[i] *= 3;\n"
                                 "  while (*s++) *a++ += 1;\n"
                                 "}\n";
  const auto clang = [&](const std::string &flag) {
    return execute({{llvmTool("clang"), "-O2", "-g", "-fpass-plugin=" + plugin, flag, "-xc", "-S", "-", "-o",
                     "-"},
                    source})
        ->errors;
  };
  EXPECT_THAT(clang("-Rpass=polydom"), HasSubstr("<stdin>:2:3: remark: loop runs in { [i] : 0 <= i < rows"));
  EXPECT_THAT(clang("-Rpass-missed=polydom"), HasSubstr("<stdin>:3:3: remark: loop runs in at most "));
  EXPECT_THAT(clang("-Rpass-analysis=polydom"), HasSubstr("<stdin>:2:3: remark: after-loop check: proved"));
  EXPECT_EQ(clang("-Wall"), "");
}

} // namespace
} // namespace polydom::tool
