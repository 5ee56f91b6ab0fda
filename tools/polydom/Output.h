/// The command's two streams. Each text is written at once, and an interrupt waits for its end, so that a run
/// that is stopped leaves whole lines. One thread writes at a time.
#pragma once

#include "Verb.h"

#include <string_view>

namespace polydom::tool {

/// Ends the process with status 2 if the text cannot be written.
void writeOutput(std::string_view lines);
void writeError(std::string_view lines);
/// Writes "polydom: message" to standard error, and returns Status::BadInput.
Status complain(std::string_view message);

/// A line on standard error, if that is a terminal. Whatever is written next replaces it.
void showProgress(std::string_view line);

/// The text with control characters escaped, so that a name from the input cannot drive the terminal.
std::string printable(std::string_view text);

} // namespace polydom::tool
