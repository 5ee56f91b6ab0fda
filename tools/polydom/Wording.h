/// The phrases that several verbs print for people.
#pragma once

#include "Batch.h"
#include "polydom/formats/SourceTerms.h"
#include "polydom/sets/Abandoned.h"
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

/// The value of a result. Throws Abandoned with its error, which for a limit names the option that raises it.
template <class T> T answerOf(Result<T> result) {
  if (!result.ok())
    throw Abandoned{{withRemedy(result.error().message), result.error().kind}};
  return *std::move(result);
}
/// Makes the text of a report. If a limit is reached on the way, the answer stands, and a note says so.
void printWithinLimits(const Function &function, Report &report, const std::function<std::string()> &text);

} // namespace polydom::tool
