/// How the names and dimensions of a claim's sets fit its program.
#pragma once

#include "polydom/verify/Claim.h"

namespace polydom {

/// The value of that name, or the argument that buildDomains would call so; `none` if there is neither.
ValueId findParameter(const Program &program, std::string_view name);

/// The claim's listed parameters, then those that only its sets name. Throws Abandoned if one has no value.
std::vector<Parameter> allParameters(const Claim &claim);

/// An error unless the domain has a dimension for each of the `depth` loops around its block.
std::optional<Error> checkDimensions(const Program &program, const BlockDomain &domain, std::size_t depth);

} // namespace polydom
