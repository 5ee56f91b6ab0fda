#include "domains/Construction.h"

namespace polydom::domains {

namespace {

ParameterList parametersOf(Construction &made, std::vector<const Union *> sets) {
  for (const ExcludedRows &exclusion : made.excluded)
    sets.push_back(&exclusion.symbols);
  return listParameters(made.analysis, sets);
}

} // namespace

Construction::Construction(const Program &program, const DomainOptions &options, std::vector<ValueId> asked)
    : space(program, options.context), analysis(space, {.region = options.region,
                                                        .exact = options.exact,
                                                        .complete = options.exact,
                                                        .asked = std::move(asked)}) {
  analysis.run(readKnown(analysis, options.known));
  excluded = findExclusions(analysis, options.exact);
}

Construction::Output::Output(Construction &made, std::vector<const Union *> others)
    : made(made), list(parametersOf(made, std::move(others))),
      writer(made.space.table, list.vars, list.names) {}

std::vector<Exclusion> Construction::Output::exclusions() {
  std::vector<Exclusion> written;
  written.reserve(made.excluded.size());
  for (const auto &[event, exact, symbols] : made.excluded)
    written.push_back({event->reason, event->block, event->cause, writer.writeParameters(symbols), exact});
  return written;
}

} // namespace polydom::domains
