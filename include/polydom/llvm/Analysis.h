/// Domains as an analysis of LLVM's pass manager, in terms of its blocks, loops and values.
///
///   manager.registerPass([] { return DomainAnalysis(); });
///   ...
///   const Result<IrDomains> nest = manager.getResult<DomainAnalysis>(function).ofLoop(loop);
///   if (nest) std::cout << nest->find(block)->domain;
///
/// A result describes the function as it was when the analysis ran. The pass manager drops it unless a pass
/// preserves DomainAnalysis. Until then, and in copies, it never mistakes a new value for a deleted one.
#pragma once

#include "polydom/domains/Domains.h"
#include "polydom/llvm/Translate.h"

#include <llvm/IR/PassManager.h>

namespace polydom {

/// The domains of one region of a function. Copies are cheap.
class IrDomains {
public:
  static Result<IrDomains> build(const Translation &translation, const DomainOptions &options = {});

  const Translation &translation() const { return source; }
  const Domains &domains() const { return *result; }
  /// Null for a block outside the region, or a new one.
  const BlockDomain *find(const ::llvm::BasicBlock &block) const;
  /// The loop that each dimension of the block's domain counts, outermost first; null for one that is gone.
  std::vector<::llvm::Loop *> dimensions(const BlockDomain &domain, const ::llvm::LoopInfo &loops) const;
  /// The value of `domains().parameters[index]`; see Translation::value.
  ::llvm::Value *parameter(std::size_t index) const { return source.value(result->parameters[index].value); }

private:
  IrDomains(Translation source, Domains domains)
      : source(std::move(source)), result(std::make_shared<const Domains>(std::move(domains))) {}
  Translation source;
  std::shared_ptr<const Domains> result;
};

/// What DomainAnalysis knows of a function. Each region's domains are built at the first request, and kept.
class DomainInfo {
public:
  explicit DomainInfo(Result<Translation> translation) : source(std::move(translation)) {}

  /// If this is an error, so is every other answer.
  const Result<Translation> &translation() const { return source; }
  /// With `exact`, every wrap is modelled; see DomainOptions.
  Result<IrDomains> ofFunction(bool exact = false);
  /// One entry into the loop. The counters of the loops around it are parameters.
  Result<IrDomains> ofLoop(const ::llvm::Loop &loop, bool exact = false);
  /// `exit` is the first block after the region, or null for the end of the function.
  Result<IrDomains> ofRegion(const ::llvm::BasicBlock &entry, const ::llvm::BasicBlock *exit,
                             bool exact = false);

private:
  Result<IrDomains> of(const ::llvm::BasicBlock &entry, const ::llvm::BasicBlock *exit, bool loopOnly,
                       bool exact);
  Result<IrDomains> of(const Region &region, bool exact);

  Result<Translation> source;
  std::map<std::tuple<BlockId, BlockId, bool, bool>, Result<IrDomains>> known;
};

/// It uses the pipeline's alias analyses to tell which loads can be hoisted.
class DomainAnalysis : public ::llvm::AnalysisInfoMixin<DomainAnalysis> {
public:
  using Result = DomainInfo;
  DomainInfo run(::llvm::Function &function, ::llvm::FunctionAnalysisManager &manager);

  static ::llvm::AnalysisKey Key; // NOLINT(readability-identifier-naming): LLVM looks for this name.
};

} // namespace polydom
