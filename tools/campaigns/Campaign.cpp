#include "Campaign.h"

#include "Process.h"
#include "polydom/sets/Abandoned.h"

#include <fmt/core.h>
#include <llvm/Support/ThreadPool.h>

#include <fstream>
#include <mutex>
#include <set>

namespace polydom::campaign {
namespace {

class Runner {
public:
  explicit Runner(const Campaign &campaign) : campaign(campaign) {}

  void trySeeds(std::span<const Seed> seeds) {
    Report report;
    const Result<bool> tried = orError([&] {
      const tool::TemporaryFolder folder;
      try {
        campaign.tryBatch({seeds, seeds.front() % campaign.forms, folder.path()}, report);
      } catch (const std::exception &failure) {
        if (seeds.size() > 1)
          throw Abandoned{{failure.what()}};
        report.faults[seeds.front()].push_back(std::string("an exception: ") + failure.what());
      }
      return true;
    });
    if (!tried.ok() && seeds.size() > 1) {
      trySeeds(seeds.first(seeds.size() / 2));
      trySeeds(seeds.subspan(seeds.size() / 2));
      return;
    }
    const std::scoped_lock lock(mutex);
    if (tried.ok()) {
      programs += seeds.size();
      add(report);
    } else {
      fmt::print("seed {}: not tried: {}\n", seeds.front(), tried.error().message);
    }
    std::fflush(stdout);
  }

  int summarize(std::uint64_t expected) {
    bool complete = programs == expected;
    for (const std::string &name : campaign.required)
      if (counts[name] == 0) {
        fmt::print("too little was judged, since this count is zero: {}\n", name);
        complete = false;
      }
    fmt::print("{:>9} programs\n{:>9} programs with a fault\n", programs, faulty);
    for (const auto &[name, number] : counts)
      fmt::print("{:>9} {}\n", number, name);
    return faulty > 0 ? 1 : complete ? 0 : 2;
  }

private:
  void add(Report &report) {
    for (const auto &[name, number] : report.counts)
      counts[name] += number;
    for (const auto &[seed, faults] : report.faults) {
      ++faulty;
      const std::string kept = fmt::format("{}-{}.{}", campaign.name, seed, campaign.extension);
      if (!(std::ofstream(kept) << report.programs[seed] << std::flush))
        fmt::print("{}: cannot write the file\n", kept);
      std::set<std::string> kinds;
      for (const std::string &fault : faults)
        if (const auto [kind, isNew] = kinds.insert(fault.substr(0, fault.find(':'))); isNew) {
          ++counts["with the fault: " + *kind];
          fmt::print("{}: {}\n", kept, fault);
        }
    }
  }

  const Campaign &campaign;
  std::mutex mutex;
  std::uint64_t programs = 0, faulty = 0;
  std::map<std::string, std::uint64_t> counts;
};

} // namespace

std::string Batch::run(Words arguments, std::string_view input) const {
  return orAbandon(tool::outputOf({std::move(arguments), input, folder, std::chrono::seconds(120)}));
}

int runCampaign(const Campaign &campaign, Seed first, std::uint64_t count, unsigned jobs) {
  Runner runner(campaign);
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(jobs));
  std::vector<std::vector<Seed>> waiting(campaign.forms);
  for (std::uint64_t index = 0; index < count; ++index) {
    std::vector<Seed> &seeds = waiting[(first + index) % campaign.forms];
    seeds.push_back(first + index);
    if (seeds.size() == campaign.batchSize || count - index <= campaign.forms)
      pool.async([&runner, batch = std::exchange(seeds, {})] { runner.trySeeds(batch); });
  }
  pool.wait();
  return runner.summarize(count);
}

} // namespace polydom::campaign
