/// Watches one execution for a contradiction to a claim. It uses nothing of the symbolic model.
///
/// Counters rise in lexicographic order, so a claimed instance is known not to run once a later one has.
/// Variables may fall, wrap and come back. So their tuples are kept, and sorted when the region is left.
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
  // earliest one, in the first entry that has any. In variables, an extra instance comes after all others.
  void restart() override;
  void arrive(const Instance &at) override;
  bool see(const Instance &at) override;
  void finish(const Execution &execution) override;
  std::optional<Objection> objection(const Execution &execution, bool modelled) const override;
  bool needsWholeRun() const override { return !subject.premises.errorBlocks.empty(); }

  /// Whether a parameter or a variable has been poison or a guess, so that a part of the claim may have gone
  /// unjudged.
  bool skippedAny() const { return skipped; }
  /// Whether the claim speaks of some entry.
  bool watchedAny() const { return watchedEntry > 0; }
  /// The verdict for a witness from this run, with the parameter values of the last entry that was watched.
  Verification refutation(Witness witness) const;

private:
  using Tuple = std::span<const Int>;
  struct Claimed {
    const BlockDomain *claim;
    Union set, negative;
    std::vector<LoopId> loops; ///< One for each dimension.
    /// The latest instance of this entry up to which none is extra.
    std::optional<std::vector<Int>> last{};
    /// In variables, the instances that ran in this entry: the innermost values, by those of the outer loops.
    std::map<std::vector<Int>, std::vector<Interval>> ran{};
    bool contradicted = false;
  };

  bool enters(const Instance &at) const;
  void enter(const Instance &at);
  void leave();
  void readDimension(LoopId loop, const Instance &at);
  /// Sets `present` for these loops. False if one of their variables is poison or a guess.
  bool readPresent(std::span<const LoopId> loops);
  void run(Claimed &claimed);
  void checkKept(Claimed &claimed);
  /// Looks for a claimed instance after the last one that ran, and before `next` if there is one.
  void checkSkipped(Claimed &claimed, const Tuple *next);
  void checkBox(Claimed &claimed, Tuple prefix, const Interval &range);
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
  /// Whether a variable's first value may depend on which way a branch went.
  bool startsAfterJoin = false;

  std::vector<std::optional<Int>> latest; ///< By loop: its dimension in the latest iteration.
  std::vector<Int> present;               ///< The instance that is running.
  Valuation point;
  Disjunct fixed; ///< The parameters have their values.
  std::vector<Integer> watchedValues;
  std::uint64_t entries = 0, watchedEntry = 0;
  ValueId guessed = none; ///< A parameter that has been a guess.
  bool skipped = false, enteredErrorBlock = false;
};

} // namespace polydom::verification
