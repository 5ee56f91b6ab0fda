/// Writes domains as a claims file, which `readClaims` reads back in this and every later release.
///
///   std::cout << domainsJson(program, {}, *buildDomains(program)) << '\n';
#pragma once

#include "polydom/domains/Domains.h"

#include <unordered_map>

namespace polydom {

/// The "version" of the objects that are written. One without that field is read as version 1.
inline constexpr unsigned claimsVersion = 1;

/// Prints sets in their simplified form, and simplifies each distinct set once.
class SetPrinter {
public:
  const std::string &operator()(const Set &set);

private:
  std::unordered_map<std::string, std::string> simplified;
};

/// One line of JSON, without the line end. A `file` that is not empty is recorded as the source of the
/// program.
std::string domainsJson(const Program &program, const Region &region, const Domains &domains,
                        std::string_view file = {});

} // namespace polydom
