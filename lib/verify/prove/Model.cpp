#include "verify/prove/Model.h"

#include "domains/Parameters.h"
#include "presburger/Algebra.h"
#include "presburger/project/Eliminate.h"
#include "program/Slice.h"

namespace polydom::verification {

using domains::Event;
using domains::Formula;

namespace {

/// How often a point may be held against the true results of products and quotients.
constexpr unsigned maxRefinements = 64;
/// A larger lemma is not cut whole, which could give too many disjuncts, but only around the point.
constexpr std::size_t maxWholeNodes = 24;

/// By the flags of all that the value is computed from.
bool mayBePoison(const Program &program, ValueId root) {
  const std::vector<bool> sources = sourcesOf(program, {root});
  for (ValueId id = 0; id < sources.size(); ++id) {
    const Value &value = program.value(id);
    if (!sources[id] || !makesPoison(value))
      continue;
    const Flags flags = value.flags;
    const Value *amount =
        value.op >= Op::Shl && value.op <= Op::AShr ? &program.value(value.operands[1]) : nullptr;
    if (amount == nullptr || amount->op != Op::Constant || amount->constant < 0 ||
        amount->constant >= value.bits || flags.nsw || flags.nuw || flags.exact)
      return true;
  }
  return false;
}

} // namespace

Model::Model(Subject &subject, const ModelOptions &options)
    : subject(subject), options(options), space(subject.program, subject.context), lemmas(space),
      nowhere(subject.program), cutter(space, nowhere, [](LoopId) { return nullptr; }),
      machine(space, nowhere, {.exact = true, .outerCounters = true, .addresses = options.addresses}),
      nonlinear(space, machine, lemmas) {
  lemmas.describe = [this](Var var) {
    path->describe(var);
    if (const ValueId id = space.symbols.valueOf(var); id != none)
      nonlinear.describe(id);
  };
  defineParameters();
  if (subject.claim.context)
    lemmas.add(space.logic.of(subject.read(space.table, *subject.claim.context, terms)));
  for (const Set &set : options.ignoresExclusions ? std::span<const Set>() : subject.claim.excluded)
    std::ranges::move(subject.read(space.table, set, terms), std::back_inserter(excluded));
  excuse(excluded, {}, Reach::All);
  for (const BlockId block : subject.scope.blocks())
    for (const ValueId id : subject.program.block(block).instructions)
      calls |= subject.program.value(id).flags.mayNotReturn && !subject.claim.countsOnly;
}

/// A parameter that is more than a sum gets a variable of its own. One that is poison excuses nothing: it has
/// the value that the model computes regardless, which may lie outside its type. Only a promise, or a count,
/// says nothing of a parameter that is poison; for that, each has a variable that says that it is not.
void Model::defineParameters() {
  for (const Parameter &parameter : subject.parameters) {
    const domains::Piecewise value = machine.signedValue(parameter.value);
    defined.push_back(subject.claim.countsOnly || !mayBePoison(subject.program, parameter.value)
                          ? Affine{.constant = 1}
                          : space.table.variable(space.table.addVariable({0, 1})));
    lemmas.add(space.logic.either(space.logic.within(defined.back(), {.hi = 0}),
                                  !machine.value(parameter.value).poison),
               {.nsw = true});
    if (value.tree == nullptr && (value.leaf.form == nullptr || !value.leaf.form->hasQuotients)) {
      space.table.collectFree(terms.emplace_back(value.leaf).form, parameterVariables);
      continue;
    }
    const bool fits = subject.claim.countsOnly || machine.value(parameter.value).poison.isFalse();
    terms.push_back(space.table.variable(
        space.table.addVariable(fits ? domains::typeRange(parameter.bits) : Interval())));
    const Formula definition =
        space.arithmetic.within(space.arithmetic.add(value, {terms.back()}, -1), {0, 0});
    lemmas.add(definition);
    std::ranges::copy(lemmas.inspect(definition).variables, std::back_inserter(parameterVariables));
  }
}

void Model::excuse(const Union &set, Assumptions needs, Reach reach) {
  for (const Disjunct &disjunct : set)
    lemmas.add(!space.logic.of(disjunct), needs, reach);
}

void Model::analyse() {
  const auto run = [&](bool exact) {
    analysis.emplace(space, domains::Settings{.region = subject.claim.region,
                                              .exact = exact,
                                              .outerCounters = true,
                                              .addresses = options.addresses});
    analysis->run();
  };
  // `finite` also excuses a loop that ends only by wrapping.
  if (options.assumed.finite || !options.exact)
    run(false);
  for (const Event &event : options.assumed.finite ? analysis->events() : std::span<const Event>())
    if (event.neverLeft && event.exact())
      excuse(analysis->symbolsOf(event), {.finite = true}, Reach::All);
  if (options.exact)
    run(true);
}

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
    if (event.neverLeft && event.sure && !isTakenToEnd(subject.scope.loopOf(event.block)))
      add({.block = event.block, .points = event.instances, .reach = Reach::All}, obligations);
  return obligations;
}

