/// Holds run-time checks, as sets, as C and as IR, against their exclusions at the edges of each type.
#include "polydom/llvm/RuntimeCheck.h"

#include <gtest/gtest.h>
#include <llvm/IR/IRBuilder.h>

#include <cstdlib>
#include <fstream>
#include <random>

namespace polydom {
namespace {

Exclusion exclusion(const std::string &condition, Reason reason = Reason::Wraps, bool exact = true) {
  return {.reason = reason, .set = *Set::parse("[n, m] -> { : " + condition + " }"), .exact = exact};
}

Domains domainsWith(std::vector<Exclusion> excluded, unsigned bits = 32) {
  return {.parameters = {{"n", 0, bits}, {"m", 1, bits}}, .excluded = std::move(excluded)};
}

TEST(RuntimeCheck, IsPlainC) {
  for (const auto &[condition, code] : std::initializer_list<std::pair<const char *, const char *>>{
           {"n > 2^31", "1"},
           {"n < 5 or n > 2", "0"},
           {"n < 0", "n >= 0"},
           {"n = 2^31 - 1 and m > 0", "n != 2147483647 || m <= 0"},
           {"n + m >= 2^31", "(long long)n + (long long)m <= 2147483647"},
           {"n mod 4 != 0", "((long long)n + 2147483648) % 4 <= 0"},
       })
    EXPECT_EQ(buildRuntimeCheck(domainsWith({exclusion(condition)}))->inC(), code);
  const RuntimeCheck wide = *buildRuntimeCheck(domainsWith({exclusion("n - m < 0")}, unbounded));
  EXPECT_EQ(wide.inC(std::vector<std::string>{"a + b", "c"}), "(__int128)(a + b) - (__int128)c >= 0");
  EXPECT_EQ(buildRuntimeCheck(
                {.parameters = {{"int", 0, 8}}, .excluded = {{.set = *Set::parse("[int] -> { : int = 3 }")}}})
                ->inC(),
            "int_ != 3");
}

TEST(RuntimeCheck, AssumptionsExcuseOnlyWhatTheyMay) {
  const Domains domains =
      domainsWith({exclusion("n = 1", Reason::Undefined), exclusion("n = 3", Reason::Infinite),
                   exclusion("n = 5", Reason::Infinite, false), exclusion("n = 7", Reason::Wraps),
                   exclusion("n = 9", Reason::Wraps, false)});
  const auto rejected = [&](Assumptions assumed) {
    return buildRuntimeCheck(domains, {.assumed = assumed})->rejected;
  };
  EXPECT_EQ(rejected({}), exclusion("n = 1 or n = 3 or n = 5 or n = 7 or n = 9").set);
  EXPECT_EQ(rejected({.nsw = true}), exclusion("n = 3 or n = 5 or n = 7 or n = 9").set);
  EXPECT_EQ(rejected({.finite = true, .nowrap = true}), exclusion("n = 1 or n = 3 or n = 7").set);
  EXPECT_TRUE(buildRuntimeCheck(domains, {.known = *Set::parse("[n] -> { : n > 9 }")})->alwaysPasses());
  EXPECT_EQ(buildRuntimeCheck(domains, {.known = *Set::parse("[k] -> { : k > 9 }")}).error().message,
            "'k' is no parameter of the domains");
}

TEST(RuntimeCheck, ManyFarExclusionsBecomeOneBox) {
  Domains domains = domainsWith({exclusion("n = 7")});
  for (int k = 1; k <= 40; ++k)
    domains.excluded.push_back(
        exclusion("m > 0 and " + std::to_string(k) + "n + " + std::to_string(1600 / k) + "m >= 2^31"));
  const RuntimeCheck check = *buildRuntimeCheck(domains, {.comparisons = 6});
  EXPECT_FALSE(check.tight);
  EXPECT_EQ(*check.rejected.intersect(exclusion("n, m >= 0").set),
            exclusion("n, m >= 0 and (n = 7 or n > 2^20 or m > 2^20)").set);
  EXPECT_EQ(check.clauses.size(), 5U);
}

std::string randomCondition(std::mt19937 &random, unsigned bits) {
  const auto pick = [&](std::initializer_list<std::string> choices) {
    return choices.begin()[random() % choices.size()];
  };
  const std::string half = "2^" + std::to_string(bits - 1);
  std::string text = "true";
  for (unsigned row = random() % 2; row < 2; ++row) {
    const std::string sum = pick({"n", "m", "n + m", "3n - 2m", "n - m + 1"});
    text += " and " +
            pick({sum, sum, "(" + sum + ") mod 3", "m + floor((" + sum + ")/5)",
                  "(" + sum + ") mod 2^" + std::to_string(bits)}) +
            pick({" < ", " > ", " = "}) + pick({"0", "1", "n", half + " - 1", "1 - " + half});
  }
  return text;
}

/// LLVM folds the check of constant operands to a constant.
bool passesInIr(const RuntimeCheck &check, const Integer &n, const Integer &m, unsigned bits) {
  static llvm::LLVMContext context;
  llvm::IRBuilder<> builder(context);
  const std::array<llvm::Value *, 2> operands{builder.getInt(llvm::APInt(bits, n.get_str(), 10)),
                                              builder.getInt(llvm::APInt(bits, m.get_str(), 10))};
  return llvm::cast<llvm::ConstantInt>(*emitRuntimeCheck(check, operands, builder))->isOne();
}

TEST(RuntimeCheck, NeverOverflowsAndNeverAcceptsAnExclusion) {
  std::mt19937 random(1);
  std::string calls;
  for (int round = 0; round < 48; ++round) {
    const unsigned bits = std::array{8U, 32U, 64U, 128U}[round % 4];
    Domains domains = domainsWith({}, bits);
    for (int k = 0; k <= round % 3; ++k)
      domains.excluded.push_back(exclusion(randomCondition(random, bits)));
    const RuntimeCheck check = *buildRuntimeCheck(domains, {.comparisons = round % 5 == 0 ? 1U : 16U});

    const Integer half = Integer(1) << (bits - 1);
    const std::array<Integer, 7> values{-half, 1 - half, -3, 0, 1, half - 2, half - 1};
    std::string expected;
    for (const Integer &n : values)
      for (const Integer &m : values) {
        const auto holds = [&](const Set &set) { return *set.contains({{"n", n}, {"m", m}}); };
        const bool excluded = std::ranges::any_of(domains.excluded, holds, &Exclusion::set),
                   rejected = holds(check.rejected);
        const bool exact =
            check.tight || (abs(n) <= RuntimeCheck::ordinary && abs(m) <= RuntimeCheck::ordinary);
        ASSERT_TRUE(rejected == excluded || (rejected && !exact))
            << check.rejected << " at " << n << ", " << m;
        ASSERT_EQ(passesInIr(check, n, m, bits), !rejected) << check.inC() << " at " << n << ", " << m;
        expected += rejected ? '0' : '1';
      }
    const std::string type = bits == 128 ? "__int128" : "int" + std::to_string(bits) + "_t";
    calls += "TRY(" + type + ", " + std::to_string(bits) + ", \"" + expected + "\", " + check.inC() + ")\n";
  }

  const std::string program = std::string(POLYDOM_BINARY_DIR) + "/runtime-check-test";
  std::ofstream(program + ".c") << R"(#include <stdint.h>
#define TRY(T, bits, expected, check) { \
  const T most = (T)(((unsigned __int128)1 << (bits - 1)) - 1), v[] = {-most - 1, -most, -3, 0, 1, most - 1, most}; \
  for (int k = 0; k < 49; ++k) { const T n = v[k / 7], m = v[k % 7]; if ((check) != expected[k] - '0') return 1; } }
int main(void) {
)" << calls << "}\n";
  const std::string command = "'" POLYDOM_LLVM_BIN "/clang' -fsanitize=undefined -fsanitize-trap=all '" +
                              program + ".c' -o '" + program + "' && '" + program + "'";
  EXPECT_EQ(std::system(command.c_str()), 0) << command;
}

TEST(RuntimeCheck, NamesAnOperandThatIsMissingOrOfTheWrongType) {
  llvm::LLVMContext context;
  llvm::IRBuilder<> builder(context);
  const RuntimeCheck check = *buildRuntimeCheck(domainsWith({exclusion("m < 0")}));
  const auto emit = [&](llvm::Value *m) {
    return emitRuntimeCheck(check, std::array<llvm::Value *, 2>{nullptr, m}, builder);
  };
  EXPECT_EQ(*emit(builder.getInt32(0)), builder.getTrue());
  EXPECT_EQ(emit(nullptr).error().message, "the parameter 'm' is not available where the check runs");
  EXPECT_EQ(emit(builder.getInt8(0)).error().message, "the operand for 'm' is no integer of 32 bits");
}

} // namespace
} // namespace polydom
