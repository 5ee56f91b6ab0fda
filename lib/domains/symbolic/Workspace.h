/// What the analyses behind one question share: its budget, its variables and its formulas.
#pragma once

#include "domains/symbolic/Piecewise.h"

#include <array>
#include <map>
#include <set>

namespace polydom::domains {

/// Any work in it may throw Abandoned. The program must outlive it.
struct Workspace {
  /// With `asInSource`, symbols that are unsigned in the source are read so.
  Workspace(const Program &program, const Context &context, bool asInSource = false)
      : program(program), budget(context), table(budget), symbols(program, table, memory),
        logic(table, symbols, memory), arithmetic(table, logic, memory) {
    symbols.asInSource = asInSource;
  }

  Affine counter(LoopId loop) { return table.variable(symbols.counter(loop)); }

  /// An axis may be shifted, so that it follows the loop's variable instead of starting at 0. In
  /// `for (i = max(a, b); i < n; i++)` the axis is i, the first place is max(a, b), and the body is one
  /// convex set.
  struct Shift {
    Piecewise first;
    Interval range; ///< Holds `first`.
  };
  bool isShifted(LoopId loop) const { return !shifted.empty() && shifted.contains(loop); }
  Piecewise first(LoopId loop) const {
    return isShifted(loop) ? shifted.at(loop).first : Piecewise::constant(0);
  }
  /// The number of earlier iterations.
  Piecewise iteration(LoopId loop) { return arithmetic.add({counter(loop)}, first(loop), -1); }
  Formula inIterations(LoopId loop, const Interval &interval) {
    return arithmetic.within(iteration(loop), interval);
  }
  /// The places that the iterations up to `count` can have.
  Interval placesUpTo(LoopId loop, Int count) const {
    return (isShifted(loop) ? shifted.at(loop).range : Interval{0, 0}) + Interval{0, count};
  }

  const Program &program;
  Budget budget;
  Table table;
  /// For what lasts as long as the question. A small region needs no more than the first block.
  std::array<std::byte, 16384> firstBlock;
  std::pmr::monotonic_buffer_resource memory{firstBlock.data(), firstBlock.size()};
  Symbols symbols;
  Logic logic;
  Arithmetic arithmetic;
  std::pmr::map<LoopId, Shift> shifted{&memory};
  /// The loops that have a case for each iteration, because a variable is scaled.
  std::pmr::set<LoopId> unrolled{&memory};
};

} // namespace polydom::domains
