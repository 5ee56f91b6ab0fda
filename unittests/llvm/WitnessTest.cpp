// Claims that a block never runs, in functions where only LLVM's finer rules tell whether it does.
#include "polydom/llvm/Reader.h"
#include "polydom/program/Interpreter.h"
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
declare ptr @fresh()
declare void @opaque(ptr)
@hidden = internal global i32 4
@table = constant [2 x ptr] [ptr @A, ptr getelementptr (i8, ptr @B, i64 1)]
!0 = !{}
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
       Verdict::Proved},
      {"",
       "invoke void @sink(i32 0) to label %next unwind label %pad\npad:\n%l = landingpad i8 cleanup\nbr "
       "label %then\nnext:\n%c = icmp eq i8 0, 1",
       Verdict::Proved},
      {"ptr nonnull noundef %p", "%c = icmp eq ptr %p, null", Verdict::Unknown},
      {"", "%c = icmp eq ptr @A, @B", Verdict::Unknown},
      {"i32 %n", "%x = sitofp i32 %n to double\n%c = fcmp uno double %x, 0.0", Verdict::Unknown},
      {"double %x", "%c = fcmp olt double %x, 0.0", Verdict::Refuted},
      {"ptr %p", "store float 1.0, ptr %p\n%v = load i32, ptr %p\n%c = icmp eq i32 %v, 0", Verdict::Unknown},
      {"ptr %p", "store float 1.0, ptr %p\n%v = load i32, ptr %p\n%c = icmp eq i32 %v, 1065353216",
       Verdict::Refuted},
      {"float %x", "%c = fcmp fast olt float %x, 0.0", Verdict::Unknown},
      {"", "%v = load i32, ptr @hidden\n%c = icmp ne i32 %v, 4", Verdict::Proved},
      {"i1 %k",
       "%i = zext i1 %k to i64\n%e = getelementptr ptr, ptr @table, i64 %i\n%v = load ptr, ptr %e\n%c = icmp "
       "eq ptr %v, null",
       Verdict::Unknown},
      {"i1 %k",
       "%i = zext i1 %k to i64\n%e = getelementptr ptr, ptr @table, i64 %i\n%v = load ptr, ptr %e\n%c = icmp "
       "ne ptr %v, @A",
       Verdict::Refuted},
      {"", "%p = call align 16 ptr @fresh()\n%i = ptrtoint ptr %p to i8\n%c = icmp eq i8 %i, 4",
       Verdict::Unknown},
      {"", "%p = call nonnull ptr @fresh()\n%c = icmp eq ptr %p, null", Verdict::Unknown},
      {"", "%p = call ptr @fresh()\n%c = icmp eq ptr %p, null", Verdict::Refuted},
      {"ptr %p", "call void @llvm.assume(i1 true) [\"nonnull\"(ptr %p)]\n%c = icmp eq ptr %p, null",
       Verdict::Unknown},
      {"ptr %p, ptr %q",
       "call void @llvm.assume(i1 true) [\"separate_storage\"(ptr %p, ptr %q)]\n%c = icmp eq ptr %p, %q",
       Verdict::Unknown},
      {"ptr noalias %p, ptr %q", "store i8 0, ptr %p\nstore i8 0, ptr %q\n%c = icmp eq ptr %p, %q",
       Verdict::Unknown},
      {"ptr %p, ptr %q", "store i8 0, ptr %p\nstore i8 0, ptr %q\n%c = icmp eq ptr %p, %q", Verdict::Refuted},
      {"ptr %p", "store i32 0, ptr %p, align 4\n%i = ptrtoint ptr %p to i2\n%c = icmp ne i2 %i, 0",
       Verdict::Unknown},
      {"ptr %p", "store i32 0, ptr %p\n%c = icmp eq ptr %p, null", Verdict::Proved},
      {"ptr %p", "%v = load i8, ptr %p, !invariant.group !0\n%c = icmp eq i8 %v, 1", Verdict::Unknown},
      {"ptr %p",
       "%a = load atomic i8, ptr %p unordered, align 1\n%b = load atomic i8, ptr %p unordered, align 1\n%c = "
       "icmp ne i8 %a, %b",
       Verdict::Refuted},
      {"", "%a = load i8, ptr addrspace(1) null\n%b = load i8, ptr addrspace(2) null\n%c = icmp ne i8 %a, %b",
       Verdict::Unknown},
      {"",
       "%l = alloca [2 x i8]\nstore i16 0, ptr %l\ncall void @opaque(ptr null)\n%v = load i8, ptr %l\n%c = "
       "icmp ne i8 %v, 0",
       Verdict::Unknown},
      {"",
       "%l = alloca [2 x i8]\nstore i16 0, ptr %l\ncall void @opaque(ptr %l)\n%v = load i8, ptr %l\n%c = "
       "icmp ne i8 %v, 0",
       Verdict::Refuted},
      {"i8 %n",
       "%g = icmp sgt i8 %n, 0\ncall void (i1, ...) @llvm.experimental.guard(i1 %g) [\"deopt\"()]\n%c = icmp "
       "slt i8 %n, 0",
       Verdict::Unknown},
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

