#include "verify/prove/Model.h"

#include "domains/Parameters.h"
#include "presburger/Algebra.h"
#include "presburger/project/Eliminate.h"
#include "program/Slice.h"

#include <cassert>

namespace polydom::verification {

using domains::Formula;

namespace {

/// How often a point may be held against the true results of products and quotients.
constexpr unsigned maxRefinements = 64;
/// A larger lemma is not cut whole, which could give too many disjuncts, but only around the point.
constexpr std::size_t maxWholeNodes = 24;

} // namespace

Model::Model(Subject &subject, const ModelOptions &options)
    : subject(subject), options(options), space(subject.program, subject.context, options.alongVariables),
      lemmas(space), nowhere(subject.program), cutter(space, nowhere, [](LoopId) { return nullptr; }),
      machine(space, nowhere, {.exact = true, .outerCounters = true, .addresses = options.addresses}),
      nonlinear(space, subject.scope, machine, lemmas) {
  assert(!options.alongVariables || options.assumed == Assumptions{});
  lemmas.describe = [this](Var var) {
    path->describe(var);
    if (const ValueId id = space.symbols.valueOf(var); id != none)
      nonlinear.describe(id);
  };
  defineParameters();
  if (subject.claim.context)
    lemmas.add(space.logic.of(subject.read(space.table, *subject.claim.context, terms)));
  if (!options.ignoresExclusions)
    for (const Set &set : subject.claim.excluded)
      std::ranges::move(subject.read(space.table, set, terms), std::back_inserter(excluded));
  excuse(excluded, {}, Reach::All);
  for (const BlockId block : subject.scope.blocks())
    for (const ValueId id : subject.program.block(block).instructions)
      calls |= subject.program.value(id).flags.mayNotReturn && !subject.premises.callsReturn;
}

/// A parameter that is more than a sum gets a variable of its own. One that is poison excuses nothing: it has
/// the value that the model computes regardless, which may lie outside its type. Only a promise, or a count,
/// says nothing of a parameter that is poison; for that, each has a variable that says that it is not.
void Model::defineParameters() {
  const bool granted = subject.premises.parametersAreNotPoison;
  // What a load or a call gives is a symbol, which is poison only outside its declared range.
  const auto trusts = [&](ValueId id) {
    return !isComputed(subject.program.value(id)) && !subject.program.value(id).range;
  };
  for (const Parameter &parameter : subject.parameters) {
    const domains::Piecewise value =
        parameter.isUnsigned
            ? machine.machine().asUnsigned(machine.value(parameter.value), parameter.bits).value
            : machine.signedValue(parameter.value);
    defined.push_back(granted || !mayBePoison(subject.program, parameter.value, trusts)
                          ? Affine{.constant = 1}
                          : space.table.variable(space.table.addVariable({0, 1})));
    lemmas.add(space.logic.either(space.logic.within(defined.back(), {.hi = 0}),
                                  !machine.value(parameter.value).poison),
               {.nsw = true});
    if (value.tree == nullptr && (value.leaf.form == nullptr || !value.leaf.form->hasQuotients)) {
      space.table.collectFree(terms.emplace_back(value.leaf).form, parameterVariables);
      continue;
    }
    const bool fits = granted || machine.value(parameter.value).poison.isFalse();
    terms.push_back(
        space.table.variable(space.table.addVariable(fits ? domains::rangeOf(parameter) : Interval())));
    const Formula definition = space.arithmetic.equal(value, {terms.back()});
    lemmas.add(definition);
    std::ranges::copy(lemmas.inspect(definition).variables, std::back_inserter(parameterVariables));
  }
}

void Model::analyse() {
  const auto run = [&](bool exact) {
    analysis.emplace(space, domains::Settings{.region = subject.claim.region,
                                              .exact = exact,
                                              .outerCounters = true,
                                              .addresses = options.addresses,
                                              .shifts = options.alongVariables});
    analysis->run();
  };
  // `finite` also excuses a loop that ends only by wrapping.
  if (options.assumed.finite || !options.exact)
    run(false);
  if (options.assumed.finite)
    for (const domains::Event &event : analysis->events())
      if (event.neverLeft && event.exact())
        excuse(analysis->symbolsOf(event), {.finite = true}, Reach::All);
  if (options.exact)
    run(true);
  reported.emplace(*analysis, subject.claim.variables);
}

/// First the ranges of the parameters, and the next time the guards on the way to the region.
void Model::describeMoreOfPath() {
  if (path) {
    path->describeDominators();
    dominatorsDescribed = true;
    return;
  }
  path.emplace(subject, space, machine, cutter, lemmas);
  for (std::size_t index = 0; index < terms.size(); ++index)
    if (!subject.parameters[index].isUnsigned) // The ranges are signed.
      path->describeRange(subject.parameters[index].value, terms[index],
                          space.logic.within(defined[index], {.lo = 1}));
}

/// Each lemma holds whenever it is made, so the steps only put off work: the next kind is made when those in
/// hand allow the point. Stopping early loses a proof, and never gives a wrong one.
const Lemma *Model::broken(const Valuation &point, std::vector<Var> near, Reach reach, bool deep) {
  if (!deep || options.alongVariables)
    return lemmas.broken(point, near, reach, false);
  for (; !dominatorsDescribed; describeMoreOfPath())
    if (const Lemma *lemma = lemmas.broken(point, near, reach, false))
      return lemma;
  // Then come the lemmas about the point's own variables, and those about the parameters.
  const Lemma *lemma = lemmas.broken(point, near, reach, true);
  if (lemma != nullptr)
    return lemma;
  near.insert(near.end(), parameterVariables.begin(), parameterVariables.end());
  if (lemma = lemmas.broken(point, near, reach, true); lemma != nullptr || refinements == maxRefinements)
    return lemma;
  // Last, products and quotients get their true values at this very point.
  nonlinear.refine(point);
  lemma = lemmas.broken(point, near, reach, true);
  refinements += lemma != nullptr;
  return lemma;
}

const Lemma *LemmaGuide::broken(const Candidate &candidate, const Valuation &point) {
  return model.broken(point, freeVariables(model.space.table, candidate.disjunct),
                      candidate.obligation->reach, deep);
}

std::optional<Union> LemmaGuide::cut(const Candidate &candidate) {
  const Lemma *lemma = broken(candidate, candidate.point);
  if (lemma == nullptr)
    return std::nullopt;
  needs = {needs.nsw || lemma->needs.nsw, needs.finite || lemma->needs.finite,
           needs.nowrap || lemma->needs.nowrap};
  // A cut would keep the points at which a part of the lemma may go either way.
  if (lemma->nodes.size() <= maxWholeNodes && !model.space.logic.node(lemma->formula).hasUnknown)
    return domains::toUnion(
        model.cutter.cut(domains::toShared({candidate.disjunct}), lemma->formula, none).disjuncts);
  return subtract(model.space.table, {candidate.disjunct}, {model.lemmas.explain(*lemma, candidate.point)});
}

} // namespace polydom::verification
