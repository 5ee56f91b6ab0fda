/// Gives functions other names, for tools that cannot take the real ones.
///
///   const Result<std::string> ir = withFunctionsRenamed("declare void @\"a b\"()", {{"a b", "f0"}});
#pragma once

#include "polydom/sets/Result.h"

#include <map>

namespace polydom {

/// The module as text, in which each function that is a key of `names` has the value for its name.
Result<std::string> withFunctionsRenamed(std::string ir, const std::map<std::string, std::string> &names);

} // namespace polydom
