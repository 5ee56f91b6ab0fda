/// Splits a command into words as a POSIX shell does. Nothing is expanded or run.
#pragma once

#include "polydom/sets/Result.h"

#include <string_view>
#include <vector>

namespace polydom::tool {

using Words = std::vector<std::string>;

struct ShellCommand {
  Words words;
  std::string rest{}; ///< From the first operator on, such as `&& mv a b` or `>log`.
};

/// `cc '-DA=\n' -DB="\"x\"" $C` has the words `cc`, `-DA=\n`, `-DB="x"` and `$C`. A line end counts as a
/// blank. A quote that is not closed is an error.
Result<ShellCommand> splitCommand(std::string_view text);

} // namespace polydom::tool
