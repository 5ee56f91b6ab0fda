#include "polydom/domains/Domains.h"
#include "polydom/llvm/Reader.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace polydom {
namespace {

/// Whether n = 20 is excluded as undefined, in a loop that halves what `start` makes of the loaded n.
bool excludesTwenty(const std::string &metadata, const std::string &start) {
  const Program program = *parseProgram("define void @f(ptr %p) {\nentry:\n%n = load i8, ptr %p" + metadata +
                                        "\n%start = " + start + R"(
      br label %loop
    loop:
      %x = phi i8 [ %start, %entry ], [ %half, %loop ]
      %half = lshr i8 %x, 1
      %done = icmp eq i8 %half, 0
      br i1 %done, label %exit, label %loop
    exit:
      ret void
    }
    !0 = !{i8 0, i8 10})");
  const Domains domains = *buildDomains(program);
  return std::ranges::any_of(domains.excluded, [](const Exclusion &exclusion) {
    return exclusion.reason == Reason::Undefined && *exclusion.set.contains({{"n", 20}});
  });
}

TEST(Poison, OfALoadOutsideItsRangeReachesAVariableThatIsNotFollowed) {
  EXPECT_TRUE(excludesTwenty(", !range !0", "add i8 %n, 1"));
  EXPECT_FALSE(excludesTwenty(", !range !0", "freeze i8 %n"));
  EXPECT_FALSE(excludesTwenty("", "add i8 %n, 1"));
}

} // namespace
} // namespace polydom
