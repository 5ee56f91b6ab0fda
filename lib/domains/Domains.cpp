#include "polydom/domains/Domains.h"

#include "domains/Construction.h"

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
  Construction made(program, options);
  Analysis &analysis = made.analysis;
  Construction::Output output(made);
  Domains result;
  result.blocks.reserve(analysis.scope().blocks().size());
  std::pmr::map<const Domain *, std::size_t> written(&made.space.memory);
  for (const BlockId block : analysis.scope().blocks()) {
    const Domain &domain = analysis.domain(block);
    const auto [first, isNew] = written.try_emplace(&domain, result.blocks.size());
    result.blocks.push_back({block,
                             isNew ? output.writer.write(domain.instances(), analysis.counters(block))
                                   : result.blocks[first->second].domain,
                             domain.exact()});
  }
  result.excluded = output.exclusions();
  result.parameters = std::move(output.list.parameters);
  return result;
}

} // namespace

[[gnu::noinline]] Result<Domains> buildDomains(const Program &program, const DomainOptions &options) {
  return orError([&] { return construct(program, options); });
}

} // namespace polydom
