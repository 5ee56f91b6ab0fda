/// polydom-campaign: holds polydom against native runs of random C programs. See docs/evidence/campaigns.md.
#include "Campaign.h"

#include <fmt/core.h>
#include <llvm/Support/CommandLine.h>

int main(int argc, char **argv) {
  using namespace polydom::campaign;
  namespace cl = llvm::cl;
  cl::OptionCategory category("Campaign");
  const cl::opt<std::string> name(cl::Positional, cl::Required, cl::desc("csmith|witnesses|nests"),
                                  cl::cat(category));
  const cl::opt<std::uint64_t> count("count", cl::desc("The number of programs"), cl::init(1000),
                                     cl::cat(category));
  const cl::opt<std::uint64_t> first("first", cl::desc("The first seed"), cl::init(1), cl::cat(category));
  const cl::opt<unsigned> jobs("jobs", cl::desc("The number of threads"), cl::init(1), cl::cat(category));
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv, "Holds polydom against native runs of random C programs\n");
  for (const Campaign &campaign : {csmithCampaign(), witnessCampaign(), nestCampaign()})
    if (campaign.name == name.getValue())
      return runCampaign(campaign, first, count, jobs);
  fmt::print(stderr, "there is no campaign '{}'; choose csmith, witnesses or nests\n", name.getValue());
  return 2;
}
