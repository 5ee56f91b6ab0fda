/// What the campaigns share. Each one makes a program of every seed, and holds polydom against its native
/// runs.
#pragma once

#include "polydom/sets/Result.h"

#include <filesystem>
#include <map>
#include <span>
#include <vector>

namespace polydom::campaign {

using Seed = std::uint64_t;
using Words = std::vector<std::string>;

struct Report {
  /// The lines of the summary. In order of their names, so a name starts with its topic.
  std::map<std::string, std::uint64_t> counts;
  /// The contradictions, each as "kind: details".
  std::map<Seed, Words> faults;
  /// The text to keep of each program that has a fault.
  std::map<Seed, std::string> programs;
};

/// Seeds of one form, which are compiled together, and a folder for them.
struct Batch {
  std::span<const Seed> seeds;
  std::size_t form;
  std::filesystem::path folder;

  /// The output of a program that runs in the folder. Throws Abandoned if it fails.
  std::string run(Words arguments, std::string_view input = {}) const;
};

struct Campaign {
  std::string_view name;
  std::string_view extension; ///< Of the programs that are kept.
  std::size_t forms;          ///< A seed's form is its remainder by this.
  std::size_t batchSize;
  /// A batch that throws is tried again in halves.
  void (*tryBatch)(const Batch &, Report &);
  /// Counts that must not stay zero, since the campaign would then have judged nothing.
  Words required;
};

Campaign csmithCampaign();
Campaign witnessCampaign();
Campaign nestCampaign();

/// Prints each fault and a summary. Gives 1 after a fault, and 2 if a program could not be tried or a
/// required count is zero.
int runCampaign(const Campaign &campaign, Seed first, std::uint64_t count, unsigned jobs);

inline Words operator+(Words first, const Words &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

} // namespace polydom::campaign
