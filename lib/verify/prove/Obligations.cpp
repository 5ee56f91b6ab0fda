// The members of Model that list where a claim could be contradicted.
//
// Take an execution without undefined behaviour that contradicts the claim. Either its parameters break the
// promise, or the analysis has missed a wrap, or a loop never ends, or else the domains hold what runs and
// the claim differs from them. There are obligations for each of these, unless it is assumed away.
#include "domains/Parameters.h"
#include "presburger/Algebra.h"
#include "presburger/ReadByName.h"
#include "presburger/project/Eliminate.h"
#include "verify/prove/Model.h"

namespace polydom::verification {

using domains::Event;

namespace {

/// Why a point of an over-approximated set need not be a contradiction.
Objection objectionTo(const Program &program, domains::Approximation approximation) {
  if (approximation == 0)
    return {};
  return {Why::NotAffine, "the branch in or below %" +
                              program.block(program.order()[approximation - 1]).name +
                              " may go either way in the model"};
}

/// The entries into the loop, less those for which a value is sure to wrap before it or inside it.
Union withoutWraps(domains::Analysis &analysis, LoopId loop, Union entries) {
  const Program &program = analysis.workspace().program;
  for (const Event &event : analysis.events())
    if (event.reason == Reason::Wraps && program.contains(loop, event.block))
      entries = analysis.withoutEventInside(loop, std::move(entries), event);
    else if (event.reason == Reason::Wraps && event.exact())
      entries =
          analysis.withoutLater(program.loop(loop).header, analysis.scope().parentOf(loop), entries, event);
  return entries;
}

} // namespace

/// Most obligations of a right claim are plainly among the values that it excludes.
void Model::add(Obligation obligation, std::vector<Obligation> &obligations) {
  std::erase_if(obligation.points, [&](const Disjunct &disjunct) {
    space.budget.spend(excluded.size());
    return std::ranges::any_of(excluded,
                               [&](const Disjunct &other) { return disjunct.plainlyImplies(other); });
  });
  if (!obligation.points.empty())
    obligations.push_back(std::move(obligation));
}

/// Where the model does not know a loop's variable, the points have every value for it.
Model::Reported Model::report(Union instances, LoopId level, domains::Approximation approximation) {
  bool exact = true;
  Reported result{reported->rewrite(std::move(instances), level, exact), reported->of(level),
                  objectionTo(subject.program, approximation)};
  if (!exact && approximation == 0)
    result.doubt = {Why::NotAffine, "the model does not know the values of the variables at %" +
                                        subject.program.block(subject.program.loop(level).header).name};
  return result;
}

/// A wrap is an event only once a branch depends on it. A claim in variables depends on those at once.
std::vector<Obligation> Model::wraps() {
  std::vector<Obligation> obligations;
  if (options.assumed.nowrap)
    return obligations;
  const auto addWrap = [&](BlockId block, Union instances) {
    add({.block = block,
         .points = std::move(instances),
         .iteration = analysis->counters(block),
         .doubt = {Why::Limit, "a value wraps, and its exact arithmetic is past the limits"},
         .reach = Reach::All},
        obligations);
  };
  for (const Event &event : analysis->events())
    if (event.reason == Reason::Wraps)
      addWrap(event.block, event.instances);
  for (LoopId loop = 0; loop < subject.program.loops().size(); ++loop)
    if (const ValueId variable = subject.variableOf(loop); variable != none) {
      const BlockId header = subject.program.loop(loop).header;
      const domains::Formula wrapped = analysis->evaluator().value(variable).wraps;
      addWrap(header,
              domains::toUnion(analysis->cut(analysis->domain(header).disjuncts, wrapped, loop).disjuncts));
    }
  return obligations;
}

std::vector<Obligation> Model::unbounded() {
  std::vector<Obligation> obligations;
  for (const Event &event : analysis->events())
    if (event.neverLeft && event.sure && !subject.takesToEnd(subject.scope.loopOf(event.block)))
      add({.block = event.block, .points = event.instances, .reach = Reach::All}, obligations);
  return obligations;
}

/// With `set` for the claimed instances and `real` for those of the analysis, which hold all that run:
///   - An instance that runs and is not claimed lies in `real` less `set`.
///   - One that is claimed and does not run has a negative counter, or lies in `set` less `real`. But if
///     `real` is only an upper bound, it may be any point of `set`.
/// For a claim in variables, `real` is the image of those instances under the variables' values.
void Model::compare(const BlockDomain &claimed, std::vector<Obligation> &obligations) {
  Table &table = space.table;
  const std::vector<Affine> axes = firstVariables(table, dimensions, claimed.domain.dimensions());
  const std::vector<Var> own(dimensions.begin(), dimensions.begin() + std::ssize(axes));
  Union set = subject.read(table, claimed.domain, terms, axes);
  const bool reachable = subject.scope.contains(claimed.block);
  if (reachable) {
    // Blocks that share their domain mostly share their claim too.
    auto &last = lastCompared[&analysis->domain(claimed.block)];
    if (!set.empty() && last == std::pair(set, claimed.exact))
      return;
    last = {set, claimed.exact};
  }
  if (!reachable) {
    if (claimed.exact)
      add({Witness::Kind::Extra, claimed.block, std::move(set), own}, obligations);
    return;
  }
  const std::vector<LoopId> loops = subject.scope.loopsAround(claimed.block);
  std::vector<Affine> counters;
  for (std::size_t depth = 0; depth < loops.size(); ++depth)
    if (subject.variableOf(loops[depth]) == none)
      counters.push_back(axes[depth]);
  if (claimed.exact)
    add({Witness::Kind::Extra, claimed.block, negativePart(table, set, counters), own}, obligations);

  const domains::Domain &domain = analysis->domain(claimed.block);
  // Before a call that does not return, a loop that would never end has run some iterations.
  const auto [real, tuple, doubt] = report(calls ? domain.allInstances() : domain.instances(),
                                           subject.scope.loopOf(claimed.block), domain.approximation);
  for (std::size_t depth = 0; depth < own.size(); ++depth)
    set = substitute(table, set, own[depth], table.variable(tuple[depth]));
  add({Witness::Kind::Missing, claimed.block, subtract(table, real, set), tuple, doubt, Reach::Running},
      obligations);
  if (claimed.exact)
    add({Witness::Kind::Extra, claimed.block, subtract(table, set, real), tuple}, obligations);
  if (claimed.exact && !doubt.reason.empty())
    add({Witness::Kind::Extra, claimed.block, std::move(set), tuple, doubt}, obligations);
}

void Model::addEndless(std::vector<Obligation> &obligations) {
  for (const Event &event : analysis->events()) {
    const LoopId loop = subject.scope.loopOf(event.block);
    if (!event.neverLeft || subject.takesToEnd(loop))
      continue;
    Union entries = analysis->endless(loop);
    if (options.assumed.nowrap)
      entries = withoutWraps(*analysis, loop, std::move(entries));
    auto [points, tuple, doubt] =
        report(std::move(entries), subject.scope.parentOf(loop), event.approximation);
    add({Witness::Kind::NeverEnds, event.block, std::move(points), std::move(tuple), std::move(doubt),
         Reach::All},
        obligations);
  }
}

/// The values outside the promise. In each disjunct, the parameters that it bounds are not poison.
Union Model::brokenPromise() {
  Table &table = space.table;
  std::vector<Var> own;
  std::vector<Affine> places;
  for (const Parameter &parameter : subject.parameters)
    places.push_back(table.variable(own.emplace_back(table.addVariable(domains::rangeOf(parameter)))));
  Union outside = subtract(table, {Disjunct()}, subject.read(table, *subject.claim.promised, places));
  std::erase_if(outside, [&](Disjunct &disjunct) {
    for (const Var var : freeVariables(table, disjunct))
      if (const auto index = static_cast<std::size_t>(std::ranges::find(own, var) - own.begin());
          index < own.size())
        if (!disjunct.add(table.bound(defined[index], {.lo = 1})) ||
            !substitute(table, disjunct, var, terms[index]))
          return true;
    return false;
  });
  return outside;
}

std::vector<Obligation> Model::mismatches() {
  std::vector<Obligation> obligations;
  if (subject.claim.promised)
    add({Witness::Kind::OutsideContext, subject.claim.region.entry, brokenPromise()}, obligations);
  if (!options.assumed.finite)
    addEndless(obligations);
  std::vector<const BlockDomain *> ordered;
  for (const BlockDomain &claimed : subject.claim.blocks)
    ordered.push_back(&claimed);
  std::ranges::stable_sort(
      ordered, {}, [&](const BlockDomain *claimed) { return subject.program.position(claimed->block); });
  for (const BlockDomain *claimed : ordered)
    compare(*claimed, obligations);
  if (!obligations.empty())
    excuseEvents();
  return obligations;
}

} // namespace polydom::verification
