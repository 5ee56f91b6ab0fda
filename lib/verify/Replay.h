/// Runs a program under a monitor, and makes its choices: as hinted where there is a hint, and otherwise so
/// as to reach the region and, once the claim is contradicted, the end of the program.
#pragma once

#include "polydom/domains/Domains.h"
#include "verify/Monitor.h"

#include <map>
#include <random>

namespace polydom::verification {

using Numbers = std::map<ValueId, Integer>;

/// The subject's program, in which each parameter is computed by the end of the region's entry block.
struct Observable {
  explicit Observable(const Subject &subject);

  std::map<ValueId, ValueId> originals; ///< Of the copies that were made for that.
  std::vector<ValueId> sources;         ///< The value for each parameter.
  Program program;
  /// The values that a branch, an assumption, a divisor or a parameter is computed from, memory aside.
  std::vector<bool> decisive;

  /// Whether it is a decisive value that the program does not compute.
  bool isChosen(ValueId id) const;
};

struct Trial {
  Numbers hints{}; ///< For arguments and choices.
  /// 0 answers open choices with zero, 1 and 2 with one and minus one, and others at random.
  unsigned seed = 0;
  std::uint64_t maxSteps = 0;
};

struct Replayed {
  Execution execution;
  std::optional<Contradiction> found;
  std::vector<Binding> choices;
  bool enteredErrorBlock = false;
  /// It accessed memory, or stepped within an object, at or across address zero, which the interpreter allows
  /// and LLVM does not.
  bool touchedNull = false;
  /// The way to the contradiction may depend on a value that the interpreter only guessed.
  bool guessed = false;
  /// After the entry with the contradiction came a call that may never return.
  bool mayHaveStopped = false;

  bool unjudged = false; ///< A parameter was poison.
  bool spoken = false;   ///< The claim speaks of some entry.

  // At the last entry that the claim speaks of. The run ended in it, if `unfinished`.
  bool unfinished = false;
  std::uint64_t earlierEntries = 0;
  std::vector<Integer> parameterValues;
  Numbers atEntry;                       ///< The hinted values that were known there.
  std::vector<std::uint64_t> iterations; ///< For each loop of the program, its latest counter.
};

class Replayer {
public:
  Replayer(const Subject &subject, rows::Table &table);

  Replayed run(const Trial &trial);
  const Observable &observable() const { return observed; }

private:
  void see(const Instance &at, const Trial &trial, Replayed &result);
  Integer choose(const Choice &choice, const Trial &trial);
  /// The index of the successor that is nearest to where the run should go.
  std::size_t steer(BlockId block) const;

  /// Whether it is known, without any guess, which instances of the block run.
  bool needsNoGuess(BlockId block);

  const Observable observed;
  const Context context;
  const BlockId entry;
  const std::vector<bool> guesses;
  std::optional<Result<Domains>> whole;
  Interpreter interpreter;
  Monitor monitor;
  std::vector<std::vector<ValueId>> chosenIn; ///< By block.
  std::vector<std::vector<ValueId>>
      accessesIn; ///< By block: those whose base the interpreter does not place.
  std::vector<std::vector<InBounds>> addressesIn; ///< Likewise.
  std::vector<bool> mayStop, isError;             ///< By block.
  std::vector<std::uint32_t> toRegion, toEnd;     ///< Distances, by block.
  std::vector<std::uint64_t> iterations;
  BlockId previous = none;
  std::minstd_rand random;
};

} // namespace polydom::verification
