#include "polydom/llvm/Reader.h"
#include "polydom/program/Generator.h"
#include "polydom/program/Interpreter.h"

#include <gtest/gtest.h>

#include <thread>

namespace polydom {
namespace {

/// As clang -O0 writes `for (int i = 0; i < n; i++);`, with the typed pointers of old.
const std::string unoptimized = R"(define void @f(i32 %0) noinline optnone {
  %2 = alloca i32
  %3 = alloca i32
  store i32 %0, i32* %2
  store i32 0, i32* %3
  br label %4
4:
  %5 = load i32, i32* %3
  %6 = load i32, i32* %2
  %7 = icmp slt i32 %5, %6
  br i1 %7, label %8, label %10
8:
  %9 = add nsw i32 %5, 1
  store i32 %9, i32* %3
  br label %4
10:
  ret void
}
)";

TEST(Reader, PromotesVariablesAndKeepsTheNumbers) {
  const Program program = *parseProgram(unoptimized);
  EXPECT_EQ(program.block(program.loop(0).header).name, "4");
  EXPECT_EQ(program.value(program.findValue("9")).op, Op::Add);
  EXPECT_EQ(program.value(program.findValue("5")).op, Op::Phi);
  EXPECT_EQ(program.findValue("6"), program.arguments()[0]);
  EXPECT_EQ(Interpreter(program).run({3}).steps, 9U);
}

TEST(Reader, ReadsTextAsEditorsSaveIt) {
  std::string crlf, utf16 = "\xFF\xFE";
  for (const char c : unoptimized) {
    crlf += c == '\n' ? "\r\n" : std::string(1, c);
    utf16 += {c, '\0'};
  }
  for (const std::string &text : {crlf, "\xEF\xBB\xBF" + unoptimized, utf16})
    EXPECT_EQ(toString(*parseProgram(text)), toString(*parseProgram(unoptimized)));
}

TEST(Reader, NamesThePlaceAndTheCauseOfBadInput) {
  using namespace std::string_literals;
  const std::pair<std::string, std::string> cases[] = {
      {"\ndefine void @f() {\n  frobnicate\n}", "in.ll:3:3: invalid LLVM IR: expected instruction opcode"},
      {"\177ELF\0\0"s, "in.ll:1: this is a binary file"},
      {"BC\xC0\xDE\x35\x14\0\0"s, "in.ll: the bitcode is truncated or damaged"},
      {"@g = global " + std::string(100'000, '{'), "in.ll:1: brackets nest deeper than the limit of 256"},
      {R"(define i8 @f() {
            %a = add i8 %b, 1
            %b = add i8 %a, 1
            ret i8 %b
          }
          !llvm.module.flags = !{!0}
          !0 = !{i32 2, !"Debug Info Version", i32 3})",
       "in.ll: invalid LLVM IR in function 'f': Instruction does not dominate all uses"},
  };
  for (const auto &[text, message] : cases) {
    const Result<IrModule> module = IrModule::parse(text, "in.ll");
    ASSERT_FALSE(module) << message;
    EXPECT_EQ(module.error().message.substr(0, message.size()), message);
  }
  EXPECT_EQ(IrModule::read("/").error().message, "/: this is a folder, not a file");
  EXPECT_EQ(IrModule::read("no such.ll").error().message,
            "no such.ll: cannot read it: No such file or directory");
  EXPECT_EQ(IrModule::parse("")->size(), 0U);
  EXPECT_EQ(parseProgram(unoptimized, "g").error().message, "the IR defines no function 'g'");
}

TEST(Reader, TakesLongChainsOfMetadata) {
  constexpr int length = 100'000;
  std::string text = unoptimized + "!chain = !{!0}\n!" + std::to_string(length) + " = !{}\n";
  for (int i = 0; i < length; ++i)
    text += "!" + std::to_string(i) + " = !{!" + std::to_string(i + 1) + "}\n";
  EXPECT_TRUE(parseProgram(text));
}

TEST(Reader, ServesSeveralThreads) {
  const IrModule module = *IrModule::parse(unoptimized);
  std::vector<std::string> texts(4);
  {
    std::vector<std::jthread> threads;
    for (std::string &text : texts)
      threads.emplace_back([&] { text = toString(*module.program(0)); });
  }
  EXPECT_EQ(texts, std::vector(4, toString(*parseProgram(unoptimized))));
}

TEST(Reader, ReadsBackPrintedPrograms) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    const Program program = generateProgram(seed, {.bits = seed % 2 ? 6U : 128U});
    const Result<Program> read = parseProgram(toString(program));
    ASSERT_TRUE(read) << read.error().message << program;
    for (int n = -4; n < 12; n += 3) {
      const Execution a = Interpreter(program).run({n, 5}, {.maxSteps = 500});
      const Execution b = Interpreter(*read).run({n, 5}, {.maxSteps = 500});
      ASSERT_EQ(a.steps, b.steps) << program;
      ASSERT_EQ(a.wrapped == none, b.wrapped == none) << program;
      ASSERT_EQ(a.reason, b.reason) << program;
    }
  }
}

} // namespace
} // namespace polydom
