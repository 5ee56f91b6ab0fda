// Claims that a block never runs, in functions where only LLVM's finer rules tell whether it does.
#include "polydom/llvm/Reader.h"
#include "polydom/verify/AfterLoop.h"
#include "polydom/verify/Verify.h"

#include <gtest/gtest.h>

namespace polydom {
namespace {

constexpr const char *declarations = R"(
@A = global i32 0
@B = global i32 0
declare void @sink(i32) willreturn nounwind
declare i32 @pure(i32) memory(none) willreturn nounwind
declare i32 @personality(...)
)";

TEST(Witness, IsAnExecutionThatLlvmAllows) {
  const struct {
    const char *parameters, *code; ///< It computes %c, on which the block runs.
    Verdict expected;
  } cases[] = {
      {"i32 %n", "%m = call range(i32 0, 10) i32 @llvm.smax.i32(i32 %n, i32 0)\n%c = icmp sgt i32 %m, 9",
       Verdict::Proved},
      {"i32 %n", "%m = call range(i32 0, 10) i32 @llvm.smax.i32(i32 %n, i32 0)\n%c = icmp sgt i32 %m, 8",
       Verdict::Refuted},
      {"i32 %n", "call void @sink(i32 noundef range(i32 0, 10) %n)\n%c = icmp sgt i32 %n, 9",
       Verdict::Proved},
      {"ptr %p, i64 %n", "%q = getelementptr inbounds nuw i8, ptr %p, i64 %n\n%c = icmp ult ptr %q, %p",
       Verdict::Proved},
      {"ptr %p, i64 %n", "%q = getelementptr inbounds nuw i32, ptr %p, i64 %n\n%c = icmp ult ptr %q, %p",
       Verdict::Proved},
      {"ptr %p, i64 %n", "%q = getelementptr inbounds i8, ptr %p, i64 %n\n%c = icmp ult ptr %q, %p",
       Verdict::Refuted},
      {"ptr %p",
       "%q = getelementptr inbounds i8, ptr %p, i64 -4\n%i = ptrtoint ptr %p to i64\n%j = ptrtoint ptr %q to "
       "i64\n%c = icmp ugt i64 %j, %i",
       Verdict::Unknown},
      {"",
       "invoke void @sink(i32 0) to label %next unwind label %pad\npad:\n%l = landingpad i8 cleanup\nbr "
       "label %then\nnext:\n%c = icmp eq i8 0, 1",
       Verdict::Proved},
      {"ptr nonnull noundef %p", "%c = icmp eq ptr %p, null", Verdict::Unknown},
      {"", "%c = icmp eq ptr @A, @B", Verdict::Unknown},
      {"i32 %n", "%x = sitofp i32 %n to double\n%c = fcmp uno double %x, 0.0", Verdict::Unknown},
      {"double %x", "%c = fcmp olt double %x, 0.0", Verdict::Refuted},
      {"ptr %p", "store float 1.0, ptr %p\n%v = load i32, ptr %p\n%c = icmp eq i32 %v, 0", Verdict::Unknown},
      {"ptr %p", "%v = load i32, ptr %p\n%c = icmp eq i32 %v, 7", Verdict::Refuted},
      {"i32 %n", "%a = call i32 @pure(i32 %n)\n%b = call i32 @pure(i32 %n)\n%c = icmp ne i32 %a, %b",
       Verdict::Unknown},
  };
  for (const auto &[parameters, code, expected] : cases) {
    const Result<Program> program = parseProgram(
        std::string("define void @f(") + parameters + ") personality ptr @personality {\n" + code +
        "\nbr i1 %c, label %then, label %end\nthen:\nbr label %end\nend:\nret void\n}" + declarations);
    ASSERT_TRUE(program) << program.error();
    const Claim claim{.program = *program,
                      .blocks = {{program->findBlock("then"), *Set::parse("{ [] : false }")}}};
    EXPECT_EQ(nameOf(verify(claim)->verdict), nameOf(expected)) << code;
  }
}

TEST(Witness, DoesNotChooseWhatMemsetWrote) {
  const Program program = *parseProgram(R"(
    define void @f(ptr %p) {
      call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 16, i1 false)
      br label %loop
    loop:
      %v = load i32, ptr %p
      %c = icmp ne i32 %v, 0
      br i1 %c, label %loop, label %end
    end:
      ret void
    })");
  EXPECT_EQ(checkLoops(program, {}, {.nsw = true})->verdict, Verdict::Unknown);
}

TEST(Witness, AVariableThatIsNotAlwaysSetMayHoldAnything) {
  const Program program = *parseProgram(R"(
    define void @f(i1 %c, i32 %n) {
      %x = alloca i32
      br i1 %c, label %set, label %test
    set:
      store i32 %n, ptr %x
      br label %test
    test:
      %v = load i32, ptr %x
      %positive = icmp sgt i32 %v, 0
      br i1 %positive, label %then, label %end
    then:
      br label %end
    end:
      ret void
    })");
  const BlockDomain then = *buildDomains(program)->find(program.findBlock("then"));
  EXPECT_FALSE(then.exact);
  EXPECT_TRUE(*then.domain.contains({{"c", 0}, {"n", 0}}));
}

} // namespace
} // namespace polydom
