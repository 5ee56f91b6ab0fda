#include "domains/Cells.h"

#include "simplify/Algebra.h"
#include "simplify/Eliminate.h"

#include <algorithm>

namespace polydom::domains {

using rows::Bound;
using rows::Union;
using SharedCell = std::shared_ptr<Cell>;

Cells toCells(Union set, bool endless) {
  Cells cells;
  cells.reserve(set.size());
  for (rows::Piece &piece : set)
    cells.push_back(makeCell(std::move(piece), endless));
  return cells;
}

Union toUnion(const Cells &cells) {
  Union set;
  set.reserve(cells.size());
  for (const SharedCell &cell : cells)
    set.push_back(cell->piece);
  return set;
}

void coalesce(rows::Table &table, Cells &cells, rows::Effort effort) {
  if (cells.size() < 2)
    return;
  Cells merged;
  for (const bool endless : {false, true}) {
    Cells group;
    std::ranges::copy_if(cells, std::back_inserter(group),
                         [&](const SharedCell &cell) { return cell->endless == endless; });
    if (group.size() > 1) {
      Union set = toUnion(group);
      rows::coalesce(table, set, effort);
      if (set.size() < group.size() || effort == rows::Effort::Full)
        group = toCells(std::move(set), endless);
    }
    merged.insert(merged.end(), group.begin(), group.end());
  }
  cells = std::move(merged);
}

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
    const Logic::Node node = logic.node(formula);
    if (node.kind == Logic::Kind::Unknown)
      return unknown(cells);
    if (node.kind == Logic::Kind::Atom) {
      const std::vector<LoopId> finished = finishedLoops(node);
      return finished.empty() ? atom(cells, formula) : afterLoops(cells, formula, finished);
    }
    if (logic.isConjunction(formula))
      return all(cells, formula);
    const std::vector<Formula> parts =
        node.kind == Logic::Kind::And ? ordered(!formula) : std::vector<Formula>();
    Cells result;
    for (const SharedCell &cell : cells) {
      const Cells found =
          node.kind == Logic::Kind::And ? any({cell}, parts) : choice({cell}, node, formula.negated());
      result.insert(result.end(), found.begin(), found.end());
    }
    if (result.size() > cells.size())
      coalesce(space.table, result, rows::Effort::Plain);
    return result;
  }

  bool exact = true;

private:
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
      std::ranges::stable_sort(parts, {}, rank);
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
      const Cells found = apply(cell, !part);
      if (found == cell)
        return cell;
      result.insert(result.end(), found.begin(), found.end());
    }
    return result;
  }

  Cells choice(const Cells &cell, const Logic::Node &node, bool negated) {
    const Cells yes = apply(cell, node.a);
    const bool known = !logic.node(node.a).hasUnknown;
    const Cells no = known && yes == cell ? Cells() : known && yes.empty() ? cell : apply(cell, !node.a);
    Cells result = apply(yes, negated ? !node.b : node.b);
    const Cells rest = apply(no, negated ? !node.c : node.c);
    if (known && result == yes && rest == no)
      return cell;
    result.insert(result.end(), rest.begin(), rest.end());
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
      std::ranges::move(toCells(std::move(projected), cell->endless), std::back_inserter(result));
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
  return {std::move(result), cutting.exact};
}

} // namespace polydom::domains
