#include "simplify/Minimize.h"

#include "simplify/Algebra.h"
#include "simplify/Decide.h"
#include "simplify/Reduce.h"
#include "simplify/Solver.h"

#include <algorithm>

namespace polydom::rows {
namespace {

/// Larger unions are not widened, since each bound is tried against each piece.
constexpr std::size_t mostToWiden = 64;

/// A piece that holds every piece of the set: the hulls of the bounds that all of them have.
Piece plainHull(const Union &set) {
  Piece result = set.front();
  for (const Piece &piece : std::span(set).subspan(1)) {
    for (std::size_t i = result.bounds().size(); i-- > 0;) {
      const Bound bound = result.bounds()[i];
      const Bound *other = piece.find(bound.form);
      result.set(bound.form, other != nullptr ? hull(bound.interval, other->interval) : Interval{});
    }
  }
  return result;
}

class Widener {
public:
  Widener(Table &table, Union &set, const Union &context) : table(table), set(set), context(context) {}

  /// Drops each end beyond which lie only points of another piece, and points outside the context.
  bool run() {
    bool changed = false;
    for (Piece &piece : set) {
      for (std::size_t i = piece.bounds().size(); i-- > 0;) {
        const Bound bound = piece.bounds()[i];
        const bool point = bound.interval.isPoint();
        const bool low = isHarmless(piece, bound.form, below(bound));
        const bool high = (low || !point) && isHarmless(piece, bound.form, above(bound));
        const Interval kept{low ? -Int::infinity() : bound.interval.lo,
                            high ? Int::infinity() : bound.interval.hi};
        if (kept != bound.interval && (high || !point)) {
          piece.set(bound.form, kept);
          changed = true;
        }
      }
    }
    return changed;
  }

private:
  bool isHarmless(const Piece &piece, const Form *form, const Bound &beyond) {
    if (beyond.isFalse())
      return true;
    table.budget().spend(set.size() * piece.bounds().size());
    gained = piece;
    gained.set(form, beyond.interval);
    if (std::ranges::any_of(set, [&](const Piece &other) { return gained.plainlyImplies(other); }))
      return true;
    if (std::ranges::any_of(gained.bounds(), [](const Bound &bound) { return bound.interval.isPoint(); })) {
      // Equalities hide parallel bounds: with i = 0, n > 0 is n > i.
      Solver solver(table, gained);
      const Outline outline(gained);
      const auto covers = [&](const Piece &other) {
        return &other != &piece && (Outline(other).stopped() & ~outline.stopped()) == 0 &&
               !gained.plainlyExcludes(other) && std::ranges::all_of(other.bounds(), [&](const Bound &bound) {
                 return gained.plainlyImplies(bound) ||
                        bound.interval.contains(solver.roughRange(bound.form));
               });
      };
      if (std::ranges::any_of(set, covers))
        return true;
    }
    return context.size() > 1 && isSubset(table, intersect(table, {gained}, context), set);
  }

  Table &table;
  Union &set;
  const Union &context;
  Piece gained;
};

} // namespace

void minimize(Table &table, Union &set, const Union &context) {
  if (context.size() != 1)
    std::erase_if(set, [&](const Piece &piece) { return intersect(table, {piece}, context).empty(); });
  if (set.empty())
    return;
  const Piece known = plainHull(context);
  coalesce(table, set, Effort::Full, known);
  if (set.size() + context.size() > 2 && set.size() <= mostToWiden && Widener(table, set, context).run())
    coalesce(table, set, Effort::Plain);
}

} // namespace polydom::rows
