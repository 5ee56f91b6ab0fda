/// Watches one execution for a contradiction to a claim. It uses nothing of the symbolic model.
#pragma once

#include "presburger/Valuation.h"
#include "verify/prove/Subject.h"

namespace polydom::verification {

class ClaimMonitor : public Monitor {
public:
  /// `sources` has, for each of the subject's parameters, a value that equals it at the end of the entry
  /// block.
  ClaimMonitor(const Subject &subject, Table &table, std::vector<ValueId> sources);

  // A stretch is an entry into the region, with parameter values that the claim speaks of. The fault is the
  // earliest one, in the first entry that has any.
  void restart() override;
  void arrive(const Instance &at) override;
  bool see(const Instance &at) override;
  void finish(const Execution &execution) override;
  std::optional<Objection> objection(const Execution &execution, bool modelled) const override;
  bool needsWholeRun() const override { return !subject.premises.errorBlocks.empty(); }

  /// Whether a parameter has been poison or a guess, so that a part of the claim may have gone unjudged.
  bool skippedAny() const { return skipped; }
  /// Whether the claim speaks of some entry.
  bool watchedAny() const { return watchedEntry > 0; }
  /// The verdict for a witness from this run, with the parameter values of the last entry that was watched.
  Verification refutation(Witness witness) const;

private:
  using Counters = std::span<const std::uint64_t>;
  struct Claimed {
    const BlockDomain *claim;
    Union set, negative;
    /// The latest instance that ran in this entry.
    std::optional<std::vector<std::uint64_t>> last{};
    bool contradicted = false;
  };

  bool enters(const Instance &at) const;
  void enter(const Instance &at);
  void leave();
  void run(Claimed &claimed, Counters counters);
  /// Looks for a claimed instance after the last one that ran, and before `next` if there is one.
  void checkSkipped(Claimed &claimed, const Counters *next);
  void checkBox(Claimed &claimed, Counters prefix, const Interval &range);
  void checkExtra(Claimed &claimed, const Union &set, const Disjunct &box, bool negative);
  void report(Fault fault);

  const Subject &subject;
  Table &table;
  std::vector<ValueId> sources;
  std::vector<Var> parameters, dimensions;
  std::optional<Union> context, promised;
  Union excluded;
  std::vector<Claimed> claims;
  std::vector<std::vector<std::size_t>> claimsOf; ///< By block.
  std::size_t outerDepth = 0;                     ///< Of the loops around the region.

  Valuation point;
  Disjunct fixed; ///< The parameters have their values.
  std::vector<Integer> watchedValues;
  std::uint64_t entries = 0, watchedEntry = 0;
  ValueId guessed = none; ///< A parameter that has been a guess.
  bool skipped = false, enteredErrorBlock = false;
};

} // namespace polydom::verification
