#include "domains/Construction.h"

namespace polydom::domains {

namespace {

ParameterList parametersOf(Analysis &analysis, std::span<const ExcludedRows> excluded) {
  std::vector<const Union *> sets;
  for (const ExcludedRows &exclusion : excluded)
    sets.push_back(&exclusion.symbols);
  return listParameters(analysis, sets);
}

} // namespace

Construction::Construction(const Program &program, const DomainOptions &options)
    : space(program, options.context),
      analysis(space, {.region = options.region, .exact = options.exact, .complete = options.exact}),
      exact(options.exact) {
  analysis.run(readKnown(analysis, options.known));
}

Construction::Output::Output(Construction &made)
    : made(made), excluded(findExclusions(made.analysis, made.exact)),
      list(parametersOf(made.analysis, excluded)), writer(made.space.table, list.vars, list.names) {}

std::vector<BlockDomain> Construction::Output::blocks() {
  Analysis &analysis = made.analysis;
  std::vector<BlockDomain> all;
  all.reserve(analysis.scope().blocks().size());
  std::pmr::map<const Domain *, std::size_t> written(&made.space.memory);
  for (const BlockId block : analysis.scope().blocks()) {
    const Domain &domain = analysis.domain(block);
    const auto [first, isNew] = written.try_emplace(&domain, all.size());
    all.push_back(
        {block,
         isNew ? writer.write(domain.instances(), analysis.counters(block)) : all[first->second].domain,
         domain.exact()});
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
