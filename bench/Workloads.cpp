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

std::string library(std::string_view name) {
  std::string macro(name);
  std::ranges::transform(macro, macro.begin(), [](unsigned char c) { return std::toupper(c); });
  return compile(format("#include <string.h>\n#define {}_IMPLEMENTATION\n#include <stb/{}.h>\n", macro, name),
                 {"-O2", "-fno-unroll-loops", "-fno-vectorize", "-fno-slp-vectorize"});
}

} // namespace

std::span<const Family> families() { return table; }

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
