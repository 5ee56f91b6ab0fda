#include "verify/prove/Subject.h"

#include "domains/LoopVariable.h"
#include "domains/symbolic/Symbols.h"
#include "presburger/Algebra.h"
#include "presburger/ReadByName.h"
#include "verify/prove/Parameters.h"
#include "verify/witness/Observable.h"

#include <algorithm>

namespace polydom::verification {

namespace {

Premises premisesOf(const Claim &claim) {
  Premises premises;
  if (claim.countsOnly)
    premises = {.callsReturn = true,
                .innerLoopsEnd = true,
                .parametersAreNotPoison = true,
                .branchesAvoidUndef = true};
  if (claim.lacksRunTimeCheck) {
    premises.mayCheckWrapsAndEndlessLoops = true;
    premises.errorBlocks = claim.errorBlocks;
  }
  return premises;
}

} // namespace

Subject::Subject(const Claim &claim, const VerifyOptions &options)
    : claim(claim), premises(premisesOf(claim)), context(options.context), assumed(options.assumed),
      program(withNamedChoices(claim.program, /*isInput=*/!premises.branchesAvoidUndef)),
      scope(program, claim.region), parameters(allParameters(claim)), question{scope, context} {
  question.excused = premises.mayCheckWrapsAndEndlessLoops ? Assumptions{true, true, true} : assumed;
  question.excused.nsw = true;
  for (const Parameter &parameter : parameters) {
    question.parameters.push_back(parameter.value);
    if (!indices.try_emplace(parameter.name, indices.size()).second)
      throw Abandoned{{"the parameter '" + parameter.name + "' is listed twice"}};
  }
  for (const BlockDomain &entry : claim.blocks) {
    if (entry.block >= program.graph().blocks.size())
      throw Abandoned{{"the claim names a block that " + program.name() + " does not have"}};
    if (std::optional<Error> error = checkFit(scope, entry))
      throw Abandoned{*error};
  }
  const auto hasDimensions = [](const Set &set) { return set.dimensions() != 0; };
  if (std::ranges::any_of(claim.excluded, hasDimensions) ||
      (claim.context && hasDimensions(*claim.context)) || (claim.promised && hasDimensions(*claim.promised)))
    throw Abandoned{{"a set of parameter values has no dimensions"}};
  if (claim.variables)
    for (LoopId loop = 0; loop < program.loops().size(); ++loop)
      variables.push_back(scope.containsLoop(loop) ? domains::variableOf(program, loop) : none);
}

bool Subject::isUnsigned(ValueId id) const {
  return claim.variables && domains::readsUnsigned(program.value(id));
}

Integer Subject::reading(ValueId id, Integer number) const {
  if (number < 0 && isUnsigned(id))
    number += Integer(1) << program.value(id).bits;
  return number;
}

Union Subject::read(Table &table, const Set &set, std::span<const Affine> terms,
                    std::span<const Affine> dimensions) const {
  const auto termOf = [&](const std::string &name) { return terms[indices.at(name)]; };
  return readByName(table, set.context() == context ? set : orAbandon(set.in(context)), termOf, dimensions);
}

bool Subject::hasOtherLoops() const {
  return std::ranges::any_of(program.loops(), [&](const Loop &loop) { return !scope.isHeader(loop.header); });
}

const Parameter *Subject::changingParameter() {
  const auto found = std::ranges::find_if(
      parameters, [&](const Parameter &parameter) { return !scope.isFixed(parameter.value); });
  return found == parameters.end() ? nullptr : &*found;
}

Union negativePart(Table &table, const Union &set, std::span<const Affine> dimensions) {
  Disjunct natural;
  for (const Affine &dimension : dimensions)
    static_cast<void>(natural.add(table.bound(dimension, {.lo = 0})));
  return subtract(table, set, {natural});
}

} // namespace polydom::verification
