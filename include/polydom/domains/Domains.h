/// The domain of a block is the set of its instances that run: one counter for each loop around it within
/// the region, outermost first, each counting iterations from 0.
///
///   const Result<Domains> domains = buildDomains(program);
///   std::cout << domains->find(program.findBlock("for.body"))->domain; // [n] -> { [i0] : 0 <= i0 < n }
///
/// Sets leave out the parameters' type ranges, and mean nothing outside them.
#pragma once

#include "polydom/program/Region.h"
#include "polydom/sets/Set.h"

#include <optional>

namespace polydom {

/// Why the domains promise nothing for some parameter values.
enum class Reason : std::uint8_t {
  Undefined, ///< The execution has undefined behaviour.
  Infinite,  ///< A loop never ends, over the integers or on the machine.
  Wraps,     ///< A value that decides control flow wraps.
};
/// "undefined", "infinite" or "wraps".
std::string_view nameOf(Reason reason);

/// The kinds of execution that a caller assumes away.
struct Assumptions {
  bool nsw = false;    ///< Reason::Undefined.
  bool finite = false; ///< Reason::Infinite.
  bool nowrap = false; ///< Reason::Wraps.
  bool operator==(const Assumptions &) const = default;
};

/// A value that is fixed for one entry into the region.
struct Parameter {
  std::string name; ///< As in the sets: the value's name, changed where isl could not read it.
  ValueId value = none;
  unsigned bits = unbounded;
  bool isUnsigned = false; ///< Only with DomainOptions::variables. Otherwise it is read as signed.
};

/// What a dimension stands for, with DomainOptions::variables.
struct LoopVariable {
  BlockId header = none;
  /// The induction variable that decides the loop's exit. `none` for a loop that keeps its counter, because
  /// no variable tells its iterations apart.
  ValueId value = none;
  std::string name; ///< As in the sets: its name in the source, changed where isl could not read it.
  bool isUnsigned = false;
};

struct BlockDomain {
  BlockId block = none;
  Set domain;
  bool exact = true; ///< Otherwise an upper bound.
};

struct Exclusion {
  Reason reason = Reason::Undefined;
  BlockId block = none; ///< Where it happens; the header, for a loop that never ends.
  ValueId cause = none; ///< The instruction that overflows, wraps or fails, if there is one.
  Set set;              ///< Parameter values.
  bool exact = true;    ///< Otherwise an upper bound.
};

struct DomainOptions {
  Region region;
  /// Model every wrap, so that only undefined and truly endless executions are excluded.
  bool exact = false;
  /// Parameter values that the caller knows to hold, by parameter name. Results mean nothing outside them.
  std::optional<Set> known;
  /// The context of the results, and their limits.
  Context context = Context::ofThisThread();
  /// For buildDomains: dimensions are the loops' variables instead of their counters. Variables and
  /// parameters are read as their types in the source say. Where a branch depends on an unsigned one, this
  /// implies `exact`.
  bool variables = false;
};

struct Domains {
  std::vector<Parameter> parameters; ///< Every integer argument, in order, then the other fixed values.
  std::vector<BlockDomain> blocks;   ///< Every block of the region, in the order of Program::order().
  std::vector<Exclusion> excluded;
  std::vector<LoopVariable> variables{}; ///< With DomainOptions::variables, one for each loop of the region.

  /// Null for a block outside the region.
  const BlockDomain *find(BlockId block) const;
};

/// Outside all exclusions the execution ends, and each exact domain is just what runs. Inside an exact
/// exclusion one of the three reasons really holds, and where Undefined is the only one, that one does.
Result<Domains> buildDomains(const Program &program, const DomainOptions &options = {});

} // namespace polydom
