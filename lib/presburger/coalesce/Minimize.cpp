#include "presburger/coalesce/Minimize.h"

#include "presburger/Algebra.h"
#include "presburger/Audit.h"
#include "presburger/Structure.h"
#include "presburger/coalesce/Reduce.h"
#include "presburger/solve/Decide.h"
#include "presburger/solve/Solver.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace polydom::presburger {
namespace {

/// Larger unions are not widened, since each bound is tried against each disjunct.
constexpr std::size_t mostToWiden = 64;

/// A disjunct that holds every disjunct of the set: the hulls of the bounds that all of them have.
Disjunct plainHull(std::span<const Disjunct> set) {
  assert(!set.empty());
  Disjunct result = set.front();
  for (const Disjunct &disjunct : set.subspan(1))
    loosenAround(result, disjunct);
  return result;
}

bool isHalfSpace(const Disjunct &disjunct) {
  return disjunct.bounds().size() == 1 &&
         disjunct.bounds()[0].interval.lo.isFinite() != disjunct.bounds()[0].interval.hi.isFinite();
}

/// Removes the half-spaces, if there are several, and leaves in `rest` the points outside them all. That is
/// one disjunct: its redundant bounds are the half-spaces that the others cover, and only within it does the
/// rest of the set matter. Half-spaces that plainly cover everything stay, for `coalesce` to join.
bool takeHalfSpaces(Union &set, Disjunct &rest) {
  if (std::ranges::count_if(set, isHalfSpace) < 2)
    return false;
  for (const Disjunct &disjunct : set) {
    if (!isHalfSpace(disjunct))
      continue;
    const Bound &bound = disjunct.bounds()[0];
    if (!rest.add(bound.interval.lo.isFinite() ? below(bound) : above(bound))) {
      rest = Disjunct();
      return false;
    }
  }
  std::erase_if(set, isHalfSpace);
  return true;
}

/// Drops the ends beyond which lie only points of other disjuncts, and points outside the context.
class Widener {
public:
  Widener(Table &table, Union &set, std::span<const Disjunct> context)
      : table(table), set(set), context(context) {}

  bool run() {
    for (Disjunct &disjunct : set) {
      table.budget().spend(set.size() * disjunct.bounds().size());
      const bool flat = hasEquality(disjunct);
      for (const Disjunct &other : set)
        if (&other != &disjunct && !growInto(disjunct, other) && flat)
          growFlatInto(disjunct, other);
      if (context.size() > 1)
        growOutOfContext(disjunct);
    }
    return changed;
  }

private:
  /// Drops the ends for which `harmless` accepts the values beyond. An equality drops both or none.
  template <class Harmless> void loosen(Disjunct &disjunct, Bound bound, const Harmless &harmless) {
    const auto drops = [&](const Bound &beyond) { return beyond.isFalse() || harmless(beyond); };
    const bool low = drops(below(bound)), high = (low || !isEquality(bound)) && drops(above(bound));
    const Interval kept{low ? -Int::infinity() : bound.interval.lo,
                        high ? Int::infinity() : bound.interval.hi};
    if (kept != bound.interval && (high || !isEquality(bound))) {
      disjunct.set(bound.form, kept);
      changed = true;
    }
  }

  /// The points that the disjunct gains by reaching into a bound on one of its forms.
  const Disjunct &gain(const Disjunct &disjunct, const Bound &beyond) {
    gained = disjunct;
    gained.set(beyond.form, beyond.interval);
    return gained;
  }

  /// Where the disjunct has all bounds of the other but one. False if it lacks more, or has no parallel to
  /// it.
  bool growInto(Disjunct &disjunct, const Disjunct &other) {
    const Bound *border = nullptr;
    for (const Bound &bound : other.bounds()) {
      const Bound *mine = disjunct.find(bound.form);
      if (mine == nullptr ||
          (!bound.interval.contains(mine->interval) && std::exchange(border, mine) != nullptr))
        return false;
    }
    if (border != nullptr && !isEquality(*border))
      loosen(disjunct, *border, [&](const Bound &beyond) {
        return other.find(beyond.form)->interval.contains(beyond.interval);
      });
    return true;
  }

  /// Equalities hide parallel bounds: with i = 0, n > 0 is n > i.
  void growFlatInto(Disjunct &disjunct, const Disjunct &other) {
    if (disjunct.plainlyExcludes(other))
      return;
    const Directions wanted = RecessionCone(other).stopped();
    for (std::size_t i = disjunct.bounds().size(); i-- > 0;) {
      const Bound bound = disjunct.bounds()[i];
      if (isEquality(bound) || (reversed(stoppedBy(bound)) & wanted) == 0)
        continue;
      loosen(disjunct, bound, [&](const Bound &beyond) {
        if ((wanted & ~RecessionCone(gain(disjunct, beyond)).stopped()) != 0)
          return false;
        Solver solver(table, gained);
        return std::ranges::all_of(other.bounds(), [&](const Bound &needed) {
          return gained.plainlyImplies(needed) || needed.interval.contains(solver.roughRange(needed.form));
        });
      });
    }
  }

  void growOutOfContext(Disjunct &disjunct) {
    const Union parts(context.begin(), context.end());
    std::uint64_t known = 0;
    for (const Disjunct &part : context)
      for (const Bound &bound : part.bounds())
        known |= bound.form->mask;
    for (std::size_t i = disjunct.bounds().size(); i-- > 0;)
      if (const Bound bound = disjunct.bounds()[i]; (bound.form->mask & ~known) == 0)
        loosen(disjunct, bound, [&](const Bound &beyond) {
          return isSubset(table, intersect(table, {gain(disjunct, beyond)}, parts), set);
        });
  }

  Table &table;
  Union &set;
  std::span<const Disjunct> context;
  Disjunct gained;
  bool changed = false;
};

void widen(Table &table, Union &set, std::span<const Disjunct> context) {
  if (set.size() + context.size() > 2 && set.size() <= mostToWiden && Widener(table, set, context).run())
    coalesce(table, set, Effort::Plain);
}

} // namespace

void minimize(Table &table, Union &set, std::span<const Disjunct> context) {
  if (table.isAudited()) [[unlikely]] {
    const Audit audit(table);
    const Union before = set;
    minimize(table, set, context);
    return audit.keepsPoints("minimize", before, set, context);
  }
  if (context.size() != 1)
    std::erase_if(set, [&](const Disjunct &disjunct) {
      return std::ranges::none_of(context,
                                  [&](const Disjunct &part) { return meets(table, disjunct, part); });
    });
  if (set.empty())
    return;
  Disjunct known = plainHull(context), rest;
  if (takeHalfSpaces(set, rest) && !(dropRedundant(table, rest, known) && known.add(rest))) {
    set.assign(1, Disjunct());
    return;
  }
  coalesce(table, set, Effort::Utmost, known);
  if (context.size() == 1)
    widen(table, set, context);
  const bool mayJoin =
      std::ranges::any_of(set, [](const Disjunct &disjunct) { return disjunct.bounds().size() < 2; });
  for (const Bound &bound : rest.bounds())
    for (const Bound &side : {below(bound), above(bound)})
      if (Disjunct half; half.add(side))
        set.push_back(std::move(half));
  if (mayJoin && !rest.bounds().empty())
    coalesce(table, set, Effort::Plain);
  if (context.size() > 1)
    widen(table, set, context);
}

} // namespace polydom::presburger
