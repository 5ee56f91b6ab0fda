/// Holds what a written claim says or suggests of variables against its program.
#pragma once

#include "claims/Binder.h"

namespace polydom::formats {

/// Rejects a claim that says that the value is unsigned, or signed, if the program has it otherwise. That
/// happens when the claim was made with debug information and the program has none.
void checkSignedness(const Value &value, std::optional<bool> isUnsigned, std::string_view place);

/// Rejects a claim that takes another variable for the loop than the program has. `value` is the one that it
/// names, or `none` for the counter.
void checkVariable(const WrittenClaim::Variable &written, ValueId value, const NameIndex &names);

/// Why a claim in counters may have been meant in variables; empty if nothing suggests that. In
/// `for (i = 1; i < n; i++)` a dimension that is called `i` does, and in `for (i = 0; i < n; i++)` it does
/// not.
std::string findAmbiguity(const Claim &claim, const Context &context);

/// Why a dimension seems to stand for a variable such as the `i` of `i *= 2`, which no claim can speak of. Or
/// "".
std::string findFalseVariable(const Claim &claim);

} // namespace polydom::formats
