/// The steps of the Omega test that are exact and keep one disjunct. Splinters are what makes full
/// elimination exponential, so a variable that needs them stays.
#include "presburger/project/Existentials.h"

#include "presburger/Audit.h"
#include "presburger/coalesce/Reduce.h"
#include "presburger/project/Shadow.h"
#include "presburger/project/Survey.h"
#include "presburger/solve/Solver.h"

#include <cassert>

namespace polydom::presburger {
namespace {

/// A shadow with more new constraints than this is unlikely to lose them all again as redundant.
constexpr std::int64_t mostTrialGrowth = 8;

enum class Outcome : std::uint8_t { Simpler, Empty, Stuck };

Outcome simplerIf(bool inhabited) { return inhabited ? Outcome::Simpler : Outcome::Empty; }

/// A bound that leaves the variable at most one value, in terms of variables that stay. Or null.
const Bound *narrowFrame(const Problem &problem, Var var) {
  const auto isOther = [&](const Term &term) { return term.var != var && problem.has(term.var); };
  for (const Bound &bound : problem.disjunct.bounds())
    if (const auto &[lo, hi] = bound.interval; lo.isFinite() && hi.isFinite() &&
                                               hi - lo < abs(coefficientOf(bound.form, var)) &&
                                               std::ranges::none_of(bound.form->terms, isOther))
      return &bound;
  return nullptr;
}

/// The projection lies between the dark and the real shadow. So it is the real one if that implies the dark.
/// It is taken if it has no more constraints than were given.
Outcome tryRealShadow(Problem &problem, Var var, std::size_t given) {
  Table &table = *problem.table;
  Disjunct real;
  ShortVector<Bound> gaps;
  if (!Shadow(table, problem.disjunct, var, problem.vars).castReal(real, gaps))
    return Outcome::Empty;
  Solver solver(table, real);
  if (!std::ranges::all_of(gaps, [&](const Bound &gap) { return solver.soonImplies(gap); }))
    return Outcome::Stuck;
  if (constraintCount(table, real) > given && !dropRedundant(table, real))
    return Outcome::Empty;
  if (constraintCount(table, real) > given)
    return Outcome::Stuck;
  problem.disjunct = std::move(real);
  problem.forget(var);
  return Outcome::Simpler;
}

/// The steps that are sure to add no constraint, cheapest first.
Outcome takeSureStep(Problem &problem, std::span<const Use> uses) {
  const auto variableOf = [&](const Use &use) { return problem.vars[&use - uses.data()]; };
  bool dropped = false;
  for (std::size_t k = uses.size(); k-- > 0;)
    if (uses[k].sides[0] == 0 || uses[k].sides[1] == 0) {
      problem.dropBoundsOn(problem.vars[k]);
      dropped = true;
    }
  if (dropped)
    return Outcome::Simpler;
  const Use *plainest = nullptr;
  for (const Use &use : uses)
    if (use.isPlain() && (plainest == nullptr || use.growth() < plainest->growth()))
      plainest = &use;
  if (plainest != nullptr && plainest->growth() <= 0)
    return simplerIf(problem.castShadow(variableOf(*plainest)));
  for (const Use &use : uses)
    if (use.unitEquality != nullptr)
      return simplerIf(problem.solve(variableOf(use), *use.unitEquality));
  return Outcome::Stuck;
}

/// The steps that leave the other variables as they are.
Outcome takeStep(Problem &problem, std::span<const Use> uses, std::size_t given) {
  assert(std::ranges::none_of(uses, &Use::inQuotient));
  if (const Outcome outcome = takeSureStep(problem, uses); outcome != Outcome::Stuck)
    return outcome;
  for (std::size_t k = 0; k < uses.size(); ++k)
    if (uses[k].equality == nullptr && uses[k].growth() <= mostTrialGrowth)
      if (const Outcome outcome = tryRealShadow(problem, problem.vars[k], given); outcome != Outcome::Stuck)
        return outcome;
  for (const Var var : problem.vars)
    if (const Bound *frame = narrowFrame(problem, var))
      return simplerIf(problem.pin(var, *frame));
  return Outcome::Stuck;
}

/// Euclid's algorithm on an equality, or else basis reduction.
Outcome changeBasis(Problem &problem, std::span<const Use> uses) {
  for (const Use &use : uses)
    if (use.equality != nullptr)
      return simplerIf(problem.reduceEquality(*use.equality));
  if (problem.basisReduced)
    return Outcome::Stuck;
  const Disjunct before = problem.disjunct;
  if (!problem.reduceBasis())
    return Outcome::Empty;
  return problem.disjunct == before ? Outcome::Stuck : Outcome::Simpler;
}

} // namespace

/// It ends, since each step removes a variable, but for one basis reduction between two such steps.
bool dropExistentials(Table &table, Disjunct &disjunct, std::span<const Var> vars) {
  assert(std::ranges::all_of(vars, [&](Var var) { return table.range(var) == Interval{}; }));
  if (table.isAudited()) [[unlikely]] {
    const Audit audit(table);
    const Union before{disjunct};
    const bool inhabited = dropExistentials(table, disjunct, vars);
    audit.keepsProjection(before, inhabited ? Union{disjunct} : Union(), vars);
    return inhabited;
  }
  const std::size_t given = constraintCount(table, disjunct);
  Problem problem{&table, std::move(disjunct), {vars.begin(), vars.end()}};
  Outcome outcome = Outcome::Simpler;
  std::optional<Disjunct> readable; // As it was before the first change of basis.
  while (outcome == Outcome::Simpler && !problem.vars.empty()) {
    const ShortVector<Use> uses = survey(problem);
    outcome = takeStep(problem, uses, given);
    if (outcome != Outcome::Stuck || uses.size() < 2)
      continue;
    if (!readable)
      readable = problem.disjunct;
    outcome = changeBasis(problem, uses);
  }
  // In another basis, nobody would recognise `i = 71a + 90b + 113c and a, b, c >= 0`.
  disjunct = std::move(readable && problem.vars.size() > 1 ? *readable : problem.disjunct);
  return outcome != Outcome::Empty;
}

} // namespace polydom::presburger
