#include "polydom/verify/Predicates.h"
#include "domains/Executions.h"
#include "polydom/program/Builder.h"

#include <algorithm>

namespace polydom::tests {
namespace {

struct Recurrences {
  Program program;
  BlockId body;
  ValueId low, high, fromMinusOne, fromOne;
};

/// {init,+,1}<nsw>, {1+init,+,1}<nsw>, {-1,+,1}<nsw> and {1,+,1}<nuw> on 8 bits, in a loop of at most `most`
/// trips.
Recurrences recurrences(int most) {
  ProgramBuilder b("recurrences", 8);
  const Expr init = b.parameter("init"), n = b.parameter("n", 32);
  const CountedLoop k =
      b.countedLoop(b.block("entry"), "k", {.start = b.constant(0, 32), .bound = b.min(n, most)});
  const Induction low = b.induction(k.header, "low", {.start = init}),
                  high = b.induction(k.header, "high", {.start = init + 1});
  const Induction fromMinusOne = b.induction(k.header, "a", {.start = -1});
  const Induction fromOne = b.induction(k.header, "b", {.start = 1, .wrap = Wrap::Nuw});
  return {b.finish(), k.body, low.id(), high.id(), fromMinusOne.id(), fromOne.id()};
}

TEST(KnownPredicates, CompareRecurrences) {
  const Recurrences brief = recurrences(127), longer = recurrences(200);
  EXPECT_EQ(KnownPredicates(brief.program)
                .holds(brief.body, Predicate::Sle, brief.fromMinusOne, brief.fromOne)
                ->verdict,
            Verdict::Proved);
  KnownPredicates known(longer.program);
  EXPECT_EQ(known.holds(longer.body, Predicate::Sle, longer.low, longer.high)->verdict, Verdict::Proved);
  const Witness witness = known.holds(longer.body, Predicate::Sle, longer.fromMinusOne, longer.fromOne)
                              ->witness.value_or(Witness());
  EXPECT_TRUE(witness.replayed);
  EXPECT_EQ(witness.parameters.at(1).number, 128);
  EXPECT_EQ(witness.iteration, std::vector<Integer>{127});
  EXPECT_FALSE(known.holds(longer.body, Predicate::Eq, longer.low, longer.program.findValue("n")));
}

TEST(KnownPredicates, DoNotDependOnTheOrderOfQuestions) {
  const Recurrences loop = recurrences(200);
  std::vector<std::tuple<Predicate, ValueId, ValueId>> questions;
  for (const Predicate predicate : {Predicate::Sle, Predicate::Ult, Predicate::Ne})
    for (const ValueId a : {loop.low, loop.high, loop.fromMinusOne, loop.fromOne})
      for (const ValueId b : {loop.high, loop.fromOne})
        questions.emplace_back(predicate, a, b);
  const auto answers = [&](unsigned seed) {
    std::ranges::shuffle(questions, std::mt19937(seed));
    KnownPredicates known(loop.program);
    std::map<decltype(questions)::value_type, std::pair<Verdict, std::vector<Integer>>> all;
    for (const auto &[predicate, a, b] : questions) {
      const PredicateAnswer answer = *known.holds(loop.body, predicate, a, b);
      EXPECT_NE(answer.verdict, Verdict::Unknown);
      all[{predicate, a, b}] = {answer.verdict, answer.witness.value_or(Witness()).iteration};
    }
    return all;
  };
  const auto first = answers(0);
  for (unsigned seed = 1; seed < 4; ++seed)
    EXPECT_EQ(answers(seed), first);
}

/// Asks whether the first header phi stays below m, and compares with all runs.
TEST(KnownPredicates, AgreeWithExecution) {
  std::map<Verdict, std::size_t> verdicts;
  expectNoFault(80, {.bits = 4}, [&](const Program &program) -> std::string {
    if (program.loops().empty() || program.block(program.loops().back().header).instructions.empty())
      return "";
    const BlockId header = program.loops().back().header;
    const ValueId phi = program.block(header).instructions.front(), m = program.arguments()[1];
    const Result<PredicateAnswer> answer = KnownPredicates(program).holds(header, Predicate::Ne, phi, m);
    if (!answer)
      return "";
    Interpreter interpreter(program);
    bool fails = false;
    for (int pair = 0; pair < 256 && !fails; ++pair) {
      const auto visit = [&](const Instance &at) {
        fails |= at.block() == header && at.value(phi) == at.value(m);
        return true;
      };
      const Outcome outcome = interpreter.run({pair / 16, pair % 16}, {.visitEnd = visit}).outcome;
      fails &= outcome != Outcome::Undefined;
    }
    ++verdicts[answer->verdict];
    return answer->verdict == (fails ? Verdict::Proved : Verdict::Refuted)
               ? std::string(nameOf(answer->verdict))
               : "";
  });
  EXPECT_GT(verdicts[Verdict::Proved], 0U);
  EXPECT_LE(verdicts[Verdict::Unknown], verdicts[Verdict::Refuted] / 10);
}

} // namespace
} // namespace polydom::tests
