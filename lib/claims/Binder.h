/// Ties a written claim to its program.
#pragma once

#include "claims/polly/ScevText.h"
#include "domains/Scope.h"

namespace polydom::formats {

/// Rejects a set that does not parse.
Set parseSet(const PlacedText &text, const Context &context);
/// Likewise one that has dimensions.
Set parseParameterSet(const PlacedText &text, const Context &context);
Region bindRegion(const WrittenClaim &written, const NameIndex &names);
/// Adds the block's domain to the claim, or rejects one that does not fit the region.
void addDomain(Claim &claim, const domains::Scope &scope, BlockDomain domain, std::string_view place);

/// For Polly's print and jscop.
Claim bindPolly(const WrittenClaim &written, const Program &program, const Context &context);

} // namespace polydom::formats
