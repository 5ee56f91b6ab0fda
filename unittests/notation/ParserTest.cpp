#include "notation/Dialect.h"
#include "polydom/sets/UnionRelation.h"

#include <gtest/gtest.h>
#include <isl/set.h>

namespace polydom {
namespace {

std::string repeated(std::string_view text, std::size_t count) {
  std::string result;
  while (count-- > 0)
    result += text;
  return result;
}

TEST(Parser, ReadsSetsAsPeopleSaveThem) {
  const Set clean = *Set::parse("[n] -> { [i] : 0 <= i < n }");
  for (const char *text :
       {"\xEF\xBB\xBF[n] -> { [i] : 0 <= i < n }\r\n", "  [n] -> { Stmt[i0] : 0 <= i0 < n; };",
        "# a loop\n[n] -> {\n [i] : i >= 0 && # and\n i < n }\n\n", "[n]->{[i]:0<=i/\\i<n*2^0}"}) {
    const Result<Set> set = Set::parse(text);
    ASSERT_TRUE(set) << text << ": " << set;
    EXPECT_EQ(*set, clean);
  }
  EXPECT_EQ(Set::parse("[n, n'] -> { : n < n' }")->str(), "[n, n_1] -> { : n_1 > n }");
}

TEST(Parser, ReadsWhatIslReads) {
  const Context context;
  for (const char *text : {
           "[n, m] -> { S[i, j] : 0 <= i, j < n, m and i != j }",
           "[n] -> { [n, i, i, 2i + 1, k = 0:9, :n, 3:] }",
           "{ [A[i] -> [j]] : i < j; [A[x] -> [y]] : x = 2y }",
           "[n] -> { [i] : -2i mod 3 + 2*i // 5 >= i % 4 - (n - 1)/2 }",
           "[n] -> { [i] : i/2 < n/3 and i*3 > -n }",
           "[n] -> { [i] : ceil((i + floor(n/3))/2) = ceild(n, 4) or floord(i, 7) = [n/2] }",
           "[n, m] -> { [i] : max(0, n - 9, min(m, 5)) <= i <= min(n, 2m) + max(n, 1) }",
           "[n] -> { [i] : exists (e0 = floor((i)/2), b : 2e0 = i and 3b <= n < 5b) and i > 0 }",
           "[n] -> { [i] : exists a : i = 3a and not (exists b : n = 2b + a) or a > 9 > i > a }",
           "[n] -> { [i] : i > 0 implies (i < n) && !(i = 4) || FALSE }",
           "{ [i] : i != 1 and i != 2 and i != 4 and 2i != 010 and 6i + 3 != 0 }",
           "[n] -> { : n < -3; : n > 0; }",
           "{ [-1 // 4, - 1 // 4, 2 * -3 % 4, -2^3, - 2^2, 1 - 2^2] }",
           "[n][m = 2n] -> { [*, :][n > 0 ? 1 : m < -4 ? 2 : 3, i = 0 : n > 3] }",
           "[n] -> { [i, j] : i, j << 1, n or i, j >>= n, 9 }",
           "[n] -> { floor[i] : (exists a = n/2, b = a > 0 ? a : 1 : i = b) }",
       }) {
    const Result<Set> set = Set::parse(text, context);
    isl_set *theirs = isl_set_read_from_str(context.raw(), text);
    ASSERT_TRUE(set && theirs != nullptr) << text << ": " << set;
    EXPECT_EQ(*set, Set::adopt(theirs, context)) << text;
  }
  EXPECT_EQ(*Set::parse("[n] -> { : min(n/8, n/4) <= n - 1 }"), *Set::parse("[n] -> { : n >= 2 }"));
  EXPECT_EQ(*Set::parse("[n] -> { : (n > 0 ? n : -n) <= -(2^2) + 6 }"),
            *Set::parse("[n] -> { : -2 <= n <= 2 }"));
}

TEST(Parser, NamesThePlaceAndTheCause) {
  const Context context;
  for (const auto &[text, message] : std::initializer_list<std::pair<std::string, std::string>>{
           {"", "column 1: expected a set, such as '[n] -> { [i] : 0 <= i < n }'"},
           {"{[i]:i>0} or {[0]}", "column 11: unexpected 'or' after the end of the set"},
           {"{ [i] } \"abc", "column 9: unexpected character '\"'"},
           {std::string("{ [i] \0}", 8), "column 7: unexpected byte 0: sets are ASCII text"},
           {"{ [i] : i > 0", "column 1: '{' is never closed"},
           {"{ [i] : (i > 0 }", "column 16: '}' does not close '('"},
           {"{ [i] :\n 0 <= i < n }", "line 2, column 11: 'n' is not declared as a parameter or a dimension"},
           {"[n, min] -> { [i] }", "column 5: 'min' is a keyword of isl, and cannot be a name"},
           {"{ [i] : i*i > 0 }", "column 11: a product needs a constant factor"},
           {"{ [i] : i mod 0 = 0 }", "column 15: a divisor must be a positive number, and '0' is not"},
           {"{ [i] : i > and i < 3 }", "column 13: expected a number or a name, not 'and'"},
           {"{ [i] -> [j] }", "column 7: this is a relation, not a set"},
           {"[n] -> { }",
            "column 10: the set has no tuple: write '{ [i] : false }' or '{ : false }' for an empty one"},
           {"{ A[i]; B[i] }", "column 9: this part of the set has another tuple than the first"},
           {"{ [A[i] -> X[j]]; [A[i] -> Y[j]] }",
            "column 19: this part of the set has another tuple than the first"},
           {"{ [[i] -> [j]]; [i, j] }", "column 17: this part of the set has another tuple than the first"},
           {"{ [[i] -> []]; [[] -> [i]] }",
            "column 16: this part of the set has another tuple than the first"},
           {"{ []; : true }", "column 7: this part of the set has another tuple than the first"},
           {"{ [-2^2] }", "column 4: a sign before an even power is ambiguous: write -(2^32), for example"},
           {"{ [i, i - 1 // 4] }",
            "column 13: '//' on a number that is subtracted is ambiguous: use parentheses"},
           {"{ [i, 2i % 4 % 3] }",
            "column 14: isl may apply this '%' to more than its factor: use parentheses"},
           {"{ [i] : (i + 1 % 3 = 0) }",
            "column 16: isl may apply this '%' to more than its factor: use parentheses"},
           {"{ [i] : i << 1, 2 }", "column 11: '<<' compares two lists of one length"},
           {"{ [i] : i << 1/2 }", "column 11: '<<' compares no fractions: use floor"},
           {"{ rat: [i] : 0 < i < 1 }", "column 3: 'rat' is not supported: sets hold integer points"},
           {"[n, n] -> { : n > 0 }", "column 5: 'n' is declared twice"},
           {"{ [i] : i < 9^999999999 }", "column 15: the number has more than 4096 bits"},
           {"{ [i] : i < 2^i }", "column 15: expected a number, not 'i'"},
           {"{ [" + repeated("9", 5000) + "] }", "column 4: the number has more than 4096 bits"},
       }) {
    const Result<Set> set = Set::parse(text, context);
    ASSERT_FALSE(set) << text;
    EXPECT_EQ(set.error().message, message);
  }
  EXPECT_EQ(context.liveObjects(), 0U);
}

TEST(Parser, RefusesWhatWouldOverflowTheStackOrMemory) {
  constexpr std::size_t deep = 100'000;
  for (const char *unit : {"(", "not ", "2*", "2*-", "- ", "floor("}) {
    const Result<Set> set = Set::parse("{ [i] : " + repeated(unit, deep) + "i > 0 }");
    ASSERT_FALSE(set) << unit;
    EXPECT_TRUE(set.error().message.ends_with("nested more than 200 deep")) << set;
  }
  EXPECT_TRUE(Set::parse("{ [i] : " + repeated("(", 150) + "i" + repeated(")", 150) + " > 0 }"));
  EXPECT_TRUE(Set::parse("{ [i] : " + repeated("not 2*i < 0 and ", 300) + "true }"));
  EXPECT_TRUE(Set::parse("{ [" + repeated("0, ", deep) + "0] }").error().message.ends_with("2000 variables"));
  std::string names = "x", product = "true";
  for (int k = 0; k < 40; ++k) {
    names += ", x" + std::to_string(k);
    product += " and x" + std::to_string(k) + " != 0";
  }
  EXPECT_EQ(Set::parse("{ [" + names + "] : " + product + " }").error().message,
            "the set is too large: it multiplies out to millions of constraints");
  EXPECT_FALSE(Set::parse(std::string(Set::maxTextSize + 1, ' ')));
}

TEST(Parser, ReadsLongSums) {
  std::string names = "x", sum = "x";
  for (int k = 0; k < 1900; ++k) {
    names += ", x" + std::to_string(k);
    sum += " - x" + std::to_string(k);
  }
  const Result<Set> set = Set::parse("{ [" + names + "] : " + repeated(sum + " > 0 and ", 20) + "true }");
  ASSERT_TRUE(set) << set;
  EXPECT_EQ(set->constraints(), 1U);
}

TEST(Parser, TellsRelationsFromSets) {
  EXPECT_EQ(Relation::parse("{ S[i] }").error().message, "column 8: this is a set, not a relation");
  EXPECT_EQ(Relation::parse("{ S[i] -> [i]; T[i] -> [i] }").error().message,
            "column 16: this part of the relation has another tuple than the first");
  EXPECT_EQ(Relation::parse("{ }").error().message,
            "column 3: the relation has no tuples: write '{ [i] -> [j] : false }' for an empty one");
  EXPECT_EQ(UnionRelation::parse("{ S[i] -> [i]; T[i] }").error().message,
            "column 21: this is a set, not a relation");
  EXPECT_EQ(UnionSet::parse("{ S[i]; T[i] -> [i] }").error().message,
            "column 14: this is a relation, not a set");
  EXPECT_EQ(UnionSet::parse("{ : true }").error().message,
            "column 3: expected a tuple such as '[i]', not ':'");
  EXPECT_EQ(UnionRelation::parse("[n] -> {  }")->str(), "[n] -> { }");
}

TEST(Parser, KeepsTheMeaningOfSavedClaims) {
  for (const auto &[saved, meaning] : std::initializer_list<std::pair<std::string, std::string>>{
           {"[i] : i > -2^32", "[i] : i > -4294967296"},
           {"[i] : i = n * -2^2", "[i] : i = -4n"},
           {"[i] : i < n - 1 // 4", "[i] : i < n"},
           {"[i] : 2i % 4 % 3 = n", "[i] : 2*((i % 4) % 3) = n"},
           {"[i] : (i + 1 % 3 = 0)", "[i] : i = -1"},
           {"[-1 // 4, -5 % 3, 2 * -3 % 4, - -5 % 3]", "[0, -2, -6, 2]"},
           {"[[0] -> [1]]; [2, 3]", "[0, 1]; [2, 3]"},
       }) {
    const Result<Set> set = parseSetIn(Dialect::Claims, "[n] -> { " + saved + " }", Context::ofThisThread());
    ASSERT_TRUE(set) << saved << ": " << set;
    EXPECT_EQ(*set, *Set::parse("[n] -> { " + meaning + " }")) << saved;
  }
}

} // namespace
} // namespace polydom
