/// The steps that all public results of construction share: analyse, find the exclusions, name the
/// parameters.
#pragma once

#include "domains/Exclusions.h"
#include "domains/Parameters.h"
#include "domains/Variables.h"

namespace polydom::domains {

struct Construction {
  /// If only its `domainsAlone` are wanted, axes may be shifted and DomainOptions::variables counts.
  Construction(const Program &program, const DomainOptions &options, bool domainsAlone = false);

  bool variables, exact;
  /// For people: blocks that are parts of others have domains too, and a loop whose variable is not known
  /// keeps its counter.
  bool forPeople = false;
  Domains finish();

  Workspace space;
  Analysis analysis;

  /// Writes sets over the parameters that the domains and the exclusions need.
  class Output {
  public:
    explicit Output(Construction &made);
    std::vector<BlockDomain> blocks();
    std::vector<Exclusion> exclusions() { return exclusions(writer); }
    std::vector<Exclusion> exclusions(presburger::SetWriter &with) const;

  private:
    /// A domain in the dimensions that are reported. Blocks share it.
    struct Rewritten {
      Union instances;
      LoopId level;
      bool exact;
      std::optional<Set> written{};
    };
    ParameterList listAll();

    Construction &made;
    std::vector<ExcludedRows> excluded;
    Dimensions dimensions;
    std::pmr::map<const Domain *, Rewritten> rewritten;
    Rewritten &rewrite(BlockId block);

  public:
    ParameterList list;
    presburger::SetWriter writer;
    std::vector<LoopVariable> variables;
  };
};

} // namespace polydom::domains
