#include "Command.h"

namespace polydom::tool {
namespace {

using Draw = CommandTest;

TEST_F(Draw, WritesEachKindOfPicture) {
  write("f.ll", guardedLoop("f"));
  write(
      "wrong.json",
      R"({"function": "f", "blocks": [{"name": "loop", "domain": "[count2] -> { [i] : 0 <= i < count2 }"}]})");
  for (const auto &[options, text] : std::initializer_list<std::pair<Words, const char *>>{
           {{"--block", "%loop", "--at", "count=1,count2=3"}, "at count = 1, count2 = 3"},
           {{"--gap", "loop"}, "the witness: count = 1, count2 = 0"},
           {{"--claims", "wrong.json", "--axes", "i0,count"}, "claimed, but never runs"},
           {{"--graph"}, "digraph"},
       }) {
    Words command{commandPath, "draw", "f.ll"};
    command.insert(command.end(), options.begin(), options.end());
    const Finished finished = run(command);
    EXPECT_EQ(finished.status, 0) << finished.errors;
    EXPECT_THAT(finished.output, HasSubstr(text));
  }
}

TEST_F(Draw, SaysWhyThereIsNoPicture) {
  write("f.ll", guardedLoop("f"));
  write("two.ll", guardedLoop("f") + guardedLoop("g"));
  write("right.json", run({commandPath, "domains", "f.ll", "--json"}).output);
  for (const auto &[options, status, text] : std::initializer_list<std::tuple<Words, int, const char *>>{
           {{"f.ll"}, 2, "needs one of"},
           {{"two.ll", "--graph"}, 2, "choose one function with --function: f, g"},
           {{"f.ll", "--block", "x"}, 2, "there is no block 'x'; there are entry, loop, after"},
           {{"f.ll", "--block", "loop", "--at", "count"}, 2, "'count' is not like n=8"},
           {{"f.ll", "--block", "loop", "--at", "n=1"}, 2, "there is no parameter or counter 'n'"},
           {{"f.ll", "--claims", "right.json"}, 3, "no refutation to draw"},
       }) {
    Words command{commandPath, "draw"};
    command.insert(command.end(), options.begin(), options.end());
    const Finished finished = run(command);
    EXPECT_EQ(finished.status, status) << text;
    EXPECT_EQ(finished.output, "");
    EXPECT_THAT(finished.errors, HasSubstr(text));
  }
}

} // namespace
} // namespace polydom::tool
