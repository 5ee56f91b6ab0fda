// The members of Model that list where a claim could be contradicted.
//
// Take an execution without undefined behaviour that contradicts the claim. Either its parameters break the
// promise, or the analysis has missed a wrap, or a loop never ends, or else the domains hold what runs and
// the claim differs from them. There are obligations for each of these, unless it is assumed away.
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

std::vector<Obligation> Model::wraps() {
  std::vector<Obligation> obligations;
  for (const Event &event : analysis->events())
    if (event.reason == Reason::Wraps && !options.assumed.nowrap)
      add({.block = event.block,
           .points = event.instances,
           .iteration = analysis->counters(event.block),
           .doubt = {Why::Limit, "a value wraps, and its exact arithmetic is past the limits"},
           .reach = Reach::All},
          obligations);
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
///   `real`
///     is only an upper bound, it may be any point of `set`.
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
  if (claimed.exact)
    add({Witness::Kind::Extra, claimed.block, reachable ? negativePart(table, set, axes) : set, own},
        obligations);
  if (!reachable)
    return;

  const std::vector<Var> counters = analysis->counters(claimed.block);
  for (std::size_t depth = 0; depth < own.size(); ++depth)
    set = substitute(table, set, own[depth], table.variable(counters[depth]));
  const domains::Domain &domain = analysis->domain(claimed.block);
  // Before a call that does not return, a loop that would never end has run some iterations.
  const Union real = calls ? domain.allInstances() : domain.instances();
  add({Witness::Kind::Missing, claimed.block, subtract(table, real, set), counters,
       objectionTo(subject.program, domain.approximation), Reach::Running},
      obligations);
  if (claimed.exact)
    add({Witness::Kind::Extra, claimed.block, subtract(table, set, real), counters}, obligations);
  if (claimed.exact && !domain.exact())
    add({Witness::Kind::Extra, claimed.block, std::move(set), counters,
         objectionTo(subject.program, domain.approximation)},
        obligations);
}

void Model::addEndless(std::vector<Obligation> &obligations) {
  for (const Event &event : analysis->events()) {
    const LoopId loop = subject.scope.loopOf(event.block);
    if (!event.neverLeft || subject.takesToEnd(loop))
      continue;
    Union entries = analysis->endless(loop);
    if (options.assumed.nowrap)
      entries = withoutWraps(*analysis, loop, std::move(entries));
    std::vector<Var> counters = analysis->counters(event.block);
    counters.pop_back();
    add({Witness::Kind::NeverEnds, event.block, std::move(entries), counters,
         objectionTo(subject.program, event.approximation), Reach::All},
        obligations);
  }
}

/// The values outside the promise. In each disjunct, the parameters that it bounds are not poison.
Union Model::brokenPromise() {
  Table &table = space.table;
  std::vector<Var> own;
  std::vector<Affine> places;
  for (const Parameter &parameter : subject.parameters)
    places.push_back(table.variable(own.emplace_back(table.addVariable(domains::typeRange(parameter.bits)))));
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
