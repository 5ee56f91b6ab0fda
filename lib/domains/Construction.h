/// The steps that all public results of construction share: analyse, find the exclusions, name the
/// parameters.
#pragma once

#include "domains/Exclusions.h"
#include "domains/Parameters.h"

namespace polydom::domains {

struct Construction {
  /// The values `asked` are modelled like those that decide control flow.
  Construction(const Program &program, const DomainOptions &options, std::vector<ValueId> asked = {});

  Workspace space;
  Analysis analysis;
  std::vector<ExcludedRows> excluded;

  /// Writes sets over the parameters that the domains, the exclusions and `others` need.
  struct Output {
    explicit Output(Construction &made, std::vector<const Union *> others = {});
    std::vector<Exclusion> exclusions();

    const Construction &made;
    ParameterList list;
    presburger::SetWriter writer;
  };
};

} // namespace polydom::domains
