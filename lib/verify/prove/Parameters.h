/// How the names and dimensions of a claim's sets fit its program.
#pragma once

#include "domains/Scope.h"
#include "polydom/verify/Claim.h"

namespace polydom {

/// The value of that name, or the argument that buildDomains would call so; `none` if there is neither.
ValueId findParameter(const Program &program, std::string_view name);

/// The claim's listed parameters, then those that only its sets name. Throws Abandoned if one has no value.
std::vector<Parameter> allParameters(const Claim &claim);

/// An error unless the block lies in the region, and the domain has a dimension for each of the region's
/// loops around it. Any domain fits a block that cannot be reached.
std::optional<Error> checkFit(const domains::Scope &scope, const BlockDomain &domain);

} // namespace polydom
