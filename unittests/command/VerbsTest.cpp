/// What `domains`, `check` and `simplify` print, for programs and for people.
#include "Command.h"
#include "polydom/sets/Set.h"

namespace polydom::tool {
namespace {

using Verbs = CommandTest;

Set set(const std::string &text) { return *Set::parse(text); }

Set domainOf(const nlohmann::json &answer, const std::string &name) {
  for (const nlohmann::json &block : answer.at("blocks"))
    if (block.at("name") == name)
      return set(block.at("domain"));
  throw std::out_of_range("no block " + name);
}

TEST_F(Verbs, DomainsGivesEachBlockAndTheExclusions) {
  const nlohmann::json answer = answers({"domains", "-"}, 0, guardedLoop("f")).at(0);
  EXPECT_EQ(answer["function"], "f");
  EXPECT_EQ(answer["parameters"][1]["name"], "count2");
  EXPECT_EQ(answer["parameters"][1]["bits"], 64);
  const Set ends = set("[count2] -> { : count2 > 0 }");
  EXPECT_EQ(*domainOf(answer, "loop").intersect(ends),
            set("[count, count2] -> { [i] : count > 0 and 0 <= i < count2 }"));
  // Over the integers the loop is endless just where, on the machine, its counter overflows.
  Words reasons;
  for (const nlohmann::json &exclusion : answer["excluded"]) {
    reasons.push_back(exclusion["reason"]);
    EXPECT_EQ(set(exclusion["set"]), set("[count, count2] -> { : count > 0 and count2 <= 0 }"));
  }
  EXPECT_THAT(reasons, ::testing::Contains("undefined"));
}

TEST_F(Verbs, DomainsAreSimplifiedUnderAssumptions) {
  const nlohmann::json answer = answers({"domains", "-", "--assume", "nsw"}, 0, R"(
define void @f(i8 %n) {
entry:
  %sum = add nsw i8 %n, 100
  %zero = icmp eq i8 %sum, 0
  br i1 %zero, label %test, label %test
test:
  %small = icmp slt i8 %n, 50
  br i1 %small, label %then, label %end
then:
  br label %end
end:
  ret void
})")
                                    .at(0);
  EXPECT_EQ(domainOf(answer, "then"), set("{ [] }"));
  EXPECT_EQ(answer["blocks"][2]["needs"], Words{"nsw"});
  EXPECT_EQ(answer["blocks"][3]["needs"], Words{});
}

TEST_F(Verbs, DomainsExplainsAnExclusion) {
  const std::string text = polydom({"domains", "-", "--blocks"}, guardedLoop("f")).output;
  EXPECT_THAT(text, HasSubstr("parameters, read as signed: i64 count, i64 count2"));
  EXPECT_THAT(text, HasSubstr("undefined behaviour from %next"));
}

TEST_F(Verbs, RegionsGoByNumberAndByNamesWithColons) {
  write("f.ll", R"(
define void @other() {
  ret void
}
define void @"odd name"(i32 %n) {
  %1 = icmp sgt i32 %n, 0
  br i1 %1, label %2, label %"x:y"
2:
  br label %"a:b"
"a:b":
  br label %"x:y"
"x:y":
  ret void
})");
  const std::tuple<Words, std::string, std::size_t> cases[] = {
      {{"--function", "odd name", "--region", "2:x:y"}, "2", 2},
      {{"--function", "@odd name", "--region", "%2:%a:b"}, "2", 1},
      {{"--region", "a:b:x:y"}, "a:b", 1},
      {{"--region", "0:"}, "0", 1},
  };
  for (auto [arguments, entry, blocks] : cases) {
    arguments.insert(arguments.begin(), {"domains", "f.ll"});
    const nlohmann::json answer = answers(arguments).at(0);
    EXPECT_EQ(answer["entry"], entry);
    EXPECT_EQ(answer["blocks"].size(), blocks) << arguments.back();
    EXPECT_EQ(domainOf(answer, entry), set("{ [] }"));
  }
}

TEST_F(Verbs, CheckFollowsTheAssumptions) {
  const std::tuple<std::string, Words, int, Words> cases[] = {
      {"nsw", {}, 0, {"nsw"}},
      {"nsw", {"--assume", "none"}, 1, {}},
      {"nsw", {"--assume", "finite"}, 0, {"finite"}},
      {"", {}, 0, {"finite"}},
      {"", {"--assume", "nsw"}, 1, {}},
      {"", {"--assume", "none", "--exact"}, 0, {}},
  };
  for (auto [flag, arguments, status, needs] : cases) {
    SCOPED_TRACE(flag + ::testing::PrintToString(arguments));
    arguments.insert(arguments.begin(), {"check", "-"});
    const nlohmann::json answer = answers(arguments, status, guardedLoop("f", flag)).at(0);
    const nlohmann::json &loop = answer["loops"].at(0);
    EXPECT_EQ(answer["verdict"], status == 0 ? "proved" : "refuted");
    EXPECT_EQ(loop["header"], "loop");
    EXPECT_EQ(loop["block"], "after");
    if (status == 0)
      EXPECT_EQ(loop["needs"], needs);
    else
      EXPECT_EQ(loop["witness"]["parameters"], nlohmann::json({{"count", 1}, {"count2", 0}}));
  }
}

TEST_F(Verbs, CheckExplainsTheGap) {
  const std::string proved = polydom({"check", "-"}, guardedLoop("f")).output;
  EXPECT_THAT(proved, HasSubstr("loop at %loop: proved, needs nsw"));
  EXPECT_THAT(proved, HasSubstr("count > 0 and count2 <= 0"));
  EXPECT_THAT(proved, HasSubstr("nsw on %next: in the gap it overflows"));
  const std::string refuted = polydom({"check", "-", "--assume", "nsw"}, guardedLoop("f", "")).output;
  EXPECT_THAT(refuted, HasSubstr("count = 1, count2 = 0"));
  EXPECT_THAT(refuted, HasSubstr("on the machine the counter wraps"));
}

TEST_F(Verbs, AWitnessPastSixtyFourBitsIsAJsonNumber) {
  const Finished finished = polydom({"check", "-", "--json", "--assume", "nsw"}, R"(
define void @f(i128 %n) {
entry:
  %stay = icmp eq i128 %n, 1267650600228229401496703205376
  br label %loop
loop:
  br i1 %stay, label %loop, label %after
after:
  ret void
})");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.output, HasSubstr(R"("parameters":{"n":1267650600228229401496703205376})"));
}

TEST_F(Verbs, NamesFromTheInputStayText) {
  const std::string ir = guardedLoop(R"("a\1B[2J\FF\22b")");
  for (const char *verb : {"domains", "check"}) {
    EXPECT_THAT(polydom({verb, "-"}, ir).output,
                ::testing::AllOf(HasSubstr("a\\1B[2J"), Not(HasSubstr("\x1B"))));
    EXPECT_EQ(answers({verb, "-"}, 0, ir).size(), 1U);
  }
}

TEST_F(Verbs, SimplifyReadsFilesAsPeopleSaveThem) {
  const std::string sets[] = {"[n] -> { [i] : 0 <= i < n or (i = n and n >= 0) }",
                              "[n] -> { [i] : 0 <= i < n and n > 0 and i < 99 }"};
  const std::string context = "[n] -> { : n <= 8 }";
  const std::string texts[] = {
      sets[0] + '\n' + sets[1] + '\t' + context,
      "\xEF\xBB\xBF" + sets[0] + "\r\n\r\n" + sets[1] + '\t' + context + "\r\n",
      "# from Polly\n \t" + sets[0] + ";\t\n\n  " + sets[1] + "; \t " + context + ";\n\n",
  };
  for (const std::string &text : texts) {
    const Finished finished = polydom({"simplify", write("sets.txt", text)});
    EXPECT_EQ(finished.status, 0) << finished.errors;
    EXPECT_EQ(finished.output, "[n] -> { [i] : 0 <= i <= n }\n[n] -> { [i] : 0 <= i < n }\n");
  }
}

TEST_F(Verbs, SimplifyStopsAtABadLine) {
  const Finished finished = polydom({"simplify", write("sets.txt", "{ [i] }\n\n{ [i] : i < }\n{ [i] }\n")});
  EXPECT_EQ(finished.status, 2);
  EXPECT_EQ(finished.output, "{ [i] }\n");
  EXPECT_THAT(finished.errors, HasSubstr("sets.txt:3:"));
}

} // namespace
} // namespace polydom::tool
