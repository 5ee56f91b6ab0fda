/// The phrases that several verbs print for people.
#pragma once

#include "Batch.h"
#include "polydom/verify/Verify.h"

namespace polydom::tool {

/// A function's name as in its source: "scale(int, float*)" for "_Z5scaleiPf".
std::string sourceName(std::string_view symbol);
/// "kernel.c: scale", and then the region if it is not the whole function.
std::string titleOf(const Function &function);
/// "kernel.c:12:5", or nothing.
std::string placeOf(const SourceLocation &location);
/// "%for.cond (kernel.c:12:5)".
std::string blockText(const Program &program, BlockId block);
/// "%inc (i, kernel.c:12:30)".
std::string valueText(const Program &program, ValueId value);
/// "nsw, finite".
std::string listed(const std::vector<std::string> &items);
/// A printed set without the "[n, m] -> " that every set of a function repeats.
std::string_view withoutParameters(std::string_view set);
/// Lines that say what the names in the sets stand for, or nothing if there are none.
std::string parametersText(const Program &program, std::span<const Parameter> parameters);

} // namespace polydom::tool
