/// What the analyses behind one question share: its budget, its variables and its formulas.
#pragma once

#include "domains/symbolic/Piecewise.h"

#include <array>

namespace polydom::domains {

/// Any work in it may throw Abandoned. The program must outlive it.
struct Workspace {
  Workspace(const Program &program, const Context &context)
      : program(program), budget(context), table(budget), symbols(program, table, memory),
        logic(table, symbols, memory), arithmetic(table, logic, memory) {}

  Affine counter(LoopId loop) { return table.variable(symbols.counter(loop)); }

  const Program &program;
  Budget budget;
  Table table;
  /// For what lasts as long as the question. A small region needs no more than the first block.
  std::array<std::byte, 16384> firstBlock;
  std::pmr::monotonic_buffer_resource memory{firstBlock.data(), firstBlock.size()};
  Symbols symbols;
  Logic logic;
  Arithmetic arithmetic;
};

} // namespace polydom::domains
