#include "Workloads.h"

#include "Process.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace polydom::bench {
namespace {

using fmt::format;
using tool::llvmTool;

std::string repeated(int times, const auto &part) {
  std::string text;
  for (int k = 0; k < times; ++k)
    text += part(k);
  return text;
}

std::string function(std::string_view parameters, std::string_view body) {
  return format("void workload({} double *restrict A) {{\n{}\n}}\n", parameters, body);
}

std::string longParameters(int count) {
  return repeated(count, [](int k) { return format("long p{},", k); });
}

/// Guarded loops one after another, each ending on `!=`, over eight parameters.
std::string sequence(int size) {
  const auto loop = [](int k) {
    return format("if (p{} > {}) {{ long i = 0; do A[i] += {}; while (++i != p{}); }}\n", k % 8, k, k + 1,
                  (k + 3) % 8);
  };
  return function(longParameters(8), repeated(size, loop));
}

/// One triangular nest, with a statement at each level.
std::string nest(int size) {
  const auto head = [](int k) {
    return format("for (int i{0} = {1}; i{0} < n + {0}; i{0}++) {{ A[i{0}] += 1;\n", k,
                  k == 0 ? "0" : format("i{}", k - 1));
  };
  return function("int n,", repeated(size, head) + std::string(size, '}'));
}

/// A two-deep nest whose body is a row of if/else statements.
std::string branches(int size) {
  const auto branch = [](int k) {
    return format("if (j + {0} < i && j > m - {1}) A[j + {0}] += 1; else A[i] *= {2};\n", k, 2 * k, k + 2);
  };
  return function("int n, int m,",
                  "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) {" + repeated(size, branch) + "}");
}

/// One loop with early exits, each on its own parameter.
std::string exits(int size) {
  const auto exit = [](int k) { return format("if (i >= p{0}) break; A[i + {0}] += 1;\n", k); };
  return function(longParameters(size), "for (long i = 0;; i++) {" + repeated(size, exit) + "} A[0] = 0;");
}

/// One loop that skips single iterations: its last domain has size + 1 pieces.
std::string holes(int size) {
  const auto hole = [](int k) { return format("if (i == m + {}) continue; A[i + {}] += 1;\n", 3 * k, k); };
  return function("long n, long m,", "for (long i = 0; i < n; i++) {" + repeated(size, hole) + "}");
}

/// Tiled two-dimensional loops: strides, and bounds that are minima.
std::string tiles(int size) {
  const auto tile = [](int k) {
    return format("for (int it = 0; it < n; it += {0}) for (int jt = 0; jt < m; jt += 32)\n"
                  " for (int i = it; i < (it + {0} < n ? it + {0} : n); i++)\n"
                  "  for (int j = jt; j < (jt + 32 < m ? jt + 32 : m); j++) A[i + j] += {1};\n",
                  8 << k % 3, k + 1);
  };
  return function("int n, int m,", repeated(size, tile));
}

/// One loop whose body switches on the counter's remainder.
std::string residues(int size) {
  const auto label = [](int k) { return format("case {0}: A[i + {0}] += {1}; break;\n", k, k + 1); };
  return function("long n,", format("for (long i = 0; i < n; i++) switch (i % {}) {{ {} }}", size + 1,
                                    repeated(size, label)));
}

/// One loop whose body tests the counter's bits, one after another.
std::string bits(int size) {
  const auto test = [](int k) {
    return format("if (i & 1L << {}) A[i + {}] += 1; else A[i] *= {};\n", k % 62, k, k + 2);
  };
  return function("long n,", "for (long i = 0; i < n; i++) {" + repeated(size, test) + "}");
}

constexpr Family table[] = {
    {"sequence", 30, 1000, sequence}, {"nest", 8, 24, nest},    {"branches", 30, 1000, branches},
    {"exits", 0, 100, exits},         {"holes", 8, 100, holes}, {"tiles", 10, 100, tiles},
    {"residues", 30, 200, residues},  {"bits", 8, 40, bits},
};

/// Each loop starts where the last one ended.
std::string chain(int size) {
  const auto loop = [](int k) { return format("for (; i < p{0}; i++) A[i] += {0};\n", k); };
  return function(longParameters(size), "long i = 0;\n" + repeated(size, loop));
}

/// Remainder loops, each with half the step of the last.
std::string ladder(int size) {
  const auto loop = [&](int k) {
    return format("for (; i + {0} <= n; i += {0}) A[i] += {1};\n", 1L << (size - 1 - k), k);
  };
  return function("long n,", "long i = 0;\n" + repeated(size, loop));
}

/// A bound that is clamped again and again.
std::string clamps(int size) {
  const auto clamp = [](int k) { return format("if (n > p{0}) n = p{0};\n", k); };
  return function("long n," + longParameters(size),
                  repeated(size, clamp) + "for (long i = 0; i < n; i++) A[i] += 1;");
}

constexpr std::string_view macros = R"(
#define floord(n, d) ((n) < 0 ? -((-(n) + (d) - 1) / (d)) : (n) / (d))
#define min(x, y) ((x) < (y) ? (x) : (y))
#define max(x, y) ((x) > (y) ? (x) : (y))
)";

