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

[[gnu::noinline]] Result<Domains> buildDomains(const Program &program, const DomainOptions &options) {
  return orError([&] { return Construction(program, options, /*domainsAlone=*/true).finish(); });
}

} // namespace polydom
