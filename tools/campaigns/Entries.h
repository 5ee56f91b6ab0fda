/// Reads the trace of a native run as entries into a region, and holds those against domains and claims.
#pragma once

#include "Campaign.h"
#include "polydom/verify/Claim.h"

#include <functional>

namespace polydom::campaign {

/// One record of a trace. A block reports itself before any of its values.
struct Event {
  enum class Kind : std::uint16_t { Block, Value, Return };
  Kind kind;
  std::uint16_t subject; ///< The function, where a trace has several.
  std::uint32_t id;      ///< Of the block or the value.
  std::int64_t number;
};

using Counters = std::vector<unsigned long>;

struct Entry {
  std::map<BlockId, std::vector<Counters>> ran;
  /// The traced values that were computed before the entry or in it.
  std::map<ValueId, long> values;
  /// Those that took two numbers in it.
  std::vector<ValueId> changed;
  /// False for an entry in which the trace ends.
  bool finished = false;
  /// The latest instance.
  BlockId block = none;
  Counters counters;
  std::uint64_t path = 0; ///< A hash of its blocks.
};

/// Gives each entry to `take`, until that answers false. The function does not recurse.
void forEachEntry(const Program &program, const Region &region, std::span<const Event> trace,
                  const std::function<bool(const Entry &)> &take);

/// The parameters of a claim, with those that only its sets name.
std::vector<Parameter> parametersOf(const Claim &claim);
/// Those that the entry computed, or that are arithmetic on what it computed.
ParameterValues valuesIn(const Entry &entry, const Program &program, std::span<const Parameter> parameters);
/// Whether the values are in the claim's context, and in none of its exclusions.
bool speaksOf(const Claim &claim, const ParameterValues &values);
/// ", n = 3, m = 4".
std::string listOf(const ParameterValues &values);

/// How the entry contradicts one of the blocks' domains, as a fault, or else "". Of a `partial` entry, it
/// asks only that what ran is in the domains.
std::string faultOf(std::span<const BlockDomain> blocks, const Program &program, const Entry &entry,
                    const ParameterValues &values, bool partial, Report &report);

/// What buildDomains said of the whole function or of one loop.
struct Prediction {
  Region region;
  bool exact = false;
  Domains domains;

  /// The entry's values. A parameter that was never computed decided nothing, so it gets any value.
  ParameterValues valuesIn(const Entry &entry, const Program &program) const;
  /// As above, for an entry without undefined behaviour, and with the exclusions judged too.
  std::string faultOf(const Program &program, const Entry &entry, bool partial, Report &report) const;
};

} // namespace polydom::campaign
