#include "polydom/llvm/Analysis.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>

namespace polydom {

Result<IrDomains> IrDomains::build(const Translation &translation, const DomainOptions &options) {
  Result<Domains> domains = buildDomains(translation.program(), options);
  if (!domains)
    return domains.error();
  return IrDomains(translation, *std::move(domains));
}

const BlockDomain *IrDomains::find(const llvm::BasicBlock &block) const {
  const BlockId id = source.blockIdOf(block);
  if (id == none)
    return nullptr;
  const Program &program = source.program();
  const auto found =
      std::ranges::lower_bound(result->blocks, program.position(id), {},
                               [&](const BlockDomain &entry) { return program.position(entry.block); });
  return found != result->blocks.end() && found->block == id ? &*found : nullptr;
}

/// The loops of a region around a block are its innermost ones.
std::vector<llvm::Loop *> IrDomains::dimensions(const BlockDomain &domain,
                                                const llvm::LoopInfo &loops) const {
  std::vector<llvm::Loop *> around(domain.domain.dimensions());
  LoopId id = source.program().loopOf(domain.block);
  for (llvm::Loop *&loop : llvm::reverse(around)) {
    loop = source.loop(id, loops);
    id = source.program().loop(id).parent;
  }
  return around;
}

Result<IrDomains> DomainInfo::ofFunction(bool exact) { return source ? of(Region{}, exact) : source.error(); }

Result<IrDomains> DomainInfo::ofLoop(const llvm::Loop &loop, bool exact) {
  return of(*loop.getHeader(), nullptr, /*loopOnly=*/true, exact);
}

Result<IrDomains> DomainInfo::ofRegion(const llvm::BasicBlock &entry, const llvm::BasicBlock *exit,
                                       bool exact) {
  return of(entry, exit, /*loopOnly=*/false, exact);
}

Result<IrDomains> DomainInfo::of(const llvm::BasicBlock &entry, const llvm::BasicBlock *exit, bool loopOnly,
                                 bool exact) {
  if (!source)
    return source.error();
  const Region region{source->blockIdOf(entry), exit ? source->blockIdOf(*exit) : none, loopOnly};
  if (region.entry == none || (exit && region.exit == none))
    return Error{"block '" + (region.entry == none ? entry : *exit).getName().str() +
                 "' was not in the function when the analysis ran"};
  return of(region, exact);
}

Result<IrDomains> DomainInfo::of(const Region &region, bool exact) {
  const std::tuple key(region.entry, region.exit, region.loopOnly, exact);
  auto found = known.find(key);
  if (found == known.end())
    found = known.emplace(key, IrDomains::build(*source, {.region = region, .exact = exact})).first;
  return found->second;
}

llvm::AnalysisKey DomainAnalysis::Key;

DomainInfo DomainAnalysis::run(llvm::Function &function, llvm::FunctionAnalysisManager &manager) {
  return DomainInfo(Translation::of(function, &manager.getResult<llvm::AAManager>(function)));
}

} // namespace polydom
