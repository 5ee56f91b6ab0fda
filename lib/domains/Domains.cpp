#include "polydom/domains/Domains.h"

#include "domains/Exclusions.h"
#include "domains/Parameters.h"

namespace polydom {

using namespace domains;

std::string_view nameOf(Reason reason) {
  return reason == Reason::Undefined ? "undefined" : reason == Reason::Infinite ? "infinite" : "wraps";
}

const BlockDomain *Domains::find(BlockId block) const {
  const auto place = std::ranges::find(blocks, block, &BlockDomain::block);
  return place != blocks.end() ? &*place : nullptr;
}

namespace {

Domains construct(const Program &program, const DomainOptions &options) {
  Workspace space(program, options.context);
  Analysis analysis(space, {.region = options.region, .exact = options.exact, .complete = options.exact});
  analysis.run(readKnown(analysis, options.known));

  const std::vector<ExcludedRows> excluded = findExclusions(analysis, options.exact);
  std::vector<const rows::Union *> sets;
  sets.reserve(excluded.size());
  for (const ExcludedRows &exclusion : excluded)
    sets.push_back(&exclusion.symbols);
  ParameterList list = listParameters(analysis, sets);
  rows::SetWriter writer(space.table, list.vars, list.names);

  Domains result;
  result.blocks.reserve(analysis.scope().blocks().size());
  std::pmr::unordered_map<const Domain *, std::size_t> written(&space.memory);
  for (const BlockId block : analysis.scope().blocks()) {
    const Domain &domain = analysis.domain(block);
    const auto [first, isNew] = written.try_emplace(&domain, result.blocks.size());
    result.blocks.push_back({block,
                             isNew ? writer.write(domain.instances(), analysis.counters(block))
                                   : result.blocks[first->second].domain,
                             domain.exact()});
  }
  result.excluded.reserve(excluded.size());
  for (const auto &[event, exact, symbols] : excluded)
    result.excluded.push_back(
        {event->reason, event->block, event->cause, writer.writeParameters(symbols), exact});
  result.parameters = std::move(list.parameters);
  return result;
}

} // namespace

[[gnu::noinline]] Result<Domains> buildDomains(const Program &program, const DomainOptions &options) {
  try {
    return construct(program, options);
  } catch (const Abandoned &abandoned) {
    return abandoned.error;
  }
}

} // namespace polydom