TEST(Witness, ReadsBytesInTheTargetsOrder) {
  for (const auto &[order, first] : {std::pair{"e", 2}, {"E", 1}}) {
    const Program program = *parseProgram(std::string("target datalayout = \"") + order + R"("
      @word = constant [1 x i16] [i16 258]
      define void @f(ptr %p, i64 %zero) {
        store i16 258, ptr %p
        %stored = load i8, ptr %p
        %place = getelementptr i8, ptr @word, i64 %zero
        %fixed = load i8, ptr %place
        ret void
      })");
    const auto check = [&, first = first](const Instance &at) {
      EXPECT_EQ(at.value(program.findValue("stored")), Integer(first));
      EXPECT_EQ(at.value(program.findValue("fixed")), Integer(first));
      return true;
    };
    EXPECT_EQ(Interpreter(program).run({}, {.visitEnd = check}).outcome, Outcome::Returns);
  }
}

TEST(Witness, StepsOfAnIntrinsicAreNoValuesOfTheProgram) {
  const Program program = *parseProgram(R"(
    define void @f(i8 %a, i8 %b) {
      %turned = call i8 @llvm.fshr.i8(i8 %a, i8 %a, i8 3)
      %c = icmp eq i8 %turned, 9
      br i1 %c, label %odd, label %next
    odd:
      br label %next
    next:
      %sum = call i8 @llvm.uadd.sat.i8(i8 %a, i8 %b)
      %d = icmp eq i8 %sum, 3
      br i1 %d, label %then, label %end
    then:
      br label %end
    end:
      ret void
    })");
  const Domains domains = *buildDomains(program);
  EXPECT_TRUE(domains.excluded.empty());
  EXPECT_EQ(domains.parameters.back().value, program.findValue("turned"));
  const Claim claim{.program = program,
                    .blocks = {{program.findBlock("then"), *Set::parse("{ [] : false }")}}};
  EXPECT_EQ(verify(claim, {.assumed = {.nowrap = true}})->verdict, Verdict::Refuted);
}

TEST(Witness, APartOfAModuleKeepsWhatTheWholeDefines) {
  const std::string function = R"(
    define void @f() {
      %a = load i8, ptr @limit
      %b = call i8 @count()
      %c = icmp ne i8 %a, %b
      br i1 %c, label %then, label %end
    then:
      br label %end
    end:
      ret void
    })";
  const std::string part = function + "\n@limit = external constant i8\ndeclare i8 @count()";
  for (const auto &[count, expected] : {std::pair{"7", Verdict::Unknown}, {"8", Verdict::Refuted}}) {
    const IrModule whole = *IrModule::parse(
        function + "\n@limit = internal constant i8 7\ndefine i8 @count() { ret i8 " + count + " }");
    const Program program = *IrModule::parsePart(part, "part", whole)->program(0);
    const Claim claim{.program = program,
                      .blocks = {{program.findBlock("then"), *Set::parse("{ [] : false }")}}};
    EXPECT_EQ(verify(claim)->verdict, expected) << count;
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
