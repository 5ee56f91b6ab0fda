/// The generators of array languages: the indices with lower <= i < upper and (i - lower) mod step < width,
/// on each axis. `{.lower = 1, .upper = 9, .step = 4, .width = 2}` gives 1, 2, 5 and 6.
///
///   const GeneratorNest nest = generatorLoops(b, entry, "iv", {{.upper = n}, {.upper = m, .step = 2}});
///   const Result<Set> indices = generatorSet({"n", "m"}, {{.upper = "n"}, {.upper = "m", .step = 2}});
#pragma once

#include "polydom/program/Builder.h"
#include "polydom/sets/Set.h"

namespace polydom {

struct GeneratorAxis {
  Expr lower = 0, upper = 0;
  Integer step = 1, width = 1;
};

struct GeneratorNest {
  std::vector<Expr> index; ///< One for each axis.
  Block body;              ///< Runs once for each index. Its counter on an axis is the index minus `lower`.
  Block after;
};

/// Inserts one loop for each axis at the end of `from`, named NAME0, NAME1 and so on. A step below 1 makes
/// ProgramBuilder::tryFinish fail.
GeneratorNest generatorLoops(ProgramBuilder &builder, Block from, const std::string &name,
                             const std::vector<GeneratorAxis> &axes);

/// The bounds are expressions over the parameters in isl's notation, such as "floor(3n / 4)" or "min(n, 8)".
struct GeneratorSetAxis {
  std::string lower = "0", upper = "0";
  Integer step = 1, width = 1;
};

/// The indices of a generator. An error names the axis and the cause.
Result<Set> generatorSet(const std::vector<std::string> &parameters,
                         const std::vector<GeneratorSetAxis> &axes,
                         const Context &context = Context::ofThisThread());

} // namespace polydom
