/// The pieces of JSON that several verbs print.
#pragma once

#include "polydom/program/Program.h"
#include "polydom/verify/Verdict.h"

#include <nlohmann/json.hpp>

namespace polydom::tool {

using Json = nlohmann::ordered_json;

/// The object on one line, with its line end. An `integer` in it becomes a number, whatever its size.
std::string line(const Json &object);
/// A number of any size, for `line`.
Json integer(const Integer &number);
/// Abandons the function as bad input if JSON cannot hold the name. Written otherwise, it would name nothing.
void requireUtf8(const std::string &name);
/// The block's name, or null for `none`.
Json blockJson(const Program &program, BlockId block);
Json witnessJson(const Program &program, const Witness &witness);

} // namespace polydom::tool
