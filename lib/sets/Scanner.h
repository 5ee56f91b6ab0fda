/// A first reading of a set's text, for what isl's parser would crash on, hang on or pass over in silence.
#pragma once

#include "polydom/sets/Result.h"

#include <string_view>
#include <vector>

namespace polydom {

/// An error at `place`, which is a part of `text`.
Error errorAt(std::string_view text, std::string_view place, const std::string &cause,
              Error::Kind kind = Error::Kind::Invalid);

/// The tokens from the start of the set to its closing brace, as parts of `text`. Throws Abandoned on
/// a foreign character, an unbalanced bracket, text after the set, and whatever passes the limits in Set.
std::vector<std::string_view> scanSet(std::string_view text);

/// The token in quotes, shortened if it is long.
std::string quoted(std::string_view token);

} // namespace polydom
