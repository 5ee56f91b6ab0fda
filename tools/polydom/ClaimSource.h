/// Where a verb gets claims about regions: from files, or from running Polly.
#pragma once

#include "Batch.h"
#include "polydom/formats/Claims.h"

#include <atomic>

namespace polydom::tool {

class ClaimSource {
public:
  using Use = std::function<void(const Function &, const Claim &, Report &)>;

  /// --claims, --polly and --polly-flag.
  void declare(Options &options);
  /// How many of --claims and --polly were given.
  int given() const { return int{!paths.empty()} + int{polly}; }

  /// Runs the batch with one task for each claim. The region of the Function is the claim's.
  Status run(Batch &batch, const Use &use);

private:
  using Claims = std::vector<std::shared_ptr<const WrittenClaim>>;
  Claims fromPolly(const Batch &batch, const Input &input) const;
  Result<std::vector<Task>> plan(const Batch &batch, const Input &input, const Use &use);
  /// The function that the claim is about, if the module has it.
  std::optional<std::size_t> functionOf(const WrittenClaim &claim, const Batch &batch,
                                        const Input &input) const;

  std::vector<std::string> paths, pollyFlags;
  bool polly = false;
  Claims saved;
  std::vector<std::atomic<bool>> matched; ///< For each of `saved`.
};

} // namespace polydom::tool
