#include "polydom/domains/RegionAnalysis.h"
#include "domains/Executions.h"
#include "polydom/program/Builder.h"
#include "polydom/verify/Predicates.h"

#include <algorithm>
#include <thread>

namespace polydom::tests {
namespace {

/// What an answer says: sets, to compare by their points, and all the rest as text.
struct Meaning {
  std::string text;
  std::vector<Set> sets;
  bool operator==(const Meaning &) const = default;

  void add(const std::vector<Parameter> &parameters, const std::vector<Exclusion> &excluded) {
    for (const Parameter &parameter : parameters)
      text += parameter.name + " ";
    for (const Exclusion &exclusion : excluded) {
      text += std::string(nameOf(exclusion.reason)) + std::to_string(exclusion.block) +
              (exclusion.exact ? " " : "? ");
      sets.push_back(exclusion.set);
    }
  }
  void add(const Domains &domains) {
    add(domains.parameters, domains.excluded);
    for (const BlockDomain &block : domains.blocks) {
      text += block.exact ? "=" : "?";
      sets.push_back(block.domain);
    }
  }
  void add(const ValueGraph &value) {
    add(value.parameters, value.excluded);
    sets.insert(sets.end(), {value.graph, value.poison});
  }
  void add(const ValueFunction &value) {
    add(ValueGraph{value.parameters, value.function.graph(), value.poison, value.excluded});
  }
  void add(const TripCounts &counts) {
    add(counts.parameters, counts.excluded);
    for (const TripCount &loop : counts.loops) {
      text += loop.exact ? "=" : "?";
      sets.push_back(loop.count.graph());
    }
  }
  void add(const RuntimeCheck &check) { text += check.inC(); }
  void add(const PredicateAnswer &answer) {
    text += std::string(nameOf(answer.verdict)) + " " + answer.reason;
    if (answer.witness)
      text += toString(answer.witness->parameters);
  }
};

template <class Answer> Meaning meaningOf(const Result<Answer> &answer) {
  Meaning meaning;
  if (answer)
    meaning.add(*answer);
  else
    meaning.text = answer.error().message;
  return meaning;
}

/// Sets mean nothing outside the parameters' types, which here have 4 bits.
bool agree(const Meaning &a, const Meaning &b) {
  return a.text == b.text && std::ranges::equal(a.sets, b.sets, [](const Set &x, const Set &y) {
           if (x == y)
             return true;
           std::string names, ranges = "true";
           for (const std::string &name : x.parameters()) {
             names += (names.empty() ? "" : ", ") + name;
             ranges += " and -8 <= " + name + " < 8";
           }
           const Set types = *Set::parse("[" + names + "] -> { : " + ranges + " }");
           return *x.intersect(types) == *y.intersect(types);
         });
}

/// The instructions of the program's own width, with their blocks.
std::vector<std::pair<BlockId, ValueId>> valuesOf(const Program &program) {
  std::vector<std::pair<BlockId, ValueId>> all;
  for (const BlockId block : program.order())
    for (const ValueId id : program.block(block).instructions)
      if (program.value(id).bits == 4)
        all.emplace_back(block, id);
  return all;
}

struct Question {
  std::function<Meaning(RegionAnalysis &)> ask;
  Meaning alone; ///< What the free function says.
};

std::vector<Question> questionsAbout(const Program &program, const DomainOptions &options) {
  const Result<Domains> domains = buildDomains(program, options);
  std::vector<Question> all{
      {[](RegionAnalysis &region) { return meaningOf(region.domains()); }, meaningOf(domains)},
      {[](RegionAnalysis &region) { return meaningOf(region.runtimeCheck()); },
       meaningOf(buildRuntimeCheck(*domains))},
      {[](RegionAnalysis &region) { return meaningOf(region.tripCounts()); },
       meaningOf(tripCounts(program, options))}};
  std::vector<std::pair<BlockId, ValueId>> values = valuesOf(program);
  values.resize(std::min<std::size_t>(values.size(), 6));
  const ValueId m = program.arguments()[1];
  for (const auto &[block, id] : values) {
    all.push_back({[block, id](RegionAnalysis &region) { return meaningOf(region.valueAt(block, id)); },
                   meaningOf(valueAt(program, block, id, options))});
    const auto predicate = static_cast<Predicate>(id % 10);
    all.push_back({[block, id, predicate, m](RegionAnalysis &region) {
                     return meaningOf(checkPredicate(region, block, predicate, id, m));
                   },
                   meaningOf(KnownPredicates(program, options).holds(block, predicate, id, m))});
  }
  return all;
}

void expectAnyOrder(std::uint64_t seeds, const GeneratorOptions &programs, bool exact) {
  expectNoFault(seeds, programs, [&](const Program &program) -> std::string {
    std::vector<Question> questions = questionsAbout(program, {.exact = exact});
    for (unsigned order = 0; order < 2; ++order) {
      std::ranges::shuffle(questions, std::mt19937(order));
      RegionAnalysis region(program, {.exact = exact});
      for (const Question &question : questions)
        if (const Meaning answer = question.ask(region); !agree(answer, question.alone))
          return "'" + answer.text + "' differs from '" + question.alone.text + "'";
    }
    return "";
  });
}

TEST(RegionAnalysis, AnswersLikeTheFreeFunctionsInAnyOrder) {
  expectAnyOrder(15, {.bits = 4, .maxLoops = 2}, false);
}
TEST(RegionAnalysis, DoesSoWithExactArithmetic) { expectAnyOrder(8, {.bits = 4, .maxLoops = 1}, true); }
TEST(RegionAnalysis, DoesSoWithData) {
  expectAnyOrder(15, {.bits = 4, .maxLoops = 2, .opaque = true, .memory = true}, false);
}

/// Empty if the graph has the value of each instance in one run, unless that run is excluded.
std::string valueFault(const Program &program, BlockId block, ValueId id, const ValueGraph &value, int n,
                       int m, std::size_t &compared) {
  const ParameterValues values{{"n", n}, {"m", m}};
  if (std::ranges::any_of(value.excluded, [&](const Exclusion &one) { return *one.set.contains(values); }))
    return "";
  std::string fault;
  const auto visit = [&](const Instance &at) {
    Point point(at.counters().begin(), at.counters().end());
    if (at.block() != block || *value.poison.contains(values, point))
      return true;
    ++compared;
    const std::optional<Integer> number = at.value(id);
    point.push_back(number.value_or(0));
    if (!number || !*value.graph.contains(values, point))
      fault = describe(values) + "is not in " + value.graph.str();
    return fault.empty();
  };
  Interpreter(program).run({n, m}, {.visitEnd = visit});
  return fault;
}

TEST(RegionAnalysis, GivesTheValuesOfExecutions) {
  std::size_t compared = 0;
  for (const bool exact : {false, true})
    expectNoFault(15, {.bits = 4, .maxLoops = 2}, [&](const Program &program) -> std::string {
      RegionAnalysis region(program, {.exact = exact});
      std::minstd_rand random(1);
      for (const auto &[block, id] : valuesOf(program)) {
        const Result<ValueGraph> value = region.valueAt(block, id);
        for (int run = 0; run < 4 && value && value->parameters.size() == 2; ++run) {
          const int pair = static_cast<int>(random() % 256);
          if (std::string fault =
                  valueFault(program, block, id, *value, (pair / 16) - 8, (pair % 16) - 8, compared);
              !fault.empty())
            return fault;
        }
      }
      return "";
    });
  EXPECT_GT(compared, 300U);
}

struct Sample {
  Program program;
  BlockId body;
  ValueId index, bound, shifted, twice;
};

/// for (i = 0; i < n; i++) { shifted = i + a[0]; twice = 2 * i; }, where both wrap.
Sample sample() {
  ProgramBuilder b("sample", 8);
  const Expr n = b.parameter("n");
  const CountedLoop i = b.countedLoop(b.block("entry"), "i", {.bound = n});
  const Expr shifted = b.place(i.body, b.add(i.index, b.load(i.body, b.array("a"), 0, "x"), Wrap::Wraps));
  const Expr twice = b.place(i.body, b.mul(i.index, 2, Wrap::Wraps));
  return {b.finish(), i.body, i.index.id(), n.id(), shifted.id(), twice.id()};
}

TEST(RegionAnalysis, KeepsTheWrapsAndParametersOfAValueToItself) {
  const Sample loop = sample();
  RegionAnalysis region(loop.program);
  const ValueGraph shifted = *region.valueAt(loop.body, loop.shifted);
  EXPECT_EQ(shifted.graph, *Set::parse("[n, x] -> { [i, i + x] : 0 <= i < n }"));
  EXPECT_EQ(shifted.parameters.size(), 2U);
  ASSERT_EQ(shifted.excluded.size(), 1U);
  EXPECT_TRUE(*shifted.excluded[0].set.contains({{"n", 3}, {"x", 126}}));
  EXPECT_FALSE(*shifted.excluded[0].set.contains({{"n", 2}, {"x", 126}}));
  EXPECT_EQ(*shifted.function()->at({{"n", 9}, {"x", 20}}, {2}), Integer(22));

  EXPECT_EQ(region.valueAt(loop.body, loop.twice)->parameters.size(), 1U);
  EXPECT_EQ(region.domains()->parameters.size(), 1U);
  EXPECT_TRUE(region.runtimeCheck()->alwaysPasses());
}

TEST(RegionAnalysis, GivesEachQuestionItsOwnBudget) {
  const Sample loop = sample();
  Context context;
  RegionAnalysis region(loop.program, {.context = context});
  const auto below = [&] {
    return *checkPredicate(region, loop.body, Predicate::Slt, loop.index, loop.bound);
  };
  const auto expectLimit = [&] {
    context.setLimits({.work = 1});
    EXPECT_EQ(region.valueAt(loop.body, loop.twice).error().kind, Error::Kind::Limit);
    EXPECT_EQ(region.tripCounts().error().kind, Error::Kind::Limit);
    EXPECT_EQ(checkPredicate(region, loop.body, Predicate::Sge, loop.index, loop.bound)->why, Why::Limit);
  };
  expectLimit();
  // Together these questions take far more.
  context.setLimits({.work = 5000});
  for (int round = 0; round < 1000; ++round) {
    ASSERT_TRUE(region.valueAt(loop.body, loop.twice));
    ASSERT_EQ(below().verdict, Verdict::Proved);
  }
  expectLimit();
  context.setLimits({});
  EXPECT_TRUE(region.tripCounts());
  EXPECT_EQ(below().verdict, Verdict::Proved);
}

TEST(RegionAnalysis, SearchesForAWitnessAsIfNothingHadBeenAsked) {
  ProgramBuilder b("loads", 4);
  const Expr m = b.parameter("m");
  const Array a = b.array("a");
  const Block entry = b.block("entry");
  const Expr first = b.load(entry, a, 0, "first");
  b.assume(entry, (m ^ -1) == b.load(entry, a, 0, "second"));
  const Expr result = b.call(entry, "f", {}, {.resultBits = 4});
  const Program program = b.finish();
  for (const Predicate predicate :
       {Predicate::Eq, Predicate::Ne, Predicate::Slt, Predicate::Sge, Predicate::Ugt}) {
    RegionAnalysis fresh(program), used(program);
    ASSERT_TRUE(checkPredicate(used, entry, Predicate::Eq, first.id(), m.id()));
    EXPECT_EQ(meaningOf(checkPredicate(used, entry, predicate, result.id(), m.id())).text,
              meaningOf(checkPredicate(fresh, entry, predicate, result.id(), m.id())).text);
  }
}

TEST(RegionAnalysis, LivesBesideOthersAndIsCopied) {
  const Sample loop = sample();
  auto first = std::make_unique<RegionAnalysis>(loop.program);
  const Set graph = first->valueAt(loop.body, loop.twice)->graph;
  RegionAnalysis second = *first;
  EXPECT_TRUE(second.domains());
  first.reset();
  EXPECT_EQ(second.valueAt(loop.body, none).error().kind, Error::Kind::Invalid);
  EXPECT_EQ(second.valueAt(loop.body, loop.twice)->graph, graph);
}

TEST(KnownPredicates, PassFromThreadToThread) {
  const Sample loop = sample();
  KnownPredicates known(loop.program);
  const auto verdict = [&](Predicate predicate) {
    return known.holds(loop.body, predicate, loop.index, loop.bound)->verdict;
  };
  std::thread([&] { EXPECT_EQ(verdict(Predicate::Slt), Verdict::Proved); }).join();
  EXPECT_EQ(verdict(Predicate::Sge), Verdict::Refuted);
}

} // namespace
} // namespace polydom::tests
