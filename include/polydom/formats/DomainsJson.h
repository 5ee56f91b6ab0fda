/// Writes domains as a claims file, which `readClaims` reads back in this and every later release.
///
///   std::cout << domainsJson(program, {}, *buildDomains(program)) << '\n';
#pragma once

#include "polydom/formats/Claims.h"
#include "polydom/formats/SetPrinter.h"

namespace polydom {

/// One line of JSON, without the line end. A `file` that is not empty is recorded as the source of the
/// program. Domains in `variables` are written as version 2, and so are any that have a loop variable or an
/// unsigned parameter. All others are version 1.
std::string domainsJson(const Program &program, const Region &region, const Domains &domains,
                        std::string_view file = {}, bool variables = false);

} // namespace polydom
