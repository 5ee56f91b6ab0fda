#include "polydom/sets/UnionRelation.h"

#include <gtest/gtest.h>

#include <random>

namespace polydom {
namespace {

TEST(Printer, WritesAsAPersonWould) {
  for (const auto &[given, printed] : std::initializer_list<std::pair<const char *, const char *>>{
           {"[n] -> { S[i] : i <= n - 1 and i >= 0 }", "[n] -> { [i0] : 0 <= i0 < n }"},
           {"[n] -> { [i] : 1 <= i <= n - 2 }", "[n] -> { [i0] : 0 < i0 < n - 1 }"},
           {"[n] -> { [i, j] : i + j < n and j >= 0 and 0 <= i <= 9 and n > 2 }",
            "[n] -> { [i0, i1] : n >= 3 and 0 <= i0 <= 9 and 0 <= i1 < n - i0 }"},
           {"{ [i, j] : -3 <= 2i + j <= 9 }", "{ [i0, i1] : -3 <= 2i0 + i1 <= 9 }"},
           {"{ [i] : exists a : i = 2a + 1 and 0 <= a }", "{ [i0] : i0 > 0 and i0 mod 2 = 1 }"},
           {"{ [i] : exists a : 3a = 1 - i }", "{ [i0] : i0 mod 3 = 1 }"},
           {"[n] -> { [i] : i >= 0 and 3i < n }", "[n] -> { [i0] : 0 <= 3i0 < n }"},
           {"{ [i] : (-i) mod 8 < 3 }", "{ [i0] : (i0 + 2) mod 8 <= 2 }"},
           {"{ [i] : (i + 3) mod 8 < 3 }", "{ [i0] : i0 mod 8 >= 5 }"},
           {"{ [i] : i mod 8 < 3 }", "{ [i0] : i0 mod 8 <= 2 }"},
           {"[n] -> { [i] : 5*floor(n/3) > i }", "[n] -> { [i0] : i0 < 5*floor(n/3) }"},
           {"[n] -> { : n = 10 or n > 20 or n = 9 or n < 0 }",
            "[n] -> { : n < 0 or n = 9 or n = 10 or n >= 21 }"},
           {"[a, b] -> { : (b > 0 and a > 0) or a <= 0 }", "[a, b] -> { : a <= 0 or (a > 0 and b > 0) }"},
           {"[i0] -> { [i] : i = i0 + 2^64 }", "[i0] -> { [i0_1] : i0_1 = i0 + 18446744073709551616 }"},
           {"[n] -> { [i] : 1 = 0 }", "[n] -> { [i0] : false }"},
           {"[n] -> { : }", "[n] -> { : true }"},
           {"{ [] }", "{ [] }"},
       })
    EXPECT_EQ(Set::parse(given)->withoutNames().str(), printed);
}

TEST(Printer, KeepsNames) {
  for (const char *text : {"[n] -> { S[row, column] : 0 <= row < n and column = row }", "{ S[] }",
                           "{ min[i] : false }", "{ T'[[A[i] -> []] -> B[j, k]] : k = i }"})
    EXPECT_EQ(Set::parse(text)->str(), text);
  EXPECT_EQ(Set::parse("[n] -> { [n', i, i', *] }")->str(), "[n] -> { [n_1, i, i_1, i3] }");
  EXPECT_EQ(Set::parse("{ [0, i0] }")->str(), "{ [i0_, i0] : i0_ = 0 }");
  EXPECT_EQ(Set::parse("{ [0]; [k] : k > 0 }")->str(), "{ [k] : k = 0 or k > 0 }");
}

TEST(Printer, NestedQuotientsDoNotDoubleInLength) {
  const auto chain = [](int depth) {
    std::string text = "i";
    for (int level = 0; level < depth; ++level)
      text = "(3*(" + text + ") + 1) mod " + std::to_string(1001 + (2 * level));
    return Set::parse("{ [i] : 0 <= i < 9 and " + text + " < 500 }");
  };
  EXPECT_EQ(chain(40).error().message, "quotients are nested too deeply for isl");
  EXPECT_LT(chain(14)->str().size(), 10'000U);
  const Set set = *chain(6);
  EXPECT_NE(set.str().find("= floor("), std::string::npos) << set;
  EXPECT_EQ(*Set::parse(set.str())->points(), *set.points());
}

TEST(Printer, IsReadBackToTheSameSet) {
  std::mt19937 random(1);
  const auto pick = [&](std::initializer_list<const char *> choices) {
    return std::string(choices.begin()[random() % choices.size()]);
  };
  const auto sum = [&](bool existential) {
    std::string text = pick({"0", "1", "-1", "5", "-7"});
    for (const char *name : {"n", "i", "j", "e"})
      if (random() % 2 == 0 && (existential || *name != 'e'))
        text += pick({" + ", " - "}) + pick({"", "", "2", "3"}) + name;
    return text + (text.size() < 3 ? " + i" : "");
  };
  for (int round = 0; round < 300; ++round) {
    std::string text = pick({"[n]", "[a, b, c, n, d, f]"}) + " -> { [i, j] : false";
    for (unsigned disjunct = random() % 2; disjunct < 2; ++disjunct) {
      text += " or (exists e : true";
      for (unsigned row = random() % 3; row < 3; ++row) {
        std::string value = sum(round % 3 == 0);
        if (random() % 3 == 0)
          value = random() % 2 == 0 ? "(" + value + ") mod " + pick({"2", "3", "8"})
                                    : "floor((" + value + ")/" + pick({"2", "5"}) + ")";
        text += " and " + value + pick({" < ", " >= ", " >= ", " = "}) + pick({"1", "2", "j", "n"});
      }
      text += ")";
    }
    const Result<Set> set = Set::parse(text + " }");
    ASSERT_TRUE(set) << text << ": " << set;
    const Result<Set> back = Set::parse(set->str());
    ASSERT_TRUE(back) << set << ": " << back;
    ASSERT_EQ(*back, *set) << text;
    EXPECT_LE(back->disjuncts(), set->disjuncts()) << set;
  }
}

TEST(Printer, WritesOutputsAsTheirValues) {
  for (const char *text : {"{ S[i, j] -> [i, 0, j] }", "[n] -> { S[i] -> T[n - i, 2i] : i > 0; U[] -> [] }",
                           "{ S[i] -> S[j] : j = i + 1 }", "{ [A[i] -> []] -> [[i] -> B[1]] }"})
    EXPECT_EQ(UnionRelation::parse(text)->str(), text);
}

} // namespace
} // namespace polydom
