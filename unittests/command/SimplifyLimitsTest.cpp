/// What `simplify` says when a limit stops it.
#include "Command.h"

namespace polydom::tool {
namespace {

using SimplifyLimits = CommandTest;

/// With more work, the limit moves from reading to simplifying, and then goes.
TEST_F(SimplifyLimits, EachStopNamesItsOptionAndKeepsTheLine) {
  const std::string line = "{ [i, j] : 0 <= j <= i <= 9 or 0 <= i < j <= 9 }\n";
  int stops = 0;
  for (int work = 1; work < 1'000'000; work *= 2, ++stops) {
    const Finished finished = polydom({"simplify", "--work", std::to_string(work), "-"}, line);
    if (finished.status == 0) {
      EXPECT_EQ(finished.output, "{ [i, j] : 0 <= i <= 9 and 0 <= j <= 9 }\n");
      EXPECT_GT(stops, 0);
      return;
    }
    EXPECT_EQ(finished.status, 3);
    EXPECT_EQ(finished.output, line);
    EXPECT_THAT(finished.errors, HasSubstr("--work raises it"));
  }
  FAIL() << "no budget was enough";
}

} // namespace
} // namespace polydom::tool
