#include "domains/Executions.h"
#include "polydom/program/Builder.h"
#include "polydom/program/Generator.h"
#include "polydom/program/Interpreter.h"
#include "polydom/testing/Matchers.h"
#include "verify/lemmas/Ranges.h"

#include <isl/set.h>

#include <gtest/gtest-spi.h>

#include <random>
#include <set>

namespace polydom {
namespace {

using namespace polydom::testing;
using ::testing::HasSubstr;

/// for (i = 0; i `test` n; i += step)
Program counting(unsigned bits, Predicate test = Predicate::Slt, Wrap wrap = Wrap::Nsw, int step = 1) {
  ProgramBuilder b("f", bits);
  b.countedLoop(b.block("entry"), "i", {.bound = b.parameter("n"), .step = step, .test = test, .wrap = wrap});
  return b.finish();
}

Claim about(const Program &program, const char *block, const char *domain) {
  return {.program = program, .blocks = {{program.findBlock(block), *Set::parse(domain)}}};
}

/// "proved nsw", "unknown" or "missing 3 [2]", with a star for a witness that was not replayed.
std::string summary(const Claim &claim, Assumptions assumed = {}) {
  const Verification result = *verify(claim, {.assumed = assumed});
  if (!result.witness)
    return std::string(nameOf(result.verdict)) + (result.needs.nsw ? " nsw" : "") +
           (result.needs.finite ? " finite" : "") + (result.needs.nowrap ? " nowrap" : "");
  EXPECT_TRUE(result.witness->smallest);
  std::string text(nameOf(result.witness->kind));
  for (const Binding &argument : result.witness->parameters)
    text += ' ' + argument.number.get_str();
  for (const Integer &counter : result.witness->iteration)
    text += " [" + counter.get_str() + ']';
  return result.witness->replayed ? text : text + '*';
}

TEST(Verify, GivesTheSmallestWitness) {
  const char *const right = "[n] -> { [i] : 0 <= i < n }";
  const struct {
    Program program;
    const char *domain, *expected;
    Assumptions assumed{};
  } cases[] = {
      {counting(32), right, "proved"},
      {counting(unbounded), right, "proved"},
      {counting(32), right, "proved", {.finite = true, .nowrap = true}},
      {counting(32), "[n] -> { [i] : 0 <= i <= n }", "extra 0 [0]"},
      {counting(32), "[n] -> { [i] : i < n }", "extra 0 [-1]"},
      {counting(32), "[n] -> { [i] : 0 <= i < n and i != 4 }", "missing 5 [4]"},
      {counting(32), "[n] -> { [i] : 0 <= i < n or (i = 9 and (n = 3 or n = -3)) }", "extra 3 [9]"},
      {counting(64), "[n] -> { [i] : 0 <= i < n or i = n = 2^40 }", "extra 1099511627776 [1099511627776]*"},
      {counting(64), "[n] -> { [i] : 0 <= i < n and (n != 2^40 or i != 7) }", "missing 1099511627776 [7]*"},
      {counting(32, Predicate::Ne), right, "proved nsw"},
      {counting(8, Predicate::Ne, Wrap::Wraps), right, "missing -1 [0]"},
      {counting(8, Predicate::Ne, Wrap::Wraps), right, "proved nowrap", {.nowrap = true}},
      {counting(8, Predicate::Ne, Wrap::Wraps), "[n] -> { [i] : 0 <= i < n mod 256 }", "proved"},
      {counting(8, Predicate::Sle, Wrap::Wraps), "[n] -> { [i] : 0 <= i <= n }", "never-ends 127"},
      {counting(32, Predicate::Sle, Wrap::Wraps), "[n] -> { [i] : 0 <= i <= n }", "never-ends 2147483647*"},
      {counting(32, Predicate::Sle, Wrap::Wraps),
       "[n] -> { [i] : 0 <= i <= n }",
       "proved finite",
       {.finite = true}}};
  for (const auto &[program, domain, expected, assumed] : cases)
    EXPECT_EQ(summary(about(program, "i.body", domain), assumed), expected) << program << domain;
}

TEST(Verify, AClaimAboutNoValueIsUnknownUnlessThereIsNoneToSpeakOf) {
  Claim claim = about(counting(32), "i.body", "{ [i] : false }");
  claim.excluded = {*Set::parse("{ : true }")};
  EXPECT_EQ(summary(claim), "unknown");
  claim.excluded.clear();
  claim.context = *Set::parse("[n] -> { : n >= 2^31 }");
  EXPECT_EQ(summary(claim), "unknown");

  claim = about(counting(32, Predicate::Ne), "i.body", "{ [i] : false }");
  claim.context = claim.excluded.emplace_back(*Set::parse("[n] -> { : n < 0 }"));
  EXPECT_EQ(summary(claim), "unknown");

  ProgramBuilder b;
  b.countedLoop(b.block("entry"), "i", {.bound = -1, .test = Predicate::Ne});
  claim = about(b.finish(), "i.body", "{ [i] : false }");
  claim.excluded = {*Set::parse("{ : true }")};
  EXPECT_EQ(summary(claim), "proved");
}

TEST(Verify, AParameterThatIsPoisonExcusesNothing) {
  ProgramBuilder b("f", 8);
  const Expr n = b.parameter("n");
  const Block entry = b.block("entry");
  b.place(entry, b.named("unused", n + 1));
  b.conditional(entry, "if", n == 127);
  EXPECT_EQ(summary(about(b.finish(), "if.then", "[unused] -> { [] : false }")), "missing 127");
}

TEST(Verify, UsesTheSurroundingsOfARegion) {
  ProgramBuilder b;
  const Expr n = b.parameter("n"), m = b.parameter("m");
  const Conditional guard = b.conditional(b.block("entry"), "if", n > 3);
  const CountedLoop i = b.countedLoop(guard.then, "i", {.bound = n, .test = Predicate::Ne});
  b.countedLoop(i.body, "j", {.bound = b.named("area", b.mul(n, m, Wrap::Wraps))});
  b.place(guard.then, b.named("twin", b.mul(m, n, Wrap::Wraps)));
  const Program program = b.finish();
  Claim claim = about(program, "j.body", "[twin] -> { [j] : 0 <= j < twin }");
  claim.region = *Region::named(program, "j.cond", "j.end");
  claim.promised = *Set::parse("[n, i] -> { : n >= 4 and 0 <= i < n }");
  EXPECT_THAT(summary(claim), HasSubstr("proved"));
  claim.promised = *Set::parse("[i] -> { : i < 6 }");
  EXPECT_EQ(summary(claim), "outside-context 7 0");
  EXPECT_EQ(verify(claim)->earlierEntries, 6U);
}

TEST(Verify, NeverProvesAClaimWhoseParameterChanges) {
  ProgramBuilder b;
  const CountedLoop i = b.countedLoop(b.block("entry"), "i", {.bound = 8});
  b.conditional(i.body, "if", b.opaque(i.body, "x") > 0);
  const Claim claim = about(b.finish(), "if.then", "[x] -> { [i] : 0 <= i < 8 and x > 0 }");
  EXPECT_THAT(verify(claim)->reason, HasSubstr("x may change"));
}

TEST(Verify, RunsWhatTheModelOnlyBounds) {
  for (const unsigned bits : {8U, 32U}) {
    ProgramBuilder b("f", bits);
    const CountedLoop i = b.countedLoop(b.block("entry"), "i", {.bound = b.min(b.parameter("n"), 11)});
    b.conditional(i.body, "if", i.index * i.index == 49);
    const Program program = b.finish();
    EXPECT_EQ(summary(about(program, "if.then", "{ [i] : false }")), "missing 8 [7]");
    EXPECT_EQ(summary(about(program, "if.then", "[n] -> { [7] : n > 7 }")), bits == 8 ? "proved" : "unknown");
    EXPECT_THAT("[n] -> { [i] : 0 <= i < n }", IsUpperBoundOf(program, "if.then"));
  }
}

TEST(Verify, RefutesACountThatForgetsAWrap) {
  // A byte that steps by 3 meets 100 only in its third time round.
  ProgramBuilder b("f", 8);
  b.countedLoop(b.block("entry"), "i", {.bound = 100, .step = 3, .test = Predicate::Ne, .wrap = Wrap::Wraps});
  const Program program = b.finish();
  for (const auto &[domain, expected] :
       {std::pair{"{ [i] : 0 <= i <= 204 }", "proved"}, {"{ [i] : 0 <= i <= 33 }", "missing [34]"}}) {
    Claim claim = about(program, "i.cond", domain);
    claim.region = Region::ofLoop(program, 0);
    claim.countsOnly = true;
    EXPECT_EQ(summary(claim), expected);
  }
}

TEST(Verify, UndefinedBehaviourAfterACallExcusesNothingAndRefutesNothing) {
  const Program plain = counting(8, Predicate::Ne);
  Graph graph = plain.graph();
  const BlockId body = plain.findBlock("i.body");
  graph.blocks[body].instructions.push_back(static_cast<ValueId>(graph.values.size()));
  graph.values.push_back({.op = Op::Call, .flags = {.mayNotReturn = true}, .block = body});
  EXPECT_EQ(summary(about(*Program::create(graph), "i.body", "[n] -> { [i] : 0 <= i < n }")), "unknown");
}

TEST(Verify, ALimitGivesUnknownAndLeavesTheContextUsable) {
  Context context;
  context.setLimits({.work = 20});
  const Claim claim = about(counting(32), "i.body", "[n] -> { [i] : 0 <= i < n }");
  EXPECT_TRUE(verify(claim, {.context = context})->reachedLimit);
  context.setLimits({});
  EXPECT_EQ(verify(claim, {.context = context})->verdict, Verdict::Proved);
}

/// Whether plain execution, with default choices, contradicts the claim about a region for these arguments.
bool contradicts(const Claim &claim, const std::vector<BlockId> &blocks, const Integer &n, const Integer &m) {
  const Program &program = claim.program;
  const BlockDomain &claimed = claim.blocks.front();
  const std::size_t depth = claimed.domain.dimensions();
  std::vector<std::pair<ParameterValues, std::set<Point>>> entries;
  bool inside = false;
  const auto visit = [&](const Instance &at) {
    const bool enters = at.block() == claim.region.entry && (!inside || at.counters().back() == 0);
    inside = std::ranges::count(blocks, at.block()) > 0;
    if (enters) {
      entries.emplace_back();
      for (const Parameter &parameter : claim.parameters)
        if (const std::optional<Integer> number = at.value(parameter.value))
          entries.back().first[parameter.name] = *number;
    }
    if (at.block() == claimed.block)
      entries.back().second.emplace(at.counters().end() - static_cast<long>(depth), at.counters().end());
    return true;
  };
  if (Interpreter(program).run({n, m}, {.maxSteps = 5000, .visit = visit}).outcome != Outcome::Returns)
    return false;
  return std::ranges::any_of(entries, [&](const auto &entry) {
    const Result<std::vector<Point>> points = claimed.domain.points(entry.first, 5000);
    return entry.first.size() == claim.parameters.size() &&
           (!points || std::set(points->begin(), points->end()) != entry.second);
  });
}

/// The domains of a loop, taken without their exclusions, are right only thanks to its surroundings, if at
/// all.
TEST(Verify, AgreesWithExecutionOnLoopsOfRandomPrograms) {
  std::map<Verdict, int> tally;
  for (std::uint64_t seed = 0; seed < tests::seedCount(200); ++seed) {
    const Program program = generateProgram(seed, {.bits = 4, .recurrences = seed >= 150});
    if (program.loops().empty())
      continue;
    const Region region = Region::ofLoop(program, seed % program.loops().size());
    const Domains domains = *buildDomains(program, {.region = region});
    const auto isInside = [&](const Parameter &parameter) {
      const Value &value = program.value(parameter.value);
      return value.block != none &&
             (value.block == region.entry || !program.dominates(value.block, region.entry));
    };
    if (std::ranges::any_of(domains.parameters, isInside))
      continue;
    Claim claim{program, region, domains.parameters, {domains.blocks[seed % domains.blocks.size()]}};
    claim.blocks.front().exact = true;
    const Verification result = *verify(claim);
    ++tally[result.verdict];
    const std::vector<BlockId> blocks = *region.blocks(program);
    if (result.witness && result.witness->kind != Witness::Kind::NeverEnds &&
        result.witness->choices.empty() &&
        Interpreter(program)
                .run({result.witness->parameters[0].number, result.witness->parameters[1].number})
                .outcome != Outcome::Infinite) {
      EXPECT_TRUE(contradicts(claim, blocks, result.witness->parameters[0].number,
                              result.witness->parameters[1].number))
          << "seed " << seed << '\n'
          << program << describe(claim, result);
    }
    for (int pair = 0; result.verdict == Verdict::Proved && pair < 256; ++pair)
      ASSERT_FALSE(contradicts(claim, blocks, pair / 16 - 8, pair % 16 - 8))
          << "seed " << seed << ", pair " << pair << '\n'
          << program;
  }
  EXPECT_GT(tally[Verdict::Proved], 40);
  EXPECT_GT(tally[Verdict::Refuted], 5);
  EXPECT_LT(tally[Verdict::Unknown], static_cast<int>(tests::seedCount(200) / 15));
}

/// Each lemma about the path condition must hold in every execution. So what one execution has shown of the
/// values at an entry into a region must never be proved impossible.
TEST(Verify, NeverProvesThatWhatWasSeenCannotHappen) {
  int refuted = 0;
  for (std::uint64_t seed = 0; seed < tests::seedCount(260); ++seed) {
    std::minstd_rand random(seed + 1);
    const Program program =
        generateProgram(seed, {.bits = seed % 2 == 0 ? 5U : 12U, .opaque = true, .recurrences = seed >= 200});
    std::vector<Claim> seen;
    const auto visit = [&](const Instance &at) {
      const LoopId loop = program.loopOf(at.block());
      const bool heads = loop != none && program.loop(loop).header == at.block();
      if (heads ? at.counters().back() != 0 : program.block(at.block()).terminator != Terminator::Return)
        return true;
      Claim claim{program, heads ? Region::ofLoop(program, loop) : Region{at.block()}};
      std::string names, differs = "false";
      for (BlockId block = at.block(); (block = program.dominator(block)) != none;)
        for (const ValueId id : program.block(block).instructions)
          if (const std::optional<Integer> number = at.value(id);
              number && program.value(id).bits != unbounded && random() % 3 == 0) {
            const std::string name =
                claim.parameters.emplace_back(Parameter{'v' + std::to_string(id), id}).name;
            names += (names.empty() ? "" : ", ") + name;
            differs += " or " + name + " != " + number->get_str();
          }
      claim.promised = *Set::parse('[' + names + "] -> { : " + differs + " }");
      seen.push_back(std::move(claim));
      return true;
    };
    const auto small = [&] { return Integer(static_cast<long>(random() % 24) - 8); };
    const RunOptions options{
        .maxSteps = 300, .visit = visit, .choose = [&](const Choice &, const Instance &) { return small(); }};
    if (Interpreter(program).run({small(), small()}, options).outcome != Outcome::Returns || seen.empty())
      continue;
    const Claim &claim = seen[random() % seen.size()];
    Context context;
    context.setLimits({.work = 20'000'000});
    const Verdict verdict = verify(claim, {.context = context})->verdict;
    ASSERT_NE(verdict, Verdict::Proved) << "seed " << seed << ": " << *claim.promised << '\n' << program;
    refuted += verdict == Verdict::Refuted;
  }
  EXPECT_GT(refuted, 60);
}

TEST(Ranges, HoldEveryValueThatRuns) {
  std::minstd_rand random;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const Program program = generateProgram(seed, {.bits = 6, .opaque = true});
    domains::Workspace space(program, Context::ofThisThread());
    const auto known =
        verification::findRanges(space, std::vector<bool>(program.graph().values.size(), true));
    const auto check = [&](const Instance &at) {
      for (const ValueId id : program.block(at.block()).instructions)
        if (const std::optional<Integer> number = at.value(id);
            number && program.value(id).bits != unbounded) {
          EXPECT_TRUE(known[id].range.holds(Int(*number)) &&
                      mpz_divisible_2exp_p(number->get_mpz_t(), known[id].zeros))
              << "seed " << seed << ": " << program.value(id).name << " = " << *number;
        }
      return !HasFailure();
    };
    for (int run = 0; run < 8; ++run)
      Interpreter(program).run(
          {random(), random()},
          {.maxSteps = 100, .visitEnd = check, .choose = [&](const Choice &, const Instance &) {
             return Integer(random());
           }});
  }
}

template <class Subject, class Matcher>
std::string explanation(const Subject &subject, const Matcher &matcher) {
  ::testing::StringMatchResultListener listener;
  EXPECT_FALSE(::testing::ExplainMatchResult(matcher, subject, &listener));
  return listener.str();
}

TEST(Matchers, TakeEveryKindOfSetAndPrintTheWitness) {
  const Program program = counting(32);
  const std::string text = "[n] -> { [i] : 0 <= i < n }";
  EXPECT_THAT(text, IsDomainOf(program, "i.body"));
  EXPECT_THAT(*Set::parse(text), IsDomainOf(program, "i.body"));
  isl_ctx *ctx = isl_ctx_alloc();
  isl_set *raw = isl_set_read_from_str(ctx, text.c_str());
  EXPECT_THAT(raw, IsDomainOf(program, "i.body"));
  EXPECT_THAT("[n] -> { [k] : k + 1 <= n and k > -1 }", EqualsSet(raw));
  isl_set_free(raw);
  isl_ctx_free(ctx);
  EXPECT_THAT("{ [i] : 0 <= i < 4 }", IsDomainOf(program, "i.body", {.context = "[n] -> { : n = 4 }"}));
  EXPECT_THAT(explanation("[n] -> { [i] : 0 <= i < n and i < 3 }", IsDomainOf(program, "i.body")),
              HasSubstr("n = 4"));
  EXPECT_THAT(explanation(text, EqualsSet("[n] -> { [i] : 0 <= i < n and i != 2 }")),
              HasSubstr("extra point [2] for n = 3"));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(text, ::testing::Not(IsDomainOf(program, "gone"))), "no block 'gone'");

  const Program wrapping = counting(8, Predicate::Sle, Wrap::Wraps);
  EXPECT_THAT(wrapping, PassesAfterLoopCheck());
  EXPECT_THAT(explanation(wrapping, PassesAfterLoopCheck({.nsw = true})), HasSubstr("n = 127"));
#ifdef POLYDOM_HAS_LLVM
  EXPECT_THAT(text, IsDomainOf(toString(program), "i.body"));
  EXPECT_THAT(toString(program), PassesAfterLoopCheck());
#endif
}

} // namespace
} // namespace polydom
