// The members of Model that rule out executions which cannot contradict a claim, such as undefined ones.
// Each set that is ruled out must be exact or too small, so no event counts that is an upper bound.
#include "presburger/Algebra.h"
#include "presburger/ReadByName.h"
#include "presburger/project/Eliminate.h"
#include "verify/prove/Model.h"

namespace polydom::verification {

using domains::Event;

void Model::excuse(const Union &set, Assumptions needs, Reach reach) {
  for (const Disjunct &disjunct : set)
    lemmas.add(!space.logic.of(disjunct), needs, reach);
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
    else if (event.neverLeft &&
             (options.assumed.finite || subject.takesToEnd(subject.scope.loopOf(event.block))))
      excuse(analysis->symbolsOf(event), {.finite = options.assumed.finite}, Reach::Ending);
  }
  if (options.excusesErrorBlocks)
    for (const BlockId block : subject.premises.errorBlocks)
      if (const domains::Domain &domain = analysis->domain(block); domain.exact())
        excuse(analysis->project(domain.allInstances(), subject.scope.loopOf(block), none), {}, Reach::All);
}

void Model::excuseAllEvents() {
  for (const Event &event : analysis->events())
    if (event.exact() && !event.afterCall)
      excuse(analysis->symbolsOf(event), {}, Reach::All);
}

/// Undefined behaviour after the region, or in another entry, excuses the execution too.
///
/// The domains of the whole program give two sets. `undefined` holds the exact exclusions of that reason, but
/// only their disjuncts over the arguments alone. `endless` holds all other exclusions, for any values of the
/// `others`: the parameters that are no arguments. In `undefined` less `endless`, undefined behaviour is the
/// only reason for an exclusion, so it really happens.
bool Model::excuseUndefined() {
  if (subject.claim.region == Region{} || options.alongVariables || std::exchange(wholeUsed, true))
    return false;
  const Result<Domains> built = [&] {
    const Budget share(subject.context, subject.context.limits().work / 16);
    return buildDomains(subject.program, {.exact = true, .context = subject.context});
  }();
  if (!built)
    return false;
  std::unordered_map<std::string, Affine> values;
  std::vector<Var> others;
  for (const Parameter &parameter : built->parameters) {
    const bool isArgument = subject.program.value(parameter.value).op == Op::Argument;
    values[parameter.name] = space.table.variable(
        isArgument ? space.symbols.of(parameter.value)
                   : others.emplace_back(space.table.addVariable(domains::typeRange(parameter.bits))));
  }
  Union undefined, endless;
  const auto valueOf = [&](const std::string &name) { return values.at(name); };
  for (const Exclusion &exclusion : built->excluded)
    if (exclusion.reason != Reason::Undefined || exclusion.exact)
      std::ranges::move(readByName(space.table, exclusion.set, valueOf),
                        std::back_inserter(exclusion.reason == Reason::Undefined ? undefined : endless));
  std::erase_if(undefined, [&](const Disjunct &disjunct) {
    const std::vector<Var> used = freeVariables(space.table, disjunct);
    return std::ranges::find_first_of(used, others) != used.end();
  });
  excuse(subtract(space.table, std::move(undefined), eliminate(space.table, endless, others)), {.nsw = true},
         Reach::All);
  return true;
}

} // namespace polydom::verification
