/// Random loop programs, and their reduction to the little that shows a fault.
///
///   for (std::uint64_t seed = 0; seed < 1000; ++seed)
///     if (const Program program = generateProgram(seed); fails(program))
///       std::cout << shrinkProgram(program, fails);
#pragma once

#include "polydom/program/Print.h"

#include <functional>

namespace polydom {

struct GeneratorOptions {
  /// The width of the parameters: at least 4, or `unbounded`. At 4 to 6 bits, all arguments are quick to run.
  unsigned bits = 8;
  unsigned parameters = 2; ///< They are called n, m, p2, p3...
  unsigned maxLoops = 3;   ///< There is one at least.
  /// Sums, comparisons, min and max alone, all signed and `nsw`, as in ordinary C.
  bool plain = false;
  /// Also what no domain can follow: opaque values, undef, choices and products of variables.
  bool opaque = false;
  /// Also loads, stores and calls. After the parameters come the arrays a and b, which may overlap, and c,
  /// which is apart.
  bool memory = false;
  /// Also loops whose variables have a step that is no constant, or are scaled, clamped or carried through an
  /// inner loop; loops that end by a flag; and cycles with two entries.
  bool recurrences = false;
};

/// A program that depends on nothing but the seed and the options. It has loops with several exits, latches
/// and induction variables, whose final values are used; branches, switches, phis and assumptions; and every
/// operation that domains support exactly, with and without flags. Some of its runs are undefined or endless.
Program generateProgram(std::uint64_t seed, const GeneratorOptions &options = {});

/// A smaller program for which `fails` still holds, and from which no single edge, instruction, flag or
/// argument of a call can go. The program's arguments stay, and blocks keep their names but not their
/// indices.
Program shrinkProgram(const Program &program, const std::function<bool(const Program &)> &fails);

} // namespace polydom
