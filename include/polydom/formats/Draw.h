/// Pictures of sets as SVG, and of a program's control flow with its domains as DOT.
///
///   std::cout << *drawSet(domain, {.at = {{"n", 6}}});
///   std::cout << *drawRefutation(claim, *verify(claim));
///
/// A picture shows a window of a plane. Its axes are parameters, or the counters `i0`, `i1`... Names and
/// titles are escaped, so that they stay text.
#pragma once

#include "polydom/verify/AfterLoop.h"
#include "polydom/verify/Verify.h"

namespace polydom {

struct View {
  /// The horizontal and the vertical axis. Each picture has its own choice for those that are left empty.
  std::string x{}, y{};
  /// Values of parameters and counters. For an axis, the value around which the window lies.
  ParameterValues at{};
  std::string title{};
  /// The greatest number of points along each axis.
  unsigned columns = 32, rows = 16;
};

/// The points of a set, by default over its two innermost counters. A parameter without a value is 8, and a
/// counter that is neither an axis nor given may take any value.
Result<std::string> drawSet(const Set &set, const View &view = {});
/// The values of the parameters that the program computes from its arguments, such as `n * m`, where those
/// are as in `at`, or 8.
ParameterValues computedValues(const Program &program, std::span<const Parameter> parameters,
                               const ParameterValues &at);
/// As drawSet, for the domain of a block, shaded where the parameter values are excluded.
Result<std::string> drawDomain(const Domains &domains, BlockId block, const View &view = {});

/// What is claimed for the witness's block over what runs, with the witness marked. The axes are by default
/// the innermost counter and the first parameter that matters, and all else stands as in the witness. A
/// witness of neither a missing nor an extra instance gives an Unsupported error.
Result<std::string> drawRefutation(const Claim &claim, const Verification &result, const View &view = {});

/// Where a loop is entered and left, and its gap, by default over the first two parameters that matter and
/// around the gap's smallest point. Whatever is neither an axis nor given may take any value.
Result<std::string> drawGap(const LoopCheck &loop, std::span<const Parameter> parameters,
                            const View &view = {});

/// The blocks of the domains' region, with their edges and domains, and a box around each loop.
std::string drawControlFlow(const Program &program, const Domains &domains);

} // namespace polydom
