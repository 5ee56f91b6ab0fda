#include "polydom/verify/Verdict.h"

#include <array>

namespace polydom {

std::string_view nameOf(Verdict verdict) {
  return std::array{"proved", "refuted", "unknown"}.at(static_cast<std::size_t>(verdict));
}

std::string_view nameOf(Witness::Kind kind) {
  return std::array{"missing", "extra", "outside-context", "never-ends"}.at(static_cast<std::size_t>(kind));
}

} // namespace polydom
