/// A program laid out for the interpreter: flat steps over numbered slots, with phis as moves on the edges.
///
/// Slot n holds value n. Each use of undef has a further slot, and a step that fills it.
#pragma once

#include "polydom/program/Program.h"
#include "program/interpret/Arithmetic.h"

#include <array>

namespace polydom {

struct Code {
  explicit Code(const Program &program);

  using Slot = std::uint32_t;
  struct Step : arithmetic::Operation {
    /// Plain arithmetic of at most 64 bits, so that it needs no GMP and makes no choice.
    bool quick = false;
    ValueId id = none;
    Slot result = none;
    std::array<Slot, 3> operands{};
  };
  struct Move {
    Slot to, from;
  };
  struct Edge {
    BlockId target = none;
    unsigned depth = 0; ///< Of the target.
    bool toHeader = false, back = false;
    std::vector<Step> choices; ///< The undef that phis receive.
    std::vector<Move> moves;
  };
  struct Block {
    std::vector<Step> steps;
    std::vector<ValueId> counters;
    Terminator terminator = Terminator::Return;
    Slot condition = none;
    std::vector<std::uint32_t> edges; ///< For each successor.
    /// A switch of at most 64 bits: each case with its successor, sorted.
    std::vector<std::pair<std::int64_t, std::uint32_t>> cases;
  };

  static bool isWide(unsigned bits) { return bits == unbounded || bits > 64; }

  std::vector<Block> blocks;
  std::vector<Edge> edges;
  std::vector<unsigned> widths; ///< By slot.

private:
  Slot slotOf(const Program &program, ValueId id, std::vector<Step> &steps);
  void layOut(const Program &program, ValueId id, std::vector<Step> &steps);
};

} // namespace polydom
