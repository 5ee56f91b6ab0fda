#include "verify/prove/Subject.h"

#include "presburger/Algebra.h"
#include "presburger/Convert.h"
#include "verify/prove/Parameters.h"
#include "verify/witness/Observable.h"

#include <algorithm>

namespace polydom::verification {

Subject::Subject(const Claim &claim, const VerifyOptions &options)
    : claim(claim), context(options.context), assumed(options.assumed),
      program(withNamedChoices(claim.program, /*isInput=*/!claim.countsOnly)), scope(program, claim.region),
      parameters(allParameters(claim)), question{scope, context} {
  question.excused = {true, assumed.finite || claim.lacksRunTimeCheck,
                      assumed.nowrap || claim.lacksRunTimeCheck};
  for (const Parameter &parameter : parameters)
    question.parameters.push_back(parameter.value);
  for (const Parameter &parameter : parameters)
    if (!indices.try_emplace(parameter.name, indices.size()).second)
      throw Abandoned{{"the parameter '" + parameter.name + "' is listed twice"}};
  for (const BlockDomain &entry : claim.blocks) {
    if (entry.block >= program.graph().blocks.size())
      throw Abandoned{{"the claim names a block that " + program.name() + " does not have"}};
    if (program.position(entry.block) == none)
      continue;
    if (!scope.contains(entry.block))
      throw Abandoned{{"the block '" + program.block(entry.block).name + "' lies outside the region"}};
    if (std::optional<Error> error = checkDimensions(program, entry, scope.loopsAround(entry.block).size()))
      throw Abandoned{*error};
  }
  const auto hasDimensions = [](const Set &set) { return set.dimensions() != 0; };
  if (std::ranges::any_of(claim.excluded, hasDimensions) ||
      (claim.context && hasDimensions(*claim.context)) || (claim.promised && hasDimensions(*claim.promised)))
    throw Abandoned{{"a set of parameter values has no dimensions"}};
}

Union Subject::read(Table &table, const Set &set, std::span<const Affine> terms,
                    std::span<const Affine> dimensions) const {
  std::vector<Affine> own;
  for (const std::string &name : set.parameters())
    own.push_back(terms[indices.at(name)]);
  return readSet(table, set.context() == context ? set : orAbandon(set.in(context)), own, dimensions);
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
