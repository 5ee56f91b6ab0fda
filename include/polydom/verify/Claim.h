/// A claim gives domains for some blocks of a region, whoever built them.
///
///   Claim claim{.program = program};
///   claim.blocks.push_back({program.findBlock("for.body"), *Set::parse("[n] -> { [i] : 0 <= i < n }")});
///
/// Its sets name their parameters, in any order. Tuple names are ignored.
#pragma once

#include "polydom/domains/Domains.h"

namespace polydom {

struct Claim {
  Program program;
  Region region{};
  /// The value behind each name in the sets. A name that is not listed is the program's value of that name.
  std::vector<Parameter> parameters{};
  /// A block runs exactly these instances or, if it is not `exact`, at most these.
  std::vector<BlockDomain> blocks{};

  /// The claim speaks only of the parameter values in `context` and in none of `excluded`.
  std::optional<Set> context{};
  std::vector<Set> excluded{};
  /// A further claim: the parameter values that it speaks of lie in this set whenever the region is entered.
  std::optional<Set> promised{};

  /// The claim comes without the run-time check that guards it. So a mismatch is unknown, not refuted, in an
  /// execution that wraps, never ends, or enters one of `errorBlocks`.
  bool lacksRunTimeCheck = false;
  std::vector<BlockId> errorBlocks{};
  /// The claim counts the iterations of its region, which is one loop. As ScalarEvolution does, it takes
  /// calls to return and inner loops to end.
  bool countsOnly = false;
  /// If not empty, why a part of what was written could not be tied to the program. The rest can be refuted,
  /// but the claim is never proved.
  std::string doubt{};
  /// As with DomainOptions::variables: dimensions are the loops' variables instead of their counters, and
  /// variables and parameters are read as their types in the source say. A block's true domain then holds the
  /// values of the variables in each instance that runs.
  bool variables = false;
};

} // namespace polydom
