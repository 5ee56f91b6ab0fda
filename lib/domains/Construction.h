/// The steps that all public results of construction share: analyse, find the exclusions, name the
/// parameters.
#pragma once

#include "domains/Exclusions.h"
#include "domains/Parameters.h"

namespace polydom::domains {

struct Construction {
  Construction(const Program &program, const DomainOptions &options);

  Workspace space;
  Analysis analysis;
  bool exact; ///< As in the options.

  /// Writes sets over the parameters that the domains and the exclusions need.
  class Output {
  public:
    explicit Output(Construction &made);
    std::vector<BlockDomain> blocks();
    std::vector<Exclusion> exclusions() { return exclusions(writer); }
    std::vector<Exclusion> exclusions(presburger::SetWriter &with) const;

  private:
    Construction &made;
    std::vector<ExcludedRows> excluded;

  public:
    ParameterList list;
    presburger::SetWriter writer;
  };
};

} // namespace polydom::domains
