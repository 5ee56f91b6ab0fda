#include "claims/WrittenVariables.h"

#include "claims/Readers.h"
#include "domains/LoopVariable.h"
#include "domains/symbolic/Evaluator.h"

#include <algorithm>

namespace polydom::formats {
namespace {

/// Whether one of the names is the value's, in the source or in the IR, as a set would spell it.
bool isNamedIn(const Value &value, std::span<const std::string> names) {
  return std::ranges::any_of(std::array{value.sourceName, value.name}, [&](std::string own) {
    if (own.empty())
      return false;
    makeReadable({&own, 1});
    return std::ranges::count(names, own) > 0;
  });
}

} // namespace

void checkSignedness(const Value &value, std::optional<bool> isUnsigned, std::string_view place) {
  if (isUnsigned && *isUnsigned != domains::readsUnsigned(value))
    reject(place, "the claim reads %" + value.name +
                      (*isUnsigned ? " as unsigned, but no debug information of the program says so"
                                   : " as signed, but it is unsigned in the source"));
}

void checkVariable(const WrittenClaim::Variable &written, ValueId value, const NameIndex &names) {
  const Program &program = names.program();
  const auto &[name, place] = written.header;
  const BlockId header = names.block(name, place);
  const LoopId loop = program.loopOf(header);
  if (loop == none || program.loop(loop).header != header)
    reject(place, "the block '" + name + "' heads no loop");
  const auto text = [&](ValueId id) { return id == none ? "its counter" : '%' + program.value(id).name; };
  if (const ValueId own = domains::variableOf(program, loop); own != value)
    reject(place, "the loop at '" + name + "' goes by " + text(own) + ", not by " + text(value));
  if (value != none)
    checkSignedness(program.value(value), written.isUnsigned, place);
}

std::string findFalseVariable(const Claim &claim) {
  const Program &program = claim.program;
  const domains::Scope scope(program, claim.region);
  for (const BlockDomain &entry : claim.blocks) {
    const std::vector<std::string> names = entry.domain.dimensionNames();
    const std::vector<LoopId> loops =
        scope.contains(entry.block) ? scope.loopsAround(entry.block) : std::vector<LoopId>();
    for (std::size_t depth = 0; depth < std::min(loops.size(), names.size()); ++depth)
      for (const ValueId id : program.block(program.loop(loops[depth]).header).instructions)
        if (const Value &phi = program.value(id); phi.op == Op::Phi && scope.decidesControl(id) &&
                                                  isNamedIn(phi, {&names[depth], 1}) &&
                                                  domains::variableOf(program, loops[depth]) == none)
          return "the domain of '" + program.block(entry.block).name + "' names a dimension after " +
                 names[depth] +
                 ", but that loop goes by its counter, as it has no variable with a constant step; call the "
                 R"(dimension otherwise, or give "dimensions": "counters")";
  }
  return "";
}

std::string findAmbiguity(const Claim &claim, const Context &context) {
  const Program &program = claim.program;
  domains::Scope scope(program, claim.region);
  domains::Workspace space(program, context);
  std::optional<domains::Evaluator> values; // Most claims need none.
  for (const BlockDomain &entry : claim.blocks) {
    if (!scope.contains(entry.block))
      continue;
    const std::vector<std::string> names = entry.domain.dimensionNames();
    for (const LoopId loop : scope.loopsAround(entry.block)) {
      const ValueId id = domains::variableOf(program, loop);
      if (id == none || !isNamedIn(program.value(id), names))
        continue;
      if (!values)
        values.emplace(space, scope, domains::Settings{.region = claim.region});
      const Value &variable = program.value(id);
      if (values->value(id).value != domains::Piecewise{space.counter(loop)})
        return "the domain of '" + program.block(entry.block).name +
               "' names a dimension after the variable " +
               (variable.sourceName.empty() ? variable.name : variable.sourceName) +
               R"(, which does not count 0, 1, 2...; add "dimensions": "variables" or "counters" to the claim)";
    }
  }
  return "";
}

} // namespace polydom::formats
