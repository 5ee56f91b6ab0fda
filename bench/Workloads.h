/// Loop programs of any size, as the IR that a loop optimizer sees: rotated, with widened counters.
///
///   const Program program = *parseProgram(workloadIr("nest", 8));
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace polydom::bench {

struct Family {
  const char *name;
  int small; ///< A size that Polly models exactly, or 0 if there is none.
  int large; ///< A size at or past which it gives up or slows down.
  std::string (*source)(int size);
};

std::span<const Family> families();

/// Shapes whose domains have many cases. Their sizes are the multiples of `small` up to `large`.
std::span<const Family> shapes();
/// Its IR as it is written, or after -O2.
std::string shapeIr(const Family &shape, int size, bool optimized);

/// One of `families()` at this size; "kernels", ten textbook nests; or a library of libstb-dev such as
/// "stb_image", at -O2. Runs clang and opt, and throws std::runtime_error if they fail.
std::string workloadIr(std::string_view name, int size = 0);

} // namespace polydom::bench