/// A stencil in so many dimensions of space, each skewed by time, in tiles. In `diamond` tiles, time is tiled
/// along both slopes of the first dimension.
std::string stencil(int size, bool diamond) {
  std::string tiles = diamond ? "for (int a = -1 - floord(N, 32); a <= floord(T - 2, 32); a++)\n"
                              : "for (int a = 0; a <= floord(T - 1, 32); a++)\n";
  std::string from = diamond ? "max(0, 16 * a + 16 * c0)" : "32 * a", points;
  std::string to = diamond ? "min(T - 1, 16 * a + 16 * c0 + 31)" : "min(T - 1, 32 * a + 31)";
  for (int k = 0; k < size; ++k) {
    const bool twoSlopes = diamond && k == 0;
    tiles += format("for (int c{0} = max(0, a); c{0} <= min(floord(T + N - 3, 32), floord(32 * a + {1}N + "
                    "29, 32)); c{0}++)\n",
                    k, diamond ? "2 * " : "");
    from = format("max({}, 32 * c{} - N + 2)", from, k);
    to = format("min({}, 32 * c{} + 30)", to, k);
    const std::string low = format("max(32 * c{}, t + 1)", k),
                      high = format("min(32 * c{} + 31, t + N - 2)", k);
    points += format("for (int i{0} = {1}; i{0} <= {2}; i{0}++)\n", k,
                     twoSlopes ? "max(" + low + ", 2 * t - 32 * a - 31)" : low,
                     twoSlopes ? "min(" + high + ", 2 * t - 32 * a)" : high);
  }
  return std::string(macros) +
         function("int T, int N,",
                  format("{}for (int t = {}; t <= {}; t++)\n{}A[i0] += 1;", tiles, from, to, points));
}

constexpr Family shapeTable[] = {{"chain", 10, 30, chain},
                                 {"ladder", 10, 30, ladder},
                                 {"clamps", 10, 30, clamps},
                                 {"skewed", 1, 3, [](int size) { return stencil(size, false); }},
                                 {"diamond", 1, 3, [](int size) { return stencil(size, true); }}};

std::string run(const tool::Command &command) {
  Result<std::string> output = tool::outputOf(command);
  if (!output)
    throw std::runtime_error(output.error().message);
  return *std::move(output);
}

std::string compile(std::string_view source, std::vector<std::string> flags) {
  flags.insert(flags.begin(), {llvmTool("clang"), "-x", "c", "-w", "-fno-discard-value-names", "-S",
                               "-emit-llvm", "-", "-o", "-"});
  return run({flags, source});
}

std::string canonical(std::string_view source) {
  const std::string raw = compile(source, {"-O1", "-Xclang", "-disable-llvm-passes"});
  const char *passes = "-passes=function(mem2reg,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
                       "loop(loop-rotate),instcombine<no-verify-fixpoint>,loop(indvars))";
  return run({{llvmTool("opt"), passes, "-S"}, raw});
}

std::string optimize(std::string_view source) {
  return compile(source, {"-O2", "-fno-unroll-loops", "-fno-vectorize", "-fno-slp-vectorize"});
}

std::string library(std::string_view name) {
  std::string macro(name);
  std::ranges::transform(macro, macro.begin(), [](unsigned char c) { return std::toupper(c); });
  return optimize(
      format("#include <string.h>\n#define {}_IMPLEMENTATION\n#include <stb/{}.h>\n", macro, name));
}

} // namespace

std::span<const Family> families() { return table; }

std::span<const Family> shapes() { return shapeTable; }

std::string shapeIr(const Family &shape, int size, bool optimized) {
  return optimized ? optimize(shape.source(size)) : compile(shape.source(size), {"-O0"});
}

std::string workloadIr(std::string_view name, int size) {
  if (name == "kernels")
    return canonical("#include \"" POLYDOM_SOURCE_DIR "/bench/kernels.c\"\n");
  if (name.starts_with("stb_"))
    return library(name);
  const Family *family = std::ranges::find(table, name, &Family::name);
  if (family == std::end(table))
    throw std::runtime_error(format("there is no workload '{}'", name));
  return canonical(family->source(size));
}

} // namespace polydom::bench