bool Model::isTakenToEnd(LoopId loop) const {
  return subject.claim.countsOnly && subject.scope.parentOf(loop) != none;
}

/// An exact event shows that the execution has that one or an earlier one. An earlier wrap is an obligation
/// or is excused, and so is an earlier loop that never ends; but for just that reason the event excuses
/// neither.
void Model::excuseEvents() {
  for (const Event &event : analysis->events()) {
    if (!event.exact())
      continue;
    if (event.reason == Reason::Wraps ? options.assumed.nowrap
                                      : analysis->isUndefined(event) && !(event.afterCall && calls))
      excuse(analysis->symbolsOf(event),
             {.nsw = event.reason != Reason::Wraps, .nowrap = event.reason == Reason::Wraps}, Reach::Ending);
    else if (event.neverLeft && (options.assumed.finite || isTakenToEnd(subject.scope.loopOf(event.block))))
      excuse(analysis->symbolsOf(event), {.finite = options.assumed.finite}, Reach::Ending);
  }
  for (const BlockId block : options.excusesErrorBlocks ? subject.claim.errorBlocks : std::vector<BlockId>())
    if (const domains::Domain &domain = analysis->domain(block); domain.exact())
      excuse(analysis->project(domain.allInstances(), subject.scope.loopOf(block), none), {}, Reach::All);
}

void Model::excuseAllEvents() {
  for (const Event &event : analysis->events())
    if (event.exact() && !event.afterCall)
      excuse(analysis->symbolsOf(event), {}, Reach::All);
}

Objection Model::doubtAbout(domains::Approximation doubt) const {
  if (doubt == 0)
    return {};
  const Program &program = subject.program;
  return {Why::NotAffine, "the branch in or below %" + program.block(program.order()[doubt - 1]).name +
                              " may go either way in the model"};
}

void Model::compare(const BlockDomain &claimed, std::vector<Obligation> &obligations) {
  Table &table = space.table;
  while (dimensions.size() < claimed.domain.dimensions())
    dimensions.push_back(table.addVariable());
  const std::vector<Var> own(dimensions.begin(),
                             dimensions.begin() + static_cast<long>(claimed.domain.dimensions()));
  std::vector<Affine> axes;
  for (const Var var : own)
    axes.push_back(table.variable(var));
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
       doubtAbout(domain.approximation), Reach::Running},
      obligations);
  if (claimed.exact)
    add({Witness::Kind::Extra, claimed.block, subtract(table, set, real), counters}, obligations);
  if (claimed.exact && !domain.exact())
    add({Witness::Kind::Extra, claimed.block, std::move(set), counters, doubtAbout(domain.approximation)},
        obligations);
}

