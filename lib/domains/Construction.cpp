#include "domains/Construction.h"

#include "domains/Caps.h"
#include "program/Instructions.h"

namespace polydom::domains {

Construction::Construction(const Program &program, const DomainOptions &options, bool domainsAlone)
    : variables(domainsAlone && options.variables),
      exact(variables ? needsMachineArithmetic(program, options) : options.exact),
      space(program, options.context, variables),
      analysis(space, {.region = options.region, .exact = exact, .complete = exact, .shifts = domainsAlone}) {
  analysis.run(readKnown(analysis, options.known));
}

Domains Construction::finish() {
  Output output(*this);
  return {std::move(output.list.parameters), output.blocks(), output.exclusions(),
          std::move(output.variables)};
}

Construction::Output::Output(Construction &made)
    : made(made), excluded(findExclusions(made.analysis, made.exact)),
      dimensions(made.analysis, made.variables, made.forPeople), rewritten(&made.space.memory),
      list(listAll()), writer(made.space.table, list.vars, list.names),
      variables(dimensions.name(list.names)) {}

/// A variable's first value may bring a parameter that no branch depends on.
ParameterList Construction::Output::listAll() {
  std::vector<const Union *> sets;
  for (const ExcludedRows &exclusion : excluded)
    sets.push_back(&exclusion.symbols);
  if (made.variables)
    for (const BlockId block : made.analysis.scope().blocks())
      sets.push_back(&rewrite(block).instances);
  return listParameters(made.analysis, sets);
}

Construction::Output::Rewritten &Construction::Output::rewrite(BlockId block) {
  const Domain &domain = made.analysis.domain(block);
  const auto [entry, isNew] =
      rewritten.try_emplace(&domain, Rewritten{{}, made.analysis.scope().loopOf(block), domain.exact()});
  Rewritten &own = entry->second;
  if (isNew)
    own.instances = dimensions.rewrite(own.exact ? domain.instances()
                                                 : withinCaps(made.analysis, domain.instances(), own.level),
                                       own.level, own.exact);
  return own;
}

std::vector<BlockDomain> Construction::Output::blocks() {
  std::vector<BlockDomain> all;
  all.reserve(made.analysis.scope().blocks().size());
  for (const BlockId block : made.analysis.scope().blocks()) {
    if (!made.forPeople && !isWritten(made.space.program, block))
      continue;
    Rewritten &domain = rewrite(block);
    if (!domain.written)
      domain.written = dimensions.write(writer, domain.instances, domain.level);
    all.push_back({block, *domain.written, domain.exact});
  }
  return all;
}

std::vector<Exclusion> Construction::Output::exclusions(presburger::SetWriter &with) const {
  std::vector<Exclusion> written;
  written.reserve(excluded.size());
  for (const auto &[event, exact, symbols] : excluded)
    written.push_back({event->reason, event->block, event->cause, with.writeParameters(symbols), exact});
  return written;
}

} // namespace polydom::domains
