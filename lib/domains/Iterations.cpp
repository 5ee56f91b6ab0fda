#include "domains/Iterations.h"

#include "domains/History.h"
#include "presburger/Algebra.h"
#include "presburger/project/Eliminate.h"

#include <algorithm>
#include <array>

namespace polydom::domains {

using rows::Int;
using rows::Piece;
using rows::Union;

namespace {

/// How fast a form grows with the counter in the long run.
struct Slope {
  Int rise = 0, run = 1;
};

Slope slopeOf(const rows::Table &table, const rows::Form *form, rows::Var counter) {
  Slope total;
  for (const rows::Term &term : form->terms) {
    Slope part{term.var == counter ? 1 : 0};
    if (const rows::Quotient *quotient = form->hasQuotients ? table.quotient(term.var) : nullptr) {
      part = slopeOf(table, quotient->numerator.form, counter);
      part.run *= quotient->divisor;
    }
    if (part.rise != 0)
      total = {total.rise * part.run + term.coefficient * part.rise * total.run, total.run * part.run};
  }
  return total;
}

class Search {
public:
  Search(Workspace &space, Cutter &cutter, LoopId loop, Formula leaves, Int period)
      : space(space), table(space.table), cutter(cutter), loop(loop), counter(space.symbols.counter(loop)),
        k(table.variable(counter)), period(period) {
    const auto addExit = [&](Formula stays) {
      if (const std::optional<Formula> never = neverBefore(space, !stays, loop))
        stayed = space.logic.both(stayed, *never);
      else
        otherExits.push_back(!stays);
    };
    if (space.logic.isConjunction(!leaves))
      std::ranges::for_each(space.logic.conjuncts(!leaves), addExit);
    else
      addExit(!leaves);
    if (space.logic.node(leaves).hasUnknown)
      this->period += period; // A value that is poison by then may be frozen.
  }

  /// For a single cell.
  void addStarted(const Cells &entry, Cutter::Cut &result) {
    const bool endless = entry[0]->endless;
    Cells cells = cut(entry, stayed, Unknowns::Keep, result);
    if (!otherExits.empty() && !cells.empty())
      cells = toCells(beforeOtherExits(entry[0]->piece, cells, result), endless);
    // So far the rows speak of k >= 1. Whatever they say of k = 0 lies in the entry, but it may not be all.
    Cells first = missingAtZero(entry, cells);
    for (const std::shared_ptr<Cell> &cell : first)
      if (Piece piece = cell->piece; piece.add(table.bound(k, {0, 0})))
        cells.push_back(makeCell(std::move(piece), endless));
    append(result.cells, std::move(cells));
  }

private:
  Cells cut(const Cells &cells, Formula formula, Unknowns unknowns, Cutter::Cut &result) {
    Cutter::Cut made = cutter.cut(cells, formula, loop, unknowns);
    result.exact &= made.exact;
    return std::move(made.cells);
  }

  bool hasQuotient(const Piece &piece) const {
    return std::ranges::any_of(piece.bounds(), [&](const rows::Bound &bound) {
      return occursInQuotient(table, bound.form, counter);
    });
  }

