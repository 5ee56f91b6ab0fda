/// Watches one execution for a contradiction to a claim. It uses nothing of the symbolic model.
#pragma once

#include "polydom/program/Interpreter.h"
#include "verify/Subject.h"
#include "verify/Valuation.h"

namespace polydom::verification {

struct Contradiction {
  Witness::Kind kind = Witness::Kind::Missing;
  BlockId block = none;
  std::vector<Integer> iteration{};
};

class Monitor {
public:
  /// `sources` has, for each of the subject's parameters, a value that equals it at the end of the entry
  /// block.
  Monitor(const Subject &subject, rows::Table &table, std::vector<ValueId> sources);

  void restart();
  /// For each block that has run its instructions. True if it is an entry into the region.
  bool see(const Instance &at);
  void finish(const Execution &execution);

  /// The earliest one, in the first entry that has any.
  const std::optional<Contradiction> &found() const { return earliest; }
  /// Whether the execution is in the region, with parameter values that the claim speaks of.
  bool watching() const { return open; }
  /// Whether a parameter has been poison, so that a part of the claim may have gone unjudged.
  bool sawPoison() const { return skipped; }
  /// Of the last entry that was watched.
  const std::vector<Integer> &parameterValues() const { return values; }
  std::uint64_t earlierEntries() const { return entries - 1; }

private:
  using Counters = std::span<const std::uint64_t>;
  struct Claimed {
    const BlockDomain *claim;
    rows::Union set, negative;
    /// The latest instance that ran in this entry.
    std::optional<std::vector<std::uint64_t>> last{};
    bool contradicted = false;
  };

  void enter(const Instance &at);
  void leave();
  void run(Claimed &claimed, Counters counters);
  /// Looks for a claimed instance after the last one that ran, and before `next` if there is one.
  void checkSkipped(Claimed &claimed, const Counters *next);
  void checkBox(Claimed &claimed, Counters prefix, const rows::Interval &range);
  void checkExtra(Claimed &claimed, const rows::Union &set, const rows::Piece &box, bool negative);
  void report(Contradiction contradiction);

  const Subject &subject;
  rows::Table &table;
  std::vector<ValueId> sources;
  std::vector<rows::Var> parameters, dimensions;
  std::optional<rows::Union> context, promised;
  rows::Union excluded;
  std::vector<Claimed> claims;
  std::vector<std::vector<std::size_t>> claimsOf; ///< By block.
  std::size_t outerDepth = 0;                     ///< Of the loops around the region.

  Valuation point;
  rows::Piece fixed; ///< The parameters have their values.
  std::vector<Integer> values;
  std::optional<Contradiction> earliest;
  std::uint64_t entries = 0;
  bool open = false, skipped = false;
};

} // namespace polydom::verification
