#include "domains/Cutter.h"

#include "domains/Indicator.h"
#include "presburger/Algebra.h"
#include "presburger/project/Eliminate.h"

#include <algorithm>

namespace polydom::domains {

using rows::Bound;
using rows::Union;
using SharedCell = std::shared_ptr<Cell>;

namespace {
/// From `manyCells` on, a condition on symbols that would split most cells becomes one bound with quotients.
/// Past `mostCells`, one that may split them counts as unknown.
constexpr std::size_t manyCells = 32, mostCells = 4096;
} // namespace

rows::Solver &Cutter::solver(const SharedCell &cell) {
  constexpr std::size_t mostSolvers = 512;
  if (cell->solver == nullptr) {
    cell->solver = std::make_unique<rows::Solver>(space.table, cell->piece);
    if (solving.size() < mostSolvers)
      solving.push_back(cell);
    else
      std::exchange(solving[oldest++ % mostSolvers], cell)->solver.reset();
  }
  return *cell->solver;
}

/// One call of Cutter::cut. What is unknown is asked last, so that it counts only where it matters.
class Cutting {
public:
  Cutting(Cutter &cutter, LoopId level, Unknowns unknowns)
      : cutter(cutter), space(cutter.space), logic(space.logic), level(level), unknowns(unknowns) {}

  Cells apply(const Cells &cells, Formula formula) {
    if (cells.empty() || formula.isFalse())
      return {};
    if (formula.isTrue())
      return cells;
    if (formula.isUnknown())
      return unknown(cells);
    if (logic.isConjunction(formula))
      return all(cells, formula);
    if ((cells.size() < manyCells && !compactAtOnce) || logic.asBound(formula).form != nullptr)
      return split(cells, formula);
    if (cells.size() > mostCells)
      return unknown(cells);
    Cells pieces = split(cells, formula);
    const std::optional<Bound> single =
        2 * pieces.size() > 3 * cells.size() ? asSingleBound(space, formula) : std::nullopt;
    if (!single)
      return pieces;
    compacted = true;
    pieces.clear();
    for (const SharedCell &cell : cells)
      if (rows::Piece piece = cell->piece; piece.add(*single))
        pieces.push_back(makeCell(std::move(piece), cell->endless));
    return pieces;
  }

  bool exact = true, compacted = false, compactAtOnce = false;

private:
  Cells split(const Cells &cells, Formula formula) {
    const Logic::Node node = logic.node(formula);
    if (node.kind == Logic::Kind::Atom) {
      const std::vector<LoopId> finished = finishedLoops(node);
      return finished.empty() ? atom(cells, formula) : afterLoops(cells, formula, finished);
    }
    const std::vector<Formula> parts =
        node.kind == Logic::Kind::And ? ordered(!formula) : std::vector<Formula>();
    Cells result;
    for (const SharedCell &cell : cells) {
      Cells found =
          node.kind == Logic::Kind::And ? any({cell}, parts) : choice({cell}, node, formula.negated());
      append(result, std::move(found));
    }
    if (result.size() > cells.size())
      coalesce(space.table, result, rows::Effort::Plain);
    return result;
  }

  Cells unknown(const Cells &cells) {
    exact = false;
    return unknowns == Unknowns::Keep ? cells : Cells();
  }

  /// The conjuncts: first the bounds, which split nothing, and last what is unknown.
  std::vector<Formula> ordered(Formula formula) {
    std::vector<Formula> parts = logic.conjuncts(formula);
    const auto rank = [&](Formula part) {
      return logic.node(part).hasUnknown ? 2 : logic.asBound(part).form != nullptr ? 0 : 1;
    };
    if (!std::ranges::is_sorted(parts, {}, rank))
      std::ranges::sort(parts, {}, [&](Formula part) { return std::pair(rank(part), part.index()); });
    return parts;
  }

  Cells all(Cells cells, Formula formula) {
    for (const Formula part : ordered(formula))
      cells = apply(cells, part);
    return cells;
  }

  Cells any(const Cells &cell, const std::vector<Formula> &negatedParts) {
    Cells result;
    for (const Formula part : negatedParts) {
      Cells found = apply(cell, !part);
      if (found == cell)
        return cell;
      append(result, std::move(found));
    }
    return result;
  }

