#include "polydom/testing/Matchers.h"

#include "polydom/verify/AfterLoop.h"
#include "polydom/verify/Partition.h"
#include "support/Budget.h"
#include "verify/PointText.h"

#ifdef POLYDOM_HAS_LLVM
#include "polydom/llvm/Reader.h"
#endif

namespace polydom::testing {
namespace {

/// Errors inside `judge` become an unknown verdict.
template <class Subject, class Judge> Matcher<Subject> makeMatcher(std::string property, Judge judge) {
  return {std::move(property), [judge](const Subject &subject) -> typename Matcher<Subject>::Judgement {
            try {
              auto [verdict, explanation] = judge(subject);
              return {verdict, std::move(explanation)};
            } catch (const Abandoned &abandoned) {
              return {Verdict::Unknown, abandoned.error.message};
            }
          }};
}

Set local(const AnySet &any) { return orAbandon(orAbandon(any.set).in(Context::ofThisThread())); }

Matcher<AnySet> domainMatcher(const AnyProgram &any, const std::string &name, const Conditions &conditions,
                              bool exact) {
  const std::string property = (exact ? "is the domain of %" : "is an upper bound of the domain of %") + name;
  return makeMatcher<AnySet>(property, [=](const AnySet &set) {
    Claim claim{.program = orAbandon(any.program), .variables = conditions.variables};
    const BlockId block = claim.program.findBlock(name);
    if (block == none)
      throw Abandoned{{"there is no block '" + name + "' in " + claim.program.name()}};
    if (!conditions.entry.empty() || !conditions.exit.empty())
      claim.region = orAbandon(Region::named(
          claim.program, conditions.entry.empty() ? claim.program.block(0).name : conditions.entry,
          conditions.exit));
    if (conditions.context)
      claim.context = local(*conditions.context);
    if (conditions.excluded)
      claim.excluded.push_back(local(*conditions.excluded));
    claim.blocks.push_back({block, local(set), exact});
    const Verification result = orAbandon(verify(claim, {.assumed = conditions.assumed}));
    return std::pair(result.verdict, describe(claim, result));
  });
}

std::string explanationOf(const Program &program, const LoopCheck &loop) {
  std::string text = "the loop at %" + program.block(loop.header).name + " has the gap " + loop.gap.str();
  if (!loop.witness)
    return text + ": " + loop.reason;
  const std::vector<Binding> &arguments = loop.witness->parameters;
  return text + ", and is never left" + (arguments.empty() ? "" : " for ") + toString(arguments);
}

} // namespace

AnySet::AnySet(isl_set *raw) : set(Set::fromIsl(raw)) {
  // A copy, so that the caller may free their isl_ctx before the matcher goes.
  if (set)
    set = set->in(Context::ofThisThread());
}

#ifdef POLYDOM_HAS_LLVM
AnyProgram::AnyProgram(std::string_view ir) : program(parseProgram(ir)) {}
#else
AnyProgram::AnyProgram(std::string_view)
    : program(Error{"polydom was built without LLVM, and cannot read IR"}) {}
#endif

Matcher<AnySet> IsDomainOf(const AnyProgram &program, const std::string &block,
                           const Conditions &conditions) {
  return domainMatcher(program, block, conditions, true);
}

Matcher<AnySet> IsUpperBoundOf(const AnyProgram &program, const std::string &block,
                               const Conditions &conditions) {
  return domainMatcher(program, block, conditions, false);
}

Matcher<AnySet> EqualsSet(const AnySet &expected) {
  return makeMatcher<AnySet>(
      "equals " + (expected.set ? expected.set->str() : "a malformed set"), [expected](const AnySet &actual) {
        const Set given = local(actual), wanted = local(expected);
        if (given.dimensions() != wanted.dimensions())
          return std::pair(Verdict::Refuted, given.str() + " has another number of dimensions");
        // Two sets are equal just if one alone partitions the other.
        const Tiling tiling = orAbandon(checkPartition(wanted, {&given, 1}));
        if (!tiling.fault)
          return std::pair(tiling.verdict, tiling.reason);
        const TilingFault &fault = *tiling.fault;
        return std::pair(
            tiling.verdict,
            given.str() +
                (fault.kind == TilingFault::Kind::Missed ? " lacks the point " : " has the extra point ") +
                tupleText(fault.point) + valuesText(" for ", fault.parameters));
      });
}

Matcher<AnyProgram> PassesAfterLoopCheck(Assumptions assumed, bool exact) {
  return makeMatcher<AnyProgram>("passes the after-loop check", [=](const AnyProgram &any) {
    const Program program = orAbandon(any.program);
    const LoopChecks checks = orAbandon(checkLoops(program, {.exact = exact}, assumed));
    if (checks.verdict == Verdict::Proved)
      return std::pair(checks.verdict, std::string());
    return std::pair(checks.verdict, explanationOf(program, *std::ranges::find(checks.loops, checks.verdict,
                                                                               &LoopCheck::verdict)));
  });
}

} // namespace polydom::testing
