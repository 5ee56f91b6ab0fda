#include "domains/VariableRuns.h"
#include "polydom/testing/Matchers.h"
#include "verify/PointText.h"

namespace polydom::tests {
namespace {

using polydom::testing::IsDomainOf;
using polydom::testing::IsUpperBoundOf;
using ::testing::Not;

/// for (i = n; i `test` bound; i += step), over 8 bits.
Program fromN(Predicate test, int bound, int step, Wrap wrap, bool isUnsigned = false) {
  ProgramBuilder b("f", 8);
  b.countedLoop(b.block("entry"), "i",
                {.start = b.parameter("n"), .bound = bound, .step = step, .test = test, .wrap = wrap});
  Graph graph = b.finish().graph();
  for (Value &value : graph.values)
    value.flags.isUnsigned = isUnsigned && (value.op == Op::Argument || value.op == Op::Phi);
  return *Program::create(std::move(graph));
}

/// "proved", "unknown" or "missing n = 3 [2]".
std::string summary(const Claim &claim, Assumptions assumed = {}) {
  const Verification result = *verify(claim, {.assumed = assumed});
  if (!result.witness)
    return std::string(nameOf(result.verdict));
  return std::string(nameOf(result.witness->kind)) + ' ' + toString(result.values) + ' ' +
         tupleText(result.witness->iteration);
}

TEST(VariableClaim, IsJudgedForLoopsThatFallStrideAndWrap) {
  const Program falling = fromN(Predicate::Sgt, -3, -2, Wrap::Nsw),
                ring = fromN(Predicate::Ne, 4, 1, Wrap::Wraps, /*isUnsigned=*/true),
                signedRing = fromN(Predicate::Ne, 4, 1, Wrap::Wraps),
                evenRing = fromN(Predicate::Ne, 4, 2, Wrap::Wraps, /*isUnsigned=*/true);
  const struct {
    Program program;
    std::string constraints, expected;
    Assumptions assumed{};
  } cases[] = {
      {falling, "-3 < i <= n and (n - i) mod 2 = 0", "proved"},
      {falling, "-3 < i <= n", "extra n = 0 [-1]"},
      {falling, "0 <= i <= n and (n - i) mod 2 = 0", "missing n = 0 [-2]"},
      {falling, "i <= n and (n - i) mod 2 = 0", "extra n = 0 [-4]"},
      {ring, "n <= i < 4 or (n > 4 and (n <= i <= 255 or 0 <= i < 4))", "proved"},
      {ring, "n <= i < 4 or (n > 4 and n <= i < 260)", "missing n = 5 [0]"},
      {ring, "n <= i < 4 or (n > 4 and (n <= i <= 256 or 0 <= i < 4))", "extra n = 5 [256]"},
      {ring, "n <= i < 4 or (n > 4 and (n <= i <= 255 or 0 <= i < 4) and (n != 200 or i != 201))",
       "missing n = 200 [201]"},
      {signedRing, "n <= i < 4 or (n > 4 and (n <= i <= 127 or -128 <= i < 4))", "proved"},
      {signedRing, "n <= i < 4", "missing n = 5 [5]"},
      {signedRing, "n <= i < 4", "proved", {.finite = true, .nowrap = true}},
      {signedRing, "n < i < 4", "missing n = 0 [0]", {.finite = true, .nowrap = true}},
      {evenRing,
       "0 <= i <= 255 and (n - i) mod 2 = 0 and (n mod 2 = 1 or n <= i < 4 or (n > 4 and (i >= n or i < 4)))",
       "never-ends n = 1 []"},
  };
  for (const auto &[program, constraints, expected, assumed] : cases) {
    const Set set = *Set::parse("[n] -> { [i] : " + constraints + " }");
    EXPECT_EQ(summary({.program = program, .blocks = {{program.findBlock("i.body"), set}}, .variables = true},
                      assumed),
              expected)
        << constraints;
  }
}

TEST(VariableClaim, UsesTheGuardsBeforeItsRegion) {
  ProgramBuilder b("f", 8);
  const Expr n = b.parameter("n");
  const Conditional guard = b.conditional(b.block("entry"), "if", b.compare(Predicate::Ugt, n, -56));
  const CountedLoop loop =
      b.countedLoop(guard.then, "i", {.start = n, .bound = 0, .test = Predicate::Ne, .wrap = Wrap::Wraps});
  Graph graph = b.finish().graph();
  graph.values[n.id()].flags.isUnsigned = graph.values[loop.index.id()].flags.isUnsigned = true;
  Claim claim{.program = *Program::create(graph),
              .region = {.entry = loop.header, .exit = loop.after},
              .variables = true};
  claim.blocks = {{loop.body, *Set::parse("[n] -> { [i] : 200 < i and n <= i <= 255 }")}};
  EXPECT_EQ(summary(claim), "proved");
  claim.blocks = {{loop.body, *Set::parse("[n] -> { [i] : 201 < i and n <= i <= 255 }")}};
  EXPECT_EQ(summary(claim), "missing n = 201 [201]");
}

TEST(VariableClaim, IsAnOptionOfTheMatchers) {
  const Program program = fromN(Predicate::Slt, 9, 1, Wrap::Nsw);
  EXPECT_THAT("[n] -> { [i] : n <= i < 9 }", IsDomainOf(program, "i.body", {.variables = true}));
  EXPECT_THAT("[n] -> { [i] : n <= i < 9 }", Not(IsDomainOf(program, "i.body")));
  EXPECT_THAT("[n] -> { [i] : n <= i }", IsUpperBoundOf(program, "i.body", {.variables = true}));
  EXPECT_THAT("[n] -> { [i] : 0 <= i }", Not(IsUpperBoundOf(program, "i.body", {.variables = true})));
}

/// The set with or without one point, at one value of the parameters.
Set toggled(const Set &set, const ParameterValues &values, const Point &tuple, bool runs) {
  std::string names, constraints = "true";
  for (const auto &[name, number] : values) {
    names += (names.empty() ? "" : ", ") + name;
    constraints += " and " + name + " = " + number.get_str();
  }
  const Set point = *Set::parse('[' + names + "] -> { " + tupleText(tuple) + " : " + constraints + " }");
  return runs ? *set.subtract(point) : *set.unite(point);
}

TEST(VariableClaim, ProvesBuiltDomainsAndRefutesThemWithOneInstanceToggled) {
  unsigned proved = 0, refuted = 0, unknown = 0;
  expectNoFaultInVariables(24, [&](const Program &program) -> std::string {
    const Result<Domains> domains = buildDomains(program, {.variables = true});
    if (!domains)
      return "";
    Claim claim{
        .program = program, .parameters = domains->parameters, .blocks = domains->blocks, .variables = true};
    for (const Exclusion &exclusion : domains->excluded)
      claim.excluded.push_back(exclusion.set);
    const Verification right = *verify(claim);
    if (right.verdict == Verdict::Refuted)
      return describe(claim, right);
    ++(right.verdict == Verdict::Proved ? proved : unknown);

    std::mt19937 random(program.graph().values.size());
    std::vector<Observed> runs = observeVariables(program, *domains);
    std::erase_if(runs,
                  [&](const Observed &run) { return random() % 8 != 0 || isExcluded(*domains, run.values); });
    if (runs.empty())
      return "";
    Observed &run = runs[random() % runs.size()];
    std::vector<BlockDomain *> inLoops;
    for (BlockDomain &entry : claim.blocks)
      if (entry.exact && entry.domain.dimensions() > 0 && run.instances.contains(entry.block))
        inLoops.push_back(&entry);
    if (inLoops.empty())
      return "";
    BlockDomain &entry = *inLoops[random() % inLoops.size()];
    const std::set<Point> &ran = run.instances[entry.block];
    Point tuple = *std::next(ran.begin(), static_cast<long>(random() % ran.size()));
    tuple[random() % tuple.size()] += static_cast<int>(random() % 3) - 1;
    entry.domain = toggled(entry.domain, run.values, tuple, ran.contains(tuple));
    const Verification wrong = *verify(claim);
    ++(wrong.witness ? refuted : unknown);
    const auto expected =
        std::tuple(ran.contains(tuple) ? Witness::Kind::Missing : Witness::Kind::Extra, entry.block, tuple);
    if (wrong.verdict == Verdict::Proved ||
        (wrong.witness &&
         std::tie(wrong.witness->kind, wrong.witness->block, wrong.witness->iteration) != expected))
      return "with " + program.block(entry.block).name + tupleText(tuple) + " toggled at " +
             describe(run.values) + describe(claim, wrong);
    return "";
  });
  EXPECT_GE(proved, 18U);
  EXPECT_GE(refuted, 12U);
  EXPECT_LE(unknown * 10, proved + refuted);
}

} // namespace
} // namespace polydom::tests
