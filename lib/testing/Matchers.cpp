#include "polydom/testing/Matchers.h"

#include "polydom/verify/AfterLoop.h"
#include "presburger/Convert.h"
#include "presburger/solve/Decide.h"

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
    Claim claim{.program = orAbandon(any.program)};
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

/// The smallest point of the set, as "[2] for n = 3"; nothing if it is empty.
std::optional<std::string> sampleOf(const Set &set) {
  Budget budget(set.context());
  Table table(budget);
  const std::vector<std::string> names = set.parameters();
  std::vector<Var> vars;
  std::vector<Affine> terms;
  while (vars.size() < names.size() + set.dimensions())
    terms.push_back(table.variable(vars.emplace_back(table.addVariable())));
  const std::span<const Affine> all = terms;
  const auto point =
      smallestPoint(table, readSet(table, set, all.first(names.size()), all.subspan(names.size())), vars);
  if (!point)
    return std::nullopt;
  std::string tuple, values;
  for (std::size_t index = 0; index < vars.size(); ++index) {
    const std::string number = (*point)[index].toInteger().get_str();
    if (index < names.size())
      values += (index == 0 ? " for " : ", ") + names[index] + " = " + number;
    else
      tuple += (tuple.empty() ? "" : ", ") + number;
  }
  return '[' + tuple + ']' + values;
}

std::string explanationOf(const Program &program, const LoopCheck &loop) {
  std::string text = "the loop at %" + program.block(loop.header).name + " has the gap " + loop.gap.str();
  if (!loop.witness)
    return text + ": " + loop.reason;
  text += ", and is never left";
  for (const Binding &argument : loop.witness->parameters)
    text += (&argument == loop.witness->parameters.data() ? " for " : ", ") + argument.name + " = " +
            argument.number.get_str();
  return text;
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
        if (const std::optional<std::string> point = sampleOf(orAbandon(wanted.subtract(given))))
          return std::pair(Verdict::Refuted, given.str() + " lacks the point " + *point);
        if (const std::optional<std::string> point = sampleOf(orAbandon(given.subtract(wanted))))
          return std::pair(Verdict::Refuted, given.str() + " has the extra point " + *point);
        return std::pair(Verdict::Proved, std::string());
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