  Cells choice(const Cells &cell, const Logic::Node &node, bool negated) {
    const Cells yes = apply(cell, node.a);
    const bool known = !logic.node(node.a).hasUnknown;
    const Cells no = known && yes == cell ? Cells() : known && yes.empty() ? cell : apply(cell, !node.a);
    Cells result = apply(yes, negated ? !node.b : node.b);
    Cells rest = apply(no, negated ? !node.c : node.c);
    if (known && result == yes && rest == no)
      return cell;
    append(result, std::move(rest));
    return result;
  }

  void keep(const SharedCell &cell, const Bound &bound, Cells &result) {
    space.budget.spend(1);
    if (bound.isFalse())
      return;
    if (bound.isTrue() || cell->piece.plainlyImplies(bound)) {
      result.push_back(cell);
      return;
    }
    rows::Solver &solver = cutter.solver(cell);
    if (!solver.admits(bound))
      return;
    if (solver.implies(bound)) {
      result.push_back(cell);
      return;
    }
    space.budget.spend(cell->piece.bounds().size());
    rows::Piece piece = cell->piece;
    if (piece.add(bound))
      result.push_back(makeCell(std::move(piece), cell->endless));
  }

  Cells atom(const Cells &cells, Formula formula) {
    const Bound bound = logic.asBound(formula), hole = logic.node(formula).atom;
    Cells result;
    for (const SharedCell &cell : cells) {
      if (bound.form != nullptr) {
        keep(cell, bound, result);
      } else if (!cutter.solver(cell).admits(hole)) {
        result.push_back(cell);
      } else {
        keep(cell, space.table.bound({hole.form}, {.hi = hole.interval.lo - 1}), result);
        keep(cell, space.table.bound({hole.form}, {.lo = hole.interval.hi + 1}), result);
      }
    }
    return result;
  }

  /// The loops that have ended by now and whose last iterations the atom speaks of, with those around them.
  std::vector<LoopId> finishedLoops(const Logic::Node &node) const {
    std::vector<LoopId> loops;
    if (node.loops == 0)
      return loops;
    const auto isFinished = [&](LoopId loop) {
      return loop != level && cutter.scope.containsLoop(loop) &&
             (level == none || !space.program.contains(loop, space.program.loop(level).header));
    };
    space.symbols.forEachCounter(node.atom.form, [&](LoopId loop) {
      for (; isFinished(loop) && std::ranges::find(loops, loop) == loops.end();
           loop = cutter.scope.parentOf(loop))
        loops.push_back(loop);
    });
    return loops;
  }

  /// A loop has one last iteration, so "the atom holds there" is "there is a last iteration where it holds".
  /// Where the loop did not run there is none, but there the guards around the atom decide.
  Cells afterLoops(const Cells &cells, Formula formula, const std::vector<LoopId> &loops) {
    std::vector<const Union *> lasts;
    std::vector<rows::Var> counters;
    for (const LoopId loop : loops) {
      lasts.push_back(cutter.last(loop));
      counters.push_back(space.symbols.counter(loop));
      if (lasts.back() == nullptr)
        return unknown(cells);
    }
    Cells result;
    for (const SharedCell &cell : cells) {
      Union joined{cell->piece};
      for (const Union *last : lasts)
        joined = rows::intersect(space.table, joined, *last);
      const Cells ends = toCells(std::move(joined)), holding = atom(ends, formula);
      if (holding.empty())
        continue;
      if (holding == ends) {
        result.push_back(cell);
        continue;
      }
      Union projected = rows::eliminate(space.table, toUnion(holding), counters);
      rows::coalesce(space.table, projected, rows::Effort::Full);
      append(result, toCells(std::move(projected), cell->endless));
    }
    return result;
  }

  Cutter &cutter;
  Workspace &space;
  Logic &logic;
  LoopId level;
  Unknowns unknowns;
};

Cutter::Cut Cutter::cut(const Cells &cells, Formula formula, LoopId level, Unknowns unknowns) {
  Cutting cutting(*this, level, unknowns);
  Cells result = cutting.apply(cells, formula);
  if (cutting.compacted && cells.size() < manyCells) {
    // This formula alone made the cells many, so none of it should have been split.
    cutting.exact = cutting.compactAtOnce = true;
    result = cutting.apply(cells, formula);
  }
  return {std::move(result), cutting.exact};
}

} // namespace polydom::domains
