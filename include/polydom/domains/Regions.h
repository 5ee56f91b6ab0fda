/// The largest regions that a loop optimizer can take: every domain is exact, and every base pointer is
/// available throughout, because it is defined before the region or is a load that can be hoisted.
///
///   const Result<ExactRegions> regions = findExactRegions(program);
///   for (const ExactRegion &found : regions->exact)
///     std::cout << buildDomains(program, {.region = found.region})->blocks.front().domain;
#pragma once

#include "polydom/domains/Domains.h"

namespace polydom {

/// Why some blocks form no such region.
struct Obstacle {
  enum class Kind : std::uint8_t {
    Load,      ///< A branch depends on `value`, a load that cannot be hoisted.
    Call,      ///< A branch depends on `value`, the result of a call within the region.
    Opaque,    ///< A branch depends on `value`, which the model cannot see into; or is a Terminator::Choice.
    NotAffine, ///< A branch depends on `value`, or if that is `none` on something, that is not affine.
    BasePointer, ///< An access has the base `value`, which is not available throughout.
    Shape,       ///< No larger region has one entry and one exit.
  };
  Kind kind = Kind::Shape;
  BlockId block = none; ///< Of the branch or the access.
  ValueId value = none;
};
/// "load", "call", "opaque", "not-affine", "base-pointer" or "shape".
std::string_view nameOf(Obstacle::Kind kind);

struct ExactRegion {
  Region region;
  std::vector<LoopId> loops;
  std::vector<Parameter> parameters;
  /// The loads within the region that its parameters and base pointers come from, in the order of the
  /// program. Each gives one value throughout, but may be unsafe to run where its block would not.
  std::vector<ValueId> hoisted;
  /// What stops it from starting earlier and from ending later; nothing at the ends of the program.
  std::optional<Obstacle> before, after;
};

struct RejectedLoop {
  LoopId loop = none;
  Obstacle obstacle;
};

/// Each loop is in `rejected` or in some region. Regions hold a loop at least, and may overlap: a load that a
/// later loop needs as a parameter can end one region in the middle of the next.
struct ExactRegions {
  std::vector<ExactRegion> exact;
  std::vector<RejectedLoop> rejected;
};

/// `options.region` is ignored.
Result<ExactRegions> findExactRegions(const Program &program, const DomainOptions &options = {});

} // namespace polydom
