/// Ties a written claim to its program.
#pragma once

#include "claims/polly/ScevText.h"

namespace polydom::formats {

/// Rejects a set that does not parse.
Set parseSet(const PlacedText &text, const Context &context);
/// Likewise one that has dimensions.
Set parseParameterSet(const PlacedText &text, const Context &context);
Region bindRegion(const WrittenClaim &written, const NameIndex &names);
/// Adds the block's domain to the claim, or rejects one of the wrong dimension.
void addDomain(Claim &claim, std::size_t depth, BlockDomain domain, std::string_view place);

/// For Polly's print and jscop.
Claim bindPolly(const WrittenClaim &written, const Program &program, const Context &context);

} // namespace polydom::formats