  /// Takes away the iterations after each exit in turn. The first exit that is taken lies among the
  /// iterations that are left, so only those need to be searched: remainders are paid for only where the loop
  /// gets to them.
  Union beforeOtherExits(const Piece &entry, const Cells &candidates, Cutter::Cut &result) {
    Piece first = entry, onward = entry;
    if (!first.add(table.bound(k, {0, 0})) || !onward.add(table.bound(k, {.lo = 1})))
      return {};
    Union left = rows::intersect(table, toUnion(candidates), {onward});
    Cells searched = candidates;
    if (!missingAtZero({makeCell(entry)}, candidates).empty())
      searched.push_back(makeCell(first));
    if (period.isFinite())
      searched = cut(searched, space.logic.within(k, {.hi = period - 1}), Unknowns::Keep, result);
    for (const Formula exit : otherExits) {
      Union leaving = toUnion(cut(searched, exit, Unknowns::Drop, result));
      std::ranges::partition(leaving, [&](const Piece &piece) { return !hasQuotient(piece); });
      std::size_t tidySize = left.size();
      for (const Piece &piece : leaving) {
        Union reached{piece};
        if (hasQuotient(piece)) {
          Union started = left;
          started.push_back(first);
          reached = rows::intersect(table, reached, started);
        }
        Union later = laterIterations(space, reached, loop);
        std::erase_if(later, [&](Piece &part) { return !rows::dropRedundant(table, part, onward); });
        left = rows::subtract(table, std::move(left), later);
        if (left.size() > 2 * tidySize + 4) {
          rows::coalesce(table, left, rows::Effort::Full);
          tidySize = left.size();
        }
      }
      if (left.size() > 1)
        rows::coalesce(table, left, rows::Effort::Full);
    }
    // Back within the entry, and without the bound k >= 1 where no other one stands in for it.
    std::erase_if(
        left, [&](Piece &piece) { return !rows::dropRedundant(table, piece, onward) || !piece.add(entry); });
    return left;
  }

  /// Enough of the entry to hold all of it for which `cells` lack the first iteration.
  Cells missingAtZero(const Cells &entry, const Cells &cells) {
    constexpr std::size_t mostCells = 8;
    if (cells.size() > mostCells)
      return entry;
    Formula covered;
    for (const std::shared_ptr<Cell> &cell : cells) {
      Formula here = Formula::constant(true);
      for (const rows::Bound &bound : cell->piece.bounds())
        if (!entry[0]->piece.plainlyImplies(bound))
          here = space.logic.both(
              here, space.logic.within(table.substitute({bound.form}, counter, {}), bound.interval));
      covered = space.logic.either(covered, here);
    }
    Cells missing = cutter.cut(entry, !covered, loop).cells;
    return missing.size() > 1 ? entry : missing;
  }

  Workspace &space;
  rows::Table &table;
  Cutter &cutter;
  LoopId loop;
  rows::Var counter;
  rows::Affine k;
  Int period;
  Formula stayed = Formula::constant(true); ///< No earlier iteration took one of the plain exits.
  std::vector<Formula> otherExits;
};

} // namespace

Cutter::Cut startedIterations(Workspace &space, Cutter &cutter, LoopId loop, const Cells &entries,
                              Formula leaves, Int period) {
  Search search(space, cutter, loop, leaves, period);
  Cutter::Cut result;
  for (const std::shared_ptr<Cell> &entry : entries)
    search.addStarted({entry}, result);
  return result;
}

Union laterIterations(Workspace &space, const Union &set, LoopId loop) {
  rows::Table &table = space.table;
  const std::array earlier{space.symbols.scratch()};
  const rows::Affine j = table.variable(earlier[0]);
  Union pairs = rows::substitute(table, set, space.symbols.counter(loop), j);
  const rows::Bound after = table.bound(table.add(space.counter(loop), j, -1), {.lo = 1});
  std::erase_if(pairs, [&](Piece &piece) { return !piece.add(after); });
  return rows::eliminate(table, pairs, earlier);
}

Union unboundedEntries(Workspace &space, const Cells &started, LoopId loop) {
  const std::array counter{space.symbols.counter(loop)};
  Union entries;
  for (const std::shared_ptr<Cell> &cell : started)
    if (isUnbounded(space.table, cell->piece, counter[0]))
      std::ranges::move(rows::eliminate(space.table, cell->piece, counter), std::back_inserter(entries));
  if (entries.size() > 1)
    rows::coalesce(space.table, entries, rows::Effort::Full);
  return entries;
}

/// Moving the counter by a common multiple of the divisors moves each form by its slope.
bool isUnbounded(const rows::Table &table, const Piece &piece, rows::Var counter) {
  return std::ranges::none_of(piece.bounds(), [&](const rows::Bound &bound) {
    const int sign = slopeOf(table, bound.form, counter).rise.sign();
    return (sign > 0 && bound.interval.hi.isFinite()) || (sign < 0 && bound.interval.lo.isFinite());
  });
}

} // namespace polydom::domains
