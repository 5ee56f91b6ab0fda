// A witness keeps each promise that the IR makes. The cases come in pairs: in the first the block runs only
// in executions that break one, and in the second, which differs little, it runs in one that does not.
#include "polydom/llvm/Reader.h"
#include "polydom/verify/Verify.h"

#include <gtest/gtest.h>

namespace polydom {
namespace {

constexpr const char *declarations = R"(
@g = global [4 x i32] zeroinitializer
@nothing = constant {} zeroinitializer
declare void @keep(ptr)
declare void @free(ptr)
declare void @real(float noundef)
declare void @lanes(<2 x i8> noundef)
define internal i8 @same(i8 %x) { ret i8 %x }
define internal float @sameFloat(float %x) { ret float %x }
define internal float @bounded(float nofpclass(inf) %x) { ret float %x }
define internal void @set(ptr %p) { store i8 1, ptr %p
  ret void }
define internal void @both(ptr noalias %p) { call void @set(ptr %p)
  store i8 2, ptr @g
  ret void }
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!10 = !{!1, !1, i64 0}
!11 = !{!2, !2, i64 0}
!12 = !{!3, !3, i64 0}
!13 = !{!4, !2, i64 0}
!14 = !{!4, !2, i64 4}
!15 = !{!2, !2, i64 0, i64 1}
!20 = distinct !{!20}
!21 = distinct !{!21, !20}
!22 = !{!21}
!23 = !{}
)";

Verdict verdictOn(const std::string &text, const char *domain) {
  const Program program = *parseProgram(text + declarations);
  return verify({.program = program, .blocks = {{program.findBlock("then"), *Set::parse(domain)}}})->verdict;
}

/// The code computes %c, on which the block runs.
std::string functionOf(const std::string &signature, const std::string &code) {
  return "define void @f" + signature + " {\n" + code +
         "\nbr i1 %c, label %then, label %end\nthen:\nbr label %end\nend:\nret void\n}";
}

TEST(Promises, AWitnessKeepsThem) {
  const struct {
    const char *signature, *code, *broken, *kept; ///< The last two take the place of the `?`.
  } cases[] = {
      {"(i1 %c)", "%l = alloca [2 x i8]\n?store i16 0, ptr %l\ncall void @llvm.lifetime.start(ptr %l)", "",
       "call void @llvm.lifetime.start(ptr %l)\n"},
      {"(i1 %c)", "%l = alloca i8, i32 ?\nstore i8 0, ptr %l", "0", "2"},
      {"(i1 %c)", "%v = load i8, ptr ?", "@nothing", "@g"},
      {"(ptr ? %p)", "%c = icmp eq ptr %p, null", "byval(i8)", ""},
      {"(ptr dereferenceable(?) %p)", "%i = ptrtoint ptr %p to i64\n%c = icmp eq i64 %i, -4", "8", "2"},
      {"()", "%r = call ? float @sameFloat(float 0x7FF0000000000000)\n%c = fcmp ogt float %r, 0.0", "ninf",
       ""},
      {"()", "%r = call float @bounded(float ?)\n%c = fcmp ogt float %r, 0.0", "0x7FF0000000000000", "1.0"},
      {"()", "br label %b\nb:\n%r = phi ? float [0x7FF0000000000000, %0]\n%c = fcmp ogt float %r, 0.0",
       "ninf", ""},
      {"()", "%r = call i8 @same(i8 ? 9)\n%c = icmp eq i8 %r, 9", "range(i8 0, 2)", ""},
      {"(ptr %p)", "%q = getelementptr ? i16, ptr %p, i64 -9223372036854775807\n%c = icmp ne ptr %p, %q",
       "nusw", ""},
      {"(i1 %c)", "%q = getelementptr ? [4 x i32], ptr @g, i64 2, i64 -8\nstore i8 0, ptr %q", "inbounds",
       ""},
      {"()", "%c = icmp ne ptr getelementptr inbounds (i8, ptr @g, i64 ?), @g", "17", "16"},
      {"(ptr %p)",
       "%q = getelementptr inbounds i8, ptr %p, i64 1\n%a = ptrtoint ptr %p to i64\n"
       "%b = ptrtoint ptr %q to i64\n%d = sub ? i64 %a, %b\n%c = icmp ne i64 %d, 0",
       "nuw", ""},
      {"(ptr %p)", "%q = getelementptr i8, ptr %p, i64 u0x8000000000000000\n%c = icmp ? ne ptr %p, %q",
       "samesign", ""},
      {"(i1 %c) memory(?)", "store i8 0, ptr @g", "argmem: write", "write"},
      {"(i1 %c) memory(?)", "call void @set(ptr @g)", "read", "readwrite"},
      {"(i1 %c, ptr ? %p)", "%v = load i8, ptr %p", "readnone", "readonly"},
      {"(i1 %c)", "call void @set(ptr ? @g)", "readonly", ""},
      {"(i1 %c, ptr %p) ?", "call void @free(ptr %p)", "nofree", ""},
      {"(ptr %p, ptr %q)", "call void @free(ptr %p)\nstore i8 0, ptr %q\n%c = icmp ? ptr %p, %q", "eq", "ne"},
      {"(i1 %c)", "call void @both(ptr getelementptr (i8, ptr @g, i64 ?))", "0", "1"},
      {"()",
       "%l = alloca [2 x i8]\nstore i16 0, ptr %l\ncall void @keep(ptr ? %l)\n%v = load i8, ptr %l\n"
       "%c = icmp ne i8 %v, 0",
       "readonly", ""},
      {"()",
       "%l = alloca [2 x i8]\nstore i16 0, ptr %l\ncall void @keep(ptr null)\nstore ptr %l, ptr @g\n?"
       "%v = load i8, ptr %l\n%c = icmp ne i8 %v, 0",
       "", "call void @keep(ptr null)\n"},
      {"(i8 %n)",
       "%m = add ? i8 %n, 127\n%x = sitofp i8 %m to float\ncall void @real(float %x)\n"
       "%c = icmp sgt i8 %n, 0",
       "nsw", ""},
      {"(i1 %c)", "call void @lanes(<2 x i8> <i8 0, i8 ?>)", "poison", "1"},
      {"()", "%l = alloca [2 x i8]\n%v = load i8, ptr %l?\n%c = icmp eq i8 %v, 0", ", !noundef !23", ""},
      {"(ptr %p)",
       "store i32 1, ptr %p, !tbaa !13\nstore i32 0, ptr %p, !tbaa ?\n"
       "%v = load i32, ptr %p\n%c = icmp eq i32 %v, 0",
       "!14", "!11"},
      {"(ptr %p)", "store i32 1, ptr %p, !tbaa !11\n%v = load i8, ptr %p, !tbaa ?\n%c = icmp ne i8 %v, 0",
       "!12", "!10"},
      {"(ptr %p)",
       "%v = load i32, ptr %p, !tbaa ?\ncall void @keep(ptr null)\n%w = load i32, ptr %p\n"
       "%c = icmp ne i32 %v, %w",
       "!15", "!11"},
      {"(ptr %p)", "store i8 1, ptr %p, !alias.scope !22\n%v = load i8, ptr %p, ? !22\n%c = icmp eq i8 %v, 1",
       "!noalias", "!alias.scope"},
      {"(i1 %c, i8 %n)", "%s = call ptr @llvm.stacksave()\n%l = alloca i8, i8 %n\n?store i8 0, ptr %l",
       "call void @llvm.stackrestore(ptr %s)\n", ""},
  };
  for (const auto &[signature, code, broken, kept] : cases)
    for (const char *part : {broken, kept}) {
      std::string text = functionOf(signature, code);
      text.replace(text.find('?'), 1, part);
      EXPECT_EQ(verdictOn(text, "{ [] : false }") == Verdict::Refuted, part == kept) << text;
    }
}

TEST(Promises, NoProofRestsOnOneThatIsNotMade) {
  EXPECT_EQ(verdictOn(functionOf("(ptr %p)", "store volatile i8 0, ptr %p\n%c = icmp eq ptr %p, null"),
                      "{ [] : false }"),
            Verdict::Unknown);
  EXPECT_EQ(
      verdictOn(functionOf("(i1 %k)", "call void (i1, ...) @llvm.experimental.guard(i1 %k) [\"deopt\"()]\n"
                                      "%c = icmp eq i8 0, 0"),
                "{ [] }"),
      Verdict::Unknown);
}

} // namespace
} // namespace polydom