void Model::addEndless(std::vector<Obligation> &obligations) {
  const Program &program = subject.program;
  for (const Event &event : analysis->events()) {
    const LoopId loop = subject.scope.loopOf(event.block);
    if (!event.neverLeft || isTakenToEnd(loop))
      continue;
    Union entries = analysis->endless(loop);
    for (const Event &wrap : options.assumed.nowrap ? analysis->events() : std::span<const Event>()) {
      if (wrap.reason != Reason::Wraps)
        continue;
      if (program.contains(loop, wrap.block))
        entries = analysis->withoutEventInside(loop, std::move(entries), wrap);
      else if (wrap.exact())
        entries = analysis->withoutLater(event.block, analysis->scope().parentOf(loop), entries, wrap);
    }
    std::vector<Var> counters = analysis->counters(event.block);
    counters.pop_back();
    add({Witness::Kind::NeverEnds, event.block, std::move(entries), counters, doubtAbout(event.approximation),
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

const Lemma *Model::broken(const Valuation &point, std::vector<Var> near, Reach reach, bool deep) {
  const Lemma *lemma = path && deep ? nullptr : lemmas.broken(point, near, reach, false);
  if (!deep || lemma != nullptr)
    return lemma;
  if (!path) {
    path.emplace(subject, space, machine, cutter, lemmas);
    for (std::size_t index = 0; index < terms.size(); ++index)
      path->describeRange(subject.parameters[index].value, terms[index],
                          space.logic.within(defined[index], {.lo = 1}));
  }
  if (lemma = dominatorsDescribed ? nullptr : lemmas.broken(point, near, reach, false); lemma != nullptr)
    return lemma;
  if (!std::exchange(dominatorsDescribed, true))
    path->describeDominators();
  if (lemma = lemmas.broken(point, near, reach, true); lemma != nullptr)
    return lemma;
  near.insert(near.end(), parameterVariables.begin(), parameterVariables.end());
  if (lemma = lemmas.broken(point, near, reach, true); lemma != nullptr || refinements == maxRefinements)
    return lemma;
  nonlinear.refine(point);
  lemma = lemmas.broken(point, near, reach, true);
  refinements += lemma != nullptr;
  return lemma;
}

/// Undefined behaviour after the region, or in another entry, excuses the execution too.
bool Model::excuseUndefined() {
  if (subject.claim.region == Region{} || std::exchange(wholeUsed, true))
    return false;
  const Result<Domains> built = [&] {
    const Budget share(subject.context, subject.context.limits().work / 16);
    return buildDomains(subject.program, {.exact = true, .context = subject.context});
  }();
  if (!built)
    return false;
  const Domains &whole = *built;
  std::unordered_map<std::string, Affine> values;
  std::vector<Var> others;
  for (const Parameter &parameter : whole.parameters) {
    const bool isArgument = subject.program.value(parameter.value).op == Op::Argument;
    values[parameter.name] = space.table.variable(
        isArgument ? space.symbols.of(parameter.value)
                   : others.emplace_back(space.table.addVariable(domains::typeRange(parameter.bits))));
  }
  Union undefined, endless;
  for (const Exclusion &exclusion : whole.excluded) {
    if (exclusion.reason == Reason::Undefined && !exclusion.exact)
      continue;
    std::vector<Affine> own;
    for (const std::string &name : exclusion.set.parameters())
      own.push_back(values.at(name));
    std::ranges::move(readSet(space.table, exclusion.set, own, {}),
                      std::back_inserter(exclusion.reason == Reason::Undefined ? undefined : endless));
  }
  std::erase_if(undefined, [&](const Disjunct &disjunct) {
    const std::vector<Var> used = freeVariables(space.table, disjunct);
    return std::ranges::find_first_of(used, others) != used.end();
  });
  excuse(subtract(space.table, std::move(undefined), eliminate(space.table, endless, others)), {.nsw = true},
         Reach::All);
  return true;
}

Int Model::lengthAt(const Valuation &point) {
  Int length = 0;
  for (const BlockId block : subject.scope.blocks()) {
    if (!subject.scope.isHeader(block))
      continue;
    const std::vector<Var> counters = analysis->counters(block);
    const Loop &loop = subject.program.loop(subject.scope.loopOf(block));
    for (Disjunct &disjunct : analysis->domain(block).allInstances()) {
      std::vector<Var> symbols = freeVariables(space.table, disjunct);
      std::erase_if(symbols, [&](Var var) { return std::ranges::count(counters, var) > 0; });
      if (!disjunct.add(point.fixing(space.table, symbols)))
        continue;
      presburger::Solver solver(space.table, disjunct);
      Int count = solver.feasible() ? std::min<std::int64_t>(loop.end - loop.begin, 4) : 0;
      for (const Var counter : count == 0 ? std::span<const Var>() : counters) {
        const Interval range = solver.range(space.table.variable(counter).form);
        if (!range.hi.isFinite())
          return range.hi;
        count *= range.hi - range.lo + 1;
      }
      length += count;
    }
  }
  return length;
}

std::optional<Set> Model::domainAt(BlockId block, const Valuation &point) {
  if (!subject.scope.contains(block) || !analysis->domain(block).exact())
    return std::nullopt;
  for (const Obligation &wrap : wraps())
    for (Disjunct disjunct : wrap.points) {
      std::vector<Var> symbols = freeVariables(space.table, disjunct);
      std::erase_if(symbols, [&](Var var) { return std::ranges::count(wrap.iteration, var) > 0; });
      if (disjunct.add(point.fixing(space.table, symbols)) &&
          presburger::Solver(space.table, disjunct).feasible())
        return std::nullopt;
    }
  const Union set = analysis->domain(block).instances();
  const std::vector<Var> counters = analysis->counters(block);
  std::vector<Var> vars;
  for (const Disjunct &disjunct : set)
    for (const Bound &bound : disjunct.bounds())
      space.table.collectFree(bound.form, vars);
  std::erase_if(vars, [&](Var var) { return std::ranges::count(counters, var) > 0; });
  std::ranges::sort(vars, {}, [&](Var var) { return space.symbols.valueOf(var); });
  std::vector<std::string> names;
  for (const Var var : vars) {
    const auto term = std::ranges::find(terms, space.table.variable(var));
    const ValueId value = space.symbols.valueOf(var);
    names.push_back(
        term != terms.end() ? subject.parameters[term - terms.begin()].name
        : value != none
            ? subject.program.value(value).name
            : "counter_" +
                  subject.program.block(subject.program.loop(space.symbols.loopOf(var)).header).name);
  }
  makeReadable(names);
  return presburger::SetWriter(space.table, vars, names).write(set, counters);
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
