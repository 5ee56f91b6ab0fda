#include "polydom/llvm/Reader.h"
#include "polydom/program/Interpreter.h"
#include "polydom/program/Print.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace polydom {
namespace {

Program programOf(const std::string &parameters, const std::string &body, const std::string &rest = "") {
  const Result<Program> program =
      parseProgram("define void @f(" + parameters + ") {\nentry:\n" + body + "\n}\n" + rest);
  EXPECT_TRUE(program) << program.error().message;
  return *program;
}

/// The last value of %r, "poison", or the outcome of a run that does not return.
std::string resultOf(Interpreter &interpreter, ValueId r, const std::vector<Integer> &arguments) {
  std::string result;
  const auto read = [&](const Instance &at) {
    result = at.value(r) ? at.value(r)->get_str() : "poison";
    return true;
  };
  const Outcome outcome = interpreter.run(arguments, {.maxSteps = 10'000, .visitEnd = read}).outcome;
  return outcome == Outcome::Returns ? result : std::string(nameOf(outcome));
}

std::string resultOf(const Program &program, const std::vector<Integer> &arguments) {
  Interpreter interpreter(program);
  return resultOf(interpreter, program.findValue("r"), arguments);
}

TEST(Translator, ExpandsIntrinsicsExactly) {
  struct Case {
    std::string code;
    int (*expected)(int a, int b); ///< Modulo 16.
  };
  const auto plain = [](const std::string &name) { return "%r = call i4 @llvm." + name + "(i4 %a, i4 %b)"; };
  const auto overflow = [](const std::string &name) {
    return "%p = call {i4, i1} @llvm." + name + ".with.overflow(i4 %a, i4 %b)\n" +
           "%o = extractvalue {i4, i1} %p, 1\n%r = zext i1 %o to i4";
  };
  const Case cases[] = {
      {plain("sadd.sat"), [](int a, int b) { return std::clamp(a + b, -8, 7); }},
      {plain("ssub.sat"), [](int a, int b) { return std::clamp(a - b, -8, 7); }},
      {plain("uadd.sat"), [](int a, int b) { return std::min((a & 15) + (b & 15), 15); }},
      {plain("usub.sat"), [](int a, int b) { return std::max((a & 15) - (b & 15), 0); }},
      {plain("scmp.i4.i4"), [](int a, int b) { return (a > b) - (a < b); }},
      {plain("ucmp.i4.i4"), [](int a, int b) { return ((a & 15) > (b & 15)) - ((a & 15) < (b & 15)); }},
      {plain("expect"), [](int a, int) { return a; }},
      {"%r = call i4 @llvm.sshl.sat(i4 %a, i4 2)", [](int a, int) { return std::clamp(a * 4, -8, 7); }},
      {"%r = call i4 @llvm.ushl.sat(i4 %a, i4 2)", [](int a, int) { return std::min((a & 15) * 4, 15); }},
      {"%r = call i4 @llvm.fshl(i4 %a, i4 %b, i4 %b)",
       [](int a, int b) { return (a * 16 + (b & 15)) >> (4 - (b & 3)); }},
      {"%r = call i4 @llvm.fshr(i4 %a, i4 %b, i4 %a)",
       [](int a, int b) { return (a * 16 + (b & 15)) >> (a & 3); }},
      {overflow("sadd"), [](int a, int b) -> int { return a + b < -8 || a + b > 7; }},
      {overflow("ssub"), [](int a, int b) -> int { return a - b < -8 || a - b > 7; }},
      {overflow("smul"), [](int a, int b) -> int { return a * b < -8 || a * b > 7; }},
      {overflow("uadd"), [](int a, int b) -> int { return (a & 15) + (b & 15) > 15; }},
      {overflow("usub"), [](int a, int b) -> int { return (a & 15) < (b & 15); }},
      {overflow("umul"), [](int a, int b) -> int { return (a & 15) * (b & 15) > 15; }},
  };
  for (const auto &[code, expected] : cases) {
    const Program program = programOf("i4 %a, i4 %b", code + "\nret void");
    Interpreter interpreter(program);
    for (int a = -8; a < 8; ++a)
      for (int b = -8; b < 8; ++b)
        ASSERT_EQ(resultOf(interpreter, program.findValue("r"), {a, b}),
                  std::to_string(((expected(a, b) + 8) & 15) - 8))
            << code << " on " << a << ", " << b;
  }
}

TEST(Translator, KeepsTheMeaningOfFlagsAttributesAndMemory) {
  const std::string declarations = R"(
    declare void @take(i8 noundef)
    declare void @exit() noreturn
    declare range(i8 3, 10) i8 @some()
    @table = constant [3 x i16] [i16 5, i16 -300, i16 7]
    @cells = global [4 x i32] zeroinitializer)";
  // For %n = -1.
  const std::pair<std::string, std::string> cases[] = {
      {"%r = zext nneg i8 %n to i16", "poison"},
      {"%r = trunc nuw i8 %n to i4", "poison"},
      {"%r = trunc nsw i8 %n to i4", "-1"},
      {"%r = icmp samesign ult i8 %n, 1", "poison"},
      {"%r = add nuw i8 %n, 1\ncall void @take(i8 %r)", "undefined"},
      {"%r = add i8 %n, 1\ncall void @exit()\ncall void @llvm.assume(i1 false)", "0"},
      {"%r = call i8 @some()", "3"},
      {"%r = add i128 -170141183460469231731687303715884105728, 1",
       "-170141183460469231731687303715884105727"},
      {"%q = inttoptr i8 %n to ptr\n%r = ptrtoint ptr %q to i64", "255"},
      {"%q = getelementptr {i8, [4 x i32]}, ptr null, i8 %n, i32 1, i8 2\n%r = ptrtoint ptr %q to i64", "-8"},
      {"%q = getelementptr inbounds i32, ptr %p, i8 %n\n%r = icmp ult ptr %q, %p", "-1"},
      {"%q = getelementptr i16, ptr getelementptr (i8, ptr @table, i64 4), i8 %n\n%r = load i16, ptr %q\n"
       "%c = icmp ne i16 %r, 0\ncall void @llvm.assume(i1 %c)",
       "-300"},
      {"store i32 258, ptr %p\nstore i8 9, ptr @cells\n%q = getelementptr i8, ptr %p, i8 1\n%r = load i8, "
       "ptr %q",
       "1"},
      {"store i8 7, ptr %p\ncall void @take(i8 0)\n%r = load i8, ptr %p", "0"},
      {"store i8 7, ptr %p\n%r = load i8, ptr %p, !range !{i8 0, i8 2}", "poison"},
      {"%x = add nuw i8 %n, 1\n%q = getelementptr float, ptr %p, i8 %x\n%y = load float, ptr %q\n"
       "%r = fptosi float %y to i8",
       "undefined"},
  };
  for (const auto &[code, expected] : cases)
    EXPECT_EQ(resultOf(programOf("i8 %n, ptr %p", code + "\nret void", declarations), {-1}), expected)
        << code;
}

TEST(Translator, MakesPointerInductionVariablesPlain) {
  const Program program = programOf("ptr %a, ptr %b, i64 %n, i1 %c", R"(
      %begin = select i1 %c, ptr %a, ptr %b
      %end = getelementptr inbounds i32, ptr %begin, i64 %n
      br label %loop
    loop:
      %p = phi ptr [ %begin, %entry ], [ %next, %loop ]
      %swap = phi ptr [ %a, %entry ], [ %other, %loop ]
      %other = phi ptr [ %a, %entry ], [ %b, %loop ]
      %next = getelementptr inbounds i8, ptr %p, i64 4
      %more = icmp ult ptr %next, %end
      br i1 %more, label %loop, label %exit
    exit:
      %x = ptrtoint ptr %next to i64
      %y = ptrtoint ptr %end to i64
      %r = sub i64 %x, %y
      ret void)");
  const std::string text = toString(program);
  for (const char *line :
       {"%end = mul nsw i64 %n, 4", "%p.offset = phi i64 [ 0, %entry ], [ %next, %loop ]",
        "%swap = phi i64 [ %a, %entry ], [ %other, %loop ]", "%next = add nsw i64 %p.offset, 4",
        "%more = icmp slt i64 %next, %end", "%r = sub nsw i64 %next, %end"})
    EXPECT_NE(text.find(line), std::string::npos) << line << " in\n" << text;
  EXPECT_EQ(program.findValue("p"), none) << "an offset is not the pointer";
}

TEST(Translator, FindsWhichLoadsCanBeHoisted) {
  for (const bool separate : {true, false}) {
    const Program program = programOf(separate ? "ptr noalias %size, ptr %a" : "ptr %size, ptr %a", R"(
        %first = load i32, ptr %size
        %any = icmp sgt i32 %first, 0
        br i1 %any, label %loop, label %exit
      loop:
        %i = phi i32 [ 0, %entry ], [ %next, %loop ]
        %n = load i32, ptr %size
        store i32 %i, ptr %a
        %next = add nsw i32 %i, 1
        %more = icmp slt i32 %next, %n
        br i1 %more, label %loop, label %exit
      exit:
        ret void)");
    EXPECT_EQ(program.findValue("n") == program.findValue("first"), separate);
    EXPECT_EQ(program.value(program.findValue("n")).lastWrite, separate ? none : program.findBlock("loop"));
  }
}

TEST(Translator, KnowsWhenALoopMustProgress) {
  const std::tuple<const char *, const char *, const char *, Outcome> cases[] = {
      {"", "", "", Outcome::Infinite},
      {"mustprogress", "store i8 0, ptr %p", "", Outcome::Undefined},
      {"mustprogress", "store volatile i8 0, ptr %p", "", Outcome::Infinite},
      {"mustprogress", "call void @print()", "", Outcome::Infinite},
      {"willreturn", "call void @print()", "", Outcome::Undefined},
      {"", "", ", !llvm.loop !0", Outcome::Undefined},
  };
  for (const auto &[attribute, body, mark, outcome] : cases) {
    const Program program =
        *parseProgram(std::string("define void @f(ptr %p) ") + attribute + " {\nbr label %loop\nloop:\n" +
                      body + "\nbr label %loop" + mark + "\n}\ndeclare void @print()\n" +
                      "!0 = distinct !{!0, !{!\"llvm.loop.mustprogress\"}}");
    EXPECT_EQ(Interpreter(program).run({}).outcome, outcome) << program;
    EXPECT_EQ(program.loop(0).mustEnd, outcome == Outcome::Undefined) << program;
  }
}

TEST(Translator, TakesExceptionsAndCodeThatCannotRun) {
  const Program program = *parseProgram(R"(
    declare i8 @g()
    declare void @abort() noreturn
    define i8 @f() personality ptr null {
    entry:
      %x = invoke i8 @g() to label %join unwind label %handler
    handler:
      %e = landingpad {ptr, i32} cleanup
      call void @abort()
      %late = add i8 1, 2
      br label %join
    dead:
      %self = add i8 %self, 1
      br label %join
    join:
      %r = phi i8 [ %x, %entry ], [ %late, %handler ], [ %self, %dead ]
      ret i8 %r
    })");
  EXPECT_EQ(program.block(0).chooser, Chooser::Escaping);
  EXPECT_EQ(program.block(program.findBlock("handler")).terminator, Terminator::Return);
  EXPECT_EQ(program.position(program.findBlock("dead")), none);
  EXPECT_EQ(program.value(program.findValue("r")).operands, std::vector{program.findValue("x")});
}

} // namespace
} // namespace polydom
