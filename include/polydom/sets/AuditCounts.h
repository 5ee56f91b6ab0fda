/// How much isl has checked under Limits::audit.
///
///   std::cout << auditCounts().audited << " answers were confirmed\n";
#pragma once

#include <cstdint>

namespace polydom {

/// The questions that the audit has put to isl, on all threads, since the program began.
struct AuditCounts {
  std::uint64_t audited = 0;   ///< isl answered.
  std::uint64_t unaudited = 0; ///< isl gave up.
};
AuditCounts auditCounts();

} // namespace polydom
